// The corners of the ops' meanings. Tests of the importer's ops cover their ordinary values.

#include "dialect/Evaluator.h"
#include "test/support/TestGraph.h"

#include <cmath>

namespace ingot {
namespace {

using Numbers = std::vector<double>;

Tensor vector(Builder &builder, DType dtype, const Numbers &numbers) {
  return builder.constant(Array::fromDoubles(dtype, std::ssize(numbers), numbers));
}

Numbers valueOf(llvm::function_ref<Tensor(Builder &)> formula) {
  TestGraph graph({}, [&](Builder &builder, const Tensors &) { return Tensors{formula(builder)}; });
  return elementsOf(graph.run({}).front());
}

Numbers combine(Binary function, DType dtype, const Numbers &lhs, const Numbers &rhs) {
  return valueOf(
      [&](Builder &b) { return binary(function, vector(b, dtype, lhs), vector(b, dtype, rhs)); });
}

TEST(Evaluator, IntegersNeverTrap) {
  EXPECT_EQ(combine(Binary::Div, DType::I8, {-7, 7, -128}, {2, 0, -1}), (Numbers{-3, 7, -128}));
  EXPECT_EQ(combine(Binary::Rem, DType::I64, {-7, -0x1p63}, {2, -1}), (Numbers{-1, 0}));
  EXPECT_EQ(combine(Binary::Pow, DType::I8, {3, 3}, {5, -1}), (Numbers{-13, 1}));
  EXPECT_EQ(combine(Binary::Shl, DType::U8, {1, 3}, {200, 1}), (Numbers{128, 6}));
  EXPECT_EQ(combine(Binary::Shr, DType::I16, {-8, -8}, {99, -1}), (Numbers{-1, -8}));
  EXPECT_EQ(combine(Binary::Max, DType::U64, {0x1p63}, {1}), Numbers{0x1p63});
}

TEST(Evaluator, CastsSaturateAndThenWrap) {
  auto castTo = [](DType dtype) {
    return valueOf(
        [&](Builder &b) { return cast(vector(b, DType::F32, {-1.9, 300, 1e20, NAN}), dtype); });
  };
  EXPECT_EQ(castTo(DType::I32), (Numbers{-1, 300, INT32_MAX, 0}));
  EXPECT_EQ(castTo(DType::U8), (Numbers{255, 44, 255, 0}));
  EXPECT_EQ(castTo(DType::Bool), (Numbers{1, 1, 1, 1}));
}

TEST(Evaluator, NanIsTheLargest) {
  EXPECT_TRUE(std::isnan(combine(Binary::Min, DType::F32, {1}, {NAN}).front()));
  EXPECT_EQ(valueOf([](Builder &b) { return topK(vector(b, DType::F32, {2, NAN, 5, 2}), 4); }),
            (Numbers{1, 2, 0, 3}));
}

TEST(Evaluator, SumsAccumulateInDouble) {
  EXPECT_EQ(valueOf([](Builder &b) { return sum(vector(b, DType::F32, {0x1p24, 1, 1}), 0); }),
            Numbers{0x1p24 + 2});
}

TEST(Evaluator, PhiloxGivesThePublishedBlockForZeros) {
  Numbers words = valueOf([](Builder &b) {
    Tensor zero = b.integer(DType::U64, 0);
    return philox(zero, zero, zero, b.iota(DType::U64, {4}, 0));
  });
  EXPECT_EQ(words, (Numbers{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

TEST(Evaluator, PackedProductsIgnoreTheirPadding) {
  Numbers product = valueOf([](Builder &b) {
    Tensor panels = reshape(vector(b, DType::F32, {1, 2, 4, 5, 3, NAN, 6, NAN}), {2, 2, 2});
    return b.make<PackedMatMulOp>(DType::F32, {1, 3},
                                  reshape(vector(b, DType::F32, {1, 10}), {1, 2}), panels);
  });
  EXPECT_EQ(product, (Numbers{41, 52, 63}));
}

TEST(ConstantFinder, FindsOnlyWhatIsSmallAndConstant) {
  TestGraph graph(Array(DType::I32, {2}), [](Builder &builder, const Tensors &arguments) {
    Tensor x = arguments.front(), deep = onesLike(x);
    for (int step = 0; step < 100000; ++step)
      deep = -deep;
    ConstantFinder finder;
    EXPECT_EQ(finder.find(deep.value()).value_or(Array()).toInts(), (IntVector{1, 1}));
    EXPECT_FALSE(finder.find((deep + x).value()));
    EXPECT_FALSE(finder.find(sum(builder.iota(DType::I32, {1 << 30}, 0), 0).value()));
    return Tensors();
  });
}

} // namespace
} // namespace ingot
