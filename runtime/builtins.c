// Functions that LLVM calls where a processor has no instruction, and that a model cannot expect
// from others: a C compiler's own library may not be linked, and few C libraries have `roundeven`.
// Conversions use integers, which spares a microcontroller the software for doubles.

#include "runtime/formats.h"

// Each architecture needs only some of the helpers.
#pragma clang diagnostic ignored "-Wunused-function"

/// Drops the last `count` bits, rounding to nearest with ties to even.
static uint64_t shiftRounding(uint64_t bits, int count) {
  return (bits + (UINT64_C(1) << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static uint64_t narrowToHalf(uint64_t bits, struct Format from) {
  struct Number number = decode(bits, from);
  uint64_t sign = number.isNegative ? signOf(kHalf) : 0;
  if (!number.isFinite)
    return sign | infinityOf(kHalf) | (number.significand != 0 ? 1 << (kHalf.fraction - 1) : 0);
  // The exponent of the result's last bit. Below the normal numbers it stays the same.
  int least = leastExponentOf(kHalf);
  int last = number.exponent + from.fraction - kHalf.fraction;
  last = last < least ? least : last;
  if (last - number.exponent > from.fraction + 1)
    return sign;
  uint64_t magnitude = ((uint64_t)(last - least) << kHalf.fraction) +
                       shiftRounding(number.significand, last - number.exponent);
  return sign | (magnitude < infinityOf(kHalf) ? magnitude : infinityOf(kHalf));
}

static float widenHalf(uint16_t bits) {
  struct Number number = decode(bits, kHalf);
  union Single result = {.bits =
                             (uint32_t)(infinityOf(kSingle) |
                                        number.significand << (kSingle.fraction - kHalf.fraction))};
  if (number.isFinite) {
    union Single scale = {.bits = (uint32_t)(number.exponent + biasOf(kSingle))
                                  << kSingle.fraction};
    result.value = (float)(int32_t)number.significand * scale.value;
  }
  result.bits |= number.isNegative ? (uint32_t)signOf(kSingle) : 0;
  return result.value;
}

static uint64_t roundToEven(uint64_t bits, struct Format format) {
  struct Number number = decode(bits, format);
  if (!number.isFinite || number.exponent >= 0)
    return bits;
  int dropped = -number.exponent;
  uint64_t sign = bits & signOf(format);
  uint64_t one = (uint64_t)biasOf(format) << format.fraction;
  if (dropped <= format.fraction)
    return shiftRounding(bits, dropped) << dropped;
  uint64_t half = one - (UINT64_C(1) << format.fraction);
  return sign | ((bits ^ sign) > half ? one : 0);
}

#if defined(__x86_64__) || defined(__wasm__)

/// A float16 travels as a float on x86, and as an integer elsewhere.
union Half {
  uint16_t bits;
#ifdef __x86_64__
  _Float16 value;
#else
  uint16_t value;
#endif
};

typedef __typeof__((union Half){0}.value) Float16;

float __extendhfsf2(Float16 value) { return widenHalf((union Half){.value = value}.bits); }

Float16 __truncsfhf2(float value) {
  return (union Half){(uint16_t)narrowToHalf((union Single){value}.bits, kSingle)}.value;
}

Float16 __truncdfhf2(double value) {
  return (union Half){(uint16_t)narrowToHalf((union Double){value}.bits, kDouble)}.value;
}

#endif

#ifdef __arm__

// These take and give floats in the integer registers.

uint32_t __aeabi_d2h(uint64_t bits) { return (uint32_t)narrowToHalf(bits, kDouble); }

#ifdef __linux__
uint32_t __gnu_f2h_ieee(uint32_t bits) { return (uint32_t)narrowToHalf(bits, kSingle); }
uint32_t __gnu_h2f_ieee(uint32_t bits) { return (union Single){widenHalf((uint16_t)bits)}.bits; }
#endif

#endif

#if defined(__x86_64__) || defined(__arm__)

float roundevenf(float value) {
  return (union Single){.bits = (uint32_t)roundToEven((union Single){value}.bits, kSingle)}.value;
}

double roundeven(double value) {
  return (union Double){.bits = roundToEven((union Double){value}.bits, kDouble)}.value;
}

#endif

#ifdef _WIN32

// MinGW has these, but the C library that a DLL uses does not.

float sinf(float angle);
float cosf(float angle);
double sin(double angle);
double cos(double angle);

void sincosf(float angle, float *sine, float *cosine) {
  *sine = sinf(angle);
  *cosine = cosf(angle);
}

void sincos(double angle, double *sine, double *cosine) {
  *sine = sin(angle);
  *cosine = cos(angle);
}

#endif

#ifdef __wasm__

union Wide {
  unsigned __int128 value;
  struct {
    uint64_t low, high;
  };
};

/// The product of 128-bit integers, by which one of 64 bits is checked for overflow. Optimised,
/// it would call itself.
__attribute__((optnone)) unsigned __int128 __multi3(unsigned __int128 lhs, unsigned __int128 rhs) {
  union Wide a = {lhs};
  union Wide b = {rhs};
  uint64_t a0 = (uint32_t)a.low;
  uint64_t b0 = (uint32_t)b.low;
  uint64_t first = (a.low >> 32) * b0 + (a0 * b0 >> 32);
  uint64_t second = a0 * (b.low >> 32) + (uint32_t)first;
  uint64_t carry = (a.low >> 32) * (b.low >> 32) + (first >> 32) + (second >> 32);
  return (union Wide){.low = a.low * b.low, .high = carry + a.low * b.high + a.high * b.low}.value;
}

#endif
