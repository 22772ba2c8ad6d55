// Sizes that are known only at run time, computed from the size table.

#include "dialect/Sizes.h"
#include "kernels/Code.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace ingot {

static Value findSizeTable(func::FuncOp kernel) {
  for (BlockArgument argument : kernel.getArguments())
    if (kernel.getArgAttr(argument.getArgNumber(), kIsSizeTableAttr))
      return argument;
  llvm::reportFatalInternalError("a kernel has sizes, but no size table");
}

Value Code::computeSize(const Dim &value) {
  if (value.isFixed())
    return number(getIndexType(), value);
  Value &size = sizes[ingot::keyOf(value)];
  if (size)
    return size;
  needsWideIndex |= !Bounds{value, value}.fit32Bits();
  InsertionGuard guard(*this);
  setInsertionPoint(prologueEnd);
  auto [kind, lhs, rhs] = value.lastOperation();
  if (kind == Dim::Operation::Name) {
    auto kernel = cast<func::FuncOp>(entry.getParentOp());
    Shape names = sizesOf(kernel->getParentOfType<ModuleOp>());
    assert(llvm::is_contained(names, value) && "the size table lacks a name");
    Value slot = computeSize(llvm::find(names, value) - names.begin());
    Value loaded = memref::LoadOp::create(*this, findSizeTable(kernel), slot);
    return size = arith::IndexCastOp::create(*this, getIndexType(), loaded);
  }
  Value a = computeSize(lhs), b = computeSize(rhs);
  switch (kind) {
  case Dim::Operation::Add:
    return size = arith::AddIOp::create(*this, a, b);
  case Dim::Operation::Multiply:
    return size = arith::MulIOp::create(*this, a, b);
  case Dim::Operation::Divide:
    return size = arith::DivUIOp::create(*this, a, b);
  default:
    return size = arith::MaxSIOp::create(*this, a, b);
  }
}

Element Code::holds(const Condition &condition) {
  return always(condition) ? Element() : integers(condition.slack()) > -1;
}

} // namespace ingot
