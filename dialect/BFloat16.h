// The upper half of a float32. Not every C++ library that the compiler is linked with can convert
// to the built-in type.

#ifndef INGOT_DIALECT_BFLOAT16_H
#define INGOT_DIALECT_BFLOAT16_H

#include <bit>
#include <cstdint>

namespace ingot {

class BFloat16 {
public:
  BFloat16() = default;
  /// Rounds to float32 and then to the nearest even, as the frameworks do.
  template <typename Number>
  explicit BFloat16(Number number) {
    constexpr uint32_t kQuiet = 1U << 22, kAlmostHalf = 0x7fff;
    auto real = static_cast<float>(number);
    auto all = std::bit_cast<uint32_t>(real);
    all = __builtin_isnan(real) ? all | kQuiet : all + kAlmostHalf + (all >> 16 & 1);
    bits = static_cast<uint16_t>(all >> 16);
  }

  template <typename Number>
  explicit operator Number() const {
    return static_cast<Number>(std::bit_cast<float>(uint32_t{bits} << 16));
  }

private:
  uint16_t bits = 0;
};

} // namespace ingot

#endif
