#include "passes/quantize/Probes.h"

using namespace mlir;

namespace ingot {

constexpr StringLiteral kProbePrefix = "ingot.probe.";

static void appendOperand(Operation *op, Value operand) {
  op->insertOperands(op->getNumOperands(), operand);
}

/// Replaces the op by one that has the same regions, and a further result.
static Value appendResult(Operation *op, Type type) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                       op->getAttrs());
  state.addTypes(type);
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *wider = OpBuilder(op).create(state);
  op->replaceAllUsesWith(wider->getResults().drop_back());
  op->erase();
  return wider->getResults().back();
}

/// The sum of `counts` over the runs of its region, as a result of the op that has that.
static Value sumOverRuns(Value counts) {
  Operation *control = counts.getParentRegion()->getParentOp();
  Builder builder(control);
  Value zeros = builder.full(dtypeOf(counts), shapeOf(counts), 0).value();
  auto loop = dyn_cast<scf::WhileOp>(control);
  if (loop)
    appendOperand(loop, zeros);
  for (Region &region : control->getRegions()) {
    if (region.empty()) {
      builder.createBlock(&region);
      scf::YieldOp::create(builder);
    }
    Operation *terminator = region.front().getTerminator();
    builder.setInsertionPoint(terminator);
    Tensor sum = builder.wrap(loop ? region.addArgument(counts.getType(), counts.getLoc()) : zeros);
    appendOperand(terminator,
                  (&region == counts.getParentRegion() ? sum + builder.wrap(counts) : sum).value());
  }
  return appendResult(control, counts.getType());
}

void addProbe(Value counts, StringRef layerKey) {
  while (!isa<func::FuncOp>(counts.getParentRegion()->getParentOp()))
    counts = sumOverRuns(counts);
  auto function = cast<func::FuncOp>(counts.getParentRegion()->getParentOp());
  // Named results come before those that set variables.
  unsigned position = 0;
  while (position < function.getNumResults() && !function.getResultAttr(position, kVariableAttr))
    ++position;
  mlir::Builder builder(function);
  StringAttr name = builder.getStringAttr(kProbePrefix + Twine(position) + ":" + layerKey);
  function.front().getTerminator()->insertOperands(position, counts);
  std::ignore = function.insertResult(position, counts.getType(),
                                      builder.getDictionaryAttr(NamedAttribute(kNameAttr, name)));
}

std::optional<StringRef> findProbedLayer(StringRef result) {
  return result.starts_with(kProbePrefix) ? std::optional(result.split(':').second) : std::nullopt;
}

Tensor measureError(Tensor rounded, Tensor exact) {
  exact = cast(exact, DType::F32);
  Tensors sums;
  for (Tensor terms : {cast(rounded, DType::F32) - exact, exact})
    sums.push_back(reshape(reduceAll(Binary::Add, terms * terms), {1}));
  return concat(sums, 0);
}

} // namespace ingot
