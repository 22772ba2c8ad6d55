#include "compiler/train/Calibration.h"

#include "compiler/run/Runner.h"
#include "compiler/train/Predictor.h"
#include "compiler/train/Samples.h"
#include "passes/quantize/Histogram.h"
#include "passes/quantize/Layers.h"
#include "passes/quantize/Probes.h"

#include <deque>

using namespace llvm;

namespace ingot {

/// The results in float are kept for the comparison until they take this much.
constexpr size_t kMaxKeptBytes = size_t{512} << 20;

static void compare(ResultDeviation &result, const Array &rounded, const Array &exact) {
  result.isFloat = isFloat(exact.dtype());
  if (rounded.shape() != exact.shape()) {
    ++result.reshaped;
    return;
  }
  for (int64_t index : seq(exact.size())) {
    double own = rounded.doubleAt(index), wanted = exact.doubleAt(index);
    // An infinity that is meant, as in a mask, is no error.
    bool isSame = own == wanted || (std::isnan(own) && std::isnan(wanted));
    double error = isSame ? 0 : std::isnan(own - wanted) ? INFINITY : std::fabs(own - wanted);
    result.squaredError += error * error;
    result.squares += std::isfinite(wanted) ? wanted * wanted : 0;
    result.largest = std::max(result.largest, error);
    result.compared += !result.isFloat;
    result.agreeing += !result.isFloat && isSame;
  }
  int64_t width = exact.rank() > 1 && result.isFloat ? exact.shape().back() : 0;
  for (int64_t start = 0; width > 1 && start < exact.size(); start += width) {
    ++result.compared;
    result.agreeing += findLargest(rounded, start, width) == findLargest(exact, start, width);
  }
}

template <typename Entry>
static Entry &entryFor(std::vector<Entry> &entries, const std::string &name) {
  auto found = std::ranges::find(entries, name, &Entry::name);
  if (found != entries.end())
    return *found;
  entries.emplace_back().name = name;
  return entries.back();
}

namespace {
class Calibrator {
public:
  Calibrator(const Session &session, ModelReader readModel, const Selection &selection)
      : session(session), readModel(readModel), selection(withRows(selection, 1)) {
    found.plan = session.options.quantization.value_or(QuantizationPlan());
  }

  Error observeInFloat(DataOptions data);
  Error compareQuantized();

  Calibration found;

private:
  Expected<std::unique_ptr<Runner>> start(Probe probe);

  const Session &session;
  ModelReader readModel;
  Selection selection;
  TableLayout trained;
  Samples samples;
  /// The results of the first calls in float, without the probes.
  std::deque<Arrays> kept;
};
} // namespace

Expected<std::unique_ptr<Runner>> Calibrator::start(Probe probe) {
  CompileOptions options{.maxIterations = session.options.maxIterations,
                         .exact = session.options.exact,
                         .quantization = found.plan,
                         .externalWeights = true};
  options.quantization->probe = probe;
  Expected<std::unique_ptr<Model>> model = readModel();
  if (!model)
    return model.takeError();
  if (Error error = TableLayout::read(**model).moveInto(trained))
    return error;
  // The compilation that this is for gives the notes and warnings.
  Expected<Library> library =
      Session(options, {.onStage = session.listener.onStage}).compile(std::move(*model), selection);
  if (!library)
    return library.takeError();
  Expected<std::unique_ptr<Runner>> runner = Runner::start(*library, {});
  if (runner)
    (*runner)->restartOnFailure();
  return runner;
}

Error Calibrator::observeInFloat(DataOptions data) {
  std::unique_ptr<Runner> runner;
  if (Error error = start(Probe::Inputs).moveInto(runner))
    return error;
  data.trained = trained;
  if (Error error =
          Samples::read(data, runner->interface, session.listener.onMessage).moveInto(samples))
    return error;
  if (found.plan.form == NarrowForm::Int8 && samples.size() == 1)
    return fileError(samples.path(),
                     "one example cannot show the ranges of activations; give a few dozen or more "
                     "along the first axis, or leave out --calibrate to scale them in each call");
  found.examples = samples.size();
  found.available = samples.total();

  StringMap<Histogram> histograms;
  size_t keptBytes = 0;
  auto observe = [&](const FunctionInfo &function, const Arrays &outputs) {
    Arrays *results = keptBytes < kMaxKeptBytes ? &kept.emplace_back() : nullptr;
    for (auto [info, output] : zip_equal(function.outputs, outputs)) {
      if (std::optional<StringRef> layer = findProbedLayer(info.name))
        histograms[*layer].add(output);
      else if (results)
        keptBytes += results->emplace_back(output).bytes().size();
    }
    return true;
  };
  if (Error error = samples.run(*runner, observe))
    return error;
  for (const auto &[key, histogram] : histograms)
    if (std::optional<ActivationRange> range = histogram.chooseRange())
      found.plan.ranges[key.str()] = *range;
  return Error::success();
}

Error Calibrator::compareQuantized() {
  std::unique_ptr<Runner> runner;
  if (Error error = start(Probe::Errors).moveInto(runner))
    return error;
  auto measure = [&](const FunctionInfo &function, const Arrays &outputs) {
    ArrayRef<Array> exact = kept.front();
    std::string prefix = function.name == "run" ? "" : function.name + ":";
    for (auto [info, output] : zip_equal(function.outputs, outputs)) {
      if (std::optional<StringRef> key = findProbedLayer(info.name)) {
        LayerDeviation &layer = entryFor(found.layers, layerNameOf(*key).str());
        layer.isStatic |= found.plan.ranges.contains(key->str());
        // A call in which the float model has a NaN says nothing about rounding.
        if (std::isfinite(output.doubleAt(1))) {
          layer.squaredError += std::isnan(output.doubleAt(0)) ? INFINITY : output.doubleAt(0);
          layer.squares += output.doubleAt(1);
        }
      } else if (const Array &wanted = exact.consume_front(); !info.isShape) {
        compare(entryFor(found.results, prefix + info.name), output, wanted);
      }
    }
    kept.pop_front();
    return !kept.empty();
  };
  if (Error error = samples.run(*runner, measure))
    return error;
  // libstdc++ 12's stable sort calls a function that it has deprecated, which Clang warns of.
  std::ranges::sort(found.layers, std::greater<>(), [](const LayerDeviation &layer) {
    return std::pair(layer.relative(), StringRef(layer.name));
  });
  return Error::success();
}

Expected<Calibration> calibrate(const Session &session, ModelReader readModel,
                                const Selection &selection, const DataOptions &data) {
  if (selection.training)
    return usageError(
        "--calibrate does not go with --loss; calibrate the model once it is trained");
  Calibrator calibrator(session, readModel, selection);
  if (Error error = calibrator.observeInFloat(data))
    return error;
  if (Error error = calibrator.compareQuantized())
    return error;
  return std::move(calibrator.found);
}

} // namespace ingot
