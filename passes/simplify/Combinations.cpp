// Reductions, products and convolutions, and the views around them.

#include "passes/simplify/Rules.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

/// The result of an op that combines no elements at all.
static Tensor combineNothing(Builder &builder, Operation *op) {
  Binary combiner = llvm::TypeSwitch<Operation *, Binary>(op)
                        .Case<ReduceOp, PoolOp>([](auto typed) { return typed.getCombiner(); })
                        .Default(Binary::Add);
  Value result = op->getResult(0);
  return broadcast(builder.constant(identityOf(combiner, dtypeOf(result))), shapeOf(result));
}

/// Combines each distinct element of a broadcast once.
static Tensor simplify(Builder &builder, ReduceOp op) {
  Value input = op.getInput();
  Binary combiner = op.getCombiner();
  if (input.getType() == op.getType())
    return builder.wrap(input);
  // Copies are summed by a product with their count, which float16 may not hold.
  if (!input.getDefiningOp<BroadcastOp>() || combiner == Binary::Mul ||
      (combiner == Binary::Add && isNarrowFloat(dtypeOf(input))))
    return {};
  Tensor distinct = withoutRepeats(builder, input),
         total = reduce(combiner, distinct, op.getAxes());
  Dim copies = 1;
  for (int64_t axis : op.getAxes())
    copies *= distinct.dim(axis) == 1 ? shapeOf(input)[axis] : 1;
  if (combiner == Binary::Add)
    total = total * copies;
  if (!always(copies > 0))
    total = select(builder.integer(DType::I64, copies) > 0, total,
                   builder.constant(identityOf(combiner, total.dtype())));
  return broadcast(total, shapeOf(op));
}

static Tensor simplify(Builder &builder, ScanOp op) {
  return shapeOf(op)[op.getAxis()] == 1 ? builder.wrap(op.getInput()) : Tensor();
}

static bool isTransposedMatrix(Value value) {
  auto op = value.getDefiningOp<TransposeOp>();
  int64_t rank = rankOf(value);
  return op && op.getPermutation().back() == rank - 2 &&
         llvm::equal(op.getPermutation().drop_back(2), llvm::seq(rank - 2));
}

/// How many more transposes run if a matrix is transposed: one fewer, none or one.
static int addedTransposes(Value matrix) {
  bool undoes = isTransposedMatrix(matrix);
  Value source = undoes ? matrix.getDefiningOp()->getOperand(0) : matrix;
  if (source.getDefiningOp<ConstantOp>())
    return 0;
  return undoes ? -1 : 1;
}

static int addedTransposes(MatMulOp op) {
  return addedTransposes(op.getLhs()) + addedTransposes(op.getRhs());
}

static Tensor transposedProduct(Builder &builder, MatMulOp op) {
  // Two transposes in a row would count as one to be undone, and turn the product back.
  auto flipped = [&](Value matrix) {
    return isTransposedMatrix(matrix) ? builder.wrap(matrix.getDefiningOp()->getOperand(0))
                                      : transposed(builder.wrap(matrix));
  };
  Tensor lhs = flipped(op.getRhs()), rhs = flipped(op.getLhs());
  return builder.make<MatMulOp>(lhs.dtype(), {}, lhs, rhs);
}

static Tensor simplify(Builder &builder, MatMulOp op) {
  // A column's transpose is free, and as a row it meets the matrix in whole vectors.
  if (shapeOf(op).back() == 1 && addedTransposes(op.getLhs()) < 0 &&
      isFloat(dtypeOf(op.getType()))) {
    Tensor matrix = builder.wrap(op.getLhs().getDefiningOp()->getOperand(0));
    Shape row(shapeOf(op.getRhs()));
    std::swap(row.end()[-2], row.back());
    return reshape(matmul(reshape(builder.wrap(op.getRhs()), row), matrix), shapeOf(op));
  }
  return addedTransposes(op) + 1 < 0 ? transposed(transposedProduct(builder, op)) : Tensor();
}

static Tensor simplify(Builder &builder, TransposeOp op) {
  auto product = op.getInput().getDefiningOp<MatMulOp>();
  // A product in an outer block stays there: this one may be a loop's.
  if (!product || !product->hasOneUse() || product->getBlock() != op->getBlock() ||
      !isTransposedMatrix(op) || addedTransposes(product) - 1 >= 0)
    return {};
  builder.setLoc(product.getLoc());
  return transposedProduct(builder, product);
}

/// `padding` puts around `input` what the convolution takes for zeros.
static Tensor absorbPadding(Builder &builder, ConvOp op, PadOp padding, Tensor input) {
  // Padding stays far below the limit that the op sets on it.
  constexpr int64_t kMaxPadding = 1 << 20;
  auto isSpatial = [](Dims amounts) { return amounts.front() == 0 && amounts.back() == 0; };
  if (!isSpatial(padding.getLow()) || !isSpatial(padding.getHigh()) ||
      *llvm::max_element(padding.getInterior()) > 0)
    return {};
  Window window = op.getWindow();
  for (int64_t axis : llvm::seq(window.rank())) {
    window.low[axis] += padding.getLow()[axis + 1];
    window.high[axis] += padding.getHigh()[axis + 1];
    if ((window.low[axis] + window.high[axis]).highest() > kMaxPadding)
      return {};
  }
  return conv(input, builder.wrap(op.getFilter()), window);
}

