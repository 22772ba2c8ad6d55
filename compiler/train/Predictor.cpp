#include "compiler/train/Predictor.h"

using namespace llvm;

namespace ingot {

Predictor::Predictor(Instance &instance, const FunctionInfo &function, const Dataset &data,
                     int64_t preferred)
    : instance(instance), function(function), data(data), batch(std::min(preferred, data.size())) {
  for (const TensorInfo &feed : function.inputs)
    if (!data.constants.contains(feed.name) && !feed.shape.empty() && !feed.isBatched())
      batch = std::max<int64_t>(
          std::clamp(batch, feed.shape.front().lowest(), feed.shape.front().highest()), 1);
}

Expected<Arrays> Predictor::call(Ints rows) const {
  IntVector padded(rows);
  padded.resize(batch, rows.front());
  Expected<Arrays> inputs = data.take(function.inputs, padded);
  return inputs ? instance.call(function, *inputs) : inputs.takeError();
}

Error Predictor::forEachBatch(function_ref<Error(Ints, const Arrays &)> use) const {
  for (int64_t start = 0; start < data.size(); start += batch) {
    Ints rows = Ints(data.rows).drop_front(start).take_front(batch);
    Expected<Arrays> outputs = call(rows);
    if (Error error = outputs ? use(rows, *outputs) : outputs.takeError())
      return error;
  }
  return Error::success();
}

Expected<std::vector<NamedArray>> Predictor::predictAll() const {
  std::vector<NamedArray> results(function.outputs.size());
  int64_t done = 0;
  auto append = [&](Ints rows, const Arrays &outputs) -> Error {
    for (auto [info, output, result] : zip_equal(function.outputs, outputs, results)) {
      if (!function.tells(info.shape) || output.rank() == 0 || output.shape().front() != batch)
        return makeError("'" + info.name + "' is a " + describeType(info.dtype, info.shape) +
                         ", which has no row of a fixed size for each example; choose other "
                         "results with --fetch");
      IntVector shape(output.shape());
      shape.front() = data.size();
      if (done == 0)
        result = {info.name, Array(output.dtype(), shape)};
      int64_t rowBytes = std::ssize(output.bytes()) / batch;
      std::copy_n(output.bytes().data(), std::ssize(rows) * rowBytes,
                  result.array.bytes().data() + (done * rowBytes));
    }
    done += std::ssize(rows);
    return Error::success();
  };
  if (Error error = forEachBatch(append))
    return error;
  return results;
}

int64_t findLargest(const Array &array, int64_t start, int64_t count) {
  int64_t best = 0;
  for (int64_t index = 1; index < count; ++index)
    if (array.doubleAt(start + index) > array.doubleAt(start + best))
      best = index;
  return best;
}

} // namespace ingot
