#include "compiler/formulas/Common.h"
#include "compiler/formulas/Optimizers.h"
#include "dialect/EntryPoint.h"
#include "dialect/FunctionNames.h"
#include "dialect/Training.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_ADDOPTIMIZER
#include "passes/Passes.h.inc"

namespace {

/// State that an optimiser keeps for each tensor of weights, in its shape.
struct SlotTraits {
  /// Follows the weights' name in that of the variable. Checkpoints are keyed by it.
  StringRef name;
  double initial = 0;
};

/// An optimiser's slots, in the order that its formula takes them, and its defaults.
struct OptimizerTraits {
  SmallVector<SlotTraits, 3> slots;
  double momentum = 0, decay = 0, weightDecay = 0;
};

/// All as in TensorFlow 1, with a momentum of 0.9 where that has no default. What it lacks is as
/// in Keras.
OptimizerTraits traitsOf(Optimizer optimizer) {
  switch (optimizer) {
  case Optimizer::GradientDescent:
    return {};
  case Optimizer::Momentum:
  case Optimizer::Nesterov:
    return {.slots = {{"Momentum"}}, .momentum = 0.9};
  case Optimizer::Adam:
    return {.slots = {{"Adam"}, {"Adam_1"}}, .momentum = 0.9, .decay = 0.999};
  case Optimizer::AdamW:
    return {.slots = {{"Adam"}, {"Adam_1"}}, .momentum = 0.9, .decay = 0.999, .weightDecay = 0.004};
  case Optimizer::Adagrad:
    // A sum of squares that started at zero would make the first steps huge.
    return {.slots = {{"Adagrad", 0.1}}};
  case Optimizer::Adadelta:
    return {.slots = {{"Adadelta"}, {"Adadelta_1"}}, .decay = 0.95};
  case Optimizer::RmsProp:
    return {.slots = {{"RMSProp", 1}, {"RMSProp_1"}}, .decay = 0.9};
  case Optimizer::KerasRmsProp:
    return {.slots = {{"RMSProp"}, {"RMSProp_1"}}, .decay = 0.9};
  case Optimizer::CenteredRmsProp:
    return {.slots = {{"RMSProp_1"}, {"RMSProp", 1}, {"RMSProp_2"}}, .decay = 0.9};
  }
  llvm_unreachable("unknown optimiser");
}

/// Replaces `weights` and `slots` by their next values. `steps` counts this one.
void applyOptimizer(const Training &training, Tensor &weights, MutableArrayRef<Tensor> slots,
                    Tensor gradient, Tensor rate, Tensor steps) {
  OptimizerTraits defaults = traitsOf(training.optimizer);
  rate = cast(rate, weights.dtype());
  Tensor epsilon = weights.scalar(training.epsilon);
  Tensor decay = weights.scalar(training.decay.value_or(defaults.decay));
  Tensor momentum = weights.scalar(training.momentum.value_or(defaults.momentum));
  if (double weightDecay = training.weightDecay.value_or(defaults.weightDecay); weightDecay != 0)
    applyWeightDecay(weights, rate, weights.scalar(weightDecay));
  switch (training.optimizer) {
  case Optimizer::GradientDescent:
    return applyGradientDescent(weights, rate, gradient);
  case Optimizer::Momentum:
  case Optimizer::Nesterov:
    return applyMomentum(weights, slots[0], rate, gradient, momentum,
                         training.optimizer == Optimizer::Nesterov);
  case Optimizer::Adam:
  case Optimizer::AdamW:
    steps = cast(steps, weights.dtype());
    return applyAdam(weights, slots[0], slots[1], pow(momentum, steps), pow(decay, steps), rate,
                     momentum, decay, epsilon, gradient);
  case Optimizer::Adagrad:
    return applyAdagrad(weights, slots[0], rate, epsilon, gradient);
  case Optimizer::Adadelta:
    return applyAdadelta(weights, slots[0], slots[1], rate, decay, epsilon, gradient);
  case Optimizer::RmsProp:
  case Optimizer::KerasRmsProp:
    return applyRMSProp(weights, slots[0], slots[1], rate, decay, momentum, epsilon, gradient);
  case Optimizer::CenteredRmsProp:
    return applyCenteredRMSProp(weights, slots[0], slots[1], slots[2], rate, decay, momentum,
                                epsilon, gradient);
  }
}

RankedTensorType typeOf(VariableOp variable) { return cast<RankedTensorType>(variable.getType()); }

/// The type of the slots, in which the update is computed too. In bfloat16 a decay of 0.999 would
/// be one, and a moving average would stop short.
RankedTensorType slotTypeOf(VariableOp weight) {
  RankedTensorType type = typeOf(weight);
  return dtypeOf(type) == DType::BF16 ? tensorType(type.getContext(), DType::F32, shapeOf(type))
                                      : type;
}

/// The value of a variable where the function ends so far.
Tensor read(EntryPoint &function, VariableOp variable) {
  Tensor value = function.finalValue(variable.getSymName());
  return value ? value : function.initialValue(variable.getSymName(), variable.getType());
}

class StepBuilder {
public:
  StepBuilder(ModuleOp module, const Training &training);

