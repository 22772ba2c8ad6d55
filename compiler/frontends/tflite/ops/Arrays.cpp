// Shapes, and ops that make, rearrange, cut or join tensors. Those that only move elements leave
// quantised ones as they are.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Diagonals.h"
#include "compiler/formulas/Generators.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Reshaping.h"
#include "compiler/formulas/Slicing.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

static Tensor reshapeEntry(Node &node) {
  Tensor x = node.stored(0);
  if (node.hasInput(1) && node.stored(1).rank() == 1)
    return reshapeBy(x, node.stored(1), node.finder);
  IntVector shape = numbersOf(node.options<schema::ReshapeOptions>().new_shape());
  // Old converters spell the shape of a scalar so.
  if (shape == IntVector{0})
    shape.clear();
  return reshape(x, toShape(shape));
}

template <typename Options>
static Tensor moveDepth(Node &node) {
  Tensor x = node.stored(0);
  int64_t block = node.options<Options>().block_size();
  if (!node.require(x.rank() == 4 && block > 0 && block <= kMaxOutputs,
                    "needs images and a positive block_size"))
    return x;
  return node.op() == "DEPTH_TO_SPACE" ? depthToSpace(x, block) : spaceToDepth(x, block);
}

static SpatialBlocks spatialBlocks(Node &node) {
  return blocksWithMargins(node,
                           node.builder.fixed(node.shape(1, "block shape"), "its block shape"), 2);
}

static void addShapes(Table &table) {
  table.add("SHAPE", [](Node &node) {
    return node.builder.sizes(node.outputType(), node.stored(0).shape());
  });
  table.add("RANK",
            [](Node &node) { return node.builder.integer(DType::I32, node.stored(0).rank()); });
  table.add("BROADCAST_ARGS", [](Node &node) {
    return node.builder.sizes(node.outputType(), broadcastOfInputs(node));
  });
  table.add("RESHAPE", reshapeEntry);
  table.add("SQUEEZE", [](Node &node) {
    IntVector axes = numbersOf(node.options<schema::SqueezeOptions>().squeeze_dims());
    return axes.empty() ? squeezeOnes(node.stored(0)) : squeeze(node.stored(0), axes);
  });
  table.add("EXPAND_DIMS",
            [](Node &node) { return expandDims(node.stored(0), node.integer(1, "axis")); });
  table.add("TRANSPOSE", [](Node &node) { return transposeByInput(node, node.stored(0)); });
  table.add("BROADCAST_TO", [](Node &node) { return broadcast(node.stored(0), node.shape(1)); });
  table.add("TILE", [](Node &node) {
    Tensor x = node.stored(0);
    return tile(x, node.sizes(1, x.rank(), "multiples"));
  });
  table.add("DEPTH_TO_SPACE", moveDepth<schema::DepthToSpaceOptions>);
  table.add("SPACE_TO_DEPTH", moveDepth<schema::SpaceToDepthOptions>);
  table.add("SPACE_TO_BATCH_ND",
            [](Node &node) { return spaceToBatch(node.input(0), spatialBlocks(node)); });
  table.add("BATCH_TO_SPACE_ND",
            [](Node &node) { return batchToSpace(node.stored(0), spatialBlocks(node)); });
}

static Tensor stridedSlice(Node &node) {
  const auto &options = node.options<schema::StridedSliceOptions>();
  Tensor x = node.stored(0);
  SliceMasks masks = {.openBegins = options.begin_mask(),
                      .openEnds = options.end_mask(),
                      .ellipsis = options.ellipsis_mask(),
                      .newAxes = options.new_axis_mask(),
                      .shrunk = options.shrink_axis_mask()};
  return stridedSliceOf(node, x.shape(), masks, options.offset()).read(x);
}

static Tensor concatenation(Node &node) {
  const auto &options = node.options<schema::ConcatenationOptions>();
  Tensors parts = node.inputs(0, node.numInputs());
  for (Tensor &part : parts)
    part = part.rank() == 0 ? flattened(part) : part;
  return clamped(concat(parts, options.axis()), options.fused_activation_function());
}

static Tensor mirrorPadEntry(Node &node) {
  Tensor x = node.stored(0);
  auto [low, high] = paddingsAt(node, 1, x.rank());
  bool reflects = node.options<schema::MirrorPadOptions>().mode() == schema::MirrorPadMode::REFLECT;
  return mirrorPad(x, low, high, reflects ? MirrorMode::Reflect : MirrorMode::Symmetric);
}

static void addSlices(Table &table) {
  table.add("SLICE", [](Node &node) { return sliceByInputs(node, node.stored(0)); });
  table.add("STRIDED_SLICE", stridedSlice);
  table.add("DYNAMIC_UPDATE_SLICE", [](Node &node) {
    Tensor x = node.stored(0), starts = toIndices(node.shaped(2, {x.rank()}, "start"));
    return updateSlice(x, node.stored(1), unpack(node, starts, 0, x.rank()));
  });
  table.add("SPLIT", [](Node &node) {
    return splitEvenly(node, node.stored(1), node.integer(0, "axis"), node.numOutputs());
  });
  table.add("SPLIT_V", [](Node &node) {
    auto sizes = positionsOf(node.input(1), node.finder);
    return splitUnevenly(node.stored(0), node.integer(2, "axis"), sizes);
  });
  table.add("UNPACK", [](Node &node) {
    return unpack(node, node.stored(0), node.options<schema::UnpackOptions>().axis(),
                  node.numOutputs());
  });
  table.add("CONCATENATION", concatenation);
  table.add("PACK", [](Node &node) {
    return stack(node.inputs(0, node.numInputs()), node.options<schema::PackOptions>().axis());
  });
  table.add("PAD PADV2", [](Node &node) {
    Tensor x = node.input(0);
    auto [low, high] = paddingsAt(node, 1, x.rank());
    return pad(x, node.hasInput(2) ? node.scalar(2, "value") : x.scalar(0), low, high);
  });
  table.add("MIRROR_PAD", mirrorPadEntry);
  table.add("REVERSE_V2",
            [](Node &node) { return reverse(node.stored(0), node.integers(1, "axes")); });
  table.add("REVERSE_SEQUENCE", [](Node &node) {
    const auto &options = node.options<schema::ReverseSequenceOptions>();
    return reverseSequenceByInput(node, node.stored(0), options.batch_dim(), options.seq_dim());
  });
}

static void addGenerators(Table &table) {
  table.add("FILL", [](Node &node) { return ingot::fill(node.scalar(1, "value"), node.shape(0)); });
  table.add("ZEROS_LIKE", [](Node &node) { return zerosLike(node.input(0)); });
  table.add("RANGE", [](Node &node) {
    Tensor start = node.scalar(0, "start"), limit = node.scalar(1, "limit");
    return range(start, limit, node.scalar(2, "delta"), node.finder);
  });
  table.add("ONE_HOT", [](Node &node) {
    Dim depth = node.size(1, "depth");
    return oneHot(node.input(0), depth, node.options<schema::OneHotOptions>().axis(),
                  node.scalar(2, "on value"), node.scalar(3, "off value"));
  });
  table.add("MATRIX_DIAG", [](Node &node) {
    Tensor x = node.input(0);
    return bandMatrices(x, {}, std::nullopt, std::nullopt, x.scalar(0));
  });
  table.add("MATRIX_SET_DIAG",
            [](Node &node) { return withDiagonals(node.input(0), node.input(1), {}); });
}

void addArrays(Table &table) {
  addShapes(table);
  addSlices(table);
  addGenerators(table);
}

} // namespace ingot::tflite
