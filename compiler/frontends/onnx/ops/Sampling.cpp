// Ops that sample images at positions that are data.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/GridSampling.h"
#include "compiler/formulas/Limits.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

/// A grid's coordinates go from -1 to 1 and start with the last axis. Those ends are the centres of
/// the outer pixels if it aligns corners, and else their outer edges.
static Tensor gridSample(Node &node) {
  Tensor x = imageInput(node, 0), grid = widened(node.input(1, x.rank(), "grid"));
  bool aligns = node.flag("align_corners");
  StringRef mode = node.choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  StringRef padding = node.choice("padding_mode", {"zeros", "border", "reflection"});
  Dims space = spaceOf(x);
  if (!node.require(equal(grid.dim(-1), space.size()) & equal(grid.dim(0), x.dim(0)),
                    "cannot sample " + toString(node.input(0).shape()) + " on a grid of " +
                        toString(grid.shape())))
    return x;
  grid = conformLeading(grid, x.dim(0));
  Tensors positions;
  for (auto [axis, size] : llvm::enumerate(space)) {
    Tensor share = sliceAt(grid, -1, space.size() - 1 - axis) + 1;
    positions.push_back(aligns ? share / 2 * (size - 1) : (share * size - 1) / 2);
  }
  GridOptions options;
  if (!mode.ends_with("linear"))
    options.filter = mode == "nearest" ? GridFilter::Nearest : GridFilter::Cubic;
  if (padding == "border")
    options.edge = GridEdge::Repeat;
  else if (padding == "reflection")
    options.edge = aligns ? GridEdge::Reflect : GridEdge::Symmetric;
  return channelsFirst(cast(sampleImages(x, positions, options), x.dtype()));
}

static Tensor affineGrid(Node &node) {
  Shape size = node.shape(1, "size");
  if (!node.require(size.size() == 4 || size.size() == 5, "needs 4 or 5 numbers in its size"))
    return node.invalid();
  Dims space = Dims(size).drop_front(2);
  int64_t rank = std::ssize(space);
  Tensor theta = node.shaped(0, {size[0], rank, rank + 1}, "theta");
  Tensor columns = reshape(widened(theta), joined({size[0], Shape(rank, 1), rank, rank + 1}));
  bool aligns = node.flag("align_corners");
  Tensor grid = sliceAt(columns, -1, rank);
  for (auto [axis, count] : llvm::enumerate(space)) {
    Tensor pixel = node.builder.iota(grid.dtype(), joined({count, Shape(rank - axis, 1)}), 0);
    Tensor coordinate = (2 * pixel - (count - 1)) / (aligns ? maximum(count - 1, 1) : count);
    grid = grid + sliceAt(columns, -1, rank - 1 - axis) * coordinate;
  }
  return cast(grid, theta.dtype());
}

static Tensor deformConv(Node &node) {
  Tensor x = imageInput(node, 0), filter = tapsFirst(node, node.input(1), x);
  x = withChannels(node, x, filter.dim(-2) * groupsOf(node));
  Window window = windowOf(node, spaceOf(x), tapsOf(filter));
  int64_t groups = node.intAttr("offset_group", 1);
  if (!node.require((groups > 0) & equal(x.dim(-1) % groups, 0),
                    "needs an offset_group that divides its channels"))
    return x;
  Shape places = window.positions(spaceOf(x));
  auto byPlace = [&](int64_t index, const Shape &each, StringRef what) {
    Tensor y = node.shaped(index, joined({x.dim(0), groups * product(each), places}), what);
    y = moveAxis(reshape(y, joined({x.dim(0), groups, product(each), places})), 2, -1);
    return reshape(y, joined({x.dim(0), groups, places, each}));
  };
  Dim taps = product(window.sizes);
  Tensor offsets = byPlace(2, {taps, window.rank()}, "offset");
  Tensor mask = node.hasInput(4) ? byPlace(4, {taps}, "mask") : Tensor();
  if (node.failed())
    return x;
  Tensor y = cast(deformableConv(x, filter, window, offsets, mask), x.dtype());
  return channelsFirst(plusBias(node, y, 3));
}

/// The corner that starts at a column of `boxes`, in the order y, x and in the image's pixels.
static Tensor cornerOf(Node &node, Tensor boxes, int64_t column) {
  return widened(sliceAxis(boxes, 1, column + 1, 2, -1)) * node.floatAttr("spatial_scale", 1);
}

static bool hasBins(Node &node, Ints bins) {
  auto isValid = [](int64_t count) { return count > 0 && count <= kMaxTableSize; };
  return node.require(bins.size() == 2 && llvm::all_of(bins, isValid),
                      "needs a positive height and width for its result");
}

static Tensor alignRegions(Node &node) {
  Tensor x = channelsLast(node.input(0, 4, "input")), owners = node.input(2, 1, "batch_indices");
  Tensor boxes = node.shaped(1, {owners.size(), 4}, "rois");
  IntVector bins = {node.intAttr("output_height", 1), node.intAttr("output_width", 1)};
  int64_t samples = node.intAttr("sampling_ratio", 0);
  Binary combiner = node.choice("mode", {"avg", "max"}) == "max" ? Binary::Max : Binary::Add;
  bool isCentred =
      node.opset() >= 16 && node.choice("coordinate_transformation_mode",
                                        {"half_pixel", "output_half_pixel"}) == "half_pixel";
  if (!hasBins(node, bins))
    return x;
  double shift = isCentred ? 0.5 : 0;
  Tensor first = cornerOf(node, boxes, 0) - shift, sizes = cornerOf(node, boxes, 2) - shift - first;
  ImageRegions regions = {first, isCentred ? sizes : maximum(sizes, 1), owners};
  return channelsFirst(cast(roiAlign(x, regions, toShape(bins), samples, combiner), x.dtype()));
}

static Tensor maxRoiPool(Node &node) {
  Tensor x = channelsLast(node.input(0, 4, "input"));
  Tensor boxes = node.shaped(1, {node.input(1).dim(0), 5}, "rois");
  IntVector bins = node.intsAttr("pooled_shape");
  if (!hasBins(node, bins))
    return x;
  auto rounded = [](Tensor corner) { return sign(corner) * floor(abs(corner) + 0.5); };
  Tensor first = rounded(cornerOf(node, boxes, 1)), last = rounded(cornerOf(node, boxes, 3));
  ImageRegions regions = {first, maximum(last - first + 1, 1),
                          cast(sliceAt(boxes, 1, 0), DType::I64)};
  return channelsFirst(cast(roiMaxPool(x, regions, toShape(bins)), x.dtype()));
}

void addSampling(Table &table) {
  table.add("GridSample com.microsoft.GridSample", gridSample);
  table.add("AffineGrid", affineGrid);
  table.add("DeformConv", deformConv);
  table.add("RoiAlign", alignRegions);
  table.add("MaxRoiPool", maxRoiPool);
}

} // namespace ingot::onnx
