// The random choices that a test's graphs and formulas are made from.

#ifndef INGOT_TEST_SUPPORT_DICE_H
#define INGOT_TEST_SUPPORT_DICE_H

#include "dialect/Array.h"

#include <random>

namespace ingot {

class Dice {
public:
  explicit Dice(uint64_t seed) : random(seed) {}

  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }
  bool oneIn(int64_t count) { return between(1, count) == 1; }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }
  template <typename Range>
  auto anyOf(const Range &choices) {
    return choices[random() % choices.size()];
  }

  std::mt19937_64 random;
};

/// Sizes that were drawn, for a message: "a=1 b=0".
inline std::string toString(const SizeValues &values) {
  std::string text;
  for (const auto &[name, value] : values)
    text += (text.empty() ? "" : " ") + name.str() + "=" + std::to_string(value);
  return text;
}

} // namespace ingot

#endif
