// What differs between processor architectures.

#ifndef INGOT_RUNTIME_CPU_H
#define INGOT_RUNTIME_CPU_H

#include <stdint.h>

/// The bits of features.def that this processor and its operating system support.
uint64_t cpuFeatures(void);

/// Tells the core that this thread is spinning.
static inline void cpuRelax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  __asm__ volatile("isb");
#endif
}

#endif
