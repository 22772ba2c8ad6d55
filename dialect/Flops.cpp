#include "dialect/Flops.h"

#include "dialect/Ops.h"

using namespace mlir;

namespace ingot {

/// A maximum, a difference, an exponential, a sum and a quotient.
constexpr int64_t kSoftmaxFlops = 5;

Dim countFlops(Operation *op) {
  if (!isa<TensorOp>(op) || forwardsValue(op))
    return 0;
  if (accumulates(op))
    return cast<AnchorOp>(op).countTerms() * (isContraction(op) ? 2 : 1);
  Dim size = sizeOf(op->getResult(0));
  if (isa<SoftmaxOp>(op))
    return size * kSoftmaxFlops;
  return isPointwise(op) ? size : 0;
}

} // namespace ingot
