// Picks a kernel's schedule, for any family of schedules.

#ifndef INGOT_KERNELS_SCHEDULE_H
#define INGOT_KERNELS_SCHEDULE_H

#include "dialect/Visit.h"
#include "kernels/Attention.h"

namespace ingot {

/// Calls the overload of `schedule`, in the namespace of `Kernel`, that takes the kernel's anchor.
template <typename Kernel>
void scheduleByAnchor(Kernel &kernel, llvm::ArrayRef<mlir::Operation *> anchors) {
  if (anchors.empty())
    return scheduleMap(kernel);
  if (std::optional<FusedAttention> attention = FusedAttention::endingIn(anchors.back()))
    return schedule(kernel, *attention);
  visit(anchors.front(), [&]<typename Op>(Op anchor) {
    if constexpr (kHasTrait<Op, AnchorOp::Trait>)
      schedule(kernel, anchor);
  });
}

} // namespace ingot

#endif
