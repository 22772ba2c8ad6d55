// Random formulas against plain arithmetic at every value of their names, and the proofs that
// models rely on.

#include "test/support/RandomFormulas.h"

#include <gtest/gtest.h>

namespace ingot {
namespace {

/// Stops at the first formula that fails.
void forRandomFormulas(uint64_t count,
                       llvm::function_ref<void(RandomFormulas &, const Formula &)> check) {
  for (uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    RandomFormulas formulas(seed);
    Formula formula = formulas.draw(static_cast<int64_t>(seed % 4) + 1);
    SCOPED_TRACE(formula.text + " = " + toString(formula.size));
    check(formulas, formula);
  }
}

TEST(Dim, HasTheValuesOfPlainArithmeticAndStaysWithinItsBounds) {
  forRandomFormulas(1500, [](RandomFormulas &formulas, const Formula &formula) {
    EXPECT_EQ(formulas.valuesOf(formula.size), formula.values);
    EXPECT_LE(formula.size.lowest(), std::ranges::min(formula.values));
    EXPECT_GE(formula.size.highest(), std::ranges::max(formula.values));
    EXPECT_FALSE(always(formula.size > std::ranges::min(formula.values)));
    EXPECT_FALSE(never(formula.size >= std::ranges::max(formula.values)));
  });
}

TEST(Dim, ProvesOnlyWhatIsTrue) {
  forRandomFormulas(600, [](RandomFormulas &formulas, const Formula &) {
    auto [condition, values, text] = formulas.state(1, 2);
    SCOPED_TRACE(text);
    EXPECT_EQ(formulas.valuesOf(condition.indicator()), values);
    EXPECT_FALSE(always(condition) && llvm::is_contained(values, 0));
    EXPECT_FALSE(never(condition) && llvm::is_contained(values, 1));
    for (auto [slack, holds] : llvm::zip(formulas.valuesOf(condition.slack()), values))
      ASSERT_EQ(slack >= 0, holds);
  });
}

TEST(Dim, SplitsIntoAMultipleAndARest) {
  forRandomFormulas(600, [](RandomFormulas &formulas, const Formula &formula) {
    Dim divisor = formulas.draw(1).size;
    auto [whole, rest] = splitMultiple(formula.size, divisor);
    EXPECT_EQ(whole * divisor + rest, formula.size);
    if (divisor != 0)
      EXPECT_EQ(splitMultiple(formula.size * divisor, divisor), std::pair(formula.size, Dim(0)));
  });
}

TEST(Dim, IsBoundedInTheNamesThatAreKnown) {
  forRandomFormulas(600, [](RandomFormulas &formulas, const Formula &formula) {
    for (size_t count : llvm::seq(formulas.names.size())) {
      Dims known = Dims(formulas.names).take_front(count);
      Dim bound = formula.size.boundIn(known);
      for (const Dim &name : namesIn(bound))
        ASSERT_TRUE(llvm::is_contained(known, name)) << bound;
      // Memory is planned at the highest value, and a caller's buffer at the bound.
      for (auto [limit, value] : llvm::zip(formulas.valuesOf(bound), formula.values))
        ASSERT_TRUE(value <= limit && limit <= formula.size.highest()) << bound;
    }
  });
}

/// As generated code does it, with a division that truncates.
int64_t compute(const Dim &size, const SizeValues &point) {
  auto [kind, lhs, rhs] = size.lastOperation();
  if (kind == Dim::Operation::Number || kind == Dim::Operation::Name)
    return kind == Dim::Operation::Name ? point.at(lhs.name()) : lhs.value();
  int64_t a = compute(lhs, point), b = compute(rhs, point);
  if (kind == Dim::Operation::Divide) {
    EXPECT_TRUE(a >= 0 && b > 0) << size << " at " << toString(point);
    return a / std::max<int64_t>(b, 1);
  }
  return kind == Dim::Operation::Add        ? a + b
         : kind == Dim::Operation::Multiply ? a * b
                                            : std::max(a, b);
}

TEST(Dim, ComesApartIntoOperations) {
  forRandomFormulas(400, [](RandomFormulas &formulas, const Formula &formula) {
    for (auto [point, value] : llvm::zip(formulas.points, formula.values))
      ASSERT_EQ(compute(formula.size, point), value);
  });
}

TEST(Dim, ReadsBackAsTheSameFormula) {
  forRandomFormulas(1500, [](RandomFormulas &, const Formula &formula) {
    Shape sizes = {formula.size, 7};
    EXPECT_EQ(parseSizes(toStringWithBounds(sizes)), sizes);
  });
  for (const char *text : {"", "n", "n<1..", "n<-1..4>", "2 +", "(2", "max(1)", "1,,2", "1 2"})
    EXPECT_FALSE(parseSizes(text)) << text;
}

/// What SAME padding adds to an axis.
Dim paddingOf(const Dim &size, int64_t taps, int64_t stride) {
  return maximum((ceilDiv(size, stride) - 1) * stride + taps - size, 0);
}

Dim positionsOf(const Dim &padded, int64_t taps, int64_t stride) {
  return maximum(padded - taps + stride, 0) / stride;
}

TEST(Dim, KnowsWhatSamePaddingGives) {
  for (int64_t lowest : {0, 1, 32}) {
    for (int64_t taps : llvm::seq(1, 8)) {
      for (int64_t stride : llvm::seq(1, 5)) {
        SCOPED_TRACE(testing::Message() << lowest << ".., " << taps << " taps by " << stride);
        Dim size = Dim::named("n", lowest, 500), all = paddingOf(size, taps, stride);
        EXPECT_EQ(positionsOf(size + all, taps, stride), ceilDiv(size, stride));
        EXPECT_TRUE(always(all / 2 >= 0) && always(all - all / 2 >= 0));
        EXPECT_EQ(all.highest(), taps - 1);
      }
    }
  }
}

TEST(Dim, SplitsTheSamePaddingOfWhatOtherWindowsLeft) {
  Dim n = Dim::named("n", 1, 500);
  for (const Dim &size :
       {n / 2, ceilDiv(n, 4), maximum(n - 2, 0), positionsOf(n, 3, 2), 2 * (n / 2)}) {
    for (int64_t taps : llvm::seq(1, 8)) {
      for (int64_t stride : llvm::seq(1, 4)) {
        SCOPED_TRACE(testing::Message() << size << ", " << taps << " taps by " << stride);
        Dim all = paddingOf(size, taps, stride);
        EXPECT_TRUE(always(all / 2 >= 0) && always(all - all / 2 >= 0));
        EXPECT_EQ(positionsOf(size + all, taps, stride), ceilDiv(size, stride));
      }
    }
  }
}

TEST(Dim, FollowsAnImageThroughItsHalvings) {
  Dim height = Dim::named("height", 32, 1024), width = Dim::named("width", 32, 1024);
  Dim up = height, down = height;
  for (int64_t scale = 2; scale <= 32; scale *= 2) {
    Dim half = positionsOf(up + paddingOf(up, 3, 2), 3, 2);
    EXPECT_TRUE(always(2 * half >= up) && always(2 * half <= up + 1) && always(half <= up));
    up = half;
    down = positionsOf(down, 2, 2);
    EXPECT_EQ(up, ceilDiv(height, scale));
    EXPECT_EQ(down, height / scale);
    EXPECT_TRUE(always(down <= up) && always(scale * down <= height));
  }
  Dim pixels = up * ceilDiv(width, 32);
  EXPECT_EQ(pixels.lowest(), 1);
  EXPECT_EQ(pixels.highest(), 1024);
  EXPECT_EQ(pixels * 1280 / up / 1280, ceilDiv(width, 32));
  EXPECT_TRUE(always(pixels <= height * width));
}

TEST(Dim, KeepsSlicesWithinTheirAxis) {
  Dim size = Dim::named("n", 0, 512), count = Dim::named("k", 0, size);
  for (int64_t step : {1, 2, 3, 7}) {
    for (const Dim &start : {Dim(0), minimum(size, 3), maximum(size - 2, 0), size / 2, count}) {
      SCOPED_TRACE(testing::Message() << "from " << start << " by " << step);
      Dim taken = ceilDiv(size - start, step);
      EXPECT_TRUE(always(taken >= 0) && always(taken <= size));
      EXPECT_TRUE(always(start + (taken - 1) * step < size));
    }
  }
  EXPECT_EQ(minimum(size, 3) + maximum(size - 3, 0), size);
  EXPECT_EQ(maximum(maximum(size - 1, 0) - 1, 0), maximum(size - 2, 0));
  EXPECT_EQ(minimum(count, size), count);
  EXPECT_TRUE(always(equal(size / 2 + ceilDiv(size, 2), size)));
  EXPECT_EQ((count * 4).boundIn(size), size * 4);
}

TEST(Dim, KnowsTheSignOfTheSquareOfACroppedLength) {
  Dim cropped = minimum(Dim::named("n", 0, 130), 48) + 1;
  EXPECT_EQ((cropped * cropped).lowest(), 1);
}

TEST(Dim, BoundsProductsOfCroppedLengthsTightly) {
  Dim n = Dim::named("n", 1, 96), m = Dim::named("m", 1, 1100), k = Dim::named("k", 0, 700);
  Dim side = ceilDiv(minimum(m, 48), 3), rows = minimum(n, 4);
  Dim other = minimum(minimum(ceilDiv(k, 2), 100) + 3, 20);
  for (const Shape &shape : {Shape{rows, side, side, 16},
                             {rows, side / 3 + 1, side, 4, 16},
                             {other, other, other, side},
                             {minimum(m, 7), minimum(m, 48), maximum(m, 500), other}}) {
    Dim size = product(shape);
    int64_t most = size.evaluate({{"n", 96}, {"m", 1100}, {"k", 700}});
    EXPECT_EQ(size.lowest(), size.evaluate({{"n", 1}, {"m", 1}, {"k", 0}})) << size;
    EXPECT_EQ(size.highest(), most) << size;
    EXPECT_TRUE(always(size <= most)) << size;
  }
}

TEST(Dim, KnowsRemainders) {
  Dim size = Dim::named("n", 0, 512), other = Dim::named("m", 1, 64);
  EXPECT_EQ((size % 8).lowest(), 0);
  EXPECT_EQ((size % 8).highest(), 7);
  EXPECT_EQ((8 * size + 3) % 4, 3);
  EXPECT_EQ((size + -size % 8) % 8, 0);
  EXPECT_EQ(size * other % other, 0);
  EXPECT_TRUE(always(size % other >= 0) && always(size % other < other));
  EXPECT_TRUE(always(ceilDiv(size, other) * other >= size));
}

TEST(Dim, SaturatesInsteadOfOverflowing) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  Dim size = Dim::named("n", 0, 512), batch = Dim::unbounded("batch");
  EXPECT_EQ(minimum(size, kLargest), size);
  EXPECT_EQ(maximum(size, -kLargest - 1), size);
  EXPECT_TRUE(always(size <= kLargest) && always(size > -kLargest - 1));
  EXPECT_EQ((batch * batch * 1000).highest(), kLargest);
  EXPECT_FALSE(always(batch * batch <= batch * 100000) || never(batch * batch <= batch * 100000));
  EXPECT_FALSE((batch / 2).isBounded());
}

} // namespace
} // namespace ingot
