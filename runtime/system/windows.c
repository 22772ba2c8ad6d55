// Windows, with either C library.

#include "runtime/system.h"

enum { kUtf8 = 65001, kStandardError = -12 };
enum { kShareRead = 1, kShareDelete = 4, kOpenExisting = 3, kPageReadOnly = 2, kMapRead = 4 };
enum { kStackIsReserved = 0x10000 };
static const uint32_t kGenericRead = 0x80000000, kForever = 0xffffffff;

typedef void *Handle;

void *malloc(size_t bytes);
void free(void *memory);
int MultiByteToWideChar(uint32_t codePage, uint32_t flags, const char *text, int bytes,
                        uint16_t *wide, int room);
Handle CreateFileW(const uint16_t *path, uint32_t access, uint32_t sharing, void *security,
                   uint32_t disposition, uint32_t flags, Handle model);
int GetFileSizeEx(Handle file, size_t *bytes);
Handle CreateFileMappingW(Handle file, void *security, uint32_t protection, uint32_t sizeHigh,
                          uint32_t sizeLow, const uint16_t *name);
void *MapViewOfFile(Handle mapping, uint32_t access, uint32_t offsetHigh, uint32_t offsetLow,
                    size_t bytes);
int UnmapViewOfFile(const void *view);
int CloseHandle(Handle handle);
int QueryPerformanceCounter(int64_t *ticks);
int QueryPerformanceFrequency(int64_t *ticksPerSecond);
void AcquireSRWLockExclusive(void **lock);
void ReleaseSRWLockExclusive(void **lock);
Handle GetStdHandle(uint32_t which);
int WriteFile(Handle file, const void *data, uint32_t bytes, uint32_t *written, void *overlapped);
Handle CreateThread(void *security, size_t stackBytes, uint32_t (*run)(void *), void *argument,
                    uint32_t flags, uint32_t *id);
uint32_t WaitForSingleObject(Handle object, uint32_t milliseconds);
int SwitchToThread(void);
Handle GetCurrentProcess(void);
int GetProcessAffinityMask(Handle process, uint64_t *own, uint64_t *all);
uint32_t GetActiveProcessorCount(uint16_t group);
Handle CreateSemaphoreW(void *security, int32_t value, int32_t most, const uint16_t *name);
int ReleaseSemaphore(Handle semaphore, int32_t count, int32_t *before);

/// A stack grows a page at a time, so a function with a larger frame first calls this to touch RAX
/// bytes of it. Each toolchain has its own under another name, and a DLL is linked with neither.
__attribute__((naked)) void __ingot_probe_stack(void) {
  __asm__("  leaq 8(%rsp), %r10\n"
          "  movq %r10, %r11\n"
          "  subq %rax, %r11\n"
          "1:subq $4096, %r10\n"
          "  cmpq %r11, %r10\n"
          "  cmovbq %r11, %r10\n"
          "  testb $0, (%r10)\n"
          "  cmpq %r11, %r10\n"
          "  jne 1b\n"
          "  retq");
}

const char kNoMemoryMessage[] = "there is not enough memory for the model";

void *systemAllocate(size_t bytes) { return malloc(bytes); }
void systemFree(void *memory) { free(memory); }

/// Null if it cannot be opened.
static Handle openFile(const char *path) {
  int length = MultiByteToWideChar(kUtf8, 0, path, -1, NULL, 0);
  uint16_t *wide = malloc((size_t)length * sizeof *wide);
  Handle file = NULL;
  if (wide && MultiByteToWideChar(kUtf8, 0, path, -1, wide, length) > 0)
    file = CreateFileW(wide, kGenericRead, kShareRead | kShareDelete, NULL, kOpenExisting, 0, NULL);
  free(wide);
  return (intptr_t)file == -1 ? NULL : file;
}

const void *systemMapFile(const char *path, size_t *bytes) {
  Handle file = openFile(path);
  if (!file)
    return NULL;
  Handle mapping =
      GetFileSizeEx(file, bytes) ? CreateFileMappingW(file, NULL, kPageReadOnly, 0, 0, NULL) : NULL;
  CloseHandle(file);
  if (!mapping)
    return NULL;
  const void *contents = MapViewOfFile(mapping, kMapRead, 0, 0, 0);
  CloseHandle(mapping);
  return contents;
}

void systemUnmapFile(const void *contents, size_t bytes) {
  (void)bytes;
  UnmapViewOfFile(contents);
}

int64_t clockNanoseconds(void) {
  const int64_t second = 1000000000;
  int64_t ticks = 0;
  int64_t rate = 1;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return ticks / rate * second + ticks % rate * second / rate;
}

static void *lockOfLog;

void logLock(void) { AcquireSRWLockExclusive(&lockOfLog); }

void logWrite(const char *text, size_t bytes) {
  uint32_t written = 0;
  WriteFile(GetStdHandle((uint32_t)kStandardError), text, (uint32_t)bytes, &written, NULL);
}

void logUnlock(void) { ReleaseSRWLockExclusive(&lockOfLog); }

size_t systemProcessors(void) {
  // A mask covers one group of up to 64 processors, and a process without one may use every group.
  const uint16_t everyGroup = 0xffff;
  uint64_t own = 0;
  uint64_t all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own != all)
    return (size_t)__builtin_popcountll(own);
  return GetActiveProcessorCount(everyGroup);
}

static uint32_t runThread(void *argument) {
  struct Thread *thread = argument;
  thread->run(thread->argument);
  return 0;
}

bool threadStart(struct Thread *thread) {
  thread->handle =
      (uintptr_t)CreateThread(NULL, kThreadStackBytes, runThread, thread, kStackIsReserved, NULL);
  return thread->handle != 0;
}

void threadJoin(struct Thread *thread) {
  WaitForSingleObject((Handle)thread->handle, kForever);
  CloseHandle((Handle)thread->handle);
}

void threadYield(void) { SwitchToThread(); }

bool semaphoreCreate(union Semaphore *semaphore) {
  semaphore->handle = CreateSemaphoreW(NULL, 0, INT32_MAX, NULL);
  return semaphore->handle;
}

void semaphoreWait(union Semaphore *semaphore) { WaitForSingleObject(semaphore->handle, kForever); }
void semaphorePost(union Semaphore *semaphore) { ReleaseSemaphore(semaphore->handle, 1, NULL); }
void semaphoreDestroy(union Semaphore *semaphore) { CloseHandle(semaphore->handle); }
