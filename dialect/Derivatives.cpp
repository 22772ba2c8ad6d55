#include "dialect/Derivatives.h"

#include "dialect/Visit.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <numbers>

using mlir::Operation;

namespace ingot {

bool passesGradient(mlir::OpOperand &operand) {
  Operation *op = operand.getOwner();
  auto isReal = [](mlir::Value value) { return isFloat(dtypeOf(value)); };
  if (!isReal(operand.get()) || llvm::none_of(op->getResults(), isReal))
    return false;
  if (auto unary = mlir::dyn_cast<UnaryOp>(op))
    return !llvm::is_contained({Unary::Sign, Unary::Floor, Unary::Ceil, Unary::Round},
                               unary.getFunction());
  if (auto surrogate = mlir::dyn_cast<SurrogateOp>(op))
    return &operand == &surrogate.getProxyMutable();
  return !mlir::isa<StopGradientOp>(op) && !op->hasTrait<trait::ReadsOnlyType>();
}

Tensor unlessZero(Tensor factor, Tensor product) {
  // The derivative is still the product's, or a Hessian would vanish where a residual does.
  return surrogate(select(equal(factor, 0), 0, product), product);
}

Tensor sqrtGradient(Tensor y, Tensor seed) { return unlessZero(seed, seed * 0.5 / y); }
Tensor rsqrtGradient(Tensor y, Tensor seed) { return unlessZero(seed, seed * y * (y * y) * -0.5); }
Tensor reciprocalGradient(Tensor y, Tensor seed) { return unlessZero(seed, -seed * y * y); }

namespace {
/// The rules, with short names for the op's first operand, its result and the result's gradient.
class Rules {
public:
  Rules(Operation *op, Tensor seed)
      : builder(seed.builder()), operands(builder.wrap(op->getOperands())), x(operands.front()),
        y(builder.wrap(op->getResult(0))), seed(seed) {}

  //===----------------------------------------------------------------------------------------===//
  // Pointwise ops. Where it can, an activation's rule uses `y` rather than `x`, so that the
  // activation can stay fused with whatever makes `x`.
  //===----------------------------------------------------------------------------------------===//

  Tensors of(UnaryOp op) const { return {of(op.getFunction())}; }

  Tensor of(Unary function) const {
    constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;
    switch (function) {
    case Unary::Neg:
      return -seed;
    case Unary::Abs:
      return seed * sign(x);
    case Unary::Sqrt:
      return sqrtGradient(y, seed);
    case Unary::Rsqrt:
      return rsqrtGradient(y, seed);
    case Unary::Exp:
      return seed * y;
    case Unary::Expm1:
      return seed * exp(x);
    case Unary::Log:
      return seed / x;
    case Unary::Log1p:
      return seed / (1 + x);
    case Unary::Sin:
      return seed * cos(x);
    case Unary::Cos:
      return -seed * sin(x);
    case Unary::Tan:
      return seed * (1 + y * y);
    case Unary::Asin:
      return seed * rsqrt((1 - x) * (1 + x));
    case Unary::Acos:
      return -seed * rsqrt((1 - x) * (1 + x));
    case Unary::Atan:
      return seed / (1 + x * x);
    case Unary::Sinh:
      return seed * unary(Unary::Cosh, x);
    case Unary::Cosh:
      return seed * unary(Unary::Sinh, x);
    case Unary::Tanh:
      return seed * (1 - y * y);
    case Unary::Asinh:
      return seed / unary(Unary::Cosh, y);
    case Unary::Acosh:
      return seed / unary(Unary::Sinh, y);
    case Unary::Atanh:
      return seed / ((1 - x) * (1 + x));
    case Unary::Sigmoid:
      return seed * y * (1 - y);
    case Unary::Erf:
      return seed * kErfSlope * exp(-x * x);
    case Unary::Erfc:
      return seed * -kErfSlope * exp(-x * x);
    default:
      llvm_unreachable("no gradient passes through this function");
    }
  }

