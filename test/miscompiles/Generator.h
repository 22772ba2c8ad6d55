// Rounding must not decide a comparison, so a graph is of one of three kinds. A whole graph
// computes with small integers, even in floats, and may use steps such as `select`. A real graph
// uses any well-conditioned function, but no steps. A quantised graph rounds only where it says so.

#ifndef INGOT_TEST_MISCOMPILES_GENERATOR_H
#define INGOT_TEST_MISCOMPILES_GENERATOR_H

#include "test/miscompiles/Miscompiles.h"
#include "test/miscompiles/Views.h"

namespace ingot {

class GraphGenerator : Dice {
public:
  GraphGenerator(mlir::ModuleOp module, uint64_t seed, bool isQuantized);
  /// False if the builder has refused something.
  bool generate();

private:
  using Step = Tensor (GraphGenerator::*)(Tensor);

  /// The bits of a feed's magnitude, and of the largest that an operand may have.
  static constexpr double kFeedBits = 2, kMaxBits = 7;
  /// This keeps the interpreter quick.
  static constexpr int64_t kMaxProducts = 60000000;

  /// `(levels - zero) * scale`.
  struct Levels {
    Tensor levels, scale, zero;
  };

  // Sizes, operands and growth, in Generator.cpp.

  void nameSizes();
  void chooseCalls(int64_t leastCount);
  int64_t anyNumber();
  Dim anySize();
  Shape anyShape();
  Shape hugeShape();
  int64_t anyAxis(Tensor x) { return between(0, x.rank() - 1); }
  /// The most elements, leaving out empty axes, which another op may fill.
  static int64_t extentOf(Dims shape);
  bool isTooLarge(Dims shape) const;

  Fill fill() const { return whole ? Fill::Whole : Fill::Real; }
  Tensor feed(DType dtype, Dims shape);
  Tensor leaf(DType dtype, Dims shape);
  Tensor variable(const std::string &name);
  Tensor pick() { return oneIn(3) ? anyOf(pool) : pool.back(); }
  /// A tensor of this type, made from one that exists if possible.
  Tensor exactly(DType dtype, Dims shape);
  /// A tensor that broadcasts to the type of `x`.
  Tensor partner(Tensor x);
  Tensor asFloat(Tensor x) { return isFloat(x.dtype()) ? x : cast(squash(x), DType::F32); }
  Tensor indices(Dims shape) { return leaf(oneOf({DType::I32, DType::I64}), shape) + 2; }
  /// Keeps a value as small as a feed.
  Tensor squash(Tensor x);
  /// A bound on the binary logarithm of the magnitude.
  double bitsOf(mlir::Value value);

  void grow(int64_t steps);
  /// Tensors of the types of `likes`, from a few steps in a region that starts with `inputs`.
  Tensors growRegion(llvm::ArrayRef<Tensor> inputs, llvm::ArrayRef<Tensor> likes);

  // The steps, in Steps.cpp.

  Tensor pointwise(Tensor x);
  Tensor stepwise(Tensor x);
  Tensor smooth(Tensor x);
  Tensor retype(Tensor x);
  /// One step in float16 or bfloat16, which hold small integers exactly.
  Tensor inHalf(Tensor x);
  /// Random bits, a check that passes, or a few NaNs and infinities.
  Tensor irregular(Tensor x);
  Tensor view(Tensor x);
  Tensor join(Tensor x);
  Tensor index(Tensor x);
  Tensor combine(Tensor x);
  /// The largest or the least of no elements is made finite.
  Tensor finite(Binary combiner, Tensor result, Tensor input);
  /// The other operand's shape. Like a filter's, it is nothing if that would be too much work.
  std::optional<Shape> partnerInProduct(Tensor x, bool onLeft);
  Tensor multiply(Tensor x);
  Shape anyImage();
  std::optional<Shape> anyFilter(Tensor x, const Window &window);
  Window anyWindow(Tensor x, bool plain, bool pools);
  Tensor convolve(Tensor x);
  Tensor control(Tensor x);
  Tensor derive(Tensor x);
  /// A size as a value, or sizes that only a call can match up.
  Tensor useSize(Tensor x);
  /// As many slices of `x` as the data says.
  Tensor filter(Tensor x);

  // In ChannelsFirst.cpp.

  /// A few layers over `[batch, channels, space...]`, as a frontend leaves them.
  Tensor channelsFirst(Tensor x);
  Tensor slideChannelsFirst(Tensor x);
  Tensor layer(Tensor x);
  Tensor normalizeGroups(Tensor x);
  Tensor repeatLayer(Tensor x);

  // In Quantized.cpp. An `exponent` is the binary logarithm of the least scale.

  Tensor anyLevels(DType dtype, Dims shape, int64_t bits);
  Tensor anyScales(Dims shape, int64_t exponent);
  Tensor anyZeros(DType dtype, Dims shape, int64_t bits);
  Levels anyActivations(Dims shape);
  Levels anyWeights(Dims shape, int64_t channels, int64_t exponent);
  Tensor narrowWeights(Dims shape, int64_t channels, int64_t exponent);
  Tensor realOf(const Levels &x);
  /// In a region the result has the parameters of `like`.
  Levels requantize(Tensor real, const Levels &like);
  Tensor applyWeights(const Levels &x, Dims shape, int64_t channels, int64_t terms,
                      llvm::function_ref<Tensor(Tensor, Tensor)> apply);
  Levels multiplyLevels(const Levels &x);
  Levels convolveLevels(const Levels &given);
  Levels repeatLevels(const Levels &x);
  Levels moveLevels(const Levels &x);
  Levels combineLevels(const Levels &x);
  /// Gives the fetches.
  Tensors growQuantized();

  uint64_t seed;
  bool isQuantized, whole, large, huge, hasSizes;
  int64_t maxSize;
  bool isFinite = true;
  mlir::ModuleOp module;
  Builder builder;
  mlir::func::FuncOp function;
  /// The values that a step may use.
  Tensors pool;
  /// Those of a quantised graph, so far.
  Tensors fetched;
  /// The named sizes that it may use: those that a call gives, and then those that depend on data.
  Shape names;
  /// Of the innermost loop.
  Tensor counter;
  int depth = 0;
  llvm::DenseMap<mlir::Value, double> knownBits;
};

} // namespace ingot

#endif
