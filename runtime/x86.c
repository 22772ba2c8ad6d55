// x86 tells its features itself. Elsewhere only the system knows them.

#include "runtime/cpu.h"

#include <cpuid.h>
#include <stddef.h>

enum Register { Eax, Ebx, Ecx, Edx, RegisterCount };

struct Feature {
  uint8_t leaf, word, bit, state;
};

static const struct Feature kFeatures[] = {
#define INGOT_X86_FEATURE(name, leaf, word, bit, state) {leaf, word, bit, state},
#include "runtime/features.def"
};

uint64_t cpuFeatures(void) {
  // A virtual machine traps each CPUID, so each leaf is read once.
  unsigned basic[RegisterCount] = {0};
  unsigned extended[RegisterCount] = {0};
  __get_cpuid(1, &basic[Eax], &basic[Ebx], &basic[Ecx], &basic[Edx]);
  __get_cpuid_count(7, 0, &extended[Eax], &extended[Ebx], &extended[Ecx], &extended[Edx]);
  unsigned state = 0;
  if (basic[Ecx] & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");

  uint64_t mask = 0;
  for (size_t i = 0; i < sizeof kFeatures / sizeof *kFeatures; ++i) {
    struct Feature feature = kFeatures[i];
    unsigned word = (feature.leaf == 1 ? basic : extended)[feature.word];
    if ((word >> feature.bit & 1) && (state & feature.state) == feature.state)
      mask |= (uint64_t)1 << i;
  }
  return mask;
}
