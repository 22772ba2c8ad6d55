// Random formulas, in named sizes that have so few values that a test can try them all.

#ifndef INGOT_TEST_SUPPORT_RANDOMFORMULAS_H
#define INGOT_TEST_SUPPORT_RANDOMFORMULAS_H

#include "test/support/Dice.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace ingot {

/// A size, and what it must be at each point.
struct Formula {
  Dim size;
  std::vector<int64_t> values;
  /// As it was built, before any normal form.
  std::string text;
};

struct Statement {
  Condition condition;
  /// Of the indicator.
  std::vector<int64_t> values;
  std::string text;
};

template <typename Function>
std::vector<int64_t> zipWith(const std::vector<int64_t> &lhs, const std::vector<int64_t> &rhs,
                             Function function) {
  std::vector<int64_t> values;
  std::ranges::transform(lhs, rhs, std::back_inserter(values), function);
  return values;
}

class RandomFormulas : public Dice {
public:
  explicit RandomFormulas(uint64_t seed) : Dice(seed) {
    Dim a = add("a", oneOf({0, 0, 1, 2}), between(3, 9));
    Dim b = oneIn(3) ? a : add("b", oneOf({0, 1, 1, 3}), between(4, 6));
    if (oneIn(2))
      add("c", oneOf({0, 0, 1}), oneOf<Dim>({2, a, a + b - 2, a * b / 5, minimum(a, b), 9 - a}));
  }

  Formula draw(int64_t depth) {
    if (depth == 0)
      return oneIn(4) ? number(between(-2, 7)) : anyName();
    Formula x = draw(depth - 1), y = draw(between(0, depth - 1));
    switch (between(0, 11)) {
    case 0:
    case 1:
      return combine(x, "+", y, x.size + y.size, std::plus());
    case 2:
    case 3:
      return combine(x, "-", y, x.size - y.size, std::minus());
    case 4:
      return times(x, depth > 2 || oneIn(2) ? number(between(-3, 6)) : y);
    case 5:
    case 6:
      return divide(x, number(oneOf({2, 2, 3, 4, 6, 7, -2})));
    case 7:
      return divide(oneIn(3) ? times(x, y) : x, greater(y, number(1)));
    case 8:
      return greater(x, y);
    case 9:
      return combine(x, "min", y, minimum(x.size, y.size), std::ranges::min);
    case 10:
      return divide(x, greater(y, number(0)));
    default:
      Statement statement = state(0, depth - 1);
      return {statement.condition.indicator(), statement.values, statement.text};
    }
  }

  /// Comparisons of formulas of up to `depth`, under `connectives` levels of logic.
  Statement state(int64_t connectives, int64_t depth) {
    auto join = [](const auto &x, const char *sign, const auto &y, Condition holds, auto function) {
      return Statement{holds, zipWith(x.values, y.values, function), describe(x, sign, y)};
    };
    if (connectives > 0) {
      Statement x = state(connectives - 1, depth), y = state(0, depth);
      if (oneIn(4))
        return join(x, "and not", y, x.condition & !y.condition, std::greater());
      return oneIn(2) ? join(x, "and", y, x.condition & y.condition, std::bit_and())
                      : join(x, "or", y, x.condition | y.condition, std::bit_or());
    }
    Formula x = draw(depth), y = draw(between(0, depth));
    if (oneIn(3))
      return join(x, "==", y, equal(x.size, y.size), std::equal_to());
    return oneIn(2) ? join(x, "<", y, x.size < y.size, std::less())
                    : join(x, ">=", y, x.size >= y.size, std::greater_equal());
  }

  std::vector<int64_t> valuesOf(const Dim &size) const {
    std::vector<int64_t> values;
    for (const SizeValues &point : points)
      values.push_back(size.evaluate(point));
    return values;
  }

  Shape names;
  /// Every combination of their values.
  std::vector<SizeValues> points = {SizeValues()};

private:
  /// Adds a name. Its limit may be a formula in the earlier ones.
  Dim add(llvm::StringRef name, int64_t lowest, const Dim &limit) {
    for (SizeValues &point : std::exchange(points, {})) {
      for (int64_t value : llvm::seq_inclusive(lowest, std::max(lowest, limit.evaluate(point)))) {
        point[name] = value;
        points.push_back(point);
      }
    }
    return names.emplace_back(Dim::named(name, lowest, limit));
  }

  static std::string describe(const auto &x, const char *sign, const auto &y) {
    return "(" + x.text + " " + sign + " " + y.text + ")";
  }

  static Formula combine(const Formula &x, const char *sign, const Formula &y, const Dim &size,
                         auto function) {
    return {size, zipWith(x.values, y.values, function), describe(x, sign, y)};
  }

  Formula number(int64_t value) const {
    return {value, std::vector(points.size(), value), std::to_string(value)};
  }

  Formula anyName() {
    Dim name = anyOf(names);
    return {name, valuesOf(name), toStringWithBounds(name)};
  }

  static Formula times(const Formula &x, const Formula &y) {
    return combine(x, "*", y, x.size * y.size, std::multiplies());
  }

  static Formula greater(const Formula &x, const Formula &y) {
    return combine(x, "max", y, maximum(x.size, y.size), std::ranges::max);
  }

  Formula divide(const Formula &x, const Formula &y) {
    // `m * n / n` is `m` even where `n` is zero, which plain arithmetic cannot follow.
    if (x.size != 0 && llvm::is_contained(y.values, 0) && divides(y.size, x.size))
      return x;
    auto down = [](int64_t a, int64_t b) { return b == 0 ? a : llvm::divideFloorSigned(a, b); };
    if (oneIn(4))
      return combine(x, "%", y, x.size % y.size,
                     [&](int64_t a, int64_t b) { return a - down(a, b) * b; });
    if (oneIn(4))
      return combine(x, "over, rounded up,", y, ceilDiv(x.size, y.size),
                     [&](int64_t a, int64_t b) { return -down(-a, b); });
    return combine(x, "/", y, x.size / y.size, down);
  }
};

/// How GoogleTest shows a size.
inline std::ostream &operator<<(std::ostream &os, const Dim &size) {
  return os << toStringWithBounds(size);
}

} // namespace ingot

#endif
