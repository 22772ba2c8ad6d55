// Questions about shapes, and ops that only rearrange or repeat elements.

#include "compiler/formulas/Blocks.h"
#include "compiler/formulas/Reshaping.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"
#include "dialect/Sizes.h"

using llvm::Twine;

namespace ingot {

static Tensor sizes(Node &node, Dims values) {
  return node.builder.sizes(node.typeAttr("out_type", DType::I32), values);
}

/// The axes of a sum are fixed, so an axis cannot be repeated in only some calls.
static void requireUnrepeated(Node &node, const Dim &size, const Dim &broadcast) {
  if (size.isFixed())
    return;
  Dim cause = namesIn(size).front();
  node.require(equal(size, broadcast),
               "needs to know at compile time which axes are broadcast, but " + toString(size) +
                   " is 1 only in some calls" +
                   (dependsOnData(cause) ? "" : "; fix it with --size " + toString(cause) + "=N"));
}

/// For each of two shapes, the axes of their broadcast that its gradient is summed over.
static Tensors broadcastGradientArgs(Node &node) {
  Shape both = broadcastOfInputs(node);
  int64_t rank = std::ssize(both);
  bool same = node.shape(0) == node.shape(1);
  Tensors outputs;
  for (int64_t index : {0, 1}) {
    Shape shape = node.shape(index);
    IntVector axes;
    int64_t added = rank - std::ssize(shape);
    for (int64_t axis : llvm::seq(same ? 0 : rank)) {
      if (axis < added || shape[axis - added] == 1)
        axes.push_back(axis);
      else
        requireUnrepeated(node, shape[axis - added], both[axis]);
    }
    outputs.push_back(node.builder.integers(node.input(0).dtype(), axes));
  }
  return outputs;
}

static Tensors concatOffset(Node &node) {
  int64_t axis = node.integer(0, "axis");
  Dim total;
  Tensors outputs;
  for (int64_t index = 1; index < node.numInputs(); ++index) {
    Shape shape = node.shape(index), offsets(shape.size(), 0);
    int64_t rank = std::ssize(shape), position = axis < 0 ? axis + rank : axis;
    if (!node.require(position >= 0 && position < rank,
                      "refers to axis " + Twine(axis) + " of the shape " + toString(shape)))
      return {};
    offsets[position] = std::exchange(total, total + shape[position]);
    outputs.push_back(node.builder.sizes(node.input(index).dtype(), offsets));
  }
  return outputs;
}

static Tensor ensureShape(Node &node) {
  Tensor x = node.input(0);
  std::optional<Shape> declared = node.shapeAttr("shape");
  if (!declared)
    return x;
  Shape shape = *declared;
  for (auto [wanted, size] : llvm::zip(shape, x.shape()))
    wanted = always(wanted < 0) ? size : wanted;
  node.require(haveSameSizes(shape, x.shape()),
               "needs the shape " + toString(*declared) + ", not " + toString(x.shape()));
  return conform(x, shape);
}

static void addQueries(Table &table) {
  table.add("Shape", [](Node &node) { return sizes(node, node.input(0).shape()); });
  table.add("Size", [](Node &node) { return reshape(sizes(node, node.input(0).size()), {}); });
  table.add("Rank",
            [](Node &node) { return node.builder.integer(DType::I32, node.input(0).rank()); });
  table.add("ShapeN", [](Node &node) {
    return llvm::map_to_vector<4>(node.inputs(0, node.numInputs()),
                                  [&](Tensor x) { return sizes(node, x.shape()); });
  });
  table.add("BroadcastArgs", [](Node &node) {
    return node.builder.sizes(node.input(0).dtype(), broadcastOfInputs(node));
  });
  table.add("BroadcastGradientArgs", broadcastGradientArgs);
  table.add("ConcatOffset", concatOffset);
  table.add("EnsureShape", ensureShape);
}

static Tensor squeezeEntry(Node &node) {
  Tensor x = node.input(0);
  IntVector axes = node.intsAttr("squeeze_dims");
  if (!axes.empty())
    return squeeze(x, axes);
  return squeezeOnes(x, !areFixed(x.shape()) && node.context.isRankObserved());
}

static int64_t blockSize(Node &node) {
  int64_t block = node.intAttr("block_size");
  return node.require(block > 0 && block <= kMaxOutputs, "needs a positive block_size") ? block : 1;
}

static Tensor moveDepth(Node &node) {
  Tensor x = toChannelsLast(node, node.input(0, 4, "input"));
  int64_t block = blockSize(node);
  return fromChannelsLast(node, node.op() == "DepthToSpace" ? depthToSpace(x, block)
                                                            : spaceToDepth(x, block));
}

static SpatialBlocks spatialBlocks(Node &node) {
  if (!node.op().ends_with("ND"))
    return blocksWithMargins(node, IntVector(2, blockSize(node)), 1);
  return blocksWithMargins(node,
                           node.builder.fixed(node.shape(1, "block shape"), "its block shape"), 2);
}

void addShapes(Table &table) {
  addQueries(table);
  table.add("Reshape",
            [](Node &node) { return reshapeBy(node.input(0), node.input(1), node.finder); });
  table.add("Squeeze", squeezeEntry);
  table.add("ExpandDims",
            [](Node &node) { return expandDims(node.input(0), node.integer(1, "axis")); });
  table.add("Transpose ConjugateTranspose",
            [](Node &node) { return transposeByInput(node, node.input(0)); });
  table.add("BroadcastTo", [](Node &node) { return broadcast(node.input(0), node.shape(1)); });
  table.add("Tile", [](Node &node) {
    Tensor x = node.input(0);
    return tile(x, node.sizes(1, x.rank(), "multiples"));
  });
  table.add("DepthToSpace SpaceToDepth", moveDepth);
  table.add("SpaceToBatch SpaceToBatchND",
            [](Node &node) { return spaceToBatch(node.input(0), spatialBlocks(node)); });
  table.add("BatchToSpace BatchToSpaceND",
            [](Node &node) { return batchToSpace(node.input(0), spatialBlocks(node)); });
}

} // namespace ingot
