// IEEE 754's binary formats, taken apart with integers.

#ifndef INGOT_RUNTIME_FORMATS_H
#define INGOT_RUNTIME_FORMATS_H

#include <stdbool.h>
#include <stdint.h>

/// The widths of the fields.
struct Format {
  int exponent, fraction;
};

static const struct Format kHalf = {5, 10}, kSingle = {8, 23}, kDouble = {11, 52};

union Single {
  float value;
  uint32_t bits;
};

union Double {
  double value;
  uint64_t bits;
};

static inline int biasOf(struct Format format) { return (1 << (format.exponent - 1)) - 1; }

/// The smallest number above zero is two to this power.
static inline int leastExponentOf(struct Format format) {
  return 1 - biasOf(format) - format.fraction;
}

static inline uint64_t signOf(struct Format format) {
  return UINT64_C(1) << (format.exponent + format.fraction);
}

static inline uint64_t infinityOf(struct Format format) {
  return signOf(format) - (UINT64_C(1) << format.fraction);
}

/// If it is finite, its magnitude is `significand` times two to the `exponent`. If not, the
/// significand is a NaN's payload, or zero for an infinity.
struct Number {
  bool isNegative, isFinite;
  uint64_t significand;
  int exponent;
};

static inline struct Number decode(uint64_t bits, struct Format format) {
  uint64_t hidden = UINT64_C(1) << format.fraction;
  uint64_t field = bits & infinityOf(format);
  struct Number number = {(bits & signOf(format)) != 0, field != infinityOf(format),
                          bits & (hidden - 1), leastExponentOf(format)};
  if (number.isFinite && field != 0) {
    number.significand |= hidden;
    number.exponent += (int)(field >> format.fraction) - 1;
  }
  return number;
}

#endif
