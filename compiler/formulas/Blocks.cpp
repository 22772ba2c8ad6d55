#include "compiler/formulas/Blocks.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor tile(Tensor x, Dims multiples) {
  for (int64_t axis = x.rank() - 1; axis >= 0 && !x.builder().failed(); --axis) {
    if (multiples[axis] == 1)
      continue;
    Dims before = x.shape().take_front(axis), after = x.shape().drop_front(axis + 1);
    Tensor copies =
        broadcast(expandDims(x, axis), joined({before, multiples[axis], x.dim(axis), after}));
    x = reshape(copies, joined({before, copies.dim(axis) * x.dim(axis), after}));
  }
  return x;
}

Tensor spaceToDepth(Tensor x, int64_t block) {
  Dim n = x.dim(0), h = x.dim(1) / block, w = x.dim(2) / block, depth = x.dim(3);
  x = transpose(reshape(x, {n, h, block, w, block, depth}), {0, 1, 3, 2, 4, 5});
  return reshape(x, {n, h, w, block * block * depth});
}

Tensor depthToSpace(Tensor x, int64_t block, DepthOrder order) {
  Dim n = x.dim(0), h = x.dim(1), w = x.dim(2), depth = x.dim(3) / (block * block);
  x = order == DepthOrder::Last
          ? transpose(reshape(x, {n, h, w, block, block, depth}), {0, 1, 3, 2, 4, 5})
          : transpose(reshape(x, {n, h, w, depth, block, block}), {0, 1, 4, 2, 5, 3});
  return reshape(x, {n, h * block, w * block, depth});
}

static bool fitsBlocks(Tensor x, const SpatialBlocks &blocks) {
  return require(x.builder(), std::ssize(blocks.sizes) < x.rank() && product(blocks.sizes) > 0,
                 "cannot arrange " + toString(x.shape()) + " in blocks of " +
                     toString(blocks.sizes));
}

/// The margins of the spatial axes, with zeros for the other axes of `x`.
static Shape alongEachAxis(Dims margins, Tensor x) {
  Shape all = joined({0, margins});
  all.resize(x.rank(), 0);
  return all;
}

/// From `[batch, outer0, block0, outer1, block1, ..., rest]` to `[blocks..., batch, outer...,
/// rest]`.
static IntVector blocksFirst(const SpatialBlocks &blocks) {
  int64_t count = std::ssize(blocks.sizes);
  IntVector inner, outer = {0};
  for (int64_t axis : llvm::seq(count)) {
    inner.push_back(2 * axis + 2);
    outer.push_back(2 * axis + 1);
  }
  return joinedAxes({inner, outer, 2 * count + 1});
}

Tensor spaceToBatch(Tensor x, const SpatialBlocks &blocks) {
  if (!fitsBlocks(x, blocks))
    return x;
  x = pad(x, 0, alongEachAxis(blocks.low, x), alongEachAxis(blocks.high, x));
  if (x.builder().failed())
    return x;
  Dims rest = x.shape().drop_front(blocks.sizes.size() + 1);
  Shape split = {x.dim(0)}, result = {x.dim(0) * product(blocks.sizes)};
  for (auto [size, block] : llvm::zip(x.shape().drop_front(), blocks.sizes)) {
    split.append({size / block, block});
    result.push_back(size / block);
  }
  x = transpose(reshape(x, joined({split, product(rest)})), blocksFirst(blocks));
  return reshape(x, joined({result, rest}));
}

Tensor batchToSpace(Tensor x, const SpatialBlocks &blocks) {
  if (!fitsBlocks(x, blocks))
    return x;

  size_t count = blocks.sizes.size();
  Dims outer = x.shape().slice(1, count), rest = x.shape().drop_front(count + 1);
  Shape result = {x.dim(0) / product(blocks.sizes)};
  x = reshape(x, joined({blocks.sizes, result, outer, product(rest)}));

  for (auto [size, block] : llvm::zip(outer, blocks.sizes))
    result.push_back(size * block);
  x = reshape(untranspose(x, blocksFirst(blocks)), joined({result, rest}));
  auto negated = [&](Dims amounts) {
    return llvm::map_to_vector(alongEachAxis(amounts, x), std::negate<>());
  };
  return pad(x, 0, negated(blocks.low), negated(blocks.high));
}

} // namespace ingot
