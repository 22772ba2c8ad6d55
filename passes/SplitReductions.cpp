#include "kernels/opencl/Kernel.h"
#include "passes/Passes.h"
#include "passes/Replace.h"

namespace ingot {

#define GEN_PASS_DEF_SPLITREDUCTIONS
#include "passes/Passes.h.inc"

/// A group takes about as long for this many terms as a second kernel takes to start.
constexpr int64_t kMaxTerms = 16384;
/// The terms of a partial result.
constexpr int64_t kPartTerms = 2048;

/// Cuts the outermost reduced axis that is longer than one into parts. Null if that gains nothing.
static Tensor split(ReduceOp op, Builder &builder) {
  Tensor input = builder.wrap(op.getInput());
  int64_t results = sizeOf(op.getResult()).highest();
  int64_t terms = results == 0 ? 0 : input.size().highest() / results;
  if (terms <= kMaxTerms || results * opencl::kGroupSize >= opencl::kBusyItems)
    return {};

  // Neighbouring reduced axes are one long axis.
  Shape shape;
  IntVector axes;
  for (auto [axis, size] : llvm::enumerate(input.shape())) {
    bool isReduced = llvm::is_contained(op.getAxes(), static_cast<int64_t>(axis));
    if (isReduced && !axes.empty() && axes.back() + 1 == std::ssize(shape)) {
      shape.back() *= size;
    } else if (size != 1) {
      if (isReduced)
        axes.push_back(std::ssize(shape));
      shape.push_back(size);
    }
  }
  int64_t axis = axes.front();
  Dim size = shape[axis];
  int64_t length = llvm::divideCeilSigned(kPartTerms * size.highest(), terms);
  Dim parts = ceilDiv(size, length);
  Tensor identity = builder.constant(identityOf(op.getCombiner(), input.dtype()));
  Tensor padded = padAxis(reshape(input, shape), identity, axis, 0, parts * length - size);

  shape[axis] = length;
  shape.insert(shape.begin() + axis, parts);
  for (int64_t &later : axes)
    ++later;
  Tensor partial = reduce(op.getCombiner(), reshape(padded, shape), axes);
  return reshape(reduce(op.getCombiner(), partial, {axis}), shapeOf(op.getResult()));
}

namespace {
struct SplitReductions : impl::SplitReductionsBase<SplitReductions> {
  void runOnOperation() override {
    if (mlir::failed(replaceEach<ReduceOp>(getOperation(), split)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
