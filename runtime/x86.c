// x86 tells its features itself. Elsewhere only the system knows them.

#include "runtime/cpu.h"

#include <cpuid.h>
#include <stddef.h>

/// Leaf 1, and the first two parts of leaf 7.
enum Leaf { Basic, Extended, MoreExtended, LeafCount };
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
  unsigned words[LeafCount][RegisterCount] = {0};
  for (unsigned leaf = 0; leaf < LeafCount; ++leaf) {
    unsigned *word = words[leaf];
    if (leaf != MoreExtended || words[Extended][Eax] > 0)
      __get_cpuid_count(leaf == Basic ? 1 : 7, leaf == MoreExtended, &word[Eax], &word[Ebx],
                        &word[Ecx], &word[Edx]);
  }
  unsigned state = 0;
  if (words[Basic][Ecx] & bit_OSXSAVE)
    __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");

  uint64_t mask = 0;
  for (size_t i = 0; i < sizeof kFeatures / sizeof *kFeatures; ++i) {
    struct Feature feature = kFeatures[i];
    unsigned word = words[feature.leaf][feature.word];
    if ((word >> feature.bit & 1) && (state & feature.state) == feature.state)
      mask |= (uint64_t)1 << i;
  }
  return mask;
}
