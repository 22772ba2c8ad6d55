// Which pointwise ops follow an anchor in its kernel. This decides whether an activation is fused.

#ifndef INGOT_PASSES_EPILOGUE_H
#define INGOT_PASSES_EPILOGUE_H

#include "dialect/Ops.h"

#include "llvm/ADT/DenseSet.h"

namespace ingot {

/// The ops that follow an anchor as long as nothing else needs any value on the way. So a relu
/// stays with its product under a gradient, which needs only the relu's result, and a gelu, whose
/// derivative needs its input, does not.
struct Epilogue {
  /// Leaves out the ops in `claimed`, and adds its own.
  Epilogue(mlir::Operation *anchor, llvm::DenseSet<mlir::Operation *> &claimed);

  mlir::Operation *anchor;
  /// In order, without the anchor.
  llvm::SmallVector<mlir::Operation *> ops;
  /// The first nonlinear op among them, if any.
  mlir::Operation *activation = nullptr;
  /// An activation that had to be left out, and the op that needs its input too.
  mlir::Operation *unfusedActivation = nullptr, *otherUser = nullptr;

  mlir::Operation *last() const { return ops.empty() ? anchor : ops.back(); }
};

} // namespace ingot

#endif
