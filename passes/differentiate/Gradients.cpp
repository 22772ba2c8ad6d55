#include "passes/differentiate/Gradients.h"

#include "dialect/Access.h"
#include "dialect/Derivatives.h"
#include "dialect/Sizes.h"

using mlir::Value;

namespace ingot {

/// The one axis of which a slice takes a run, if it takes all of the others.
static std::optional<int64_t> cutAxisOf(SliceOp op) {
  auto cut = llvm::filter_to_vector(llvm::seq(rankOf(op)), [&](int64_t axis) {
    return shapeOf(op)[axis] != shapeOf(op.getInput())[axis];
  });
  if (cut.size() != 1 || llvm::any_of(op.getSteps(), [](int64_t step) { return step != 1; }))
    return std::nullopt;
  return cut.front();
}

/// A total that comes from an update is in memory anyway, so adding to a block of it costs only
/// that block. Nothing for any other, into whose kernel the padded seed fuses.
static Tensor addInPlace(Tensor total, SliceOp op, Tensor seed) {
  mlir::Operation *source = total ? withoutReshapes(total.value()).getDefiningOp() : nullptr;
  if (!source || !updatesInPlace(source) || !hasFixedSizes(op) ||
      llvm::any_of(op.getSteps(), [](int64_t step) { return step != 1; }))
    return {};
  Tensors starts;
  for (const Dim &start : op.getStarts())
    starts.push_back(total.builder().integer(DType::I64, start));
  return updateSlice(total, dynamicSlice(total, starts, seed.shape()) + seed, starts);
}

/// A concatenation has code for each of its pieces, while many updates share one kernel.
static Tensor join(Tensor whole, llvm::ArrayRef<Tensor> pieces, int64_t axis) {
  constexpr size_t kMaxConcatenated = 128;
  if (pieces.size() <= kMaxConcatenated)
    return concat(pieces, axis);
  Tensor joined = whole.filled(0);
  Tensors starts(whole.rank(), whole.builder().integer(DType::I64, 0));
  Dim end = 0;
  for (Tensor piece : pieces) {
    starts[axis] = whole.builder().integer(DType::I64, end);
    joined = updateSlice(joined, piece, starts);
    end += piece.dim(axis);
  }
  return joined;
}

Tensor Gradients::joinNeighbours(Tensor whole, llvm::SmallVectorImpl<Part> &parts) {
  std::optional<int64_t> axis = cutAxisOf(parts.front().op);
  if (!axis)
    return {};
  std::multimap<int64_t, Part> byStart;
  llvm::erase_if(parts, [&](Part part) {
    if (cutAxisOf(part.op) != axis)
      return false;
    byStart.emplace(part.op.getStarts()[*axis].highest(), part);
    return true;
  });

  Tensors pieces;
  Dim end = 0;
  auto skipTo = [&](const Dim &start) {
    if (start != end)
      pieces.push_back(sliceAxis(whole.filled(0), *axis, end, start - end));
  };
  for (Part part : llvm::make_second_range(byStart)) {
    Dim start = part.op.getStarts()[*axis];
    if (!always(start >= end)) {
      parts.push_back(part);
      continue;
    }
    skipTo(start);
    pieces.push_back(part.seed);
    end = start + part.seed.dim(*axis);
  }
  skipTo(whole.dim(*axis));
  return join(whole, pieces, *axis);
}

Tensor Gradients::get(Value value) {
  llvm::SmallVector<Part, 0> parts = std::exchange(sums[value].parts, {});
  if (parts.size() > 1 && !builder.failed())
    add(value, joinNeighbours(builder.wrap(value), parts));
  for (Part part : parts) {
    if (Tensor updated = addInPlace(sums[value].total, part.op, part.seed))
      sums[value].total = updated;
    else
      add(value, backward(part.op, part.seed).front());
  }
  Tensor &total = sums[value].total;
  if (!total)
    total = builder.wrap(value).filled(0);
  return total;
}

void Gradients::add(Value value, Tensor gradient) {
  if (!gradient)
    return;
  Tensor &total = sums[value].total;
  total = total ? total + gradient : gradient;
}

void Gradients::addSlice(SliceOp op, Tensor seed) {
  sums[op.getInput()].parts.push_back({op, seed});
}

void Gradients::rename(Value from, Value to) {
  if (!has(from))
    return;
  Sum sum = std::move(sums[from]);
  sums.erase(from);
  sums[to] = std::move(sum);
}

} // namespace ingot