  LogicalResult build(func::FuncOp step);

private:
  /// Takes the function's objective, and gives its gradient by each of the weights.
  Tensors takeGradients(EntryPoint &function);
  void addUpdate(EntryPoint &function, Tensors gradients);
  /// A variable of the optimiser's. One of that name that the model has already is shared.
  VariableOp declare(Builder &builder, const Twine &name, RankedTensorType type, double initial);

  // The two halves of a split step, and the vector of all gradients that goes between them.
  LogicalResult buildGradients(func::FuncOp op);
  LogicalResult buildUpdate(func::FuncOp after);
  RankedTensorType joinedType() const;

  ModuleOp module;
  const Training &training;
  llvm::StringMap<VariableOp> variables;
  VariableOp lastVariable;
  /// Sorted by name.
  SmallVector<VariableOp> weights;
};

StepBuilder::StepBuilder(ModuleOp module, const Training &training)
    : module(module), training(training) {
  for (VariableOp variable : module.getOps<VariableOp>()) {
    variables[variable.getSymName()] = lastVariable = variable;
    if (variable->removeAttr(kTrainedAttr))
      weights.push_back(variable);
  }
  llvm::sort(weights, [](VariableOp one, VariableOp other) {
    return one.getSymName() < other.getSymName();
  });
}

VariableOp StepBuilder::declare(Builder &builder, const Twine &name, RankedTensorType type,
                                double initial) {
  VariableOp &variable = variables[name.str()];
  if (!variable) {
    std::vector<double> elements(type.getNumElements(), initial);
    Array value = Array::fromDoubles(dtypeOf(type), type.getShape(), elements);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfter(lastVariable);
    lastVariable = variable = VariableOp::create(builder, name.str(), type,
                                                 toAttribute(builder.getContext(), value), false);
  }
  if (RankedTensorType taken = typeOf(variable); taken != type)
    builder.fail("cannot assign " + describeType(dtypeOf(type), type.getShape()) + " to '" + name +
                 "', which is " + describeType(dtypeOf(taken), taken.getShape()));
  return variable;
}

Tensors StepBuilder::takeGradients(EntryPoint &function) {
  Request objective = function.takeRequests(Role::Objective).front();
  function.builder.setLoc(objective.origin);
  return gradient(objective.tensor, llvm::map_to_vector<4>(weights, [&](VariableOp weight) {
                    return function.initialValue(weight.getSymName(), weight.getType());
                  }));
}

void StepBuilder::addUpdate(EntryPoint &function, Tensors gradients) {
  Builder &builder = function.builder;
  MLIRContext *context = builder.getContext();
  Tensor rate = function.addArgument(kLearningRateFeed, tensorType(context, DType::F32, {}));
  VariableOp counter = declare(builder, kStepsVariable, tensorType(context, DType::I64, {}), 0);
  Tensor steps = read(function, counter) + 1;
  function.setFinalValue(kStepsVariable, steps);

  if (training.clipValue)
    clipByValue(gradients, *training.clipValue);
  if (training.clipNorm)
    clipByGlobalNorm(gradients, *training.clipNorm);
  OptimizerTraits traits = traitsOf(training.optimizer);
  for (auto [weight, gradient] : llvm::zip(weights, gradients)) {
    builder.setLoc(weight.getLoc());
    RankedTensorType type = slotTypeOf(weight);
    Tensor value = cast(read(function, weight), dtypeOf(type));
    SmallVector<VariableOp> slots;
    Tensors state;
    for (const SlotTraits &slot : traits.slots) {
      slots.push_back(declare(builder, weight.getSymName() + "/" + slot.name, type, slot.initial));
      state.push_back(read(function, slots.back()));
    }
    applyOptimizer(training, value, state, cast(gradient, value.dtype()), rate, steps);
    function.setFinalValue(weight.getSymName(), cast(value, gradient.dtype()));
    for (auto [slot, next] : llvm::zip(slots, state))
      function.setFinalValue(slot.getSymName(), next);
  }
}

RankedTensorType StepBuilder::joinedType() const {
  DType widest = dtypeOf(slotTypeOf(weights.front()));
  Dim size = 0;
  for (RankedTensorType type : llvm::map_range(weights, slotTypeOf)) {
    if (bytesOf(dtypeOf(type)) > bytesOf(widest))
      widest = dtypeOf(type);
    size += type.getNumElements();
  }
  return tensorType(module->getContext(), widest, size);
}

LogicalResult StepBuilder::buildGradients(func::FuncOp op) {
  EntryPoint function(op);
  Tensors gradients = takeGradients(function);
  DType dtype = dtypeOf(joinedType());
  for (Tensor &gradient : gradients)
    gradient = cast(flattened(gradient), dtype);
  function.addResult("gradients", concat(gradients, 0));
  return function.finish();
}

LogicalResult StepBuilder::buildUpdate(func::FuncOp after) {
  EntryPoint function(module, "update");
  function.op->moveAfter(after);
  Tensor joined = function.addArgument("gradients", joinedType());
  Tensors gradients;
  Dim start = 0;
  for (RankedTensorType type : llvm::map_range(weights, typeOf)) {
    Tensor piece = sliceAxis(joined, 0, start, type.getNumElements());
    gradients.push_back(cast(reshape(piece, shapeOf(type)), dtypeOf(type)));
    start += piece.size();
  }
  addUpdate(function, gradients);
  return function.finish();
}

LogicalResult StepBuilder::build(func::FuncOp step) {
  if (weights.empty())
    return emitError(module.getLoc()) << "no variable is marked as " << kTrainedAttr;
  func::FuncOp firstHalf;
  if (training.splitsStep) {
    firstHalf = step.clone();
    firstHalf.setName("gradients");
    module.insert(std::next(step->getIterator()), firstHalf);
  }
  EntryPoint function(step);
  addUpdate(function, takeGradients(function));
  if (failed(function.finish()))
    return failure();
  return failure(firstHalf &&
                 (failed(buildGradients(firstHalf)) || failed(buildUpdate(firstHalf))));
}

struct AddOptimizer : impl::AddOptimizerBase<AddOptimizer> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<func::FuncOp> steps = findFunctionsWith(module, Role::Objective);
    if (steps.empty())
      return markAllAnalysesPreserved();
    if (steps.size() > 1) {
      emitError(steps[1].getLoc(), "only one function can have an objective");
      return signalPassFailure();
    }
    FailureOr<Training> training = Training::of(module);
    if (failed(training) || failed(StepBuilder(module, *training).build(steps.front())))
      return signalPassFailure();
    keepFunctionsApartFromVariables(module);
    module->removeAttr(kTrainingAttr);
  }
};

} // namespace

} // namespace ingot
