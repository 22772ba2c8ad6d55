// Builds ingot ops so that the code reads like the formula: `seed * (1 - y * y)`.
//
// Operands broadcast as in NumPy, a number takes the type of the tensor beside it, and a negative
// axis counts from the end. Operands that do not fit together are reported at the builder's
// location and give an invalid tensor. Whatever is built from that is invalid too, silently, so a
// formula needs one check, of `Builder::failed`, at its end.
//
// Operands that fit together at some values of their sizes are checked at run time. Adding a
// `[length]` to a `[5]` gives a `[5]`, and a call fails unless `length` is 5 or 1.

#ifndef INGOT_DIALECT_TENSOR_H
#define INGOT_DIALECT_TENSOR_H

#include "dialect/Ops.h"

#include "mlir/IR/Builders.h"

namespace ingot {

class Builder;

constexpr int64_t kDefaultMaxSize = 1024;

class Tensor {
public:
  Tensor() = default;
  Tensor(Builder &builder, mlir::Value value) : owner(&builder), ssa(value) {}

  explicit operator bool() const { return static_cast<bool>(ssa); }
  mlir::Value value() const { return ssa; }
  Builder &builder() const { return *owner; }

  /// An invalid tensor passes for a float32 scalar.
  DType dtype() const { return ssa ? dtypeOf(ssa) : DType::F32; }
  Dims shape() const { return ssa ? shapeOf(ssa) : Dims(); }
  int64_t rank() const { return std::ssize(shape()); }
  Dim size() const { return ssa ? sizeOf(ssa) : 1; }
  /// The axis counted from the start. One that does not exist is an error, and gives 0.
  int64_t axis(int64_t axis) const;
  /// The size of an axis. One that does not exist is an error, and gives 1.
  Dim dim(int64_t axis) const;
  /// Likewise, for a formula that needs a number. Any other size is an error, and gives 1.
  int64_t fixedDim(int64_t axis) const;

