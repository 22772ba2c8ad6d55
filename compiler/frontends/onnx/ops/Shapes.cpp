// Questions about shapes, and ops that only rearrange or repeat elements.

#include "compiler/formulas/Blocks.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Reshaping.h"
#include "compiler/frontends/onnx/ops/Operands.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Tensor shapeEntry(Node &node) {
  Tensor x = node.input(0);
  auto resolve = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank());
  };
  int64_t start = resolve(node.intAttr("start", 0)), end = resolve(node.intAttr("end", x.rank()));
  return node.builder.sizes(DType::I64, sizesAlong(x, axesBetween(start, end)));
}

/// Replaces each zero by the size that `x` has there. A formula stays as it is, since an exporter
/// that computes a size means an empty axis when it comes to zero.
static Tensor copyZeroSizes(Node &node, Tensor x, Tensor sizes) {
  auto known = node.finder.findEach(sizes.value());
  auto mayCopy = [](const std::optional<Dim> &size) { return !size || *size == 0; };
  if (!known || llvm::none_of(*known, mayCopy))
    return sizes;
  Tensors parts;
  for (auto [axis, size] : llvm::zip(llvm::seq(std::ssize(*known)), *known)) {
    Tensor part = sliceAxis(sizes, 0, axis, 1);
    parts.push_back(axis < x.rank() && mayCopy(size) ? select(equal(part, 0), x.dim(axis), part)
                                                     : part);
  }
  return concat(parts, 0);
}

static Tensor reshapeEntry(Node &node) {
  Tensor x = node.input(0), sizes = flattened(node.input(1));
  return reshapeBy(x, node.flag("allowzero") ? sizes : copyZeroSizes(node, x, sizes), node.finder);
}

static Tensor flatten(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 1);
  axis = axis == x.rank() ? axis : x.axis(axis);
  return reshape(x, {product(x.shape().take_front(axis)), product(x.shape().drop_front(axis))});
}

static Tensor squeezeEntry(Node &node) {
  IntVector axes = integersOf(node, 1, "axes");
  return axes.empty() ? squeezeOnes(node.input(0)) : squeeze(node.input(0), axes);
}

/// The axes are those of the result.
static Tensor unsqueeze(Node &node) {
  Tensor x = node.input(0);
  node.require(node.hasInput(1) || node.has("axes"), "needs axes");
  IntVector axes = integersOf(node, 1, "axes");
  int64_t rank = x.rank() + std::ssize(axes);
  for (int64_t &axis : axes)
    axis += axis < 0 && axis >= -rank ? rank : 0;
  llvm::sort(axes);
  node.require(llvm::adjacent_find(axes) == axes.end(), "refers to an axis twice");
  for (int64_t axis : axes)
    x = expandDims(x, axis);
  return x;
}

static Tensor transposeEntry(Node &node) {
  Tensor x = node.input(0);
  return transpose(x, node.has("perm")
                          ? distinctAxes(x, node.intsAttr("perm"))
                          : IntVector(llvm::to_vector(llvm::reverse(llvm::seq(x.rank())))));
}

/// Unlike a plain broadcast, a size of one in the shape gives way to that of the input.
static Tensor expand(Node &node) {
  Tensor x = node.input(0);
  Shape shape = node.shape(1);
  std::optional<Shape> both = broadcastShapes(x.shape(), shape);
  Condition fits = both.has_value();
  for (auto [size, wanted] : llvm::zip(llvm::reverse(x.shape()), llvm::reverse(shape)))
    fits = fits & (equal(size, wanted) | equal(size, 1) | equal(wanted, 1));
  if (!node.require(fits, "cannot broadcast " + toString(x.shape()) + " with " + toString(shape)))
    return x;
  return broadcast(x, *both);
}

static Tensor moveDepth(Node &node) {
  Tensor x = moveAxis(node.input(0, 4, "input"), 1, -1);
  int64_t block = node.intAttr("blocksize");
  if (!node.require(block > 0 && block <= kMaxOutputs, "needs a positive blocksize"))
    return x;
  if (node.op() == "SpaceToDepth")
    return moveAxis(spaceToDepth(x, block), -1, 1);
  bool isDepthFirst = node.choice("mode", {"DCR", "CRD"}) == "CRD";
  return moveAxis(depthToSpace(x, block, isDepthFirst ? DepthOrder::First : DepthOrder::Last), -1,
                  1);
}

void addShapes(Table &table) {
  table.add("Shape", shapeEntry);
  table.add("Size",
            [](Node &node) { return node.builder.integer(DType::I64, node.input(0).size()); });
  table.add("Reshape", reshapeEntry);
  table.add("Flatten", flatten);
  table.add("Squeeze", squeezeEntry);
  table.add("Unsqueeze", unsqueeze);
  table.add("Transpose", transposeEntry);
  table.add("Expand", expand);
  table.add("Tile", [](Node &node) {
    Tensor x = node.input(0);
    return tile(x, node.sizes(1, x.rank(), "repeats"));
  });
  table.add("DepthToSpace SpaceToDepth", moveDepth);
}

} // namespace ingot::onnx
