#include "compiler/formulas/Quantization.h"
#include "dialect/NodeNames.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"
#include "passes/quantize/Activations.h"
#include "passes/quantize/Histogram.h"
#include "passes/quantize/Layers.h"
#include "passes/quantize/Probes.h"
#include "passes/quantize/Rounding.h"

#include "llvm/Support/GlobPattern.h"

#include <cmath>

using llvm::StringRef;
using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_QUANTIZE
#include "passes/Passes.h.inc"

/// The greatest of a layer's weights must leave float16 a few binades of normal numbers below it.
constexpr double kMinFloat16Magnitude = 1.0 / (1 << 12);

static bool matches(StringRef pattern, StringRef name) {
  pattern = shortName(pattern);
  std::optional<llvm::GlobPattern> glob =
      llvm::expectedToOptional(llvm::GlobPattern::create(pattern));
  return pattern == name || (glob && glob->match(name));
}

static mlir::LogicalResult dropKeptLayers(std::vector<Layer> &layers, const QuantizationPlan &plan,
                                          mlir::Location location) {
  for (const std::string &pattern : plan.keptFloat) {
    if (llvm::any_of(layers, [&](const Layer &layer) { return matches(pattern, layer.name); }))
      continue;
    const Layer *nearest = &*std::ranges::min_element(layers, {}, [&](const Layer &layer) {
      return StringRef(pattern).edit_distance_insensitive(layer.name);
    });
    return emitError(location) << "--keep-float '" << pattern
                               << "' matches no layer with weights; did you mean '" << nearest->name
                               << "'?";
  }
  llvm::erase_if(layers, [&](const Layer &layer) {
    return llvm::any_of(plan.keptFloat, [&](StringRef own) { return matches(own, layer.name); });
  });
  return mlir::success();
}

/// Why the form cannot hold weights whose greatest magnitude is that, if so.
static const char *findProblem(NarrowForm form, float greatest) {
  if (!std::isfinite(greatest))
    return "a NaN or an infinity is among them";
  bool isHalf = form == NarrowForm::Float16;
  float rounded =
      isHalf ? static_cast<float>(static_cast<_Float16>(greatest)) : float{BFloat16(greatest)};
  if (!std::isfinite(rounded))
    return isHalf ? "some are too large for float16" : "some are too large";
  return isHalf && greatest > 0 && greatest < kMinFloat16Magnitude
             ? "they are too small for float16"
             : nullptr;
}

namespace {
/// Rewrites the layers of a module. All else stays as it is.
class LayerRewriter {
public:
  LayerRewriter(mlir::ModuleOp module, const QuantizationPlan &plan, bool hasDerivatives)
      : plan(plan), hasDerivatives(hasDerivatives), blobs(module) {}

  mlir::LogicalResult run(llvm::ArrayRef<Layer> layers);

private:
  /// Layers that round the same weights in the same way.
  using Siblings = llvm::SmallVector<const Layer *, 1>;

  bool hasIntegerProduct(const Layer &layer) const {
    return plan.form == NarrowForm::Int8 && layer.input();
  }
  bool usesDots(const Layer &layer) const {
    return hasIntegerProduct(layer) && !layer.isDepthwise();
  }
  RoundedWeights round(const Layer &layer, const Array &weights) const;
  void roundStaticInputs(llvm::ArrayRef<Layer> layers);
  Tensor roundInput(const Layer &layer, Builder &builder) const;
  mlir::LogicalResult rewrite(const Siblings &siblings);
  void eraseWithWeights(const Layer &layer);

  const QuantizationPlan &plan;
  bool hasDerivatives;
  BlobReleaser blobs;
  llvm::DenseMap<const Layer *, Value> staticInputs;
  /// The checksums of the weights that dot instructions take.
  llvm::DenseSet<uint64_t> dotWeights;
  std::vector<std::pair<Value, std::string>> probes;
};
} // namespace

RoundedWeights LayerRewriter::round(const Layer &layer, const Array &weights) const {
  Array matrices = weights.reshaped(layer.matrixShape());
  if (plan.form == NarrowForm::Float16 || plan.form == NarrowForm::BFloat16)
    return roundToFloat(matrices, plan.form == NarrowForm::Float16 ? DType::F16 : DType::BF16);
  // In a shorter sum, errors do not average out, and the scales would take most of the room.
  if (plan.form == NarrowForm::Int4Weights && matrices.shape()[1] >= kInt4Block &&
      !layer.isDepthwise())
    return roundToInt4(matrices);
  // A tied embedding gets the levels of its product, so that they are stored once.
  bool isTied = !layer.input() && dotWeights.contains(checksumOf(weights));
  return roundToInt8(matrices, usesDots(layer) || isTied);
}

