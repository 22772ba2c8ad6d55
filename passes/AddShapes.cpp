#include "dialect/Sizes.h"
#include "dialect/Tensor.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_ADDSHAPES
#include "passes/Passes.h.inc"

static bool hasResult(func::FuncOp function, StringRef name) {
  return llvm::any_of(llvm::seq(function.getNumResults()), [&](unsigned index) {
    auto given = function.getResultAttrOfType<StringAttr>(index, kNameAttr);
    return given && given == name;
  });
}

static LogicalResult addShape(func::FuncOp function, unsigned result, StringRef of) {
  Operation *exit = function.front().getTerminator();
  Builder builder(exit);
  builder.setLoc(exit->getOperand(result).getLoc());
  Value shape = builder.sizes(DType::I64, shapeOf(exit->getOperand(result))).value();
  std::string name = (of + "_shape").str();
  while (hasResult(function, name))
    name += '_';
  exit->insertOperands(result + 1, shape);
  return function.insertResult(result + 1, shape.getType(),
                               builder.getDictionaryAttr({{kNameAttr, builder.getStringAttr(name)},
                                                          {kIsShapeAttr, builder.getUnitAttr()}}));
}

static LogicalResult addShapes(func::FuncOp function) {
  Shape given = givenSizesOf(function);
  auto isGiven = [&](const Dim &name) { return llvm::is_contained(given, name); };
  for (unsigned result : llvm::reverse(llvm::seq(function.getNumResults()))) {
    auto name = function.getResultAttrOfType<StringAttr>(result, kNameAttr);
    if (name && !llvm::all_of(namesIn(shapeOf(function.getResultTypes()[result])), isGiven) &&
        failed(addShape(function, result, name)))
      return failure();
  }
  return success();
}

namespace {
struct AddShapes : impl::AddShapesBase<AddShapes> {
  void runOnOperation() override {
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      if (failed(addShapes(function)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace ingot