  Tensors of(BinaryOp op) const {
    Tensor a = operands[0], b = operands[1];
    switch (op.getFunction()) {
    case Binary::Add:
      return {seed, seed};
    case Binary::Sub:
      return {seed, -seed};
    case Binary::Mul:
      return {seed * b, seed * a};
    case Binary::Div:
      return {seed / b, -seed * (y / b)};
    case Binary::Rem:
      return {seed, -seed * unary(Unary::Round, (a - y) / b)};
    case Binary::Pow:
      // A zero exponent gives a constant, even where `a` to the power -1 is infinite.
      return {seed * b * pow(a, select(equal(a, 0) & equal(b, 0), 0, b - 1)),
              seed * y * log(select(a > 0, a, 1))};
    case Binary::Max:
      return route(a >= b);
    case Binary::Min:
      return route(a <= b);
    case Binary::Atan2: {
      Tensor scaled = seed / (a * a + b * b);
      return {scaled * b, -scaled * a};
    }
    default:
      llvm_unreachable("not a function of floats");
    }
  }

  Tensors of(ActivationOp op) const {
    switch (op.getFunction()) {
    case Activation::Relu:
      return {select(y > 0, seed, 0)};
    case Activation::Relu6:
      return {select((y > 0) & (y < 6), seed, 0)};
    case Activation::LeakyRelu: {
      double slope = op.getAlphaAttr().getValueAsDouble();
      return {select((slope > 0 ? y : x) > 0, seed, seed * slope)};
    }
    case Activation::Elu:
      return {select(y < 0, seed * (y + 1), seed)};
    case Activation::Selu:
      return {seed * select(y < 0, y + kSeluScale * kSeluAlpha, kSeluScale)};
    case Activation::Softplus:
      return {seed * sigmoid(x)};
    }
    llvm_unreachable("unknown activation");
  }

  Tensors of(SelectOp) const { return {{}, select(x, seed, 0), select(x, 0, seed)}; }
  Tensors of(CastOp) const { return {cast(seed, x.dtype())}; }
  Tensors of(BitcastOp) const { return {seed}; }
  Tensors of(DequantizeOp) const {
    return {isFloat(x.dtype()) ? cast(seed * operands[1], x.dtype()) : Tensor(),
            seed * dequantize(x, y.scalar(1), operands[2])};
  }
  Tensors of(IdentityOp) const { return {seed}; }
  Tensors of(SurrogateOp) const { return {{}, seed}; }

  //===----------------------------------------------------------------------------------------===//
  // Ops that move elements
  //===----------------------------------------------------------------------------------------===//

  Tensors of(ReshapeOp) const { return {reshape(seed, x.shape())}; }
  Tensors of(BroadcastOp) const { return {sumTo(seed, x.shape())}; }
  Tensors of(FillOp) const { return {sumTo(seed, {})}; }

  Tensors of(TransposeOp op) const {
    return {transpose(seed, mlir::invertPermutationVector(op.getPermutation()))};
  }

  Tensors of(SliceOp op) const {
    IntVector backwards, interior;
    Shape low, high;
    for (auto [axis, start, step] : llvm::enumerate(op.getStarts(), op.getSteps())) {
      if (step < 0)
        backwards.push_back(static_cast<int64_t>(axis));
      interior.push_back(std::abs(step) - 1);
      Dim count = y.shape()[axis], span = count + maximum(count - 1, 0) * interior.back();
      low.push_back(step < 0 ? start + 1 - span : start);
      high.push_back(x.shape()[axis] - low.back() - span);
    }
    return {pad(reverse(seed, backwards), 0, low, high, interior)};
  }

  Tensors of(PadOp op) const {
    auto steps = llvm::map_to_vector<6>(op.getInterior(), [](int64_t gap) { return gap + 1; });
    Tensor isInput = pad(builder.full(DType::Bool, x.shape(), 1), 0, op.getLow(), op.getHigh(),
                         op.getInterior());
    return {slice(seed, op.getLow(), x.shape(), steps), sumTo(select(isInput, 0, seed), {})};
  }

  Tensors of(ConcatOp op) const {
    Tensors parts;
    int64_t axis = op.getAxisAttr().getInt();
    Dim start;
    for (Tensor input : operands) {
      parts.push_back(sliceAxis(seed, axis, start, input.dim(axis)));
      start += input.dim(axis);
    }
    return parts;
  }

  Tensors of(WindowsOp op) const {
    return {
        overlapAdd(seed, unpadded(op.getSizes(), op.getStrides(), op.getDilations()), x.shape())};
  }

