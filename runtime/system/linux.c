// Linux, with glibc, musl or Android's Bionic. posix.c has the rest.

#include "runtime/cpu.h"
#include "runtime/system.h"
#include "runtime/system/cgroup.h"

enum { kHugePage = 2 << 20, kAdviseHugePages = 14 };

void *malloc(size_t bytes);
int posix_memalign(void **memory, size_t alignment, size_t bytes);
int madvise(void *memory, size_t bytes, int advice);
int sched_getaffinity(int thread, size_t bytes, uint32_t *mask);
int sem_init(union Semaphore *semaphore, int isShared, unsigned value);
int sem_wait(union Semaphore *semaphore);
int sem_post(union Semaphore *semaphore);
int sem_destroy(union Semaphore *semaphore);
unsigned long getauxval(unsigned long key);

/// Huge pages spare misses in the TLB, and spread the arena evenly over the caches' sets.
void *systemAllocate(size_t bytes) {
  if (bytes < kHugePage / 4)
    return malloc(bytes);
  bytes += -bytes % kHugePage;
  void *memory = NULL;
  if (posix_memalign(&memory, kHugePage, bytes) != 0)
    return NULL;
  // This is only advice, and a system that does not take it still gives ordinary pages.
  madvise(memory, bytes, kAdviseHugePages);
  return memory;
}

size_t systemProcessors(void) {
  // Room for the 8192 processors that a kernel can be built for.
  uint32_t mask[256] = {0};
  size_t allowed = sched_getaffinity(0, sizeof mask, mask) == 0 ? 0 : SIZE_MAX;
  for (size_t i = 0; i < sizeof mask / sizeof *mask; ++i)
    allowed += (size_t)__builtin_popcount(mask[i]);
  size_t paidFor = cgroupProcessors();
  return paidFor < allowed ? paidFor : allowed;
}

bool semaphoreCreate(union Semaphore *semaphore) { return sem_init(semaphore, 0, 0) == 0; }

void semaphoreWait(union Semaphore *semaphore) {
  while (sem_wait(semaphore) != 0)
    continue;
}

void semaphorePost(union Semaphore *semaphore) { sem_post(semaphore); }
void semaphoreDestroy(union Semaphore *semaphore) { sem_destroy(semaphore); }

#ifndef __x86_64__

/// The keys of the auxiliary vector's two words of capabilities.
enum { Hwcap = 16, Hwcap2 = 26 };

static const struct {
  uint8_t key, bit;
} kFeatures[] = {
#ifdef __aarch64__
#define INGOT_AARCH64_FEATURE(name, key, bit, appleName) {key, bit},
#else
#define INGOT_ARM_FEATURE(name, key, bit) {key, bit},
#endif
#include "runtime/features.def"
};

uint64_t cpuFeatures(void) {
  uint64_t mask = 0;
  for (size_t i = 0; i < sizeof kFeatures / sizeof *kFeatures; ++i)
    mask |= (uint64_t)(getauxval(kFeatures[i].key) >> kFeatures[i].bit & 1) << i;
  return mask;
}

#endif
