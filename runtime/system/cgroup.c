// Linux's control groups, by which a container gets a share of the processors' time.

#include "runtime/system/cgroup.h"

#include <stdint.h>

enum { kOpenToRead = 0x80000 };
/// A group with a longer path is taken to have no quota of its own.
enum { kTextBytes = 2048, kNumbersBytes = 64 };

int open(const char *path, int flags, ...);
int close(int file);
long read(int file, void *data, size_t bytes);
int snprintf(char *text, size_t room, const char *format, ...);
char *strstr(const char *text, const char *part);
size_t strcspn(const char *text, const char *ends);
long strtol(const char *text, char **end, int base);

/// The start of a file, which is empty if it cannot be read.
static void readText(const char *path, char *text, size_t room) {
  int file = open(path, kOpenToRead);
  long bytes = file < 0 ? 0 : read(file, text, room - 1);
  text[bytes < 0 ? 0 : bytes] = '\0';
  if (file >= 0)
    close(file);
}

/// Where a version of the interface keeps the microseconds that a group may run in each period.
struct Hierarchy {
  /// What precedes the process's group in /proc/self/cgroup.
  const char *key;
  const char *mount, *quota;
  /// Null if the period follows the quota.
  const char *period;
};

static const struct Hierarchy kHierarchies[] = {
    {"0::", "", "max", NULL},
    {"cpu,cpuacct:", "/cpu", "cfs_quota_us", "cfs_period_us"},
    {"cpu:", "/cpu", "cfs_quota_us", "cfs_period_us"},
};

/// Of the group whose path is the first `length` bytes of `group`.
static size_t processorsOf(const struct Hierarchy *hierarchy, const char *group, size_t length) {
  const char *const names[] = {hierarchy->quota, hierarchy->period};
  char text[kNumbersBytes];
  char *rest = text;
  long numbers[2];
  for (size_t i = 0; i < 2; ++i) {
    if (names[i]) {
      char path[kTextBytes];
      snprintf(path, sizeof path, "/sys/fs/cgroup%s%.*s/cpu.%s", hierarchy->mount, (int)length,
               group, names[i]);
      readText(path, rest = text, sizeof text);
    }
    numbers[i] = strtol(rest, &rest, 10);
  }
  // No quota is "max" or -1.
  return numbers[0] > 0 && numbers[1] > 0 ? (size_t)((numbers[0] - 1) / numbers[1] + 1) : SIZE_MAX;
}

size_t cgroupProcessors(void) {
  char groups[kTextBytes];
  readText("/proc/self/cgroup", groups, sizeof groups);
  size_t fewest = SIZE_MAX;
  for (size_t i = 0; i < sizeof kHierarchies / sizeof *kHierarchies; ++i) {
    const char *group = strstr(groups, kHierarchies[i].key);
    if (!group)
      continue;
    group += strcspn(group, "/");
    // A group's ancestors limit it too, and in a container only the root may be there to see.
    size_t whole = strcspn(group, "\n");
    for (size_t length = 0; length <= whole; ++length) {
      if (length < whole && group[length] != '/')
        continue;
      size_t own = processorsOf(&kHierarchies[i], group, length);
      fewest = own < fewest ? own : fewest;
    }
  }
  return fewest;
}
