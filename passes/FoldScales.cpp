#include "dialect/Scalars.h"
#include "dialect/Tensor.h"
#include "passes/FoldConstants.h"
#include "passes/Passes.h"
#include "passes/Sensitivity.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_FOLDSCALES
#include "passes/Passes.h.inc"

/// No layer is wider, and a bias for such a result should not be stored.
constexpr int64_t kMaxChannels = 1 << 20;

/// Adding a larger offset and taking it away again is a way to round, which merging them would
/// undo.
constexpr double kMaxOffset = 1 << 16;

using Channels = llvm::SmallVector<double, 0>;

/// The elements along the last axis, if `value` is a constant that varies along no other.
static std::optional<Channels> channelsOf(Value value) {
  int64_t count = shapeOf(value).back().value();
  if (auto repeated = value.getDefiningOp<BroadcastOp>())
    value = repeated.getInput();
  auto constant = value.getDefiningOp<ConstantOp>();
  Dim size = sizeOf(value);
  if (!constant || (size != 1 && (size != count || shapeOf(value).back() != count)))
    return std::nullopt;
  Array array = toArray(constant.getValue());
  return llvm::map_to_vector<0>(
      llvm::seq(count), [&](int64_t index) { return array.doubleAt(index % array.size()); });
}

/// The least and the greatest magnitude of each channel's weights, leaving out zeros.
struct Magnitudes {
  Channels least, greatest;
};

template <typename Float>
static Magnitudes magnitudesOf(llvm::ArrayRef<Float> weights, size_t channels) {
  Magnitudes found{Channels(channels, INFINITY), Channels(channels, 0)};
  for (; !weights.empty(); weights = weights.drop_front(channels)) {
    for (size_t channel = 0; channel < channels; ++channel) {
      double magnitude = std::fabs(weights[channel]);
      found.least[channel] = std::min(found.least[channel], magnitude > 0 ? magnitude : INFINITY);
      found.greatest[channel] = std::max(found.greatest[channel], magnitude);
    }
  }
  return found;
}

/// Nothing unless the weights are a constant that nothing else uses. Scaling shared ones would
/// store them twice.
static std::optional<Magnitudes> magnitudesOfPrivateWeights(Value weights) {
  auto constant = weights.getDefiningOp<ConstantOp>();
  if (!constant || !weights.hasOneUse())
    return std::nullopt;
  Array array = toArray(constant.getValue());
  return array.dtype() == DType::F32
             ? magnitudesOf<float>(array.elements<float>(), array.shape().back())
             : magnitudesOf<double>(array.elements<double>(), array.shape().back());
}

/// Whether the type holds a number of this magnitude with all its digits.
static bool isNormal(double magnitude, DType dtype) {
  return dtype == DType::F32 ? std::isnormal(static_cast<float>(magnitude))
                             : std::isnormal(magnitude);
}

namespace {
/// The ops that follow a contraction, as `contraction * scales + offsets`.
class AffineChain {
public:
  explicit AffineChain(Operation *contraction)
      : contraction(contraction), end(contraction->getResult(0)),
        scales(shapeOf(end).back().value(), 1), offsets(scales.size(), 0) {
    while (end.hasOneUse() && absorb(*end.use_begin()))
      end = end.user_begin()->getResult(0);
  }

  bool savesAnOp() const { return scalings > 0 || additions > 1; }

  void rewrite() {
    Builder builder(contraction);
    auto constant = [&](const Channels &channels) {
      return builder.constant(Array::fromDoubles(dtypeOf(end), std::ssize(channels), channels));
    };
    if (scalings > 0)
      contraction->setOperand(
          1, (builder.wrap(contraction->getOperand(1)) * constant(scales)).value());
    builder.setInsertionPointAfter(contraction);
    builder.setLoc(end.getLoc());
    Tensor result = builder.wrap(contraction->getResult(0));
    if (additions > 0)
      result = result + constant(offsets);
    end.replaceAllUsesWith(reshape(result, shapeOf(end)).value());
  }

private:
  bool absorb(mlir::OpOperand &use) {
    Operation *user = use.getOwner();
    if (user->getBlock() != contraction->getBlock())
      return false;
    if (auto view = mlir::dyn_cast<ReshapeOp>(user))
      return shapeOf(view).take_back() == shapeOf(end).take_back();
    auto op = mlir::dyn_cast<BinaryOp>(user);
    if (!op)
      return false;
    Binary function = op.getFunction();
    bool scaling = function == Binary::Mul || function == Binary::Div;
    bool commutes = function == Binary::Mul || function == Binary::Add;
    bool inverts = function == Binary::Div || function == Binary::Sub;
    std::optional<Channels> amounts = channelsOf(op.getOperand(1 - use.getOperandNumber()));
    if (!amounts || !(commutes || (inverts && use.getOperandNumber() == 0)))
      return false;

    auto combined = [&](Channels channels) {
      for (auto [channel, amount] : llvm::zip_equal(channels, *amounts))
        channel = apply(function, DType::F64, {.real = channel}, {.real = amount}).real;
      return channels;
    };
    Channels newScales = scaling ? combined(scales) : scales, newOffsets = combined(offsets);
    if (!llvm::all_of(newOffsets, isModest) || (scaling && !keepsWeightsNormal(newScales)))
      return false;
    scales = std::move(newScales);
    offsets = std::move(newOffsets);
    ++(scaling ? scalings : additions);
    return true;
  }

  static bool isModest(double offset) { return std::fabs(offset) <= kMaxOffset; }

  bool keepsWeightsNormal(const Channels &newScales) {
    if (!weights)
      weights = magnitudesOfPrivateWeights(contraction->getOperand(1));
    if (!weights)
      return false;
    DType dtype = dtypeOf(end);
    return llvm::all_of(
        llvm::zip_equal(newScales, weights->least, weights->greatest), [&](auto channel) {
          auto [scale, least, greatest] = channel;
          bool keepsWeights = greatest == 0 ||
                              (isNormal(least * scale, dtype) && isNormal(greatest * scale, dtype));
          return scale == 0 ? std::isfinite(greatest) : isNormal(scale, dtype) && keepsWeights;
        });
  }

  Operation *contraction;
  Value end;
  Channels scales, offsets;
  int64_t scalings = 0, additions = 0;
  std::optional<Magnitudes> weights;
};

struct FoldScales : impl::FoldScalesBase<FoldScales> {
  using Base::Base;

  void runOnOperation() override {
    // Folding erases no op, so the analysis stays valid.
    Sensitivity sensitivity(getOperation(), Sensitivity::Error::OwnTerms);
    getOperation().walk([&](Operation *op) {
      if (!takesScales(op))
        return;
      AffineChain chain(op);
      if (!chain.savesAnOp())
        return;
      Operation *cause = sensitivity.causeOf(op->getResult(0));
      if (!cause)
        chain.rewrite();
      if (remarks && cause)
        emitRemark(op->getLoc()) << "keeps its weights as they are: it is in front of "
                                 << describeCause(cause);
      else if (remarks)
        emitRemark(op->getLoc()) << "has the scales and offsets after it folded into its weights";
    });
    foldConstants(getOperation());
  }

  static bool takesScales(Operation *op) {
    if (!mlir::isa<MatMulOp, ConvOp>(op))
      return false;
    // Scaled float16 weights would lose too many digits.
    Value result = op->getResult(0);
    return isFloat(dtypeOf(result)) && !isNarrowFloat(dtypeOf(result)) && sizeOf(result) != 0 &&
           shapeOf(result).back().isFixed() && shapeOf(result).back().value() <= kMaxChannels;
  }
};
} // namespace

} // namespace ingot
