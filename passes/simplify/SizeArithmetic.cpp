#include "passes/simplify/SizeArithmetic.h"

#include "dialect/Access.h"
#include "dialect/SizeFinder.h"

using namespace mlir;

namespace ingot {

/// The ops on fixed shapes that take sizes as data, in order. All else is for `fold-constants`.
static SmallVector<Operation *> findUsersOfSizes(ModuleOp module) {
  DenseSet<Operation *> seen;
  SmallVector<Operation *> users;
  module.walk([&](Operation *op) {
    auto isSeen = [&](Value operand) { return seen.contains(operand.getDefiningOp()); };
    bool mayBeArithmetic = isa<CheckOp>(op) || canEvaluate(op);
    if (isa<SizeOp>(op)) {
      seen.insert(op);
    } else if (mayBeArithmetic && llvm::any_of(op->getOperands(), isSeen)) {
      seen.insert(op);
      users.push_back(op);
    }
  });
  return users;
}

/// The one formula that all the elements of a check's condition, or of a result, are.
static std::optional<Dim> findFormula(Operation *op, SizeFinder &sizes) {
  // A size that is a float is rounded as a cast would round it.
  bool isOfOperand = isa<CheckOp>(op) || (isa<CastOp>(op) && isFloat(dtypeOf(op->getResult(0))));
  std::optional<Shape> elements = sizes.find(isOfOperand ? op->getOperand(0) : op->getResult(0));
  if (!elements || elements->empty() || !llvm::all_equal(*elements))
    return std::nullopt;
  return elements->front();
}

static void replaceCheck(CheckOp check, const Dim &holds) {
  // It may be in a branch that is never taken, so one that never holds is no error yet.
  if (Builder builder(check); !always(holds > 0))
    RequireOp::create(builder, (holds > 0).slack(), check.getMessage());
  check.erase();
}

void foldSizeArithmetic(ModuleOp module) {
  SmallVector<std::pair<Operation *, Dim>> formulas;
  SmallVector<std::pair<Operation *, Array>> constants;
  {
    SizeFinder sizes;
    for (Operation *op : findUsersOfSizes(module)) {
      if (isa<ViewOp>(op) && withoutViews(op->getResult(0)).getDefiningOp<SizeOp>())
        continue;
      if (std::optional<Dim> formula = findFormula(op, sizes))
        formulas.emplace_back(op, *formula);
      else if (auto array = isa<CheckOp>(op) ? std::nullopt : sizes.findConstant(op->getResult(0)))
        constants.emplace_back(op, *array);
    }
  }
  for (auto &[op, array] : constants)
    op->getResult(0).replaceAllUsesWith(Builder(op).constant(array).value());
  for (auto &[op, formula] : formulas) {
    if (auto check = dyn_cast<CheckOp>(op)) {
      replaceCheck(check, formula);
      continue;
    }
    Builder builder(op);
    Value result = op->getResult(0);
    result.replaceAllUsesWith(
        broadcast(builder.integer(dtypeOf(result), formula), shapeOf(result)).value());
  }
}

} // namespace ingot
