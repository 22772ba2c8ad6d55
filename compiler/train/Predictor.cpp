#include "compiler/train/Predictor.h"

#include "compiler/files/Csv.h"

#include <charconv>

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

/// With the fewest digits that read back as the same value.
static std::string toText(const Array &array, int64_t index) {
  if (!isFloat(array.dtype()))
    return isUnsigned(array.dtype()) ? utostr(array.intAt(index)) : itostr(array.intAt(index));
  std::array<char, 32> digits;
  double value = array.doubleAt(index);
  auto write = [&](auto number) { return std::to_chars(digits.begin(), digits.end(), number).ptr; };
  return {digits.data(),
          array.dtype() == DType::F64 ? write(value) : write(static_cast<float>(value))};
}

Error writePredictions(raw_ostream &os, ArrayRef<NamedArray> results,
                       ArrayRef<std::string> classes) {
  if (results.empty())
    return makeError("there are no results to write");
  auto widthOf = [](const Array &array) { return product(array.shape().drop_front()); };
  const auto &[firstName, first] = results.front();
  if (!classes.empty() && widthOf(first) != std::ssize(classes))
    return makeError(formatv("--classes names {0}, but '{1}' has {2} for each example",
                             classes.size(), firstName, widthOf(first)));
  std::vector<std::string> cells(classes.empty() ? 0 : 1, "class");
  for (const auto &[name, array] : results)
    for (int64_t column : seq(widthOf(array)))
      cells.push_back(toCsvCell(widthOf(array) == 1 ? name : name + "_" + itostr(column)));
  os << join(cells, ",") << '\n';

  for (int64_t row : seq(first.shape().front())) {
    cells.clear();
    if (!classes.empty())
      cells.push_back(toCsvCell(classes[findLargest(first, row * widthOf(first), widthOf(first))]));
    for (const auto &[name, array] : results)
      for (int64_t column : seq(widthOf(array)))
        cells.push_back(toText(array, (row * widthOf(array)) + column));
    os << join(cells, ",") << '\n';
  }
  return Error::success();
}

} // namespace ingot
