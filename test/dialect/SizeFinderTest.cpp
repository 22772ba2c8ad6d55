// What is found out about random shape arithmetic, against running it.

#include "dialect/SizeFinder.h"
#include "test/dialect/SizedFunction.h"
#include "test/support/RandomFormulas.h"

namespace ingot {
namespace {

/// Draws vectors of `kLength` elements.
class Arithmetic {
public:
  static constexpr int64_t kLength = 3;

  Arithmetic(Builder &builder, RandomFormulas &dice) : builder(builder), dice(dice) {}

  Tensor draw(DType dtype, int64_t depth) {
    if (depth == 0)
      return leaf(dtype);
    Tensor x = draw(dtype, depth - 1), y = draw(dtype, dice.between(0, depth - 1));
    switch (dice.between(0, 7)) {
    case 0:
      return cast(draw(anyType(), depth - 1), dtype);
    case 1: {
      Tensor holds = compare(static_cast<Comparison>(dice.between(0, 5)), x, y);
      if (dice.oneIn(3))
        holds = binary(dice.oneOf({Binary::And, Binary::Or, Binary::Xor}), ~holds,
                       cast(y, DType::Bool));
      return dice.oneIn(3) ? cast(holds, dtype) : select(holds, leaf(dtype), y);
    }
    case 2:
      return unary(isFloat(dtype) ? dice.oneOf({Unary::Floor, Unary::Ceil, Unary::Round})
                                  : dice.oneOf({Unary::Neg, Unary::Abs, Unary::Sign}),
                   x);
    case 3:
      return move(x, y);
    case 4:
      return combine(x);
    case 5:
      return binary(dice.oneOf({Binary::Div, Binary::Div, Binary::Rem}), x,
                    dice.oneIn(3) ? maximum(y, 1) : x.scalar(dice.oneOf({2, 3, 4, 10, -2})));
    default:
      return binary(dice.oneOf({Binary::Add, Binary::Sub, Binary::Mul, Binary::Max, Binary::Min}),
                    x, y);
    }
  }

  DType anyType() {
    return dice.oneOf(
        {DType::I32, DType::I64, DType::F32, DType::F32, DType::I8, DType::U8, DType::F16});
  }

private:
  Tensor leaf(DType dtype) {
    if (dice.oneIn(4))
      return builder.full(dtype, {kLength}, dice.oneOf({0.5, 0.7, 1.25, 2.0, 3.0, 50.0}));
    // What depends on data has bounds but no formula.
    if (dice.oneIn(8)) {
      Tensor data = builder.iota(dtype, {kLength, dice.anyOf(dice.names)}, 1);
      return reshape(reduce(anyCombiner(), data, 1), {kLength});
    }
    return builder.sizes(dtype, {dice.anyOf(dice.names), dice.draw(1).size, dice.between(0, 5)});
  }

  Binary anyCombiner() { return dice.oneOf({Binary::Add, Binary::Mul, Binary::Max, Binary::Min}); }

  Tensor combine(Tensor x) {
    return dice.oneIn(2) ? scan(anyCombiner(), x, 0, dice.oneIn(2), dice.oneIn(2))
                         : broadcast(reduce(anyCombiner(), x, 0), {kLength});
  }

  Tensor move(Tensor x, Tensor y) {
    Tensor where = builder.integers(DType::I32, {dice.between(-1, 3), 2, dice.between(0, 2)});
    Tensor start = builder.integer(DType::I64, dice.oneOf<Dim>({-1, 1, 2, 9, dice.names[0]}));
    switch (dice.between(0, 5)) {
    case 0:
      return sliceAxis(concat({x, y}, 0), 0, 5, kLength, -2);
    case 1:
      return gather(x, where, 0);
    case 2:
      return scatter(x, where, y, 0, dice.oneOf<std::optional<Binary>>({{}, Binary::Add}));
    case 3:
      return dynamicSlice(concat({x, y}, 0), start, {kLength});
    case 4:
      return updateSlice(x, sliceAxis(y, 0, 0, 1), start);
    default:
      return padAxis(x, reshape(sliceAxis(y, 0, 1, 1), {}), 0, 1, -1);
    }
  }

  Builder &builder;
  RandomFormulas &dice;
};

std::string describe(mlir::Value value) {
  std::string text;
  llvm::raw_string_ostream(text) << *value.getDefiningOp()->getParentOp();
  return text;
}

TEST(SizeFinder, AgreesWithTheInterpreter) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  int64_t found = 0, bounded = 0;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    RandomFormulas formulas(seed);
    SizedFunction function(context, formulas.names, [&](Builder &builder) {
      Arithmetic arithmetic(builder, formulas);
      Tensor x = arithmetic.draw(arithmetic.anyType(), static_cast<int64_t>(seed % 3) + 1);
      return Tensors{cast(x, DType::I64)};
    });
    mlir::Value result = function.results.front();
    ConstantFinder constants;
    double bound = findUpperBound(result, constants);
    auto sizes = SizeFinder().findEach(result).value_or(llvm::SmallVector<std::optional<Dim>>());
    ASSERT_EQ(std::ssize(sizes), Arithmetic::kLength);
    found += sizes.front() ? 1 : 0;
    bounded += bound < 1000 ? 1 : 0;
    for (int count = 0; count < 12; ++count) {
      SizeValues point = count == 0 ? formulas.points.front() : formulas.anyOf(formulas.points);
      IntVector values = llvm::cantFail(function.run(point)).front().toInts();
      for (auto [size, value] : llvm::zip(sizes, values)) {
        ASSERT_LE(static_cast<double>(value), bound) << toString(point) << describe(result);
        if (size)
          ASSERT_EQ(size->evaluate(point), value) << *size << toString(point) << describe(result);
      }
    }
  }
  EXPECT_GT(found, 300);
  EXPECT_GT(bounded, 300);
}

TEST(SizeFinder, NamesEachElementThatDependsOnDataOnce) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  Dim length = Dim::named("length", 0, 9);
  SizedFunction function(context, length, [&](Builder &builder) {
    Tensor isOdd = equal(builder.iota(DType::I32, length, 0) % 2, 1);
    Tensor count = sum(cast(isOdd, DType::I32), 0);
    SizeFinder finder;
    Shape shape = finder.define(concat({builder.sizes(DType::I32, length * 2), count}, 0));
    EXPECT_EQ(shape[0], length * 2);
    EXPECT_EQ(shape[1].highest(), 9);
    EXPECT_EQ(finder.define(cast(count, DType::I64)), Shape{shape[1]});
    return Tensors{builder.full(DType::I32, shape, 0)};
  });
  EXPECT_EQ(llvm::cantFail(function.run({{"length", 7}})).front().shape(), Ints({14, 3}));
}

} // namespace
} // namespace ingot
