// All that the runtime asks of an operating system. Each has a module in system/, which declares
// the few functions that it calls, so that no system's headers are needed.

#ifndef INGOT_RUNTIME_SYSTEM_H
#define INGOT_RUNTIME_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// At any alignment. Null if there is no such memory.
void *systemAllocate(size_t bytes);
/// What the user is told then.
extern const char kNoMemoryMessage[];
/// Takes null too.
void systemFree(void *memory);

/// A steady time, for profiles.
int64_t clockNanoseconds(void);

/// Standard error. What one thread writes while it has the lock stays together.
void logLock(void);
void logWrite(const char *text, size_t bytes);
void logUnlock(void);

// WebAssembly and microcontrollers lack the rest.

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define INGOT_HAS_FILES
#endif

/// Maps all of a file for reading, and gives its size. Null if that cannot be done.
const void *systemMapFile(const char *path, size_t *bytes);
void systemUnmapFile(const void *contents, size_t bytes);

/// How many threads can run at once, if this one starts them. `SIZE_MAX` if that is not known.
size_t systemProcessors(void);

/// Kernels keep packed panels on the stack.
enum { kThreadStackBytes = 2 << 20 };

struct Thread {
  void (*run)(void *argument);
  void *argument;
  uintptr_t handle;
};

/// The thread leaves signals to the application's own.
bool threadStart(struct Thread *thread);
void threadJoin(struct Thread *thread);
void threadYield(void);

/// A handle, or room for the largest `sem_t`.
union Semaphore {
  void *handle;
  uint64_t room[4];
};

/// It starts at zero.
bool semaphoreCreate(union Semaphore *semaphore);
void semaphoreWait(union Semaphore *semaphore);
void semaphorePost(union Semaphore *semaphore);
void semaphoreDestroy(union Semaphore *semaphore);

#endif