/// This comes before any layer is replaced, since the input of one may be another's result.
void LayerRewriter::roundStaticInputs(llvm::ArrayRef<Layer> layers) {
  llvm::MapVector<Value, ActivationRange> ranges;
  Siblings calibrated;
  for (const Layer &layer : layers) {
    if (plan.ranges.empty() || !hasIntegerProduct(layer))
      continue;
    if (auto found = plan.ranges.find(layer.key(layer.readWeights())); found != plan.ranges.end()) {
      ActivationRange &range = ranges[layer.input()];
      range = {std::min(range.low, found->second.low), std::max(range.high, found->second.high)};
      calibrated.push_back(&layer);
    }
  }
  StaticActivations activations(std::move(ranges));
  for (const Layer *layer : calibrated) {
    Builder builder(layer->op);
    Tensor input = builder.wrap(layer->input());
    staticInputs[layer] = activations.quantize(input).value();
    // Images are large and keep their range. A transformer's residual stream is neither.
    if (layer->kind == Layer::Kind::Convolution && !hasDerivatives)
      activations.shareWithSums(input);
  }
}

/// As float32, and transposed if the weights are.
Tensor LayerRewriter::roundInput(const Layer &layer, Builder &builder) const {
  Value calibrated = staticInputs.lookup(&layer);
  Tensor x = cast(builder.wrap(calibrated ? calibrated : layer.input()), DType::F32);
  if (layer.kind == Layer::Kind::LeftProduct)
    x = transposed(x);
  // A depthwise convolution has too little work to pay for finding a scale in each call.
  if (calibrated || !usesDots(layer))
    return x;
  int64_t first = layer.kind == Layer::Kind::Convolution ? 1 : x.rank() - 1;
  return quantizeInEachCall(x, llvm::to_vector(llvm::seq(first, x.rank())));
}

/// The float32 weights that the layer's op takes. `levels` has the shape of `Layer::readWeights`.
static Tensor widenWeights(const Layer &layer, Tensor levels, Tensor scales,
                           const RoundedWeights &rounded) {
  Builder &builder = levels.builder();
  levels = layer.pick(levels);
  if (!scales)
    return widen(levels, DType::F32);
  Tensor zero = builder.integer(DType::I8, 0);
  bool isFilter = layer.kind == Layer::Kind::Convolution;
  scales = isFilter ? scales : layer.pick(scales);
  if (rounded.scales.shape()[1] > 1) {
    Tensor matrix = isFilter ? reshape(levels, {-1, levels.dim(-1)}) : levels;
    scales = repeatForBlocks(scales, matrix, layer.input() ? -2 : -1, rounded.block);
    scales = reshape(scales, levels.shape());
  }
  return dequantize(levels, scales, zero);
}

/// That of the weights, with the blocks in place of the depth.
static IntVector findScaleShape(const Layer &layer, Ints weights, const RoundedWeights &rounded) {
  if (layer.kind == Layer::Kind::Convolution)
    return IntVector(rounded.scales.shape().drop_front());
  IntVector shape(weights);
  shape.end()[layer.input() ? -2 : -1] = rounded.scales.shape()[1];
  return shape;
}

