#include "dialect/Scalars.h"
#include "dialect/Tensor.h"
#include "passes/FoldConstants.h"
#include "passes/Passes.h"

#include <cmath>
#include <limits>

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_FOLDSCALES
#include "passes/Passes.h.inc"

/// No layer is wider, and a bias for such a result should not be stored.
constexpr int64_t kMaxChannels = 1 << 20;

using Channels = llvm::SmallVector<double, 0>;

/// The elements along the last axis, if `value` is a constant that varies along no other.
static std::optional<Channels> channelsOf(Value value) {
  int64_t count = shapeOf(value).back();
  if (auto repeated = value.getDefiningOp<BroadcastOp>())
    value = repeated.getInput();
  auto constant = value.getDefiningOp<ConstantOp>();
  int64_t size = sizeOf(value);
  if (!constant || (size != 1 && (size != count || shapeOf(value).back() != count)))
    return std::nullopt;
  Array array = toArray(constant.getValue());
  return llvm::map_to_vector<0>(llvm::seq(count),
                                [&](int64_t index) { return array.doubleAt(index % size); });
}

/// The largest magnitude, where the weights are a constant that nothing else uses. Scaling shared
/// ones would store them twice.
static std::optional<double> boundOfPrivateWeights(Value weights) {
  auto constant = weights.getDefiningOp<ConstantOp>();
  if (!constant || !weights.hasOneUse())
    return std::nullopt;
  auto bound = [](auto elements) {
    double largest = 0;
    for (double element : elements)
      largest = std::max(largest, std::fabs(element));
    return largest;
  };
  Array array = toArray(constant.getValue());
  return array.dtype() == DType::F32 ? bound(array.elements<float>())
                                     : bound(array.elements<double>());
}

namespace {
/// The ops that follow a contraction, as `contraction * scales + offsets`.
class AffineChain {
public:
  explicit AffineChain(Operation *contraction)
      : contraction(contraction), end(contraction->getResult(0)), scales(shapeOf(end).back(), 1),
        offsets(scales.size(), 0) {
    while (end.hasOneUse() && absorb(*end.use_begin()))
      end = end.user_begin()->getResult(0);
  }

  void rewrite() {
    if (scalings == 0 && additions < 2)
      return;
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
    if (scaling && !weightBound)
      weightBound = boundOfPrivateWeights(contraction->getOperand(1));
    if (!staysFinite(newOffsets, 1) ||
        (scaling && !(weightBound && staysFinite(newScales, std::max(*weightBound, 1.0)))))
      return false;
    scales = std::move(newScales);
    offsets = std::move(newOffsets);
    ++(scaling ? scalings : additions);
    return true;
  }

  bool staysFinite(const Channels &channels, double factor) const {
    double limit = dtypeOf(end) == DType::F32 ? std::numeric_limits<float>::max()
                                              : std::numeric_limits<double>::max();
    return llvm::all_of(channels, [&](double value) { return std::fabs(value) * factor < limit; });
  }

  Operation *contraction;
  Value end;
  Channels scales, offsets;
  int64_t scalings = 0, additions = 0;
  std::optional<double> weightBound;
};

struct FoldScales : impl::FoldScalesBase<FoldScales> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!mlir::isa<MatMulOp, ConvOp>(op))
        return;
      // Scaled float16 weights would lose too many digits.
      Value result = op->getResult(0);
      if (isFloat(dtypeOf(result)) && dtypeOf(result) != DType::F16 && sizeOf(result) > 0 &&
          shapeOf(result).back() <= kMaxChannels)
        AffineChain(op).rewrite();
    });
    foldConstants(getOperation());
  }
};
} // namespace

} // namespace ingot
