#include "compiler/train/Trainer.h"

#include "compiler/files/Diagnostics.h"

#include <cmath>

using namespace llvm;

namespace ingot {

constexpr StringLiteral kAdvice = "; try a lower --learning-rate, or --clip-norm 1";

double TrainingPlan::rateAt(int64_t step, int64_t stepsPerEpoch) const {
  int64_t epoch = step / stepsPerEpoch;
  double rate = learningRate * std::pow(learningRateDecay, epoch);
  if (step < warmupSteps)
    return rate * static_cast<double>(step + 1) / static_cast<double>(warmupSteps);
  if (!hasCosineDecay)
    return rate;
  double share = static_cast<double>(step - warmupSteps) /
                 static_cast<double>((epochs * stepsPerEpoch) - warmupSteps);
  return rate * (1 + std::cos(numbers::pi * share)) / 2;
}

Expected<Arrays> Trainer::call(const FunctionInfo &function, Ints rows) {
  bool takesRate = function.name == "step";
  Expected<Arrays> inputs = data.take(ArrayRef(function.inputs).drop_back(takesRate), rows);
  if (!inputs)
    return inputs.takeError();
  if (takesRate)
    inputs->push_back(Array::fromDoubles(DType::F32, {}, plan.rateAt(steps, stepsPerEpoch())));
  return instance.call(function, *inputs);
}

Error Trainer::initialize() {
  const FunctionInfo *init = instance.interface.findFunction("init");
  return init ? call(*init, Ints(data.rows).take_front(plan.batch)).takeError() : Error::success();
}

Error Trainer::resume(const Saver &saver, StringRef prefix) {
  Expected<StringMap<WeightReader>> saved = saver.load(prefix);
  if (!saved)
    return saved.takeError();
  WeightReader readEpoch = saved->lookup(kStepsPerEpochKey);
  if (std::optional<Array> before = readEpoch ? expectedToOptional(readEpoch()) : std::nullopt;
      before && before->size() == 1 && before->intAt(0) != stepsPerEpoch())
    return fileError(prefix, "an epoch had " + Twine(before->intAt(0)) + " steps and now has " +
                                 Twine(stepsPerEpoch()) +
                                 "; resume with the same --batch and data, and --last-batch as it "
                                 "was, or start a new run from these weights with --checkpoint");
  for (const TensorInfo &variable : instance.interface.variables) {
    WeightReader read = saved->lookup(variable.name);
    if (!read)
      return fileError(prefix,
                       "there is no '" + variable.name +
                           "' in it; resume with the --optimizer and --weights that saved it");
    Expected<Array> value = read();
    if (!value)
      return value.takeError();
    if (value->dtype() != variable.dtype || toShape(value->shape()) != variable.shape)
      return fileError(prefix, "'" + variable.name + "' is " +
                                   describeType(value->dtype(), value->shape()) + ", not " +
                                   describeType(variable.dtype, variable.shape));
    if (Error error = instance.write(variable, *value))
      return error;
    if (variable.name == kStepsVariable)
      steps = std::max<int64_t>(value->intAt(0), 0);
  }
  return Error::success();
}

Expected<double> Trainer::step() {
  if (!exempt)
    exempt = findNonFinite();
  int64_t epoch = steps / stepsPerEpoch(), position = steps % stepsPerEpoch();
  if (order.empty() || position == 0)
    order = plan.keepsOrder ? data.rows : data.shuffled(plan.seed, epoch);
  Ints rows = Ints(order).slice(position * plan.batch, rowsAt(position));
  Expected<Arrays> outputs = call(*instance.interface.findFunction("step"), rows);
  if (!outputs)
    return outputs.takeError();
  ++steps;
  double loss = outputs->front().doubleAt(0);
  if (std::isfinite(loss))
    return loss;
  if (Error error = data.checkFinite(rows))
    return error;
  return makeError("the loss is " + formatv("{0}", loss) + " in step " + Twine(steps) + kAdvice);
}

static bool isFinite(const Array &value) {
  return all_of(seq(value.size()), [&](int64_t i) { return std::isfinite(value.doubleAt(i)); });
}

std::vector<std::string> Trainer::findNonFinite() {
  std::vector<std::string> names;
  for (const TensorInfo &variable : instance.interface.variables)
    if (std::optional<Array> value = expectedToOptional(instance.read(variable));
        value && !isFinite(*value))
      names.push_back(variable.name);
  return names;
}

Expected<Values> Trainer::readVariables() {
  Values values;
  for (const TensorInfo &variable : instance.interface.variables) {
    const std::string &name = variable.name;
    if (Error error = instance.read(variable).moveInto(values[name]))
      return error;
    if (exempt && !is_contained(*exempt, name) && !isFinite(values[name]))
      return makeError("'" + name + "' is not finite after step " + Twine(steps) + kAdvice);
  }
  return values;
}

} // namespace ingot
