/* Runs the search for a quota on files of its own, which cgroup.c opens through `openMock`. */

#define _GNU_SOURCE
#include "expect.h"
#include "runtime/system.h"
#include "runtime/system/cgroup.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* Paths and contents in turn. */
static const char *const *files;

int openMock(const char *path, int flags, ...) {
  (void)flags;
  for (const char *const *file = files; *file; file += 2) {
    if (strcmp(*file, path) != 0)
      continue;
    int ends[2];
    EXPECT(pipe(ends) == 0 && write(ends[1], file[1], strlen(file[1])) >= 0);
    close(ends[1]);
    return ends[0];
  }
  return -1;
}

static size_t quotaWith(const char *const *contents) {
  files = contents;
  return cgroupProcessors();
}

#define QUOTA(groups, ...) quotaWith((const char *[]){"/proc/self/cgroup", groups, __VA_ARGS__, 0})

int main(void) {
  EXPECT(quotaWith((const char *[]){0}) == SIZE_MAX);
  EXPECT(QUOTA("0::/\n", "/sys/fs/cgroup/cpu.max", "max 100000\n") == SIZE_MAX);
  EXPECT(QUOTA("0::/\n", "/sys/fs/cgroup/cpu.max", "150000 100000\n") == 2);
  EXPECT(QUOTA("0::/a/b\n", "/sys/fs/cgroup/a/cpu.max", "300000 100000\n",
               "/sys/fs/cgroup/a/b/cpu.max", "800000 100000\n") == 3);
  EXPECT(QUOTA("5:cpuset:/other\n4:cpu,cpuacct:/a\n", "/sys/fs/cgroup/cpu/a/cpu.cfs_quota_us",
               "200000\n", "/sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "50000\n") == 4);
  EXPECT(QUOTA("1:cpu:/\n", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
               "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n") == SIZE_MAX);

  files = (const char *[]){"/proc/self/cgroup", "0::/", "/sys/fs/cgroup/cpu.max", "1 100000", 0};
  EXPECT(systemProcessors() == 1);
  files = (const char *[]){0};
  cpu_set_t mask;
  EXPECT(sched_getaffinity(0, sizeof mask, &mask) == 0);
  EXPECT(systemProcessors() == (size_t)CPU_COUNT(&mask));
  CPU_ZERO(&mask);
  CPU_SET(sched_getcpu(), &mask);
  EXPECT(sched_setaffinity(0, sizeof mask, &mask) == 0 && systemProcessors() == 1);
  return 0;
}
