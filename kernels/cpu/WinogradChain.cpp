#include "kernels/cpu/WinogradChain.h"

#include "dialect/Access.h"

namespace ingot {

/// With fewer, the products would wait for the weights, which each block reads anew.
constexpr int64_t kMinBlockTiles = 12;

std::optional<WinogradChain> WinogradChain::endingIn(mlir::Operation *op) {
  auto output = mlir::dyn_cast<WinogradOutputOp>(op);
  auto product = output ? output.getProducts().getDefiningOp<PackedMatMulOp>() : nullptr;
  if (!product)
    return std::nullopt;
  // The transform may have a spare tile, which a slice leaves out.
  mlir::Value transformed = product->getOperand(0);
  auto isZero = [](const Dim &start) { return start == 0; };
  if (auto slice = transformed.getDefiningOp<SliceOp>();
      slice && llvm::all_of(slice.getStarts(), isZero) && ingot::product(slice.getSteps()) == 1)
    transformed = slice.getInput();
  auto input = transformed.getDefiningOp<WinogradInputOp>();
  if (!input || shapeOf(input.getTiles())[0] != shapeOf(product)[1])
    return std::nullopt;
  return WinogradChain{input, product, output};
}

/// On both sides of the products.
static int64_t bytesPerTile(WinogradChain chain) {
  Dims in = shapeOf(chain.input), out = shapeOf(chain.product);
  return (in[0] * (in[2] + out[2])).value() * bytesOf(DType::F32);
}

int64_t WinogradChain::blockTiles(const Target &target) const {
  // The weights and the image need the rest of the cache.
  return std::max(target.level2Bytes / 4 / bytesPerTile(*this), kMinBlockTiles);
}

bool WinogradChain::isWorthOneKernel(const Target &target) const {
  int64_t bytes = bytesPerTile(*this), tiles = shapeOf(product->getResult(0))[1].highest();
  return !target.usesOpenCl() && kMinBlockTiles * bytes <= target.level2Bytes &&
         tiles >= 4 * blockTiles(target) && tiles * bytes > 2 * target.level2Bytes;
}

} // namespace ingot
