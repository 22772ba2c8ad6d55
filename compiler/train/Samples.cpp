#include "compiler/train/Samples.h"

#include "compiler/frontends/Wording.h"
#include "compiler/run/RunOnce.h"
#include "compiler/train/Predictor.h"

#include <cmath>

using namespace llvm;

namespace ingot {

/// More examples would take longer, and hardly move a range.
constexpr size_t kMaxExamples = 2048;

static SmallVector<const FunctionInfo *> mainFunctionsOf(const Interface &interface) {
  return cantFail(selectFunctions(interface, {}));
}

Expected<Samples> Samples::read(DataOptions options, const Interface &interface,
                                const MessageHandler &onNote) {
  StringMap<Array> inputs = std::exchange(options.constants, {});
  for (const auto &[name, value] : inputs)
    if (value.rank() == 0)
      options.constants[name] = value;
  std::vector<DataFeed> feeds;
  for (const FunctionInfo *function : mainFunctionsOf(interface))
    for (const DataFeed &feed : listDataFeeds(*function, options.constants))
      if (!containsBy(feeds, feed.name, &DataFeed::name))
        feeds.push_back(feed);

  Samples samples;
  Dataset &data = samples.data;
  options.needsLabels = false;
  if (Error error = readDataset(options, feeds, onNote).moveInto(data))
    return error;
  for (const auto &[name, value] : inputs)
    if (!data.find(name))
      data.constants[name] = value;
  if (data.rows.size() > kMaxExamples) {
    // A file may be sorted by class.
    data.rows = data.shuffled(0, 0);
    data.rows.resize(kMaxExamples);
    sort(data.rows);
  }
  if (Error error = samples.chooseFunctions(interface, onNote))
    return error;
  if (Error error = samples.checkValues())
    return error;
  return samples;
}

/// Rows are reshaped to what a feed takes, but not from one order of the same axes to another.
static Error checkShape(const DataArray &array, const TensorInfo &feed) {
  Ints row = array.values.shape().drop_front();
  Dims wanted = Dims(feed.shape).drop_front(feed.shape.empty() ? 0 : 1);
  auto fits = [](const Dim &size, int64_t own) { return !size.isFixed() || size == own; };
  bool reshapes = row.size() != wanted.size() && product(wanted) == product(row);
  if (!feed.shape.empty() && (reshapes || llvm::equal(wanted, row, fits)))
    return Error::success();
  return fileError(array.path,
                   "the feed '" + feed.name + "' has the shape " + toString(feed.shape) +
                       ", but its data is " + toString(array.values.shape()) +
                       (feed.shape.empty() ? "; give a scalar with --input or --constant"
                                           : "; only the first axes may differ"));
}

Error Samples::chooseFunctions(const Interface &interface, const MessageHandler &onNote) {
  auto hasArray = [&](const TensorInfo &feed) {
    return !data.constants.contains(feed.name) && data.find(feed.name);
  };
  std::vector<Message> problems;
  for (const FunctionInfo *function : mainFunctionsOf(interface)) {
    auto lacking = find_if(function->inputs, [&](const TensorInfo &feed) {
      return !hasArray(feed) &&
             (!data.constants.contains(feed.name) || none_of(function->inputs, hasArray));
    });
    if (lacking != function->inputs.end()) {
      problems.push_back(
          {Severity::Note,
           formatv("there is no array for the feed '{0}' of '{1}', only {2}; name "
                   "one with --array {0}=ARRAY",
                   lacking->name, function->name,
                   quoteAll(map_to_vector(data.arrays, std::mem_fn(&DataArray::name)))),
           path()});
      continue;
    }
    for (const TensorInfo &feed : make_filter_range(function->inputs, hasArray)) {
      if (Error error = checkShape(*data.find(feed.name), feed))
        return error;
      used.push_back(feed.name);
    }
    if (Error error = data.checkTypes(function->inputs))
      return error;
    if (!function->inputs.empty())
      functions.push_back(function->name);
  }
  if (functions.empty())
    return fileError(path(), problems.empty() ? "the model has no feed to take this data"
                                              : problems.front().text);
  if (onNote)
    for_each(problems, onNote);
  return Error::success();
}

Error Samples::checkValues() const {
  bool isAllZeros = true;
  for (const std::string &name : used) {
    const DataArray &array = *data.find(name);
    for (int64_t row : data.rows) {
      for (int64_t index : seq(row * array.rowSize(), (row + 1) * array.rowSize())) {
        double value = array.values.doubleAt(index);
        if (!std::isfinite(value))
          return array.errorAt(index, "is not a finite number, so it cannot calibrate");
        isAllZeros &= value == 0;
      }
    }
  }
  return isAllZeros ? fileError(path(), "every value is zero; calibrate on real examples")
                    : Error::success();
}

Error Samples::run(Instance &instance, Visitor visit) const {
  auto explain = [&](Error error) {
    return inFile(path(), std::move(error), "cannot calibrate: ");
  };
  if (const FunctionInfo *init = instance.interface.findFunction("init"))
    if (Error error = Predictor(instance, *init, data, 1).call(data.rows.front()).takeError())
      return explain(std::move(error));
  // Functions take turns, so that each sees the state that the others leave.
  for (int64_t start : seq(data.size())) {
    for (const std::string &name : functions) {
      Predictor predictor(instance, *instance.interface.findFunction(name), data, kDefaultBatch);
      if (start % predictor.batch != 0)
        continue;
      // The last batch goes on from the first example, which weighs none much more than others.
      IntVector rows(map_range(seq(start, start + predictor.batch),
                               [&](int64_t index) { return data.rows[index % data.size()]; }));
      Expected<Arrays> results = predictor.call(rows);
      if (!results)
        return explain(results.takeError());
      if (!visit(predictor.function, *results))
        return Error::success();
    }
  }
  return Error::success();
}

} // namespace ingot
