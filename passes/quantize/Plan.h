// What `--quantize` asks for. The driver puts it on the module, where the pass `quantize` reads it.

#ifndef INGOT_PASSES_QUANTIZE_PLAN_H
#define INGOT_PASSES_QUANTIZE_PLAN_H

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace ingot {

constexpr llvm::StringLiteral kQuantizationAttr = "ingot.quantization";

enum class NarrowForm : uint8_t { Float16, BFloat16, Int8Weights, Int4Weights, Int8 };

/// In the order of `NarrowForm`.
constexpr std::array<llvm::StringLiteral, 5> kNarrowFormNames = {
    "float16", "bfloat16", "int8-weights", "int4-weights", "int8"};

constexpr llvm::StringRef nameOf(NarrowForm form) {
  return kNarrowFormNames[static_cast<size_t>(form)];
}
std::optional<NarrowForm> findNarrowForm(llvm::StringRef name);

/// What the levels of an activation span. It includes zero.
struct ActivationRange {
  double width() const { return high - low; }

  double low = 0, high = 0;
};

/// What calibration wants to know of each layer. `passes/quantize/Probes.h` has the results' forms.
enum class Probe : uint8_t {
  None,
  /// The model stays in float, and also gives a histogram of each input that `int8` would quantise.
  Inputs,
  /// The model is quantised, and also gives how far each layer is from what it is in float.
  Errors,
};

struct QuantizationPlan {
  /// The module must be as it was imported, since the last two members come from it.
  void attachTo(mlir::ModuleOp module) const;
  /// Reports an attribute that is malformed.
  static mlir::FailureOr<QuantizationPlan> of(mlir::ModuleOp module);

  NarrowForm form = NarrowForm::Int8Weights;
  /// The nodes to leave in float: names, or patterns with `*`.
  std::vector<std::string> keptFloat;
  /// By `Layer::key`. The input of a layer that has none is scaled in each call.
  std::map<std::string, ActivationRange> ranges;
  Probe probe = Probe::None;
  /// The nodes whose formulas bring constants of their own, such as the sines of a Fourier
  /// transform or the thresholds of trees. Those are no weights.
  std::vector<std::string> ownTables;
  /// Whether the module has a step of training, whose weights are variables.
  bool trains = false;
};

} // namespace ingot

#endif
