#include "compiler/driver/Rows.h"

#include "dialect/FunctionNames.h"
#include "dialect/Sizes.h"
#include "passes/rows/Analysis.h"

using namespace mlir;

namespace ingot {

/// `problem` continues a sentence about the node.
static LogicalResult refuse(Location node, const Twine &problem, const Dim &batch) {
  InFlightDiagnostic error = emitError(node)
                             << problem << ", so the batch size cannot be left to run time";
  std::string name = toString(batch);
  error.attachNote() << "'?' runs a batch in pieces; a named size would work: write '" << name
                     << "' in place of '?', and add --size " << name << "=1..N";
  return error;
}

static LogicalResult refuseMixer(Operation *mixer, const Dim &batch) {
  return refuse(mixer->getLoc(), "mixes the rows of the batch, or depends on their number or order",
                batch);
}

/// Turns the batch into -1 in a result that has rows.
static LogicalResult checkResult(const rows::Rows &rows, Value result, TensorInfo &tensor,
                                 const Dim &batch) {
  if (rows.mixer)
    return refuseMixer(rows.mixer, batch);
  std::string subject = "gives the result '" + tensor.name + "', whose ";
  if (llvm::any_of(shapeOf(result), dependsOnData))
    return refuse(result.getLoc(), subject + "shape depends on data", batch);
  if (!rows.axis)
    return success();
  if (shapeOf(result).front() != batch)
    return refuse(result.getLoc(), subject + "first axis is not the batch", batch);
  tensor.shape.front() = -1;
  return success();
}

static LogicalResult prove(func::FuncOp function, FunctionInfo &info, const Dim &batch) {
  rows::Analysis analysis(batch, rows::Claim::AsIfAlone);
  auto isBatched = [&](Dims shape) { return !shape.empty() && shape.front() == batch; };
  if (!llvm::is_contained(info.sizes, batch))
    return success();
  for (Value argument : function.getArguments())
    if (isBatched(shapeOf(argument)))
      analysis.addSource(argument);
  for (TensorInfo &tensor : info.inputs)
    if (isBatched(tensor.shape))
      tensor.shape.front() = -1;
  if (Operation *mixer = analysis.run(function.front().without_terminator()))
    return refuseMixer(mixer, batch);

  MutableArrayRef<TensorInfo> outputs = info.outputs;
  for (auto [index, result] : llvm::enumerate(function.front().getTerminator()->getOperands())) {
    rows::Rows rows = analysis.rowsOf(result);
    auto variable = function.getResultAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr);
    if (variable && rows.mixer)
      return refuseMixer(rows.mixer, batch);
    if (variable)
      return refuse(result.getLoc(),
                    "updates the variable '" + variable.getValue() + "' once for a whole batch",
                    batch);
    if (failed(checkResult(rows, result, outputs.consume_front(), batch)))
      return failure();
  }
  return success();
}

FailureOr<Interface> proveRowsIndependent(ModuleOp module, const Dim &batch) {
  Interface interface = Interface::of(module);
  for (FunctionInfo &info : interface.functions)
    if (failed(prove(findFunction(module, info.name), info, batch)))
      return failure();
  return interface;
}

} // namespace ingot
