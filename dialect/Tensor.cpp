#include "dialect/Tensor.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace ingot {

int64_t Tensor::axis(int64_t axis) const {
  if (axis >= -rank() && axis < rank())
    return axis < 0 ? axis + rank() : axis;
  owner->fail("refers to axis " + Twine(axis) + " of a tensor of shape " + toString(shape()));
  return 0;
}

Dim Tensor::dim(int64_t index) const {
  int64_t position = axis(index);
  return index >= -rank() && index < rank() ? shape()[position] : 1;
}

int64_t Tensor::fixedDim(int64_t index) const {
  Dim size = dim(index);
  return size.isFixed() ? size.value()
                        : owner->fixed(size, "the size of axis " + Twine(axis(index)) + " of " +
                                                 toString(shape()));
}

Tensor Tensor::scalar(double value) const { return owner->scalar(dtype(), value); }
Tensor Tensor::scalar(const Dim &value) const { return owner->integer(dtype(), value); }
Tensor Tensor::filled(double value) const { return owner->full(dtype(), shape(), value); }

//===------------------------------------------------------------------------------------------===//
// Pointwise
//===------------------------------------------------------------------------------------------===//

Tensor Operand::like(Tensor other) const {
  return number ? other.scalar(*number) : size ? other.scalar(*size) : tensor;
}

std::pair<Tensor, Tensor> Operand::resolve(Operand lhs, Operand rhs) {
  assert(!((lhs.number || lhs.size) && (rhs.number || rhs.size)) &&
         "two numbers have no element type");
  return {lhs.like(rhs.tensor), rhs.like(lhs.tensor)};
}

static void broadcastTogether(std::initializer_list<Tensor *> tensors) {
  Shape shape;
  for (Tensor *tensor : tensors) {
    if (std::optional<Shape> joined = broadcastShapes(shape, tensor->shape()))
      shape = *joined;
    else
      tensor->builder().fail("cannot broadcast " + toString(shape) + " with " +
                             toString(tensor->shape()));
  }
  for (Tensor *tensor : tensors)
    *tensor = broadcast(*tensor, shape);
}

Tensor unary(Unary function, Tensor x) { return derive<UnaryOp>(x, function, x); }

Tensor binary(Binary function, Operand lhs, Operand rhs) {
  auto [a, b] = Operand::resolve(lhs, rhs);
  broadcastTogether({&a, &b});
  return derive<BinaryOp>(a, function, a, b);
}

Tensor compare(Comparison relation, Operand lhs, Operand rhs) {
  auto [a, b] = Operand::resolve(lhs, rhs);
  broadcastTogether({&a, &b});
  return derive<CompareOp>(a, relation, a, b);
}

Tensor select(Tensor condition, Operand ifTrue, Operand ifFalse) {
  auto [a, b] = Operand::resolve(ifTrue, ifFalse);
  broadcastTogether({&condition, &a, &b});
  return derive<SelectOp>(a, condition, a, b);
}

Tensor cast(Tensor x, DType dtype) {
  return x.dtype() == dtype ? x : x.builder().make<CastOp>(dtype, {}, x);
}

Tensor bitcast(Tensor x, DType dtype) {
  return x.dtype() == dtype ? x : x.builder().make<BitcastOp>(dtype, {}, x);
}

Tensor quantize(Tensor x, Tensor scale, Tensor zero, Ties ties, int64_t low, int64_t high) {
  broadcastTogether({&x, &scale, &zero});
  Builder &builder = x.builder();
  auto level = [&](int64_t value) {
    return builder.getI32IntegerAttr(static_cast<int32_t>(value));
  };
  return derive<QuantizeOp>(zero, TiesAttr::get(builder.getContext(), ties), x, scale, zero,
                            level(low), level(high));
}

Tensor quantize(Tensor x, Tensor scale, Tensor zero, Ties ties) {
  auto end = [&](Binary combiner) {
    return isInteger(zero.dtype()) ? identityOf(combiner, zero.dtype()).intAt(0) : 0;
  };
  return quantize(x, scale, zero, ties, end(Binary::Max), end(Binary::Min));
}

Tensor dequantize(Tensor x, Tensor scale, Tensor zero) {
  broadcastTogether({&x, &scale, &zero});
  return derive<DequantizeOp>(scale, x, scale, zero);
}

Tensor widen(Tensor x, DType dtype, Tensor zero) {
  Builder &builder = x.builder();
  return dequantize(x, builder.scalar(dtype, 1), zero ? zero : builder.integer(DType::I32, 0));
}

Tensor philox(Tensor key, Tensor counterLow, Tensor counterHigh, Tensor word) {
  broadcastTogether({&key, &counterLow, &counterHigh, &word});
  return derive<PhiloxOp>(key, key, counterLow, counterHigh, word);
}

//===------------------------------------------------------------------------------------------===//
// Combining elements
//===------------------------------------------------------------------------------------------===//

Tensor reduce(Binary combiner, Tensor x, Ints axes) {
  IntVector sorted = sortedAxes(x, axes);
  llvm::erase_if(sorted, [&](int64_t axis) { return x.dim(axis) == 1; });
  return sorted.empty() ? x : derive<ReduceOp>(x, combiner, x, Ints(sorted));
}

