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

} // namespace ingot

#endif
