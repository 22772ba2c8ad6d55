#include "passes/Passes.h"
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

static Tensor asProduct(Tensor x, Tensor filter, const Window &window, Dims shape) {
  Dim in = filter.dim(-2), groups = x.dim(-1) / in, out = filter.dim(-1) / groups;
  Dim taps = product(window.sizes), pixels = product(shape.drop_back());
  Tensor patches = windows(x, window);
  if (groups == 1)
    return reshape(matmul(reshape(patches, {pixels, taps * in}), reshape(filter, {taps * in, out})),
                   shape);
  patches = transpose(reshape(patches, {pixels, taps, groups, in}), {2, 0, 1, 3});
  Tensor products = matmul(reshape(patches, {groups, pixels, taps * in}),
                           transpose(reshape(filter, {taps * in, groups, out}), {1, 0, 2}));
  return reshape(transpose(products, {1, 0, 2}), shape);
}

/// Null if the op stays as it is.
static Tensor lower(ConvOp op, Builder &builder) {
  Tensor x = builder.wrap(op.getInput()), filter = builder.wrap(op.getFilter());
  if (filter.dim(-2) != 1 || op.getGroups() == 1)
    return asProduct(x, filter, op.getWindow(), shapeOf(op.getResult()));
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
