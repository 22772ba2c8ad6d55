#include "compiler/formulas/Losses.h"
#include "dialect/EntryPoint.h"
#include "dialect/Location.h"
#include "dialect/Sizes.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_ADDLOSS
#include "passes/Passes.h.inc"

/// The labels' type, of which the user may have given either part. Cross-entropy takes the number
/// of each row's class, unless the labels have the size of `prediction` or are floats.
static std::pair<DType, Shape> chooseLabelType(const Training &training, Tensor prediction) {
  const std::optional<DType> &dtype = training.labelType;
  const std::optional<Shape> &shape = training.labelShape;
  bool isDense = shape ? product(*shape) == prediction.size() : dtype && isFloat(*dtype);
  if (training.loss != Loss::CrossEntropy || isDense || prediction.rank() == 0)
    return {dtype.value_or(prediction.dtype()), shape.value_or(Shape(prediction.shape()))};
  return {dtype.value_or(DType::I32), shape.value_or(Shape(prediction.shape().drop_back()))};
}

static Tensor lossOf(EntryPoint &function, const Training &training, Tensor prediction) {
  Builder &builder = function.builder;
  if (!isFloat(prediction.dtype()))
    return builder.fail("is " + nameOf(prediction.dtype()) + ", but a loss needs floats");
  if (training.loss == Loss::Given)
    return meanOfAll(prediction);
  auto [dtype, shape] = chooseLabelType(training, prediction);
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return builder.fail("cannot have labels whose shape " + *problem);
  if (llvm::any_of(shape, dependsOnData))
    return builder.fail("cannot be compared with labels, since its shape depends on data");
  Tensor labels =
      function.addArgument(training.labels, tensorType(builder.getContext(), dtype, shape));
  // A SavedModel's output is only its outermost call, which would tell nothing in a profile.
  if (Location producer = prediction.value().getLoc(); !originsOf(producer).empty())
    builder.setLoc(producer);
  return compareWithLabels(training.loss, prediction, labels);
}

static LogicalResult addLoss(func::FuncOp op, const Training &training) {
  EntryPoint function(op);
  SmallVector<Request> predictions = function.takeRequests(Role::Prediction);
  if (predictions.size() > 1)
    return emitError(predictions[1].origin, "is a second tensor to train on");
  function.builder.setLoc(predictions.front().origin);
  Tensor loss = lossOf(function, training, predictions.front().tensor);
  function.addResult("loss", loss);
  function.addRequest(Role::Objective, loss);
  return function.finish();
}

namespace {
struct AddLoss : impl::AddLossBase<AddLoss> {
  void runOnOperation() override {
    SmallVector<func::FuncOp> functions = findFunctionsWith(getOperation(), Role::Prediction);
    if (functions.empty())
      return markAllAnalysesPreserved();
    FailureOr<Training> training = Training::of(getOperation());
    for (func::FuncOp function : functions)
      if (failed(training) || failed(addLoss(function, *training)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace ingot