  Tensors of(OverlapAddOp op) const {
    size_t rank = op.getStrides().size();
    IntVector sizes = valuesOf(x.shape().slice(1 + rank, rank));
    return {windows(seed, unpadded(sizes, op.getStrides(), op.getDilations()))};
  }

  Tensors of(DynamicSliceOp) const { return {updateSlice(x.filled(0), seed, from(1))}; }

  Tensor into(DynamicSliceOp, Tensor total) const {
    return updateSlice(total, dynamicSlice(total, from(1), y.shape()) + seed, from(1));
  }

  Tensors of(UpdateSliceOp) const {
    Tensor update = operands[1];
    Tensor replaced = dynamicSlice(seed, from(2), update.shape());
    return {updateSlice(seed, update.filled(0), from(2)), replaced};
  }

  Tensors of(GatherOp op) const { return {into(op, x.filled(0))}; }

  Tensor into(GatherOp op, Tensor total) const {
    int64_t axis = op.getAxisAttr().getInt();
    Tensor clamped = minimum(maximum(signedIndices(), 0), x.dim(axis) - 1);
    return scatter(total, clamped, seed, axis, Binary::Add);
  }

  Tensors of(ScatterOp op) const {
    int64_t axis = op.getAxisAttr().getInt();
    Tensor indices = signedIndices(), updates = operands[2];
    auto picked = [&](Tensor whole) { return gather(whole, indices, axis); };
    auto combined = [&](Binary how, Tensor whole, Tensor parts) {
      return scatter(whole, indices, parts, axis, how);
    };
    Tensor counts = (indices >= 0) & (indices < x.dim(axis));
    auto gradients = [&](Tensor ofInput, Tensor ofUpdates) -> Tensors {
      Shape shape(indices.shape());
      shape.append(x.rank() - axis - 1, 1);
      return {ofInput, {}, select(reshape(counts, shape), ofUpdates, 0)};
    };

    std::optional<Binary> combiner = op.getCombiner();
    if (!combiner) {
      counts = counts & isLastOfEach(indices, x.dim(axis));
      // In this order the seed can be updated in place.
      Tensor replaced = picked(seed);
      return gradients(scatter(seed, indices, updates.filled(0), axis, combiner), replaced);
    }
    switch (*combiner) {
    case Binary::Add:
      return gradients(seed, picked(seed));
    case Binary::Sub:
      return gradients(seed, -picked(seed));
    case Binary::Max:
    case Binary::Min: {
      Tensor stays = equal(x, y), wins = equal(updates, picked(y));
      Tensor share = seed / combined(Binary::Add, number(stays), number(wins));
      return gradients(select(stays, share, 0), select(wins, picked(share), 0));
    }
    case Binary::Mul: {
      Tensor zeros = combined(Binary::Add, number(equal(x, 0)), number(equal(updates, 0)));
      Tensor rest = seed * combined(Binary::Mul, nonzero(x), nonzero(updates));
      auto byFactor = [&](Tensor factor, Tensor itsZeros, Tensor itsRest) {
        return select(equal(itsZeros, number(equal(factor, 0))), itsRest / nonzero(factor), 0);
      };
      return gradients(byFactor(x, zeros, rest), byFactor(updates, picked(zeros), picked(rest)));
    }
    default:
      return missing(op, combiner);
    }
  }

  //===----------------------------------------------------------------------------------------===//
  // Ops that combine elements
  //===----------------------------------------------------------------------------------------===//

  Tensors of(ReduceOp op) const {
    if (op.getCombiner() == Binary::Add)
      return {broadcast(seed, x.shape())};
    if (op.getCombiner() == Binary::Mul)
      return {seed * productOfOthers(op.getAxes())};
    Tensor wins = equal(x, y);
    Tensor ofLosers = select(notEqual(y, y), NAN, y.filled(0));
    return {select(wins, seed / sum(number(wins), op.getAxes()), ofLosers)};
  }

  Tensors of(ScanOp op) const {
    int64_t axis = op.getAxisAttr().getInt();
    auto sumOfLater = [&](Tensor terms) { return scan(Binary::Add, terms, axis, false, true); };
    if (op.getCombiner() == Binary::Add)
      return {sumOfLater(seed)};
    if (op.getCombiner() != Binary::Mul)
      return missing(op, op.getCombiner());
    // Dividing the products by `x` fails at a row's first zero, so that one is left out instead.
    Tensor isZero = equal(x, 0);
    Tensor isFirst = isZero & ~scan(Binary::Or, isZero, axis, /*exclusive=*/true);
    Tensor without = scan(Binary::Mul, select(isFirst, 1, x), axis);
    return {select(isFirst, sumOfLater(seed * without), sumOfLater(seed * y) / nonzero(x))};
  }

