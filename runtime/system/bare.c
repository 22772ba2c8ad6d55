// A microcontroller: no heap, threads, files, clock or log.

#include "runtime/cpu.h"
#include "runtime/system.h"

#pragma clang diagnostic ignored "-Wunused-parameter"

const char kNoMemoryMessage[] = "a microcontroller has no heap; give options.memory";

void *systemAllocate(size_t bytes) { return NULL; }
void systemFree(void *memory) {}

int64_t clockNanoseconds(void) { return 0; }

void logLock(void) {}
void logWrite(const char *text, size_t bytes) {}
void logUnlock(void) {}

/// Firmware is built for one processor.
uint64_t cpuFeatures(void) { return 0; }