  /// A scalar of this tensor's element type.
  Tensor scalar(double value) const;
  Tensor scalar(const Dim &value) const;
  /// A tensor of this one's type, whose every element is `value`.
  Tensor filled(double value) const;

private:
  Builder *owner = nullptr;
  mlir::Value ssa;
};

using Tensors = llvm::SmallVector<Tensor, 4>;

class Builder : public mlir::ImplicitLocOpBuilder {
public:
  Builder(mlir::Location location, mlir::MLIRContext *context)
      : ImplicitLocOpBuilder(location, context) {}
  /// Builds just before `op`, at its location.
  explicit Builder(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  bool failed() const { return hasFailed; }
  /// Reports `message`, which continues a sentence about the node, unless an error came before.
  Tensor fail(const llvm::Twine &message);
  /// Forgets an error, to go on with another node.
  void recover() { hasFailed = false; }

  Tensor wrap(mlir::Value value) { return {*this, value}; }
  Tensors wrap(mlir::ValueRange values);

  Tensor constant(const Array &array);
  Tensor scalar(DType dtype, double value);
  /// Exact, unlike `scalar`, beyond 53 bits.
  Tensor integer(DType dtype, const Dim &value);
  /// A vector.
  Tensor integers(DType dtype, Ints values);
  Tensor sizes(DType dtype, Dims values);
  Tensor full(DType dtype, Dims shape, double value);
  Tensor iota(DType dtype, Dims shape, int64_t axis);

  /// Ends the call with `message` at run time unless every element of `condition` is true.
  void check(Tensor condition, const llvm::Twine &message);
  void print(llvm::ArrayRef<Tensor> inputs, const llvm::Twine &message, int64_t limit);

  /// Reports `message` now if `condition` never holds, and else in a call where it does not.
  void require(const Condition &condition, const llvm::Twine &message);
  /// The number that a size is. Any other is an error, "needs `what` at compile time", and gives 1.
  int64_t fixed(const Dim &size, const llvm::Twine &what);
  IntVector fixed(Dims sizes, const llvm::Twine &what);
  /// A size that is the same unless it is negative, which is an error.
  Dim notNegative(const Dim &size);

  /// A new size that depends on data: the one integer in `value`, clamped to `[0, limit]`. It can
  /// be used until the end of the builder's block.
  Dim defineSize(Tensor value, const Dim &limit);
  /// The same where nothing limits the value. A call fails if it is negative or exceeds `maxSize`.
  Dim defineSize(Tensor value);
  /// What `--max-size` says.
  int64_t maxSize = kDefaultMaxSize;

  /// An `scf.if` on a boolean with one element. The branches must give the same types.
  Tensors conditional(Tensor condition, llvm::function_ref<Tensors()> ifTrue,
                      llvm::function_ref<Tensors()> ifFalse);
  /// An `scf.while`. Its `scf.condition` forwards the carried values unchanged, as every pass
  /// expects of a loop. `body` must keep their types.
  Tensors loop(llvm::ArrayRef<Tensor> initial,
               llvm::function_ref<Tensor(llvm::ArrayRef<Tensor>)> condition,
               llvm::function_ref<Tensors(llvm::ArrayRef<Tensor>)> body);

  /// Makes a `TensorOp` from the arguments that follow the result type in its ODS builder.
  /// `dtype` and `shape` matter only as far as the op's `inferType` reads its own result.
  template <typename Op, typename... Arguments>
  Tensor make(DType dtype, Dims shape, Arguments... arguments) {
    mlir::Type type = findType(dtype, shape);
    if (!type)
      return wrap(mlir::Value());
    return infer(Op::create(*this, type, unwrap(arguments)...));
  }

private:
  static mlir::Value unwrap(Tensor tensor) { return tensor.value(); }
  template <typename T>
  static T unwrap(T argument) {
    return argument;
  }

  /// Null after any error.
  mlir::Type findType(DType dtype, Dims shape);
  Tensor infer(mlir::Operation *op);
  mlir::Value predicate(Tensor condition);

  bool hasFailed = false;
};

/// An op whose result type follows from its operands, of which `like` is one.
template <typename Op, typename... Arguments>
Tensor derive(Tensor like, Arguments... arguments) {
  return like.builder().make<Op>(like.dtype(), {}, arguments...);
}

llvm::SmallVector<mlir::Value> valuesOf(llvm::ArrayRef<Tensor> tensors);

//===------------------------------------------------------------------------------------------===//
// Pointwise
//===------------------------------------------------------------------------------------------===//

/// A tensor, or a number or a size that becomes a scalar of the other operand's type.
class Operand {
public:
  Operand(Tensor tensor) : tensor(tensor) {}
  Operand(double number) : number(number) {}
  Operand(Dim size) : size(std::move(size)) {}
  /// Both operands as tensors. At least one must be a tensor already.
  static std::pair<Tensor, Tensor> resolve(Operand lhs, Operand rhs);

private:
  Tensor like(Tensor other) const;

