// Which named sizes the parts of a module use, and where those get their values.
//
// A name has no SSA value. It is *given* by a call, in the shape of a feed, or *defined* by an
// `ingot.define_size` for the rest of that op's block.

#ifndef INGOT_DIALECT_SIZES_H
#define INGOT_DIALECT_SIZES_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace ingot {

/// On the module: the named sizes, in the order of their flags. `outline-kernels` appends those
/// that ops define, which makes it the layout of the *size table*: an `i64` for each name, at the
/// start of the arena. The host keeps it up to date, and a kernel with sizes takes it as an input.
constexpr llvm::StringLiteral kSizesAttr = "ingot.sizes";
/// On that argument of a kernel.
constexpr llvm::StringLiteral kIsSizeTableAttr = "ingot.is_size_table";

Shape sizesOf(mlir::ModuleOp module);
void setSizes(mlir::ModuleOp module, Dims names);
/// Those that are in the shapes of a function's feeds, in the module's order. The function may be
/// from before or after memory planning.
Shape givenSizesOf(mlir::func::FuncOp function);

/// What the names that `Builder::defineSize` makes up start with.
constexpr char kDataSizePrefix = '$';
/// Whether the formula has such a name.
bool dependsOnData(const Dim &size);

/// Whether the op's types and attributes hold only numbers. Its regions do not count.
bool hasFixedSizes(mlir::Operation *op);
/// The named sizes in those, bar one that the op defines.
Shape namesIn(mlir::Operation *op);
/// The names that ops anywhere inside `op` define.
Shape namesDefinedIn(mlir::Operation *op);
/// Whether `op` uses any of `names`. If they are defined in a loop, it cannot move out of that.
bool usesAnyOf(mlir::Operation *op, Dims names);

/// Adds to `values` what the named sizes in a feed's `shape` must be for it to be `actual`. The
/// error says which size is out of bounds, or disagrees with what an earlier feed gave.
llvm::Error bindSizes(llvm::StringRef feed, Dims shape, Ints actual, SizeValues &values);

/// A copy of an op, in no block, with numbers for its sizes.
class FixedOp {
public:
  FixedOp(mlir::Operation *original, const SizeValues &values);
  FixedOp(const FixedOp &) = delete;
  FixedOp &operator=(const FixedOp &) = delete;
  ~FixedOp() { copy->destroy(); }

  mlir::Operation *get() const { return copy; }

private:
  /// Its arguments stand for the operands.
  mlir::Block operands;
  mlir::Operation *copy;
};

} // namespace ingot

#endif
