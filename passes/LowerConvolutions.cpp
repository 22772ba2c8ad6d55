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

/// Null if the op stays as it is.
static Tensor lower(ConvOp op, Builder &builder) {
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
    if (mlir::failed(replaceEach<ConvOp>(getOperation(), lower)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
