#include "passes/Panels.h"

#include "dialect/Strided.h"
#include "passes/narrow/Quantized.h"
#include "passes/simplify/Rules.h"

#include <numeric>

namespace ingot {

static Shape withMatrix(Dims shape, Dims matrix) {
  Shape result(shape.drop_back(2));
  llvm::append_range(result, matrix);
  return result;
}

static Tensor packElements(Tensor matrix, PanelShape shape) {
  auto [width, group] = shape;
  Dim panels = ceilDiv(matrix.dim(-1), width), steps = matrix.dim(-2) / group;
  Shape packed = withMatrix(matrix.shape(), {panels, steps, width * group});
  Tensor padded = padAxis(matrix, 0, -1, 0, panels * width - matrix.dim(-1));
  if (group == 1)
    return moveAxis(reshape(padded, withMatrix(matrix.shape(), {steps, panels, width})), -2, -3);
  Tensor split = reshape(padded, withMatrix(matrix.shape(), {steps, group, panels, width}));
  return reshape(moveAxis(moveAxis(split, -3, -1), -3, -4), packed);
}

/// The length of the runs of equal rows in a stack of matrices. A matrix may end within a run.
static int64_t findBlockLength(const Array &matrices) {
  int64_t depth = matrices.shape().end()[-2], length = 0;
  size_t bytes = matrices.shape().back() * bytesOf(matrices.dtype());
  auto row = [&](int64_t number) { return matrices.bytes().slice(number * bytes, bytes); };
  for (int64_t number : llvm::seq(product(matrices.shape().drop_back())))
    if (number % depth != 0 && row(number) != row(number - 1))
      length = std::gcd(length, number % depth);
  return length == 0 ? depth : length;
}

/// One row for each block of the depth, and the length of a block.
static std::pair<Tensor, Dim> findBlocks(Tensor parameter, int64_t group) {
  Tensor distinct = withoutRepeats(parameter.builder(), parameter.value());
  if (distinct.dim(-2) == 1)
    return {broadcast(distinct, withMatrix(distinct.shape(), {1, parameter.dim(-1)})),
            parameter.dim(-2)};
  std::optional<Array> all = findWeights(parameter.value());
  int64_t length = all ? findBlockLength(*all) : 1;
  if (length == 1 || length % group != 0)
    return {};
  IntVector shape(all->shape());
  Layout firstRows = denseLayout(shape);
  shape.end()[-2] = llvm::divideCeilSigned(shape.end()[-2], length);
  firstRows.strides.end()[-2] *= length;
  return {parameter.builder().constant(extract(*all, firstRows, shape)), length};
}

/// A scale or a zero point, which stays a view of its distinct numbers. It broadcasts to `packed`.
static Tensor packParameter(Tensor parameter, PanelShape shape, Dims packed) {
  Tensor distinct = withoutRepeats(parameter.builder(), parameter.value());
  if (distinct.dim(-1) == 1 && (distinct.dim(-2) == 1 || shape.group == 1))
    return expandDims(distinct, -3);
  auto [blocks, length] = findBlocks(parameter, shape.group);
  if (!blocks)
    return packElements(parameter, shape);
  Dim count = blocks.dim(-2), steps = length / shape.group;
  Tensor panels = packElements(blocks, {shape.width});
  Shape outer(panels.shape().drop_back(2));
  auto with = [&](Dims inner) { return llvm::to_vector<6>(llvm::concat<const Dim>(outer, inner)); };
  // A concatenation stores the copies for a group, where a broadcast would have them gathered.
  Tensor row = concat(Tensors(shape.group, expandDims(panels, -1)), -1);
  row = reshape(row, with({count, 1, packed.back()}));
  if (count == 1)
    return squeeze(row, -2);
  Tensor rows = broadcast(row, with({count, steps, packed.back()}));
  return sliceAxis(reshape(rows, with({count * steps, packed.back()})), -2, 0, packed.end()[-2]);
}

Tensor packPanels(Tensor matrix, PanelShape shape) {
  auto op = matrix.value().getDefiningOp<DequantizeOp>();
  if (!op)
    return packElements(matrix, shape);
  Builder &builder = matrix.builder();
  Tensor levels = packPanels(builder.wrap(op.getInput()), shape);
  Tensor scale = packParameter(builder.wrap(op.getScale()), shape, levels.shape());
  return dequantize(levels, scale,
                    packParameter(builder.wrap(op.getZero()), shape, levels.shape()));
}

} // namespace ingot
