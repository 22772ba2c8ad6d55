#include "compiler/train/Trainer.h"

#include "compiler/Diagnostics.h"
#include "compiler/formats/Checkpoint.h"
#include "compiler/formats/FileError.h"
#include "compiler/train/Save.h"

#include <cmath>

using namespace llvm;

namespace ingot {

constexpr StringLiteral kAdvice = "; try a lower --learning-rate, and look for NaNs in the data";

void addFeeds(Selection &selection, const Dataset &data, int64_t batch) {
  for (const NamedArray &column : data.columns) {
    auto found =
        find_if(selection.feeds, [&](const Feed &feed) { return feed.name == column.name; });
    Feed &feed =
        found == selection.feeds.end() ? selection.feeds.emplace_back(Feed{column.name}) : *found;
    // Rows are converted to the type that the graph declares, and reshaped if --feed says so.
    if (!feed.shape || feed.shape->empty())
      feed.shape = Shape(column.array.shape());
    feed.shape->front() = batch;
    if (selection.training->loss != Loss::Given && column.name == selection.training->labels)
      feed.dtype = column.array.dtype();
  }
}

Expected<Array> Trainer::valueOf(const TensorInfo &feed, Ints rows) const {
  if (auto found = constants.find(feed.name); found != constants.end())
    return found->second;
  const Array *column = data.find(feed.name);
  if (!column)
    return makeError("the data has no array for the feed '" + feed.name +
                     "'; name one with --array " + feed.name + "=ARRAY");
  if (isFloat(column->dtype()) && !isFloat(feed.dtype))
    return makeError("the feed '" + feed.name + "' takes " + nameOf(feed.dtype) +
                     ", but its data is " + nameOf(column->dtype()));
  Array batch = takeRows(*column, rows, feed.dtype);
  if (!isFloat(feed.dtype) && column->dtype() != feed.dtype &&
      batch.toInts() != takeRows(*column, rows, column->dtype()).toInts())
    return makeError("the feed '" + feed.name + "' takes " + nameOf(feed.dtype) +
                     ", and its data has a value that does not fit in that");
  if (batch.size() != product(feed.shape))
    return makeError("the feed '" + feed.name + "' has the shape " + toString(feed.shape) +
                     ", but a batch of its data is " + toString(batch.shape()));
  return batch.reshaped(feed.shape);
}

Expected<Arrays> Trainer::call(const FunctionInfo &function, Ints rows) {
  bool takesRate = function.name == "step";
  Arrays inputs;
  for (const TensorInfo &feed : ArrayRef(function.inputs).drop_back(takesRate))
    if (Error error = valueOf(feed, rows).moveInto(inputs.emplace_back()))
      return error;
  if (takesRate) {
    int64_t epoch = steps / stepsPerEpoch();
    double rate = plan.learningRate * std::pow(plan.learningRateDecay, epoch);
    inputs.push_back(Array::fromDoubles(DType::F32, {}, rate));
  }
  return instance.call(function, inputs);
}

Error Trainer::initialize() {
  const FunctionInfo *init = instance.interface.findFunction("init");
  return init ? call(*init, to_vector(seq(plan.batch))).takeError() : Error::success();
}

Error Trainer::resume(StringRef prefix) {
  Expected<Checkpoint> checkpoint = Checkpoint::open(prefix);
  if (!checkpoint)
    return checkpoint.takeError();
  if (std::optional<Array> before = expectedToOptional(checkpoint->read(kStepsPerEpochKey));
      before && before->size() == 1 && before->intAt(0) != stepsPerEpoch())
    return fileError(prefix, "an epoch had " + Twine(before->intAt(0)) + " steps and now has " +
                                 Twine(stepsPerEpoch()) +
                                 "; resume with the same --batch and data, or start a new run from "
                                 "these weights with --checkpoint");
  for (const TensorInfo &variable : instance.interface.variables) {
    if (!checkpoint->contains(variable.name))
      return fileError(prefix,
                       "there is no '" + variable.name +
                           "' in it; resume with the --optimizer and --weights that saved it");
    Expected<Array> value = checkpoint->read(variable.name);
    if (!value)
      return value.takeError();
    if (value->dtype() != variable.dtype || value->shape() != Ints(variable.shape))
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
  if (plan.keepsOrder && order.empty())
    append_range(order, seq(data.size()));
  else if (!plan.keepsOrder && (order.empty() || position == 0))
    order = shuffleRows(data.size(), plan.seed, epoch);
  Expected<Arrays> outputs = call(*instance.interface.findFunction("step"),
                                  ArrayRef(order).slice(position * plan.batch, plan.batch));
  if (!outputs)
    return outputs.takeError();
  ++steps;
  double loss = outputs->front().doubleAt(0);
  if (!std::isfinite(loss))
    return makeError("the loss is " + formatv("{0}", loss) + " in step " + Twine(steps) + kAdvice);
  return loss;
}

std::vector<std::string> Trainer::findNonFinite() {
  std::vector<std::string> names;
  for (const TensorInfo &variable : instance.interface.variables)
    if (std::optional<Array> value = expectedToOptional(instance.read(variable)))
      if (!all_of(seq(value->size()), [&](int64_t i) { return std::isfinite(value->doubleAt(i)); }))
        names.push_back(variable.name);
  return names;
}

Error Trainer::checkVariables() {
  for (const std::string &name : findNonFinite())
    if (exempt && !is_contained(*exempt, name))
      return makeError("'" + name + "' is not finite after step " + Twine(steps) + kAdvice);
  return Error::success();
}

} // namespace ingot