static Tensor absorbZeroPoints(Builder &builder, ConvOp op, DequantizeOp real) {
  auto padding = real.getInput().getDefiningOp<PadOp>();
  std::optional<Array> scale = uniformElement(real.getScale()),
                       zero = uniformElement(real.getZero());
  if (!padding || !scale || !zero || !std::isfinite(scale->doubleAt(0)) ||
      splatOf(padding.getValue()) != zero->doubleAt(0))
    return {};
  return absorbPadding(builder, op, padding,
                       dequantize(builder.wrap(padding.getInput()), builder.constant(*scale),
                                  builder.constant(*zero)));
}

/// A convolution of blocks that were moved from space to the batch is a dilated one, followed by
/// that move. The move back, which comes next in a model, then cancels it.
static Tensor absorbSpaceToBatch(Builder &builder, ConvOp op, TransposeOp moved) {
  Window window = op.getWindow();
  int64_t rank = window.rank();
  // `[batch, (position, block)..., channels]` becomes `[block..., batch, position..., channels]`.
  IntVector permutation(2 * rank + 2, 0);
  for (int64_t axis : llvm::seq(rank)) {
    permutation[axis] = 2 * axis + 2;
    permutation[rank + 1 + axis] = 2 * axis + 1;
  }
  permutation.back() = 2 * rank + 1;
  if (moved.getPermutation() != Ints(permutation) || product(window.strides) != 1 ||
      !areFixed(shapeOf(moved).take_front(rank)) ||
      shapeOf(moved).take_back(rank + 1) != shapeOf(op.getInput()).drop_front())
    return {};

  Shape whole(shapeOf(moved).drop_front(rank)), split(shapeOf(moved.getInput()));
  for (int64_t axis : llvm::seq(rank)) {
    int64_t block = shapeOf(moved)[axis].value();
    window.dilations[axis] *= block;
    for (Dim *amount : {&whole[axis + 1], &window.low[axis], &window.high[axis]})
      *amount *= block;
    split[2 * axis + 1] = shapeOf(op)[axis + 1];
  }
  split.back() = shapeOf(op).back();
  Tensor dilated =
      conv(reshape(builder.wrap(moved.getInput()), whole), builder.wrap(op.getFilter()), window);
  return reshape(transpose(reshape(dilated, split), permutation), shapeOf(op));
}

static Tensor simplify(Builder &builder, ConvOp op) {
  if (auto padding = op.getInput().getDefiningOp<PadOp>();
      padding && isAll(padding.getValue(), Array(dtypeOf(op), {})))
    return absorbPadding(builder, op, padding, builder.wrap(padding.getInput()));
  if (auto real = op.getInput().getDefiningOp<DequantizeOp>())
    return absorbZeroPoints(builder, op, real);
  auto merged = op.getInput().getDefiningOp<ReshapeOp>();
  auto moved = merged ? merged.getInput().getDefiningOp<TransposeOp>() : nullptr;
  return moved ? absorbSpaceToBatch(builder, op, moved) : Tensor();
}

/// Cropping a convolution's result takes back some of its padding.
static Tensor simplify(Builder &builder, SliceOp op) {
  auto source = op.getInput().getDefiningOp<ConvOp>();
  if (!source || !source->hasOneUse() || source->getBlock() != op->getBlock() ||
      llvm::any_of(op.getSteps(), [](int64_t step) { return step != 1; }) ||
      shapeOf(op).front() != shapeOf(source).front() ||
      shapeOf(op).back() != shapeOf(source).back())
    return {};
  Window window = source.getWindow();
  for (int64_t axis : llvm::seq(window.rank())) {
    Dim before = op.getStarts()[axis + 1];
    Dim after = shapeOf(source)[axis + 1] - shapeOf(op)[axis + 1] - before;
    window.low[axis] -= before * window.strides[axis];
    window.high[axis] -= after * window.strides[axis];
    if (!always(window.low[axis] >= 0) || !always(window.high[axis] >= 0))
      return {};
  }
  builder.setLoc(source.getLoc());
  return conv(builder.wrap(source.getInput()), builder.wrap(source.getFilter()), window);
}

Tensor simplifyCombination(Builder &builder, Operation *op) {
  auto isEmpty = [](Value operand) { return sizeOf(operand) == 0; };
  if (accumulates(op) && llvm::any_of(op->getOperands(), isEmpty))
    return combineNothing(builder, op);
  return llvm::TypeSwitch<Operation *, Tensor>(op)
      .Case<ReduceOp, ScanOp, MatMulOp, TransposeOp, ConvOp, SliceOp>(
          [&](auto typed) { return simplify(builder, typed); })
      .Default(Tensor());
}

} // namespace ingot
