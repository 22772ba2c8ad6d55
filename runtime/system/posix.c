// What Linux, Android and Apple's systems have in common.

#include "runtime/system.h"

#ifdef __APPLE__
enum { kCloseOnExec = 0x1000000, kSetMask = 3, kSteadyClock = 8 };
#define stderr __stderrp
#else
enum { kCloseOnExec = 0x80000, kSetMask = 2, kSteadyClock = 1 };
#endif
enum { kReadOnly = 0, kFromEnd = 2, kMayRead = 1, kPrivate = 2 };

struct Time {
  long seconds, nanoseconds;
};

/// Room for a `pthread_attr_t` or a `sigset_t` of any of these systems.
struct Opaque {
  uint64_t room[16];
};

extern void *stderr;

void free(void *memory);
int open(const char *path, int flags, ...);
int close(int file);
long lseek(int file, long offset, int whence);
void *mmap(void *address, size_t bytes, int protection, int flags, int file, long offset);
int munmap(const void *address, size_t bytes);
int clock_gettime(int clock, struct Time *time);
void flockfile(void *stream);
size_t fwrite(const void *data, size_t size, size_t count, void *stream);
void funlockfile(void *stream);
int sigfillset(struct Opaque *signals);
int pthread_sigmask(int how, const struct Opaque *signals, struct Opaque *before);
int pthread_attr_init(struct Opaque *attributes);
int pthread_attr_setstacksize(struct Opaque *attributes, size_t bytes);
int pthread_attr_destroy(struct Opaque *attributes);
int pthread_create(uintptr_t *thread, const struct Opaque *attributes, void *(*run)(void *),
                   void *argument);
int pthread_join(uintptr_t thread, void **result);
int sched_yield(void);

const char kNoMemoryMessage[] = "there is not enough memory for the model";

void systemFree(void *memory) { free(memory); }

const void *systemMapFile(const char *path, size_t *bytes) {
  int file = open(path, kReadOnly | kCloseOnExec);
  if (file < 0)
    return NULL;
  *bytes = (size_t)lseek(file, 0, kFromEnd);
  void *contents = mmap(NULL, *bytes, kMayRead, kPrivate, file, 0);
  close(file);
  return (intptr_t)contents == -1 ? NULL : contents;
}

void systemUnmapFile(const void *contents, size_t bytes) { munmap(contents, bytes); }

int64_t clockNanoseconds(void) {
  struct Time now;
  clock_gettime(kSteadyClock, &now);
  return now.seconds * INT64_C(1000000000) + now.nanoseconds;
}

void logLock(void) { flockfile(stderr); }
void logWrite(const char *text, size_t bytes) { fwrite(text, 1, bytes, stderr); }
void logUnlock(void) { funlockfile(stderr); }

static void *runThread(void *argument) {
  struct Thread *thread = argument;
  thread->run(thread->argument);
  return NULL;
}

bool threadStart(struct Thread *thread) {
  struct Opaque attributes;
  if (pthread_attr_init(&attributes) != 0)
    return false;
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  // A thread inherits its creator's mask.
  struct Opaque all;
  struct Opaque before;
  sigfillset(&all);
  pthread_sigmask(kSetMask, &all, &before);
  bool isStarted = pthread_create(&thread->handle, &attributes, runThread, thread) == 0;
  pthread_sigmask(kSetMask, &before, NULL);
  pthread_attr_destroy(&attributes);
  return isStarted;
}

void threadJoin(struct Thread *thread) { pthread_join(thread->handle, NULL); }
void threadYield(void) { sched_yield(); }
