#include "compiler/frontends/import/CommonEntries.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Fourier.h"
#include "compiler/formulas/Segments.h"
#include "compiler/formulas/Slicing.h"
#include "dialect/Location.h"

#include "llvm/Support/xxhash.h"

using llvm::Twine;

namespace ingot {

Shape broadcastOfInputs(NodeInputs &node) {
  Shape lhs = node.shape(0), rhs = node.shape(1);
  std::optional<Shape> both = broadcastShapes(lhs, rhs);
  Condition fits = both.has_value();
  for (const Shape &shape : {lhs, rhs})
    for (auto [size, wanted] : llvm::zip(llvm::reverse(shape), llvm::reverse(both ? *both : shape)))
      fits = fits & (equal(size, wanted) | equal(size, 1));
  node.require(fits, "cannot broadcast " + toString(lhs) + " with " + toString(rhs));
  return both.value_or(Shape());
}

Tensor transposeByInput(NodeInputs &node, Tensor x) {
  IntVector order = node.integers(1, x.rank(), "permutation");
  for (int64_t &axis : order)
    axis = x.axis(axis);
  return transpose(x, order);
}

/// An amount that is refused counts as zero.
static std::pair<Shape, Shape> pairsAt(NodeInputs &node, int64_t index, int64_t count,
                                       llvm::StringRef what, llvm::StringRef ifNegative) {
  Shape low, high;
  for (auto [place, amount] : llvm::enumerate(node.sizes(index, 2 * count, what))) {
    bool isValid = node.require((amount >= 0) & possibly(amount <= kMaxElements), ifNegative);
    (place % 2 == 0 ? low : high).push_back(isValid ? amount : 0);
  }
  return {low, high};
}

std::pair<Shape, Shape> paddingsAt(NodeInputs &node, int64_t index, int64_t rank) {
  return pairsAt(node, index, rank, "paddings", "cannot pad by a negative amount");
}

SpatialBlocks blocksWithMargins(NodeInputs &node, Ints sizes, int64_t index) {
  auto [low, high] =
      pairsAt(node, index, std::ssize(sizes), "margins", "cannot take negative margins");
  return {IntVector(sizes), low, high};
}

Tensor sliceByInputs(NodeInputs &node, Tensor x) {
  Tensor begin = node.shaped(1, {x.rank()}, "begin"), sizes = node.input(2);
  node.require(equal(sizes.size(), x.rank()),
               "needs " + Twine(x.rank()) + " numbers in its size, not " + toString(sizes.size()));
  auto starts = positionsOf(begin, node.finder);
  return sliceFrom(x, starts, positionsOf(reshape(sizes, {x.rank()}), node.finder));
}

Tensors splitEvenly(NodeInputs &node, Tensor x, int64_t axis, int64_t count) {
  Dim size = x.dim(axis);
  if (!node.require(count > 0 && count <= kMaxOutputs ? equal(size % count, 0) : false,
                    "cannot split an axis of size " + toString(size) + " into " + Twine(count) +
                        " equal parts"))
    return {};
  return split(x, axis, Shape(count, size / count));
}

Tensors unpack(NodeInputs &node, Tensor x, int64_t axis, int64_t count) {
  if (!node.require(equal(count, x.dim(axis)) & (count <= kMaxOutputs),
                    "cannot unpack an axis of size " + toString(x.dim(axis)) + " into " +
                        Twine(count) + " tensors"))
    return {};
  return llvm::map_to_vector<4>(llvm::seq(count), [&](int64_t i) { return sliceAt(x, axis, i); });
}

StridedSlice stridedSliceOf(NodeInputs &node, Dims shape, const SliceMasks &masks,
                            bool isEndRelative) {
  IntVector steps = node.integers(3, "strides");
  int64_t count = std::ssize(steps);
  Tensor begin = node.shaped(1, {count}, "begin"), end = node.shaped(2, {count}, "end");
  end = isEndRelative ? begin + end : end;
  node.require(count <= 32, "has more slices than its masks have bits");

  using Kind = Subscript::Kind;
  llvm::SmallVector<Subscript, 4> subscripts;
  for (int64_t index = 0; index < count && !node.failed(); ++index) {
    int64_t bit = int64_t{1} << index;
    auto unlessMasked = [&](int64_t mask, Tensor vector) {
      return mask & bit ? std::nullopt : std::optional(Position::of(vector, index, node.finder));
    };
    if (masks.ellipsis & bit)
      subscripts.push_back({Kind::Ellipsis});
    else if (masks.newAxes & bit)
      subscripts.push_back({Kind::NewAxis});
    else if (masks.shrunk & bit)
      subscripts.push_back({Kind::Index, Position::of(begin, index, node.finder)});
    else
      subscripts.push_back({Kind::Range, unlessMasked(masks.openBegins, begin),
                            unlessMasked(masks.openEnds, end), steps[index]});
  }
  return {node.builder, shape, subscripts};
}

Tensor reverseSequenceByInput(NodeInputs &node, Tensor x, int64_t batchAxis, int64_t axis) {
  batchAxis = x.axis(batchAxis);
  axis = x.axis(axis);
  Tensor lengths = node.shaped(1, x.dim(batchAxis), "lengths");
  if (!node.require(axis != batchAxis, "needs a seq_dim other than its batch_dim"))
    return x;
  return reverseSequence(x, lengths, batchAxis, axis);
}

Tensor sparseToDense(NodeInputs &node, BadIndices bad) {
  Tensor indices = node.input(0), values = node.input(2);
  if (indices.rank() < 2)
    indices = reshape(indices, {indices.size(), 1});
  return scatterNd(ingot::fill(node.scalar(3, "default value"), node.shape(1)), indices,
                   broadcast(values, indices.dim(0)), std::nullopt, bad);
}

Dim topCount(NodeInputs &node, Tensor x) {
  if (node.findSizes(1))
    return node.size(1, "k");
  return checkedSize(node.scalar(1, "k"), x.dim(-1), "needs a k from 0 to " + toString(x.dim(-1)));
}

Dim segmentCount(NodeInputs &node, int64_t index) {
  Tensor ids = node.input(index, 1, "segment ids");
  std::optional<Shape> known = node.findSizes(index);
  if (!known)
    return countSortedSegments(ids);
  return known->empty() ? 0 : minimum(known->back(), kMaxElements) + 1;
}

Tensor unsortedSegments(NodeInputs &node, Binary combiner) {
  Tensor data = node.input(0), initial = finiteIdentity(node.builder, combiner, data.dtype());
  return combineSegments(combiner, initial, data, node.input(1), node.size(2, "segment count"));
}

IntVector transformLengths(NodeInputs &node, int64_t rank) {
  IntVector lengths = node.integers(1, rank, "fft_length");
  if (!node.require(
          llvm::all_of(lengths, [](int64_t n) { return n > 0 && n <= kMaxFourierLength; }),
          "needs an fft_length from 1 to " + Twine(kMaxFourierLength)))
    lengths.assign(lengths.size(), 1);
  return lengths;
}

PhiloxStream streamOfNode(NodeInputs &node, int64_t seed, int64_t seed2, Tensor position,
                          llvm::function_ref<Tensor()> instanceSeed) {
  Builder &builder = node.builder;
  if (seed != 0 || seed2 != 0)
    return {builder.integer(DType::U64, seed), position, builder.integer(DType::U64, seed2)};
  std::string names;
  for (const NodeOrigin &origin : originsOf(builder.getLoc()))
    names += origin.name;
  return {instanceSeed(), position,
          builder.integer(DType::U64, static_cast<int64_t>(llvm::xxh3_64bits(names)))};
}

} // namespace ingot
