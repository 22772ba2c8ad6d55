#include "tools/ingot/PrintCalibration.h"

#include "compiler/frontends/Wording.h"

using namespace llvm;

namespace ingot {

constexpr size_t kListedLayers = 5;

static std::string describeError(double relative) {
  return formatv("{0}%", format(relative < 1 ? "%.2g" : "%.0f", 100 * relative));
}

static std::string describeShare(int64_t part, int64_t whole) {
  // Rounded down, so that 100% means all.
  int64_t tenths = 1000 * part / whole;
  return formatv("{0}.{1}%", tenths / 10, tenths % 10);
}

static std::string describe(const ResultDeviation &result) {
  std::vector<std::string> parts;
  if (result.isFloat)
    parts = {"error " + describeError(result.relative()),
             formatv("largest difference {0}", format("%.3g", result.largest))};
  if (result.compared > 0)
    parts.push_back((result.isFloat ? "same argmax in " : "equal in ") +
                    describeShare(result.agreeing, result.compared));
  if (result.reshaped > 0)
    parts.push_back(formatv("another shape in {0} calls", result.reshaped));
  return join(parts, ", ");
}

static void printLayers(raw_ostream &os, ArrayRef<LayerDeviation> layers) {
  os << "the layers that lose most, by the error that each adds to its own result:\n";
  for (const LayerDeviation &layer : layers.take_front(kListedLayers))
    os << formatv("  {0,7}  {1}\n", describeError(layer.relative()), printable(layer.name));
  StringRef worst = layers.front().name;
  os << "to leave the first in float, add --keep-float" << (worst.starts_with("-") ? '=' : ' ')
     << printable(quoteForShell(worst)) << '\n';
}

void printCalibration(raw_ostream &os, const Calibration &calibration) {
  os << nameOf(calibration.plan.form) << " against float32, on " << calibration.examples;
  if (calibration.examples < calibration.available)
    os << " of " << calibration.available;
  os << (calibration.available == 1 ? " example:\n" : " examples:\n");
  for (const ResultDeviation &result : calibration.results)
    os << "  " << printable(result.name) << ": " << describe(result) << '\n';
  if (calibration.plan.form == NarrowForm::Int8)
    os << count_if(calibration.layers, std::mem_fn(&LayerDeviation::isStatic)) << " of "
       << calibration.layers.size() << " layers have a calibrated range for their input\n";
  if (!calibration.layers.empty())
    printLayers(os, calibration.layers);
}

} // namespace ingot
