#ifndef INGOT_KERNELS_SIGNATURE_H
#define INGOT_KERNELS_SIGNATURE_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// On a kernel: the integer type that is wide enough for its values of type `index`. Without it
/// they have 64 bits.
constexpr llvm::StringLiteral kIndexTypeAttr = "ingot.index_type";
unsigned indexBitsOf(mlir::func::FuncOp kernel);

/// Gives a kernel on tensors an empty body that takes a buffer for each input and each result, and
/// then `extra`. The old body moves to `graph`. Buffers that no launch aliases are marked so.
mlir::Block &takeBuffers(mlir::func::FuncOp kernel, llvm::ArrayRef<LaunchOp> launches,
                         mlir::TypeRange extra, mlir::Region &graph);

/// The kernels of a module, in order, with their launches.
llvm::SmallVector<std::pair<mlir::func::FuncOp, llvm::SmallVector<LaunchOp>>>
kernelsOf(mlir::ModuleOp module);

} // namespace ingot

#endif
