// The float16 conversions that LLVM calls where x86 has no instruction. They usually come from a C
// compiler's own library, which a model must not need.

#ifdef __x86_64__

#include <stdint.h>

enum { kSign = 0x8000, kInfinity = 0x7c00, kQuietNan = 0x7e00, kFractionBits = 10 };

union Half {
  _Float16 value;
  uint16_t bits;
};

union Single {
  float value;
  uint32_t bits;
};

union Double {
  double value;
  uint64_t bits;
};

float __extendhfsf2(_Float16 value) {
  uint32_t bits = (union Half){value}.bits;
  uint32_t magnitude = bits & ~(uint32_t)kSign;
  union Single result = {.bits = magnitude << (23 - kFractionBits)};
  if (magnitude >= kInfinity)
    result.bits |= 0x7f800000;
  else if (magnitude >> kFractionBits != 0)
    result.bits += (127 - 15) << 23;
  else
    result.value = (float)magnitude * 0x1p-24F;
  result.bits |= (bits & kSign) << 16;
  return result.value;
}

/// Rounds to nearest, with ties to even.
_Float16 __truncdfhf2(double value) {
  enum { kDropped = 52 - kFractionBits };
  union Double magnitude = {__builtin_fabs(value)};
  uint64_t bits = 0;
  if (__builtin_isnan(value)) {
    bits = kQuietNan;
  } else if (magnitude.value >= 0x1p16) {
    bits = kInfinity;
  } else if (magnitude.value < 0x1p-14) {
    // The sum's last bit is worth the smallest subnormal, so the addition does the rounding.
    bits = (union Double){magnitude.value + 0x1p28}.bits;
  } else {
    uint64_t rebiased = magnitude.bits - ((uint64_t)(1023 - 15) << 52);
    bits =
        (rebiased + ((uint64_t)1 << (kDropped - 1)) - 1 + (rebiased >> kDropped & 1)) >> kDropped;
  }
  return (union Half){.bits = (uint16_t)bits | (__builtin_signbit(value) ? kSign : 0)}.value;
}

_Float16 __truncsfhf2(float value) { return __truncdfhf2(value); }

#endif
