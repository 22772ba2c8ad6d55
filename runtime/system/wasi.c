// WebAssembly. A program gives these functions from WASI and its C library, and web/loader.mjs from
// JavaScript. There are no threads and no files.

#include "runtime/cpu.h"
#include "runtime/system.h"

#define FROM_WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(name)))

enum { kSteadyClock = 1, kStandardError = 2 };

struct Span {
  const void *data;
  size_t bytes;
};

void *malloc(size_t bytes);
void free(void *memory);
FROM_WASI("clock_time_get") int wasiTime(int clock, int64_t precision, int64_t *nanoseconds);
FROM_WASI("fd_write") int wasiWrite(int file, const struct Span *spans, size_t count, size_t *done);

const char kNoMemoryMessage[] = "there is not enough memory for the model";

void *systemAllocate(size_t bytes) { return malloc(bytes); }
void systemFree(void *memory) { free(memory); }

int64_t clockNanoseconds(void) {
  int64_t now = 0;
  wasiTime(kSteadyClock, 1, &now);
  return now;
}

void logLock(void) {}

void logWrite(const char *text, size_t bytes) {
  size_t done = 0;
  wasiWrite(kStandardError, &(struct Span){text, bytes}, 1, &done);
}

void logUnlock(void) {}

/// An engine refuses a module whose instructions it lacks.
uint64_t cpuFeatures(void) { return 0; }
