#include "compiler/train/Trainer.h"

#include "compiler/files/Diagnostics.h"

#include <cmath>

using namespace llvm;

namespace ingot {

constexpr StringLiteral kAdvice = "; try a lower --learning-rate, and look for NaNs in the data";

static Dim chooseBatchSize(Selection &selection, const Dataset &data, const TrainingPlan &plan) {
  int64_t rest = data.size() % plan.batch;
  if (!plan.usesLastBatch || rest == 0)
    return plan.batch;
  std::string name = "rows";
  while (containsBy(selection.sizes, StringRef(name), &Dim::name))
    name += "_";
  return selection.sizes.emplace_back(Dim::named(name, rest, plan.batch));
}

void addFeeds(Selection &selection, const Dataset &data, const TrainingPlan &plan) {
  Dim batch = chooseBatchSize(selection, data, plan);
  for (const NamedArray &column : data.columns) {
    auto found =
        find_if(selection.feeds, [&](const Feed &feed) { return feed.name == column.name; });
    Feed &feed =
        found == selection.feeds.end() ? selection.feeds.emplace_back(Feed{column.name}) : *found;
    // Rows are converted to the type that the graph declares, and reshaped if --feed says so.
    if (!feed.shape || feed.shape->empty())
      feed.shape = toShape(column.array.shape());
    feed.shape->front() = batch;
    if (selection.training->isLabels(column.name))
      feed.dtype = column.array.dtype();
  }
}

static bool fitsIn(const Array &integers, DType dtype) {
  // In pieces, so that the converted data is never in memory whole.
  constexpr int64_t kPiece = 1 << 16;
  for (int64_t start = 0; start < integers.size(); start += kPiece) {
    IntVector values(map_range(seq(start, std::min(start + kPiece, integers.size())),
                               [&](int64_t index) { return integers.intAt(index); }));
    if (Array::fromInts(dtype, std::ssize(values), values).toInts() != values)
      return false;
  }
  return true;
}

Error Trainer::checkData() const {
  for (const FunctionInfo &function : instance.interface.functions) {
    if (function.name == "run")
      continue;
    for (const TensorInfo &feed : function.inputs) {
      const Array *column = constants.contains(feed.name) ? nullptr : data.find(feed.name);
      if (!column || isFloat(feed.dtype) || column->dtype() == feed.dtype)
        continue;
      std::string takes = "the feed '" + feed.name + "' takes " + nameOf(feed.dtype).str();
      if (isFloat(column->dtype()))
        return makeError(takes + ", but its data is " + nameOf(column->dtype()));
      if (!fitsIn(*column, feed.dtype))
        return makeError(takes + ", and its data has a value that does not fit in that");
    }
  }
  return Error::success();
}

Expected<Array> Trainer::valueOf(const TensorInfo &feed, Ints rows) const {
  if (auto found = constants.find(feed.name); found != constants.end())
    return found->second;
  const Array *column = data.find(feed.name);
  if (!column)
    return makeError("the data has no array for the feed '" + feed.name +
                     "'; name one with --array " + feed.name + "=ARRAY");
  Array batch = takeRows(*column, rows, feed.dtype);
  // Where --feed names a size, the data gives it.
  IntVector shape;
  for (auto [axis, size] : enumerate(feed.shape))
    shape.push_back(size.isFixed()                ? size.value()
                    : axis < batch.shape().size() ? batch.shape()[axis]
                                                  : 0);
  if (batch.size() != product(shape))
    return makeError("the feed '" + feed.name + "' has the shape " + toString(feed.shape) +
                     ", but a batch of its data is " + toString(batch.shape()));
  return batch.reshaped(shape);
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
  if (plan.keepsOrder && order.empty())
    append_range(order, seq(data.size()));
  else if (!plan.keepsOrder && (order.empty() || position == 0))
    order = shuffleRows(data.size(), plan.seed, epoch);
  Expected<Arrays> outputs = call(*instance.interface.findFunction("step"),
                                  ArrayRef(order).slice(position * plan.batch, rowsAt(position)));
  if (!outputs)
    return outputs.takeError();
  ++steps;
  double loss = outputs->front().doubleAt(0);
  if (!std::isfinite(loss))
    return makeError("the loss is " + formatv("{0}", loss) + " in step " + Twine(steps) + kAdvice);
  return loss;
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