Tensor reduceAll(Binary combiner, Tensor x) {
  return reshape(reduce(combiner, x, llvm::to_vector(llvm::seq(x.rank()))), {});
}

Tensor sumTo(Tensor x, Dims shape) {
  int64_t added = x.rank() - std::ssize(shape);
  IntVector axes;
  for (int64_t axis : llvm::seq(x.rank()))
    if (axis < added || shape[axis - added] == 1)
      axes.push_back(axis);
  return reshape(sum(x, axes), shape);
}

Tensor scan(Binary combiner, Tensor x, int64_t axis, bool exclusive, bool reversed) {
  if (reversed)
    return reverse(scan(combiner, reverse(x, axis), axis, exclusive), axis);
  if (exclusive)
    x = padAxis(x, x.builder().constant(identityOf(combiner, x.dtype())), axis, 1, -1);
  return derive<ScanOp>(x, combiner, x, x.axis(axis));
}

Tensor topK(Tensor x, Dim count) {
  if (x.rank() > 0 && !(count.isFixed() && x.dim(-1).isFixed())) {
    count = x.builder().notNegative(count);
    x.builder().require(count <= x.dim(-1), "cannot take the " + toString(count) +
                                                " largest along the last axis of " +
                                                toString(x.shape()));
    x = padAxis(x, 0, -1, 0, maximum(count - x.dim(-1), 0));
  }
  return derive<TopKOp>(x, x, count);
}

Tensor matmul(Tensor lhs, Tensor rhs) {
  std::optional<Shape> batch;
  if (lhs.rank() >= 2 && rhs.rank() >= 2 && possibly(equal(lhs.dim(-1), rhs.dim(-2))))
    batch = broadcastShapes(lhs.shape().drop_back(2), rhs.shape().drop_back(2));
  if (!batch)
    return lhs.builder().fail("cannot multiply " + toString(lhs.shape()) + " by " +
                              toString(rhs.shape()));
  auto matrices = [](Dims outer, const Dim &rows, const Dim &columns) {
    Shape shape(outer);
    shape.append({rows, columns});
    return shape;
  };
  Dim m = lhs.dim(-2), k = agreedSize(lhs.dim(-1), rhs.dim(-2)), n = rhs.dim(-1);
  lhs = conform(lhs, matrices(lhs.shape().drop_back(2), m, k));
  rhs = conform(rhs, matrices(rhs.shape().drop_back(2), k, n));
  if (lhs.builder().failed())
    return lhs.builder().wrap(mlir::Value());
  // One matrix for the whole batch makes one tall product, and its gradient needs no sum.
  if (!batch->empty() && product(rhs.shape().drop_back(2)) == 1)
    return reshape(matmul(reshape(lhs, {product(*batch) * m, k}), reshape(rhs, {k, n})),
                   matrices(*batch, m, n));
  lhs = broadcast(lhs, matrices(*batch, m, k));
  return derive<MatMulOp>(lhs, lhs, broadcast(rhs, matrices(*batch, k, n)));
}

//===------------------------------------------------------------------------------------------===//
// Composites
//===------------------------------------------------------------------------------------------===//

Tensor activation(Activation function, Tensor x) {
  return derive<ActivationOp>(x, function, x, mlir::FloatAttr());
}

Tensor leakyRelu(Tensor x, double alpha) {
  return derive<ActivationOp>(x, Activation::LeakyRelu, x, x.builder().getF64FloatAttr(alpha));
}

Tensor softmax(Tensor x) { return derive<SoftmaxOp>(x, x, false); }
Tensor logSoftmax(Tensor x) { return derive<SoftmaxOp>(x, x, true); }

Tensor fill(Tensor scalar, Dims shape) {
  return scalar.builder().make<FillOp>(scalar.dtype(), shape, scalar);
}

Tensor zerosLike(Tensor x) { return derive<ZerosLikeOp>(x, x); }
Tensor onesLike(Tensor x) { return derive<OnesLikeOp>(x, x); }
Tensor identity(Tensor x) { return derive<IdentityOp>(x, x); }
Tensor stopGradient(Tensor x) { return derive<StopGradientOp>(x, x); }
Tensor surrogate(Tensor value, Tensor proxy) {
  return derive<SurrogateOp>(value, value, conform(proxy, value.shape()));
}
Tensor jacobian(Tensor of, Tensor wrt, bool byRows) {
  return derive<JacobianOp>(of, of, wrt, byRows);
}

Tensor refuseGradient(Tensor x, const Twine &why) { return refuseGradient(x, x, why); }

Tensor refuseGradient(Tensor x, ArrayRef<Tensor> inputs, const Twine &why) {
  return derive<NoDerivativeOp>(x, x, valuesOf(inputs), why.str());
}

Tensors gradient(Tensor of, ArrayRef<Tensor> wrt) {
  Builder &builder = of.builder();
  if (builder.failed())
    return Tensors(wrt.size(), builder.wrap(mlir::Value()));
  llvm::SmallVector<mlir::Value> values = valuesOf(wrt);
  return builder.wrap(
      GradientOp::create(builder, mlir::ValueRange(values).getTypes(), of.value(), values)
          .getResults());
}

} // namespace ingot
