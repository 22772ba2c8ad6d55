// The ops of the ingot dialect.

#ifndef INGOT_DIALECT_OPS_H
#define INGOT_DIALECT_OPS_H

#include "dialect/Traits.h"
#include "dialect/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace ingot {

/// Attributes of a function's arguments and results.
/// The name of a feed or a fetch, as the user typed it.
constexpr llvm::StringLiteral kNameAttr = "ingot.name";
/// The symbol of the variable that an argument reads or a result sets.
constexpr llvm::StringLiteral kVariableAttr = "ingot.variable";

/// On a result: it holds the shape of the result before it, which depends on data.
constexpr llvm::StringLiteral kIsShapeAttr = "ingot.is_shape";

/// On a reduction, for the proof that the rows of a batch are independent: it gives whether any row
/// needs another round of a loop, where more rounds change nothing for the others.
constexpr llvm::StringLiteral kSettlesAttr = "ingot.settles";

/// The hidden variable that an instance sets from the seed in its options.
constexpr llvm::StringLiteral kSeedVariable = "ingot.seed";

/// Attributes that memory planning adds, when results become arguments and tensors buffers.
/// On an argument: the tensor type that the flat buffer stands for.
constexpr llvm::StringLiteral kTypeAttr = "ingot.type";
/// On an argument: the function needs its contents. On a feed, and a variable that must be set.
constexpr llvm::StringLiteral kReadsAttr = "ingot.reads";
/// On an argument: the function sets its contents. On a fetch, and a variable that is assigned.
constexpr llvm::StringLiteral kWritesAttr = "ingot.writes";
/// On the module: the bytes of scratch memory that a call needs.
constexpr llvm::StringLiteral kArenaAttr = "ingot.arena";
/// On a private function: it is a kernel.
constexpr llvm::StringLiteral kKernelAttr = "ingot.kernel";
/// On a kernel that is lowered for the CPU: its work is this many independent tasks, and its last
/// two arguments are the range of them to run.
constexpr llvm::StringLiteral kTasksAttr = "ingot.tasks";
/// On such a kernel: a size that is negative where its work is too little to share among threads.
constexpr llvm::StringLiteral kIsWorthSharingAttr = "ingot.is_worth_sharing";
/// On a kernel: its count of arithmetic operations, a size, for profiles.
constexpr llvm::StringLiteral kFlopsAttr = "ingot.flops";

/// The element at position `p` of a view is element `offset + dot(p, strides)` of its operand.
struct ViewLayout {
  Dim offset;
  Shape strides;
};

/// A window that slides over the spatial axes of `[batch, space..., channels]`. Every member has
/// one entry for each spatial axis.
struct Window {
  IntVector sizes, strides, dilations;
  Shape low, high;

  int64_t rank() const { return std::ssize(sizes); }
  /// The distance from the first tap to just past the last.
  int64_t span(int64_t axis) const { return (sizes[axis] - 1) * dilations[axis] + 1; }
  /// How many positions the window takes along each of the spatial axes `space`.
  Shape positions(Dims space) const;
};

/// The lowest and the highest position that a slice takes along an axis, unless it is empty.
std::pair<Dim, Dim> endsOfSlice(const Dim &start, const Dim &count, int64_t step);
std::string describeBadSlice(const Dim &start, const Dim &count, const Dim &size);

mlir::LogicalResult verifyInferredType(mlir::Operation *op);

} // namespace ingot

#include "dialect/Dialect.h.inc"
#include "dialect/Enums.h.inc"
#include "dialect/Interfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/Attributes.h.inc"

#define GET_OP_CLASSES
#include "dialect/Ops.h.inc"

namespace ingot {

/// The constants of the scaled exponential linear unit.
constexpr double kSeluScale = 1.0507009873554805, kSeluAlpha = 1.6732632423543772;

inline bool isAnchor(mlir::Operation *op) { return mlir::isa<AnchorOp>(op); }
/// Whether its elements cost nothing inside a kernel, so that every kernel gets a copy of the op.
bool isFree(mlir::Operation *op);

/// The error of a call that needs a variable which nothing has set.
std::string unsetVariableMessage(llvm::StringRef variable);

/// The scalar that leaves any other unchanged under a combiner.
Array identityOf(Binary combiner, DType dtype);

/// The number that every element of `value` is, if it is a constant scalar or a view of one.
std::optional<double> splatOf(mlir::Value value);

} // namespace ingot

#endif
