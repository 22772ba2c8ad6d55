// What differs between processor architectures.

#ifndef INGOT_RUNTIME_CPU_H
#define INGOT_RUNTIME_CPU_H

#include <stdint.h>

/// The bits of features.def that this processor and its operating system support.
uint64_t cpuFeatures(void);

/// A thread's floating-point control register: its rounding, and whether it flushes denormals.
typedef uint64_t FloatMode;

#if defined(__x86_64__)

/// Tells the core that this thread is spinning.
static inline void cpuRelax(void) { __builtin_ia32_pause(); }

/// Of MXCSR's bits, these change results. The others record exceptions and unmask their traps.
enum { kRoundingAndFlushing = 0xe040 };

static inline FloatMode cpuFloatMode(void) {
  return __builtin_ia32_stmxcsr() & kRoundingAndFlushing;
}

static inline void cpuSetFloatMode(FloatMode mode) {
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~(unsigned)kRoundingAndFlushing) |
                         (unsigned)mode);
}

#elif defined(__aarch64__)

static inline void cpuRelax(void) { __asm__ volatile("isb"); }

static inline FloatMode cpuFloatMode(void) {
  FloatMode mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

static inline void cpuSetFloatMode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" ::"r"(mode)); }

#elif defined(__arm__)

static inline void cpuRelax(void) { __asm__ volatile("yield"); }

/// Of FPSCR's bits, these change results. Most others record exceptions and comparisons.
enum { kRoundingAndFlushing = 0x07c00000 };

static inline FloatMode cpuFloatMode(void) {
  return __builtin_arm_get_fpscr() & kRoundingAndFlushing;
}

static inline void cpuSetFloatMode(FloatMode mode) {
  __builtin_arm_set_fpscr((__builtin_arm_get_fpscr() & ~(unsigned)kRoundingAndFlushing) |
                          (unsigned)mode);
}

#endif

#endif
