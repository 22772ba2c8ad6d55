#include "passes/quantize/Activations.h"

#include "passes/LowerBound.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

constexpr double kSteps = 255;
/// An input gives up at most one bit to share its levels with another.
constexpr double kMaxWidening = 2;

Tensor quantizeInEachCall(Tensor x, Ints axes) {
  // A zero point that is constant costs nothing at run time.
  bool isSigned = lowerBoundOf(x.value()) < 0;
  double zero = isSigned ? 128 : 0;
  // A NaN or an infinity reaches the results through the scale.
  Tensor greatest = reduce(Binary::Max, isSigned ? abs(x) : x, axes);
  Tensor scale = maximum(greatest * (1 / (kSteps - zero)), std::numeric_limits<float>::min());
  Tensor zeroPoint = x.builder().scalar(DType::U8, zero);
  return dequantize(quantize(x, scale, zeroPoint), scale, zeroPoint);
}

/// The op that gives `value`, if rounding its operands in its place gives the same. A slice does
/// too, but the rest of its operand may be far larger.
static Operation *findMover(Value value) {
  Operation *op = value.getDefiningOp();
  auto pool = mlir::dyn_cast_if_present<PoolOp>(op);
  bool moves = mlir::isa_and_present<ReshapeOp, TransposeOp, BroadcastOp, PadOp, ConcatOp>(op);
  return moves || (pool && pool.getCombiner() == Binary::Max) ? op : nullptr;
}

StaticActivations::StaticActivations(llvm::MapVector<Value, ActivationRange> inputs)
    : ranges(std::move(inputs)) {
  llvm::EquivalenceClasses<Value> connected;
  llvm::SetVector<Value> reached(llvm::from_range, ranges.keys());
  for (size_t index = 0; index < reached.size(); ++index) {
    Value value = reached[index];
    connected.insert(value);
    Operation *mover = findMover(value);
    for (Value operand : mover ? mover->getOperands() : mlir::ValueRange()) {
      // The zero of one padding is that of all.
      if (!splatOf(operand)) {
        connected.unionSets(value, operand);
        reached.insert(operand);
      }
    }
  }
  llvm::DenseMap<Value, ActivationRange> hulls;
  for (auto [input, range] : ranges) {
    ActivationRange &hull = hulls[connected.getLeaderValue(input)];
    hull = {std::min(hull.low, range.low), std::max(hull.high, range.high)};
  }
  for (auto &[input, range] : ranges)
    if (ActivationRange hull = hulls[connected.getLeaderValue(input)];
        hull.width() <= kMaxWidening * range.width())
      range = hull;
}

static Tensor scaleOf(Builder &builder, ActivationRange range) {
  return builder.scalar(DType::F32, range.width() / kSteps);
}

static Tensor zeroPointOf(Builder &builder, ActivationRange range) {
  return builder.scalar(DType::U8, std::round(-range.low / range.width() * kSteps));
}

static Tensor toFloats(Tensor levels, ActivationRange range) {
  Builder &builder = levels.builder();
  Tensor scale = scaleOf(builder, range);
  return dequantize(levels, scale, zeroPointOf(builder, range));
}

Tensor StaticActivations::levelsOf(Tensor x, ActivationRange range) {
  Builder &builder = x.builder();
  Key key = {x.value(), std::bit_cast<uint64_t>(range.low), std::bit_cast<uint64_t>(range.high)};
  if (Value known = levels.lookup(key))
    return builder.wrap(known);
  mlir::OpBuilder::InsertionGuard guard(builder);
  mlir::Location user = builder.getLoc();
  builder.setInsertionPointAfterValue(x.value());
  // The node that computes the tensor has the rounding in its kernel.
  if (x.value().getDefiningOp())
    builder.setLoc(x.value().getLoc());
  Value result;
  if (Operation *mover = findMover(x.value())) {
    Tensors operands = builder.wrap(mover->getOperands());
    for (Tensor &operand : operands)
      operand = levelsOf(operand, range);
    Operation *copy = builder.clone(*mover);
    copy->setOperands(valuesOf(operands));
    result = copy->getResult(0);
    result.setType(tensorType(builder.getContext(), DType::U8, x.shape()));
  } else {
    Tensor floats = cast(x, DType::F32), scale = scaleOf(builder, range);
    result = ingot::quantize(floats, scale, zeroPointOf(builder, range)).value();
  }
  builder.setLoc(user);
  return builder.wrap(levels[key] = result);
}

Tensor StaticActivations::quantize(Tensor x) {
  ActivationRange range = ranges.lookup(x.value());
  return toFloats(levelsOf(x, range), range);
}

static bool isSum(Operation *op) {
  if (auto pool = mlir::dyn_cast<PoolOp>(op))
    return pool.getCombiner() == Binary::Add;
  auto binary = mlir::dyn_cast<BinaryOp>(op);
  return binary && binary.getFunction() == Binary::Add;
}

void StaticActivations::share(Tensor x, ActivationRange range) {
  Builder &builder = x.builder();
  // A feed is in memory anyway.
  if (!x.value().getDefiningOp() || splatOf(x.value()))
    return;
  mlir::OpBuilder::InsertionGuard guard(builder);
  for (mlir::OpOperand &use : llvm::make_early_inc_range(x.value().getUses())) {
    if (!isSum(use.getOwner()))
      continue;
    builder.setInsertionPoint(use.getOwner());
    use.set(cast(toFloats(levelsOf(x, range), range), x.dtype()).value());
  }
  // The range does not cover the elements that a pool leaves out.
  if (Operation *mover = findMover(x.value()); mover && !mlir::isa<PoolOp>(mover))
    for (Tensor operand : builder.wrap(mover->getOperands()))
      share(operand, range);
}

void StaticActivations::shareWithSums(Tensor x) { share(x, ranges.lookup(x.value())); }

} // namespace ingot
