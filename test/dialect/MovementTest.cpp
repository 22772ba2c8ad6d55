// Built with formulas, an op must do at each value of their names what it does when it is built
// with those numbers: give the same tensor, or refuse.

#include "test/dialect/SizedFunction.h"
#include "test/support/RandomFormulas.h"

namespace ingot {
namespace {

/// The sizes to build with. The first four are never negative.
using Sizes = std::array<Dim, 6>;
using Recipe = llvm::function_ref<Tensor(Builder &, const Sizes &, Dice &)>;

constexpr int kPointsPerFormula = 10;
constexpr int64_t kMaxSize = 30;

Sizes drawSizes(RandomFormulas &formulas, int64_t depth) {
  Sizes sizes;
  for (auto [index, size] : llvm::enumerate(sizes)) {
    do
      size = formulas.draw(formulas.between(0, depth)).size;
    while (size.highest() > kMaxSize || size.lowest() < -kMaxSize);
    size = index < 4 ? maximum(size, 0) : size;
  }
  return sizes;
}

std::string outcomeOf(llvm::Expected<llvm::SmallVector<Array>> results, std::string &why) {
  if (!results) {
    why += llvm::toString(results.takeError()) + "\n";
    return "refused";
  }
  return toString(results->front().shape()) + " " +
         testing::PrintToString(results->front().toInts());
}

void expectSameAsWithNumbers(Recipe recipe) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  for (uint64_t seed = 0; seed < 150; ++seed) {
    RandomFormulas formulas(seed);
    auto build = [&](Dims names, const Sizes &sizes) {
      Dice dice(seed);
      return SizedFunction(context, names,
                           [&](Builder &builder) { return Tensors{recipe(builder, sizes, dice)}; });
    };
    Sizes sizes = drawSizes(formulas, static_cast<int64_t>(seed % 2) + 1), numbers;
    SizedFunction general = build(formulas.names, sizes);
    for (int count = 0; count < kPointsPerFormula; ++count) {
      SizeValues point = count == 0 ? formulas.points.front() : formulas.anyOf(formulas.points);
      llvm::copy(evaluate(sizes, point), numbers.begin());
      std::string why;
      ASSERT_EQ(outcomeOf(general.run(point), why), outcomeOf(build({}, numbers).run({}), why))
          << why << toStringWithBounds(sizes) << " at " << toString(point) << ": "
          << toStringWithBounds(numbers) << ", seed " << seed;
    }
  }
}

/// Its elements count from one, so that none can be taken for another or for padding.
Tensor numbered(Builder &builder, Dims shape) {
  return reshape(builder.iota(DType::I32, product(shape), 0) + 1, shape);
}

TEST(Movement, Slice) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    return slice(numbered(builder, {s[0] + s[1], 2}), {s[4], 0}, {s[5], 2},
                 {dice.oneOf({1, 1, 2, 3, -1, -2}), 1});
  });
}

TEST(Movement, Reverse) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &) {
    return reverse(numbered(builder, {s[0], s[1]}), {0, 1});
  });
}

TEST(Movement, PadAndCut) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    return pad(numbered(builder, {s[0], s[1]}), -1, {s[4], 0}, {s[5], s[2]},
               {dice.between(0, 2), 0});
  });
}

TEST(Movement, Reshape) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    Tensor x = numbered(builder, {s[0], s[1]});
    Dim rows = dice.oneOf<Dim>({s[0], s[2], 2});
    // What is left beside a zero is for a frontend to say.
    return dice.oneIn(2) ? reshape(x, {maximum(rows, 1), -1})
                         : reshape(x, {rows, dice.oneOf({s[1], s[3]})});
  });
}

// Kernels find which results to store by comparing these.
TEST(Movement, AReshapeKeepsTheFormulaOfItsSize) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomFormulas formulas(seed);
    Sizes s = drawSizes(formulas, 2);
    SizedFunction function(context, formulas.names, [&](Builder &builder) {
      Tensor x = builder.full(DType::I32, {s[0], s[1], s[0], 3}, 1);
      return Tensors{reshape(x, {s[0] * s[0] * s[1], 3})};
    });
    if (auto op = function.results.front().getDefiningOp<ReshapeOp>())
      EXPECT_EQ(sizeOf(op.getInput()), sizeOf(op.getResult()));
  }
}

TEST(Movement, Squeeze) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &) {
    return squeeze(numbered(builder, {s[0], s[1]}), 0);
  });
}

TEST(Movement, Broadcast) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    Tensor x = numbered(builder, {s[0], 2});
    if (dice.oneIn(3))
      return broadcast(x, {s[2], s[1], 2});
    Tensor y = numbered(builder, {s[1], 1});
    return dice.oneIn(2) ? 100 * x + y : select(numbered(builder, {s[2], 1}) > 1, x, y);
  });
}

TEST(Movement, Concat) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    Tensor x = numbered(builder, {s[0], s[1]});
    return concat({x, -numbered(builder, {dice.oneOf({s[0], s[2]}), s[3]}), x}, 1);
  });
}

TEST(Movement, Scatter) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    return scatter(numbered(builder, {s[0], s[1]}), numbered(builder, s[2]),
                   -numbered(builder, {dice.oneOf({s[2], s[3]}), s[1]}), 0, Binary::Add);
  });
}

TEST(Movement, TopK) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &) {
    return topK(-numbered(builder, {2, s[0]}) % 5, s[4]);
  });
}

TEST(Movement, Product) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    return matmul(numbered(builder, {s[0], 2, s[1]}),
                  numbered(builder, {dice.oneOf({s[0], s[2]}), dice.oneOf({s[1], s[3]}), 3}));
  });
}

/// Along one axis of `size`: VALID, SAME, or padded by `amount`.
Window anyWindow(Dice &dice, const Dim &size, const Dim &amount, int64_t maxDilation) {
  Window window = {{dice.between(1, 4)}, {dice.between(1, 3)}, {dice.between(1, maxDilation)}};
  int64_t stride = window.strides[0];
  Dim same = maximum((ceilDiv(size, stride) - 1) * stride + window.span(0) - size, 0);
  Dim all = dice.oneOf<Dim>({0, same, same, amount});
  window.low = {all / 2};
  window.high = {all - all / 2};
  return window;
}

TEST(Movement, ConvolutionAndItsGradients) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    int64_t channels = dice.oneOf({1, 2});
    Window window = anyWindow(dice, s[1], s[2], 2);
    Tensor x = numbered(builder, {minimum(s[0], 2), s[1], channels});
    Tensor filter = numbered(builder, {window.sizes[0], channels, channels});
    Tensor y = conv(x, filter, window);
    if (!y)
      return y;
    return dice.oneIn(3) ? convFilterGradient(y, x, window, filter.shape())
                         : convInputGradient(y, filter, window, x.shape());
  });
}

TEST(Movement, PoolAndItsGradient) {
  expectSameAsWithNumbers([](Builder &builder, const Sizes &s, Dice &dice) {
    Window window = anyWindow(dice, s[0], 0, 1);
    Binary combiner = dice.oneOf({Binary::Add, Binary::Max});
    Tensor x = numbered(builder, {1, s[0], 2});
    return poolGradient(combiner, pool(combiner, x, window), x, window);
  });
}

} // namespace
} // namespace ingot
