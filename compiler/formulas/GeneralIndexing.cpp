// The axes that a block does not simply span become one, along which the dialect gathers or
// scatters. So the rows of an embedding move whole.

#include "compiler/formulas/GeneralIndexing.h"

#include "compiler/formulas/Common.h"

namespace ingot {

namespace {
/// Where the blocks lie. After an error the members mean nothing.
struct Placement {
  Placement(Tensor x, Tensor indices, Dims sizes, const BlockAxes &axes);

  /// The operand's axes: those along which blocks are placed, and those that they span.
  IntVector placed, spanned;
  /// The shape of the indices, without their components.
  Shape batch;
  /// The operand as `[rows, spanned...]`.
  Tensor rows;
  /// For `[batch..., sizes along placed...]`: the row, with each block moved inside, and whether
  /// the block was inside already.
  Tensor row, isInside;
};
} // namespace

/// Where the blocks start along an axis of the operand. `components` has those of an index last.
static Tensor startsAlong(int64_t axis, Tensor components, const BlockAxes &axes) {
  Builder &builder = components.builder();
  Dims batch = components.shape().drop_back();
  for (auto [component, indexed] : llvm::enumerate(axes.indexed))
    if (indexed == axis)
      return sliceAt(components, -1, static_cast<int64_t>(component));
  for (auto [own, partner] : llvm::zip(axes.operandBatch, axes.indicesBatch))
    if (own == axis)
      return builder.iota(DType::I64, batch, partner > axes.components ? partner - 1 : partner);
  return builder.full(DType::I64, batch, 0);
}

Placement::Placement(Tensor x, Tensor indices, Dims sizes, const BlockAxes &axes) {
  Builder &builder = x.builder();
  if (indices.dtype() == DType::U64)
    indices = minimum(indices, kMaxElements);
  indices = toIndices(axes.components == indices.rank() ? expandDims(indices, -1) : indices);
  Tensor components = moveAxis(indices, axes.components, -1);
  IntVector unindexed = otherAxes(x, joinedAxes({axes.indexed, axes.operandBatch}));
  Condition fits =
      haveSameSizes(sizesAlong(x, axes.operandBatch), sizesAlong(indices, axes.indicesBatch)) &
      equal(components.dim(-1), axes.indexed.size()) & (std::ssize(sizes) == x.rank());
  for (auto [size, whole] : llvm::zip(sizes, x.shape()))
    fits = fits & (size >= 0) & (size <= whole);
  if (!require(builder, fits,
               "cannot place blocks of " + toString(sizes) + " in " + toString(x.shape()) +
                   " by indices of " + toString(indices.shape())))
    return;

  for (int64_t axis : llvm::seq(x.rank()))
    (llvm::is_contained(unindexed, axis) && sizes[axis] == x.dim(axis) ? spanned : placed)
        .push_back(axis);
  batch = Shape(components.shape().drop_back());
  rows = reshape(transpose(x, joinedAxes({placed, spanned})),
                 joined({product(sizesAlong(x, placed)), sizesAlong(x, spanned)}));
  row = builder.full(DType::I64, batch, 0);
  isInside = builder.full(DType::Bool, batch, 1);
  for (int64_t axis : placed) {
    Tensor start = reshape(startsAlong(axis, components, axes),
                           joined({batch, Shape(row.rank() + 1 - std::ssize(batch), 1)}));
    Tensor moved = clamp(start, 0.0, x.dim(axis) - sizes[axis]);
    row = expandDims(row, -1) * x.dim(axis) + moved + builder.iota(DType::I64, sizes[axis], 0);
    isInside = expandDims(isInside, -1) & equal(moved, start);
  }
}

/// For each axis of `[batch..., placed..., spanned...]`, the axis of `[batch..., operand's...]`.
static IntVector workingOrder(const Placement &placement) {
  int64_t rank = std::ssize(placement.batch);
  IntVector order = axesBetween(0, rank);
  for (int64_t axis : joinedAxes({placement.placed, placement.spanned}))
    order.push_back(rank + axis);
  return order;
}

Tensor gatherBlocks(Tensor x, Tensor indices, Dims sizes, const BlockAxes &axes) {
  IntVector kept = otherAxes(x, joinedAxes({axes.collapsed, axes.operandBatch}));
  Placement placement(x, indices, sizes, axes);
  if (kept.size() != axes.offsets.size())
    x.builder().fail("needs an offset axis for each axis of a block that is not collapsed");
  if (x.builder().failed())
    return x;
  Shape shape = placement.batch;
  for (int64_t axis : kept)
    shape.push_back(sizes[axis]);
  Tensor blocks = gather(placement.rows, placement.row, 0);
  blocks = reshape(untranspose(blocks, workingOrder(placement)), shape);
  return untranspose(blocks, joinedAxes({otherAxes(blocks, axes.offsets), axes.offsets}));
}

Tensor scatterBlocks(Tensor x, Tensor indices, Tensor blocks, const BlockAxes &axes,
                     std::optional<Binary> combiner) {
  IntVector kept = otherAxes(x, joinedAxes({axes.collapsed, axes.operandBatch}));
  Shape sizes(x.rank(), 1);
  IntVector batchAxes = otherAxes(blocks, axes.offsets);
  for (auto [axis, offset] : llvm::zip(kept, axes.offsets))
    sizes[axis] = blocks.dim(offset);
  Placement placement(x, indices, sizes, axes);
  if (!require(x.builder(),
               haveSameSizes(sizesAlong(blocks, batchAxes), placement.batch) &
                   (kept.size() == axes.offsets.size()),
               "cannot write " + toString(blocks.shape()) + " into " + toString(x.shape()) +
                   " by indices of " + toString(indices.shape())))
    return x;
  blocks = reshape(transpose(blocks, joinedAxes({batchAxes, axes.offsets})),
                   joined({placement.batch, sizes}));
  Tensor rows = scatter(placement.rows, select(placement.isInside, placement.row, -1),
                        transpose(blocks, workingOrder(placement)), 0, combiner);
  IntVector order = joinedAxes({placement.placed, placement.spanned});
  return untranspose(reshape(rows, sizesAlong(x, order)), order);
}

} // namespace ingot
