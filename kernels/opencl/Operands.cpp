#include "kernels/opencl/Operands.h"

#include "kernels/cpu/Dot.h"
#include "kernels/opencl/Attributes.h"

using namespace mlir;

namespace ingot::opencl {

constexpr int64_t kBytesInWord = 4;

static bool hasBytes(Value value) {
  return dtypeOf(value) == DType::I8 || dtypeOf(value) == DType::U8;
}

Operands::Operands(Operation *op)
    : op(op), dtype(dtypeOf(op->getResult(0))), lhs(op->getOperand(0)), rhs(op->getOperand(1)),
      depth(shapeOf(lhs).back()), group(depthsInLane(op)) {
  batches = product(shapeOf(lhs).drop_back(2));
  rows = shapeOf(lhs).end()[-2];
  columns = shapeOf(op->getResult(0)).back();
  if (dtype == DType::I32 && hasBytes(lhs) && hasBytes(rhs) && divides(kBytesInWord, depth))
    stepDepth = kBytesInWord;
  steps = depth / stepDepth;
}

Element Operands::stepOf(const Index &step, function_ref<Element(const Index &)> atDepth) const {
  if (stepDepth == 1)
    return convert(atDepth(step), dtype);
  Element word;
  for (int64_t place : llvm::seq(stepDepth)) {
    Element byte = convert(convert(atDepth(step * stepDepth + place), DType::U8), dtype);
    word = word ? word | (byte << static_cast<double>(CHAR_BIT * place)) : byte;
  }
  return word;
}

Element Operands::left(Stage &stage, const Index &batch, const Index &row,
                       const Index &step) const {
  return stepOf(step, [&](const Index &k) {
    return stage.emitter.at(lhs, (batch * rows + row) * depth + k);
  });
}

/// An operand that is not packed is one wide panel.
Element Operands::right(Stage &stage, const Index &batch, const Index &step,
                        const Index &column) const {
  Dim width = shapeOf(rhs).back() / group, panels = ceilDiv(columns, width);
  Index panel = panels == 1 ? Index() : stage.code.divide(column, width);
  return stepOf(step, [&](const Index &k) {
    auto [line, inGroup] = stage.code.divideWithRest(k, group);
    Index first = ((batch * panels + panel) * (depth / group) + line) * width;
    return stage.emitter.at(rhs, (first + column - panel * width) * group + inGroup);
  });
}

Element Operands::addProduct(Element left, Element right, Element sum) const {
  if (stepDepth == 1)
    return multiplyAdd(left, right, sum);
  Code &code = sum.code();
  auto signOf = [](Value operand) { return isUnsigned(dtypeOf(operand)) ? "u" : "s"; };
  std::string name = (kDotPrefix + signOf(lhs) + signOf(rhs)).str();
  auto module = code.getBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto dot = module.lookupSymbol<func::FuncOp>(name);
  if (!dot) {
    OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
    Type word = builder.getI32Type();
    dot = func::FuncOp::create(builder, module.getLoc(), name,
                               builder.getFunctionType({word, word}, word));
    dot.setPrivate();
  }
  auto call = func::CallOp::create(code, dot, ValueRange{left.value(), right.value()});
  return sum + Element(code, call.getResult(0), dtype);
}

/// Whether the elements of `value` that are `stride` positions apart are neighbours in memory.
static bool isRun(Value value, Dim stride) {
  for (Operation *op = value.getDefiningOp(); isa_and_present<ViewOp, DequantizeOp>(op);
       op = op->getOperand(0).getDefiningOp())
    if (auto view = dyn_cast<ViewOp>(op))
      stride = distanceAlong(axesOf(view), stride);
  return stride == 1 || stride == -1;
}

bool Operands::leftRunsAlongDepth() const { return rows == 1 || !isRun(lhs, depth); }

bool Operands::rightRunsAlongDepth() const { return isRun(rhs, shapeOf(rhs).back() / group); }

} // namespace ingot::opencl
