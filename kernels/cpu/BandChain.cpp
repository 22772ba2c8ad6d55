#include "kernels/cpu/BandChain.h"

#include "dialect/Widening.h"

using namespace mlir;

namespace ingot {

/// Threads share bands, so there should be this many.
constexpr int64_t kMinBands = 8;
/// Neighbouring bands both compute the lines where their windows overlap: at most one in this many.
constexpr int64_t kLinesPerOverlap = 8;

std::optional<BandChain> BandChain::of(ArrayRef<Operation *> anchors) {
  BandChain chain;
  auto take = [&](auto isWanted) {
    return !anchors.empty() && isWanted(anchors.front()) ? anchors.consume_front() : nullptr;
  };
  chain.expand = take(llvm::IsaPred<PackedMatMulOp>);
  chain.window = take(llvm::IsaPred<ConvOp, PoolOp>);
  chain.project = take(llvm::IsaPred<PackedMatMulOp>);
  if (!anchors.empty() || !chain.window || (!chain.expand && !chain.project))
    return std::nullopt;
  return chain;
}

Window BandChain::shape() const {
  auto conv = dyn_cast<ConvOp>(window);
  return conv ? conv.getWindow() : cast<PoolOp>(window).getWindow();
}

int64_t BandChain::inputLines(int64_t lines) const {
  return (lines - 1) * shape().strides.front() + shape().span(0);
}

int64_t BandChain::bandLines(const Target &target) const {
  if (!expand)
    return 1;
  Dims in = shapeOf(window->getOperand(0)), out = shapeOf(window->getResult(0));
  int64_t fitting = target.level2Bytes / 2 / ((in[2] * in[3]).value() * bytesOf(DType::F32));
  int64_t lines = std::min((fitting - shape().span(0)) / shape().strides.front() + 1,
                           llvm::divideCeilSigned((out[0] * out[1]).highest(), kMinBands));
  return std::clamp<int64_t>(lines, 1, out[1].value());
}

/// Whether `matrix` has a row for each pixel of `image`, which is too large for the cache.
static bool isLargeImage(Value matrix, Value image, const Target &target) {
  Dims shape = shapeOf(image);
  return shape.size() == 4 && areFixed(shape.drop_front()) &&
         shapeOf(matrix).take_back(2) == Dims({product(shape.drop_back()), shape.back()}) &&
         bytesOf(withoutDecoding(image)).highest() > target.level2Bytes;
}

bool BandChain::isWorthOneKernel(const Target &target) const {
  Value input = window->getOperand(0), result = window->getResult(0);
  if (target.usesOpenCl() || target.isMicrocontroller() || !areFixed(shape().low) ||
      (expand && !isLargeImage(expand->getResult(0), input, target)))
    return false;
  // Each line reads all of a product's weights.
  auto hasFewWeights = [&](Operation *product) {
    return !product || always(bytesOf(product->getOperand(1)) <= target.level2Bytes / 4);
  };
  if (!hasFewWeights(expand) || !hasFewWeights(project) ||
      (project && !isLargeImage(project->getOperand(0), result, target)))
    return false;
  int64_t lines = bandLines(target);
  return !expand || (inputLines(lines) - lines * shape().strides.front()) * kLinesPerOverlap <=
                        inputLines(lines);
}

} // namespace ingot