  Tensor tensor;
  std::optional<double> number;
  std::optional<Dim> size;
};

// A size and a float have no element type. Make one of them a tensor first.
template <std::floating_point T>
void operator*(const Dim &, T) = delete;
template <std::floating_point T>
void operator*(T, const Dim &) = delete;
template <std::floating_point T>
void operator/(const Dim &, T) = delete;
template <std::floating_point T>
void operator/(T, const Dim &) = delete;

Tensor unary(Unary function, Tensor x);
Tensor binary(Binary function, Operand lhs, Operand rhs);
Tensor compare(Comparison relation, Operand lhs, Operand rhs);
Tensor select(Tensor condition, Operand ifTrue, Operand ifFalse);
Tensor cast(Tensor x, DType dtype);
Tensor bitcast(Tensor x, DType dtype);
/// To the levels `[low, high]` of the type of `zero`.
Tensor quantize(Tensor x, Tensor scale, Tensor zero, Ties ties, int64_t low, int64_t high);
/// To all the levels of that type.
Tensor quantize(Tensor x, Tensor scale, Tensor zero, Ties ties = Ties::ToEven);
Tensor dequantize(Tensor x, Tensor scale, Tensor zero);
/// `x - zero` as the wider `dtype`. Unlike a `cast` it is not folded, so weights stay narrow.
Tensor widen(Tensor x, DType dtype, Tensor zero = {});
Tensor philox(Tensor key, Tensor counterLow, Tensor counterHigh, Tensor word);

inline Tensor operator-(Tensor x) { return unary(Unary::Neg, x); }
inline Tensor operator~(Tensor x) { return unary(Unary::Not, x); }
inline Tensor operator+(Operand a, Operand b) { return binary(Binary::Add, a, b); }
inline Tensor operator-(Operand a, Operand b) { return binary(Binary::Sub, a, b); }
inline Tensor operator*(Operand a, Operand b) { return binary(Binary::Mul, a, b); }
inline Tensor operator/(Operand a, Operand b) { return binary(Binary::Div, a, b); }
inline Tensor operator%(Operand a, Operand b) { return binary(Binary::Rem, a, b); }
inline Tensor operator&(Operand a, Operand b) { return binary(Binary::And, a, b); }
inline Tensor operator|(Operand a, Operand b) { return binary(Binary::Or, a, b); }
inline Tensor operator^(Operand a, Operand b) { return binary(Binary::Xor, a, b); }
inline Tensor operator<<(Operand a, Operand b) { return binary(Binary::Shl, a, b); }
inline Tensor operator>>(Operand a, Operand b) { return binary(Binary::Shr, a, b); }
inline Tensor operator<(Operand a, Operand b) { return compare(Comparison::Lt, a, b); }
inline Tensor operator<=(Operand a, Operand b) { return compare(Comparison::Le, a, b); }
inline Tensor operator>(Operand a, Operand b) { return compare(Comparison::Gt, a, b); }
inline Tensor operator>=(Operand a, Operand b) { return compare(Comparison::Ge, a, b); }
inline Tensor equal(Operand a, Operand b) { return compare(Comparison::Eq, a, b); }
inline Tensor notEqual(Operand a, Operand b) { return compare(Comparison::Ne, a, b); }
inline Tensor maximum(Operand a, Operand b) { return binary(Binary::Max, a, b); }
inline Tensor minimum(Operand a, Operand b) { return binary(Binary::Min, a, b); }
inline Tensor pow(Operand a, Operand b) { return binary(Binary::Pow, a, b); }
inline Tensor abs(Tensor x) { return unary(Unary::Abs, x); }
inline Tensor sign(Tensor x) { return unary(Unary::Sign, x); }
inline Tensor floor(Tensor x) { return unary(Unary::Floor, x); }
inline Tensor sqrt(Tensor x) { return unary(Unary::Sqrt, x); }
inline Tensor rsqrt(Tensor x) { return unary(Unary::Rsqrt, x); }
inline Tensor exp(Tensor x) { return unary(Unary::Exp, x); }
inline Tensor log(Tensor x) { return unary(Unary::Log, x); }
inline Tensor sin(Tensor x) { return unary(Unary::Sin, x); }
inline Tensor cos(Tensor x) { return unary(Unary::Cos, x); }
inline Tensor tanh(Tensor x) { return unary(Unary::Tanh, x); }
inline Tensor sigmoid(Tensor x) { return unary(Unary::Sigmoid, x); }

//===------------------------------------------------------------------------------------------===//
// Moving elements
//===------------------------------------------------------------------------------------------===//

/// One size may be -1, for whatever is left.
Tensor reshape(Tensor x, Dims shape);
/// Inserts an axis of size one, so that it becomes `axis`.
Tensor expandDims(Tensor x, int64_t axis);
/// The axes counted from the start, in ascending order, each once.
IntVector sortedAxes(Tensor x, Ints axes);
/// Removes axes of size one.
Tensor squeeze(Tensor x, Ints axes);
Tensor broadcast(Tensor x, Dims shape);
/// The shape that two shapes broadcast to, unless they do not at any values of their sizes.
std::optional<Shape> broadcastShapes(Dims lhs, Dims rhs);
/// `x`, with `shape` for its shape where the two are different formulas that may be equal. A call
/// in which they are not fails. Sizes that always differ stay, for the next op to report.
Tensor conform(Tensor x, Dims shape);
/// Of two sizes that must be equal, the one that is cheaper to conform to.
Dim agreedSize(const Dim &lhs, const Dim &rhs);
Tensor transpose(Tensor x, Ints permutation);
/// Moves axis `from` so that it becomes axis `to`.
Tensor moveAxis(Tensor x, int64_t from, int64_t to);
/// Swaps the last two axes.
inline Tensor transposed(Tensor x) { return moveAxis(x, -1, -2); }
/// `sizes[i]` elements along each axis, from `starts[i]`, `steps[i]` (by default 1) apart.
Tensor slice(Tensor x, Dims starts, Dims sizes, Ints steps = {});
Tensor sliceAxis(Tensor x, int64_t axis, Dim start, Dim size, int64_t step = 1);
Tensor reverse(Tensor x, Ints axes);
/// A negative amount of `low` or `high` cuts elements off.
Tensor pad(Tensor x, Operand value, Dims low, Dims high, Ints interior = {});
Tensor padAxis(Tensor x, Operand value, int64_t axis, Dim low, Dim high);
/// There must be at least one input.
Tensor concat(llvm::ArrayRef<Tensor> inputs, int64_t axis);
Tensor dynamicSlice(Tensor x, llvm::ArrayRef<Tensor> starts, Dims sizes);
Tensor updateSlice(Tensor x, Tensor update, llvm::ArrayRef<Tensor> starts);
Tensor gather(Tensor x, Tensor indices, int64_t axis);
Tensor scatter(Tensor x, Tensor indices, Tensor updates, int64_t axis,
               std::optional<Binary> combiner);

//===------------------------------------------------------------------------------------------===//
// Combining elements
//===------------------------------------------------------------------------------------------===//

/// The reduced axes keep a size of one. They may come in any order, and repeat.
Tensor reduce(Binary combiner, Tensor x, Ints axes);
inline Tensor sum(Tensor x, Ints axes) { return reduce(Binary::Add, x, axes); }
/// A scalar.
Tensor reduceAll(Binary combiner, Tensor x);
/// Undoes a broadcast from `shape` by adding up the copies.
Tensor sumTo(Tensor x, Dims shape);
Tensor scan(Binary combiner, Tensor x, int64_t axis, bool exclusive = false, bool reversed = false);
/// The indices of the largest elements along the last axis.
Tensor topK(Tensor x, Dim count);
/// The batch axes broadcast.
Tensor matmul(Tensor lhs, Tensor rhs);

//===------------------------------------------------------------------------------------------===//
// Sliding windows, over `[batch, space..., channels]`
//===------------------------------------------------------------------------------------------===//

/// `[batch, positions..., taps..., channels]`, with `padding` where a tap falls outside `x`.
Tensor windows(Tensor x, const Window &window, Operand padding = 0.0);
/// The transpose of `windows` on an input of `shape`.
Tensor overlapAdd(Tensor windows, const Window &window, Dims shape);
/// The filter's shape takes the place of `window.sizes`.
Tensor conv(Tensor x, Tensor filter, const Window &window);
Tensor convInputGradient(Tensor seed, Tensor filter, const Window &window, Dims inputShape);
Tensor convFilterGradient(Tensor seed, Tensor x, const Window &window, Dims filterShape);
Tensor pool(Binary combiner, Tensor x, const Window &window);
/// Of a window's equal maxima, the first gets the whole gradient. For `add`, only the shape of `x`
/// matters.
Tensor poolGradient(Binary combiner, Tensor seed, Tensor x, const Window &window);

//===------------------------------------------------------------------------------------------===//
// Composites
//===------------------------------------------------------------------------------------------===//

Tensor activation(Activation function, Tensor x);
Tensor leakyRelu(Tensor x, double alpha);
Tensor softmax(Tensor x);
Tensor logSoftmax(Tensor x);
Tensor fill(Tensor scalar, Dims shape);
Tensor zerosLike(Tensor x);
Tensor onesLike(Tensor x);
Tensor identity(Tensor x);
Tensor stopGradient(Tensor x);
Tensor surrogate(Tensor value, Tensor proxy);
/// `x`, as a value that no gradient may pass. `why` continues a sentence about the node, as in "has
/// no derivative: ...", and is the error if one would.
Tensor refuseGradient(Tensor x, const llvm::Twine &why);
/// The same, but only for a gradient that would go from `x` to one of `inputs`.
Tensor refuseGradient(Tensor x, llvm::ArrayRef<Tensor> inputs, const llvm::Twine &why);
/// `values`, of which there must be at least one, with `rule` in place of their derivatives. From
/// the gradient of each value, it makes that of each of `inputs`, or no tensor for none. It may use
/// any tensor that is in reach. If it fails, nothing that it built is left.
Tensors customGradient(llvm::ArrayRef<Tensor> values, llvm::ArrayRef<Tensor> inputs,
                       llvm::function_ref<Tensors(llvm::ArrayRef<Tensor>)> rule);
Tensors gradient(Tensor of, llvm::ArrayRef<Tensor> wrt);
Tensor jacobian(Tensor of, Tensor wrt, bool byRows = false);

} // namespace ingot

#endif
