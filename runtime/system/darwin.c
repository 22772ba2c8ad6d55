// macOS and iOS. posix.c has the rest.

#include "runtime/cpu.h"
#include "runtime/system.h"

void *malloc(size_t bytes);
void *dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(void *semaphore, uint64_t deadline);
intptr_t dispatch_semaphore_signal(void *semaphore);
void dispatch_release(void *object);
int sysctlbyname(const char *name, void *value, size_t *bytes, void *newValue, size_t newBytes);

void *systemAllocate(size_t bytes) { return malloc(bytes); }

size_t systemProcessors(void) {
  unsigned count = 0;
  size_t bytes = sizeof count;
  return sysctlbyname("hw.logicalcpu", &count, &bytes, NULL, 0) == 0 ? count : SIZE_MAX;
}

// POSIX's unnamed semaphores are declared here, but always fail.

bool semaphoreCreate(union Semaphore *semaphore) {
  semaphore->handle = dispatch_semaphore_create(0);
  return semaphore->handle;
}

void semaphoreWait(union Semaphore *semaphore) {
  const uint64_t never = UINT64_MAX;
  dispatch_semaphore_wait(semaphore->handle, never);
}

void semaphorePost(union Semaphore *semaphore) { dispatch_semaphore_signal(semaphore->handle); }
void semaphoreDestroy(union Semaphore *semaphore) { dispatch_release(semaphore->handle); }

static const char *const kFeatures[] = {
#define INGOT_AARCH64_FEATURE(name, key, bit, appleName) "hw.optional.arm." appleName,
#include "runtime/features.def"
};

uint64_t cpuFeatures(void) {
  uint64_t mask = 0;
  for (size_t i = 0; i < sizeof kFeatures / sizeof *kFeatures; ++i) {
    int isPresent = 0;
    size_t bytes = sizeof isPresent;
    if (sysctlbyname(kFeatures[i], &isPresent, &bytes, NULL, 0) == 0 && isPresent)
      mask |= (uint64_t)1 << i;
  }
  return mask;
}