mlir::LogicalResult LayerRewriter::rewrite(const Siblings &siblings) {
  const Layer &first = *siblings.front();
  Array weights = first.readWeights();
  if (plan.probe == Probe::Inputs) {
    for (const Layer *layer : siblings)
      if (Builder builder(layer->op); hasIntegerProduct(*layer))
        probes.emplace_back(Histogram::count(builder.wrap(layer->input())).value(),
                            layer->key(weights));
    return mlir::success();
  }
  if (const char *problem = findProblem(plan.form, findGreatestMagnitude(weights))) {
    emitWarning(first.op->getLoc()) << "keeps its weights in float: " << problem;
    return mlir::success();
  }
  RoundedWeights rounded = round(first, weights);
  Builder builder(first.stored.getDefiningOp());
  Tensor levels = builder.constant(rounded.levels.reshaped(weights.shape())), scales;
  if (rounded.block > 0)
    scales =
        builder.constant(rounded.scales.reshaped(findScaleShape(first, weights.shape(), rounded)));

  for (const Layer *layer : siblings) {
    builder.setInsertionPointAfter(layer->op);
    builder.setLoc(layer->op->getLoc());
    Tensor exact = builder.wrap(layer->op->getResult(0));
    Tensor input = layer->input() ? roundInput(*layer, builder) : Tensor();
    Tensor result = layer->apply(input, widenWeights(*layer, levels, scales, rounded));
    result = cast(result, exact.dtype());
    if (builder.failed())
      return mlir::failure();
    exact.value().replaceAllUsesWith(result.value());
    if (plan.probe == Probe::Errors)
      probes.emplace_back(measureError(result, exact).value(), layer->key(weights));
    else
      eraseWithWeights(*layer);
  }
  return mlir::success();
}

/// Frees each weight as soon as it is replaced, so that a model is never held twice.
void LayerRewriter::eraseWithWeights(const Layer &layer) {
  Value weights = layer.weights();
  layer.op->erase();
  while (weights.use_empty()) {
    Operation *op = weights.getDefiningOp();
    if (auto constant = mlir::dyn_cast<ConstantOp>(op))
      return blobs.erase(constant);
    weights = op->getOperand(0);
    op->erase();
  }
}

mlir::LogicalResult LayerRewriter::run(llvm::ArrayRef<Layer> layers) {
  roundStaticInputs(layers);
  llvm::MapVector<std::pair<Value, Layer::Kind>, Siblings> byWeights;
  for (const Layer &layer : layers) {
    byWeights[{layer.stored, layer.kind}].push_back(&layer);
    if (usesDots(layer))
      dotWeights.insert(checksumOf(layer.readWeights()));
  }
  for (const Siblings &siblings : byWeights.values())
    if (mlir::failed(rewrite(siblings)))
      return mlir::failure();
  for (const auto &[counts, key] : probes)
    addProbe(counts, key);
  return mlir::success();
}

static bool asksForDerivatives(mlir::ModuleOp module) {
  auto stopAtRequest = [](Operation *op) {
    return op->hasTrait<trait::Request>() ? mlir::WalkResult::interrupt()
                                          : mlir::WalkResult::advance();
  };
  return module.walk(stopAtRequest).wasInterrupted();
}

static mlir::LogicalResult reportNoLayers(mlir::ModuleOp module, const QuantizationPlan &plan) {
  if (plan.trains)
    return emitError(module.getLoc())
           << "--quantize cannot round weights that are trained, and there are no others; train a "
              "part with --weights, or quantise the trained model with 'ingot compile'";
  emitWarning(module.getLoc())
      << "--quantize changes nothing: no product, convolution or embedding has float weights "
         "that are constant and large enough";
  return mlir::success();
}

namespace {
struct Quantize : impl::QuantizeBase<Quantize> {
  using Base::Base;

  void runOnOperation() override {
    mlir::ModuleOp module = getOperation();
    if (!module->hasAttr(kQuantizationAttr) || (beforeDerivatives && !asksForDerivatives(module)))
      return markAllAnalysesPreserved();
    mlir::FailureOr<QuantizationPlan> plan = QuantizationPlan::of(module);
    module->removeAttr(kQuantizationAttr);
    if (mlir::failed(plan) || mlir::failed(apply(module, *plan)))
      signalPassFailure();
  }

  mlir::LogicalResult apply(mlir::ModuleOp module, const QuantizationPlan &plan) {
    module.walk(bypassUnchangedValues);
    std::vector<Layer> layers = findLayers(module);
    llvm::erase_if(
        layers, [&](const Layer &layer) { return llvm::is_contained(plan.ownTables, layer.name); });
    if (layers.empty())
      return reportNoLayers(module, plan);
    if (mlir::failed(dropKeptLayers(layers, plan, module.getLoc())) ||
        mlir::failed(LayerRewriter(module, plan, beforeDerivatives).run(layers)))
      return mlir::failure();
    // Layers with one input share its levels. Before derivatives nothing may be merged.
    if (!beforeDerivatives) {
      eraseRedundantCode(module);
      localizeViews(module);
    }
    return mlir::success();
  }
};
} // namespace

} // namespace ingot