  Tensors of(MatMulOp) const {
    return {matmul(seed, transposed(operands[1])), matmul(transposed(x), seed)};
  }

  Tensors of(ConvOp op) const {
    Tensor filter = operands[1];
    return {convInputGradient(seed, filter, op.getWindow(), x.shape()),
            convFilterGradient(seed, x, op.getWindow(), filter.shape())};
  }

  Tensors of(PoolOp op) const {
    if (op.getCombiner() != Binary::Add && op.getCombiner() != Binary::Max)
      return missing(op, op.getCombiner());
    return {poolGradient(op.getCombiner(), seed, x, op.getWindow())};
  }

  Tensors of(SoftmaxOp op) const {
    return {op.getLog() ? seed - exp(y) * sum(seed, -1) : (seed - sum(seed * y, -1)) * y};
  }

  Tensors missing(Operation *op, std::optional<Binary> combiner = std::nullopt) const {
    builder.fail("has no derivative: there is no rule for '" + op->getName().getStringRef() +
                 (combiner ? " " + stringifyEnum(*combiner).str() : "") +
                 "'; put a StopGradient after it, or leave it out of what is differentiated");
    return {};
  }

private:
  llvm::ArrayRef<Tensor> from(size_t index) const { return llvm::ArrayRef(operands).slice(index); }
  Tensors route(Tensor first) const { return {select(first, seed, 0), select(first, 0, seed)}; }
  Tensor number(Tensor truth) const { return cast(truth, seed.dtype()); }
  static Tensor nonzero(Tensor factor) { return select(equal(factor, 0), 1, factor); }

  static Window unpadded(Ints sizes, Ints strides, Ints dilations) {
    Shape none(sizes.size(), 0);
    return {IntVector(sizes), IntVector(strides), IntVector(dilations), none, none};
  }

  /// The second operand, in a type that holds any size.
  Tensor signedIndices() const {
    Tensor indices = operands[1];
    if (indices.dtype() == DType::U64)
      indices = minimum(indices, kMaxElements);
    return indices.dtype() == DType::I32 && llvm::isInt<32>(x.size().highest())
               ? indices
               : cast(indices, DType::I64);
  }

  /// Whether no later index is the same, so that what is written there stays.
  Tensor isLastOfEach(Tensor indices, const Dim &size) const {
    if (indices.size() == 1)
      return builder.full(DType::Bool, indices.shape(), 1);
    Tensor order = reshape(builder.iota(DType::I64, indices.size(), 0), indices.shape());
    Tensor last = scatter(builder.full(DType::I64, size, 0), indices, order, 0, std::nullopt);
    return equal(gather(last, indices, 0), order);
  }

  /// For each element, the product of the others along `axes`, with no division by a zero.
  Tensor productOfOthers(Ints axes) const {
    Tensor others = x.filled(1), rest = x;
    for (int64_t axis : axes) {
      others = others * scan(Binary::Mul, rest, axis, /*exclusive=*/true) *
               scan(Binary::Mul, rest, axis, /*exclusive=*/true, /*reversed=*/true);
      rest = reduce(Binary::Mul, rest, axis);
    }
    return others;
  }

  Builder &builder;
  Tensors operands;
  Tensor x, y, seed;
};
} // namespace

Tensors backward(Operation *op, Tensor seed) {
  Rules rules(op, seed);
  std::optional<Tensors> found;
  visit(op, [&](auto typed) {
    if constexpr (requires { rules.of(typed); })
      found = rules.of(typed);
  });
  Tensors gradients = found ? *found : rules.missing(op);
  gradients.resize(op->getNumOperands());
  return gradients;
}

Tensor backwardInto(Operation *op, Tensor seed, Tensor total) {
  return llvm::TypeSwitch<Operation *, Tensor>(op)
      .Case<DynamicSliceOp, GatherOp>(
          [&](auto typed) { return Rules(op, seed).into(typed, total); })
      .Default(Tensor());
}

} // namespace ingot
