// ONNX Runtime's ops on weights of a few bits, which have a scale for each block along an axis.

#include "compiler/files/Elements.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Products.h"
#include "compiler/formulas/Quantization.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

static int64_t bitsOf(Node &node) {
  int64_t bits = node.intAttr("bits", 4);
  return node.require(bits == 2 || bits == 4 || bits == 8, "needs 2, 4 or 8 bits") ? bits : 8;
}

/// A constant input of bytes that each hold several unsigned levels. The result has `shape`, whose
/// rows may be padded in the input. It is counted from the middle level, which is the usual zero.
static Tensor signedLevels(Node &node, int64_t index, Dims shape, StringRef what) {
  int64_t bits = bitsOf(node);
  Array bytes = node.constant(index, what);
  Dims rows = shape.drop_back();
  int64_t count = bytes.size() * (8 / bits);
  Dim width = count / maximum(product(rows), 1);
  if (!node.require(bytes.dtype() == DType::U8 && product(rows) * width == count &&
                        always(width >= shape.back()),
                    "needs " + toString(shape) + " " + what + ", packed as uint8"))
    return node.invalid();
  Array levels = unpackElements(DType::I8, count, rawBytes(bytes), bits);
  // Read as signed, a field's top bit has the wrong sign.
  for (int8_t &level : levels.elements<int8_t>())
    level = static_cast<int8_t>(level ^ -(1 << (bits - 1)));
  return sliceAxis(reshape(node.builder.constant(levels), joined({rows, width})), -1, 0,
                   shape.back());
}

static Tensor matMulNBits(Node &node) {
  // It only allows the input to be rounded.
  node.ignoreAttr("accuracy_level");
  node.require(!node.hasInput(4), "has the input g_idx, which ingot does not support");
  node.require(!node.flag("weight_prepacked"), "has weights that are packed for a GPU");
  int64_t depth = node.intAttr("K"), columns = node.intAttr("N"),
          block = node.intAttr("block_size");
  if (!node.require(block > 0 && block <= kMaxElements &&
                        !findShapeProblem(IntVector{columns, depth}),
                    "needs a valid K, N and block_size"))
    return node.invalid();
  Shape blocks = {columns, ceilDiv(Dim(depth), block)};
  Tensor levels = signedLevels(node, 1, {columns, depth}, "weights");
  auto spread = [&](Tensor numbers) {
    return repeatForBlocks(reshape(numbers, blocks), levels, 1, block);
  };
  bool hasRealZeros = node.hasInput(3) && isFloat(node.input(3).dtype());
  Tensor scales = spread(widened(node.input(2)));
  Tensor zeros = node.hasInput(3) && !hasRealZeros
                     ? spread(signedLevels(node, 3, blocks, "zero points"))
                     : levels.scalar(0);
  Tensor weights = dequantizeAffine(levels, {scales, zeros});
  if (hasRealZeros)
    weights = weights + scales * spread(Dim(1 << (bitsOf(node) - 1)) - widened(node.input(3)));
  Tensor x = node.input(0);
  return plusBias(node, cast(matmulWithVectors(widened(x), transposed(weights)), x.dtype()), 5);
}

static Tensor gatherBlockQuantized(Node &node) {
  Tensor levels = node.input(0), scales = node.input(2), zeros = levels.scalar(0);
  int64_t axis = levels.axis(node.intAttr("quantize_axis", 1));
  int64_t block = node.intAttr("block_size", 128), bits = bitsOf(node);
  if (!node.require(scales.rank() == levels.rank(), "needs scales with the axes of its data"))
    return levels;
  if (!node.packedBits(0)) {
    Shape shape(levels.shape());
    shape.back() *= 8 / bits;
    levels = signedLevels(node, 0, shape, "data");
    zeros =
        node.hasInput(3) ? signedLevels(node, 3, scales.shape(), "zero points") : levels.scalar(0);
  } else if (node.hasInput(3)) {
    zeros = node.input(3);
  }
  Tensor table = dequantizeAffine(
      levels, {repeatForBlocks(widened(scales), levels, axis, block),
               node.hasInput(3) ? repeatForBlocks(zeros, levels, axis, block) : zeros});
  return cast(gatherWrapped(table, node.input(1), node.intAttr("gather_axis", 0), node.finder),
              scales.dtype());
}

void addBlockQuantization(Table &table) {
  table.add("com.microsoft.MatMulNBits", matMulNBits);
  table.add("com.microsoft.GatherBlockQuantized", gatherBlockQuantized);
}

} // namespace ingot::onnx
