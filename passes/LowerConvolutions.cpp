#include "kernels/cpu/Tile.h"
#include "passes/Passes.h"
#include "passes/Patches.h"
#include "passes/Replace.h"

namespace ingot {

#define GEN_PASS_DEF_LOWERCONVOLUTIONS
#include "passes/Passes.h.inc"

/// Repeats each input channel once for every output that it has.
static Tensor withOneOutputEach(Tensor x, Tensor filter, const Window &window) {
  Shape repeated(x.shape()), flat(x.shape());
  repeated.push_back(filter.dim(-1) / x.dim(-1));
  flat.back() = filter.dim(-1);
  return conv(reshape(broadcast(expandDims(x, -1), repeated), flat), filter, window);
}

/// Whether a vector holds several whole groups, so that a product for each would leave lanes idle.
static bool hasNarrowGroups(ConvOp op, const Target &target) {
  constexpr int64_t kMaxGroupSize = 8;
  Dim size = shapeOf(op.getFilter()).end()[-2], channels = shapeOf(op).back();
  int64_t lanes = lanesOf(target, DType::F32);
  return !target.usesOpenCl() && dtypeOf(op) == DType::F32 && op.getGroups() > 1 &&
         channels == shapeOf(op.getInput()).back() && always(channels >= lanes) && size.isFixed() &&
         always((size > 1) & (size <= kMaxGroupSize)) && divides(size, lanes);
}

/// Null if the op stays as it is.
static Tensor lower(ConvOp op, Builder &builder, const std::optional<Target> &target) {
  if (target && hasNarrowGroups(op, *target))
    return {};
  Tensor x = builder.wrap(op.getInput()), filter = builder.wrap(op.getFilter());
  if (!isDepthwise(op)) {
    Tensor patches = patchesOf(x, op.getWindow(), op.getGroups());
    return imageOf(matmul(patches, filterMatrixOf(filter, op.getGroups())), shapeOf(op));
  }
  return filter.dim(-1) == x.dim(-1) ? Tensor() : withOneOutputEach(x, filter, op.getWindow());
}

namespace {
struct LowerConvolutions : impl::LowerConvolutionsBase<LowerConvolutions> {
  void runOnOperation() override {
    std::optional<Target> target;
    if (getOperation()->hasAttr(kTargetAttr))
      target = Target::of(getOperation());
    auto rewrite = [&](ConvOp op, Builder &builder) { return lower(op, builder, target); };
    if (mlir::failed(replaceEach<ConvOp>(getOperation(), rewrite)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
