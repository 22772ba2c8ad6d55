// What each op asks of its operands, and the type that it gives. The builder and the verifier share
// these rules, so their messages speak to the author of a model.

#include "dialect/Ops.h"
#include "dialect/Winograd.h"

using namespace mlir;

namespace ingot {

template <typename... Parts>
static RankedTensorType reject(Operation *op, const Parts &...parts) {
  (emitError(op->getLoc()) << ... << parts);
  return nullptr;
}

static RankedTensorType typeOf(Value value) { return cast<RankedTensorType>(value.getType()); }
static std::string shapeText(Value value) { return toString(shapeOf(value)); }
static StringRef dtypeText(Value value) { return nameOf(dtypeOf(value)); }

/// A type with the elements of `like`, if there can be one of that shape. Sums and products of
/// sizes are never negative, but a few have no proof of it until they are clamped.
static RankedTensorType shaped(Operation *op, Value like, Dims shape) {
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return reject(op, "would give a tensor that ", *problem);
  auto clamp = [](const Dim &size) { return always(size >= 0) ? size : maximum(size, 0); };
  return tensorType(op->getContext(), dtypeOf(like), llvm::map_to_vector<6>(shape, clamp));
}

static bool sameElements(Operation *op, Value lhs, Value rhs) {
  return dtypeOf(lhs) == dtypeOf(rhs) ||
         reject(op, "cannot combine ", dtypeText(lhs), " with ", dtypeText(rhs));
}

static bool sameShapes(Operation *op) {
  for (Value operand : op->getOperands())
    if (shapeOf(operand) != shapeOf(op->getOperand(0)))
      return reject(op, "cannot combine ", shapeText(op->getOperand(0)), " with ",
                    shapeText(operand)) != nullptr;
  return true;
}

static bool hasAxis(Operation *op, Value value, int64_t axis) {
  return (axis >= 0 && axis < rankOf(value)) ||
         reject(op, "refers to axis ", axis, " of a tensor of shape ", shapeText(value));
}

static bool areIndices(Operation *op, Value indices) {
  return isInteger(dtypeOf(indices)) ||
         reject(op, "needs integer indices, not ", dtypeText(indices));
}

static RankedTensorType floatType(Operation *op, Value input) {
  return isFloat(dtypeOf(input)) ? typeOf(input)
                                 : reject(op, "needs floating-point input, not ", dtypeText(input));
}

static bool applies(Operation *op, Binary function, Value input) {
  DType dtype = dtypeOf(input);
  bool fits = dtype != DType::Bool;
  if (function == Binary::And || function == Binary::Or || function == Binary::Xor)
    fits = !isFloat(dtype);
  else if (function == Binary::Shl || function == Binary::Shr)
    fits = isInteger(dtype);
  else if (function == Binary::Atan2)
    fits = isFloat(dtype);
  return fits || reject(op, "cannot apply '", stringifyEnum(function), "' to ", nameOf(dtype));
}

static bool combines(Operation *op, Binary combiner, Value input) {
  if (!llvm::is_contained(
          {Binary::Add, Binary::Mul, Binary::Max, Binary::Min, Binary::And, Binary::Or}, combiner))
    return reject(op, "cannot combine elements by '", stringifyEnum(combiner), "'") != nullptr;
  return applies(op, combiner, input);
}

/// A larger window, stride or padding could make a size overflow.
constexpr int64_t kMaxAmount = int64_t{1} << 26;

/// Whether there are `count` values, none below `least` or too large.
static bool inRange(Ints values, int64_t count, int64_t least) {
  return std::ssize(values) == count &&
         llvm::all_of(values, [&](int64_t value) { return value >= least && value <= kMaxAmount; });
}

static bool isPadding(Dims amounts, int64_t count) {
  auto isValid = [](const Dim &amount) { return always(amount >= 0); };
  return std::ssize(amounts) == count && llvm::all_of(amounts, isValid) &&
         llvm::none_of(amounts, [](const Dim &amount) { return always(amount > kMaxAmount); });
}

LogicalResult verifyInferredType(Operation *op) {
  if (!llvm::all_of(op->getOperandTypes(), isTensorType) || !isTensorType(op->getResultTypes()[0]))
    return op->emitOpError("needs tensors whose sizes are numbers or formulas");
  RankedTensorType inferred = cast<TensorOp>(op).inferType();
  if (inferred && inferred != op->getResult(0).getType())
    return op->emitOpError("must have the result type ") << inferred;
  return success(inferred != nullptr);
}

RankedTensorType ConstantOp::inferType() {
  return dyn_cast<RankedTensorType>(getValue().getType());
}

RankedTensorType SizeOp::inferType() { return shaped(*this, getResult(), {}); }

RankedTensorType IotaOp::inferType() {
  return hasAxis(*this, getResult(), getAxis()) ? getType() : nullptr;
}

//===------------------------------------------------------------------------------------------===//
// Pointwise ops
//===------------------------------------------------------------------------------------------===//

RankedTensorType UnaryOp::inferType() {
  DType dtype = dtypeOf(getInput());
  bool fits = isFloat(dtype);
  if (getFunction() == Unary::Not)
    fits = !isFloat(dtype);
  else if (llvm::is_contained({Unary::Neg, Unary::Abs, Unary::Sign}, getFunction()))
    fits = dtype != DType::Bool;
  if (!fits)
    return reject(*this, "cannot apply '", stringifyEnum(getFunction()), "' to ", nameOf(dtype));
  return typeOf(getInput());
}

RankedTensorType BinaryOp::inferType() {
  bool fits = sameElements(*this, getLhs(), getRhs()) && sameShapes(*this) &&
              applies(*this, getFunction(), getLhs());
  return fits ? typeOf(getLhs()) : nullptr;
}

RankedTensorType CompareOp::inferType() {
  if (!sameElements(*this, getLhs(), getRhs()) || !sameShapes(*this))
    return nullptr;
  return tensorType(getContext(), DType::Bool, shapeOf(getLhs()));
}

RankedTensorType SelectOp::inferType() {
  if (dtypeOf(getCondition()) != DType::Bool)
    return reject(*this, "needs a boolean condition, not ", dtypeText(getCondition()));
  bool fits = sameElements(*this, getIfTrue(), getIfFalse()) && sameShapes(*this);
  return fits ? typeOf(getIfTrue()) : nullptr;
}

RankedTensorType CastOp::inferType() { return shaped(*this, getResult(), shapeOf(getInput())); }

RankedTensorType BitcastOp::inferType() {
  if (getType().getElementTypeBitWidth() != typeOf(getInput()).getElementTypeBitWidth())
    return reject(*this, "cannot read the bits of ", dtypeText(getInput()), " as ",
                  dtypeText(getResult()));
  return shaped(*this, getResult(), shapeOf(getInput()));
}

RankedTensorType QuantizeOp::inferType() {
  DType dtype = dtypeOf(getZero());
  if (!isInteger(dtype) || bytesOf(dtype) > bytesOf(DType::I16))
    return reject(*this, "quantises to integers of 8 or 16 bits, not ", nameOf(dtype));
  if (lowest() > highest() || lowest() < identityOf(Binary::Max, dtype).intAt(0) ||
      highest() > identityOf(Binary::Min, dtype).intAt(0))
    return reject(*this, "cannot clamp ", nameOf(dtype), " to [", lowest(), ",", highest(), "]");
  bool fits = floatType(*this, getInput()) && sameElements(*this, getInput(), getScale()) &&
              sameShapes(*this);
  return fits ? typeOf(getZero()) : nullptr;
}

RankedTensorType DequantizeOp::inferType() {
  DType from = dtypeOf(getInput()), to = dtypeOf(getScale());
  if (!isInteger(dtypeOf(getZero())))
    return reject(*this, "needs an integer zero point, not ", dtypeText(getZero()));
  if (isFloat(to) ? isNarrowFloat(to) || from == DType::Bool : !isInteger(from) || !isInteger(to))
    return reject(*this, "cannot scale ", nameOf(from), " by ", nameOf(to));
  return sameShapes(*this) ? typeOf(getScale()) : nullptr;
}

RankedTensorType NibblesOp::inferType() {
  if (dtypeOf(getInput()) != DType::I8 || !isSigned(dtypeOf(getResult())))
    return reject(*this, "takes int8, and gives signed integers");
  if (!hasAxis(*this, getInput(), getAxisAttr().getInt()))
    return nullptr;
  Shape shape(shapeOf(getInput()));
  shape[getAxis()] *= 2;
  return shaped(*this, getResult(), shape);
}

RankedTensorType PhiloxOp::inferType() {
  if (llvm::any_of(getOperands(), [](Value value) { return dtypeOf(value) != DType::U64; }))
    return reject(*this, "needs a uint64 key and counter");
  return sameShapes(*this) ? tensorType(getContext(), DType::U32, shapeOf(getKey())) : nullptr;
}

//===------------------------------------------------------------------------------------------===//
// Ops that move elements
//===------------------------------------------------------------------------------------------===//

RankedTensorType ReshapeOp::inferType() {
  if (sizeOf(getInput()) != sizeOf(getResult()))
    return reject(*this, "cannot reshape ", shapeText(getInput()), " to ", shapeText(getResult()));
  return shaped(*this, getInput(), shapeOf(getResult()));
}

RankedTensorType BroadcastOp::inferType() {
  Dims from = shapeOf(getInput()), to = shapeOf(getResult());
  auto repeats = [](const Dim &source, const Dim &target) {
    return source == 1 || source == target;
  };
  if (from.size() > to.size() || !llvm::equal(from, to.take_back(from.size()), repeats))
    return reject(*this, "cannot broadcast ", toString(from), " to ", toString(to));
  return shaped(*this, getInput(), to);
}

RankedTensorType TransposeOp::inferType() {
  IntVector sorted(getPermutation());
  llvm::sort(sorted);
  if (!llvm::equal(sorted, llvm::seq(rankOf(getInput()))))
    return reject(*this, "needs a permutation of the axes of ", shapeText(getInput()));
  Shape shape;
  for (int64_t axis : getPermutation())
    shape.push_back(shapeOf(getInput())[axis]);
  return shaped(*this, getInput(), shape);
}

RankedTensorType SliceOp::inferType() {
  Dims from = shapeOf(getInput()), counts = shapeOf(getResult());
  if (!llvm::all_equal({from.size(), counts.size(), getStarts().size(), getSteps().size()}))
    return reject(*this, "needs a start and a size for each axis of ", toString(from));
  for (auto [size, count, start, step] : llvm::zip(from, counts, getStarts(), getSteps())) {
    auto [lowest, highest] = endsOfSlice(start, count, step);
    if (count != 0 && (step == 0 || !always(lowest >= 0) || !always(highest < size)))
      return reject(*this, describeBadSlice(start, count, size));
  }
  return shaped(*this, getInput(), counts);
}

/// The shape `[batch, positions...]` of a window that slides over `input`.
static std::optional<Shape> slide(Operation *op, Dims input, const Window &window) {
  int64_t rank = std::ssize(input) - 2;
  if (rank < 1 || window.rank() != rank) {
    reject(op, "needs an input with ", window.rank() + 2, " axes, not ", toString(input));
    return std::nullopt;
  }
  if (!inRange(window.sizes, rank, 1) || !inRange(window.strides, rank, 1) ||
      !inRange(window.dilations, rank, 1) || !isPadding(window.low, rank) ||
      !isPadding(window.high, rank)) {
    reject(op, "needs a positive window size, stride and dilation, and no negative padding");
    return std::nullopt;
  }
  Shape shape = window.positions(input.slice(1, rank));
  shape.insert(shape.begin(), input.front());
  return shape;
}

static std::optional<Shape> windowsShape(Operation *op, Dims input, Ints sizes, Ints strides,
                                         Ints dilations) {
  Shape none(sizes.size(), 0);
  std::optional<Shape> shape =
      slide(op, input, {IntVector(sizes), IntVector(strides), IntVector(dilations), none, none});
  if (shape) {
    llvm::append_range(*shape, sizes);
    shape->push_back(input.back());
  }
  return shape;
}

RankedTensorType WindowsOp::inferType() {
  auto shape = windowsShape(*this, shapeOf(getInput()), getSizes(), getStrides(), getDilations());
  return shape ? shaped(*this, getInput(), *shape) : nullptr;
}

RankedTensorType OverlapAddOp::inferType() {
  Dims input = shapeOf(getInput()), result = shapeOf(getResult());
  size_t rank = getStrides().size();
  if (input.size() == 2 * rank + 2 && areFixed(input.slice(1 + rank, rank))) {
    IntVector sizes = valuesOf(input.slice(1 + rank, rank));
    auto shape = windowsShape(*this, result, sizes, getStrides(), getDilations());
    if (!shape)
      return nullptr;
    if (Dims(*shape) == input)
      return shaped(*this, getInput(), result);
  }
  return reject(*this, "cannot add windows of shape ", toString(input), " into ", toString(result));
}

RankedTensorType PadOp::inferType() {
  int64_t rank = rankOf(getInput());
  if (!isPadding(getLow(), rank) || !isPadding(getHigh(), rank) || !inRange(getInterior(), rank, 0))
    return reject(*this, "needs valid amounts of padding for each axis of ", shapeText(getInput()));
  if (rankOf(getValue()) != 0)
    return reject(*this, "must pad with a scalar, not ", shapeText(getValue()));
  Shape shape(shapeOf(getInput()));
  for (auto [size, low, high, interior] : llvm::zip(shape, getLow(), getHigh(), getInterior()))
    size += low + high + (interior == 0 ? 0 : maximum(size - 1, 0) * interior);
  return sameElements(*this, getInput(), getValue()) ? shaped(*this, getInput(), shape) : nullptr;
}

RankedTensorType ConcatOp::inferType() {
  if (getInputs().empty())
    return reject(*this, "needs at least one input");
  Value first = getInputs().front();
  if (!hasAxis(*this, first, getAxis()))
    return nullptr;
  Shape shape(shapeOf(first));
  Dim total;
  for (Value input : getInputs()) {
    if (rankOf(input) == rankOf(first))
      shape[getAxis()] = shapeOf(input)[getAxis()];
    if (shapeOf(input) != Dims(shape))
      return reject(*this, "cannot join ", shapeText(first), " and ", shapeText(input),
                    " along axis ", getAxis());
    if (!sameElements(*this, first, input))
      return nullptr;
    total += shape[getAxis()];
  }
  shape[getAxis()] = total;
  return shaped(*this, first, shape);
}

static bool holdsBlock(Operation *op, Value input, Dims block, ValueRange starts) {
  if (!llvm::equal(block, shapeOf(input), [](Dim part, Dim all) { return possibly(part <= all); }))
    return reject(op, "cannot fit a block of ", toString(block), " in ", shapeText(input)) !=
           nullptr;
  if (starts.size() != block.size() || llvm::any_of(starts, rankOf))
    return reject(op, "needs a scalar start for each axis of ", shapeText(input)) != nullptr;
  return llvm::all_of(starts, [&](Value start) { return areIndices(op, start); });
}

RankedTensorType DynamicSliceOp::inferType() {
  Dims block = shapeOf(getResult());
  return holdsBlock(*this, getInput(), block, getStarts()) ? shaped(*this, getInput(), block)
                                                           : nullptr;
}

RankedTensorType UpdateSliceOp::inferType() {
  bool fits = sameElements(*this, getInput(), getUpdate()) &&
              holdsBlock(*this, getInput(), shapeOf(getUpdate()), getStarts());
  return fits ? typeOf(getInput()) : nullptr;
}

static RankedTensorType gatheredType(Operation *op, Value input, Value indices, int64_t axis) {
  if (!hasAxis(op, input, axis) || !areIndices(op, indices))
    return nullptr;
  Shape shape(shapeOf(input).take_front(axis));
  llvm::append_range(shape, shapeOf(indices));
  llvm::append_range(shape, shapeOf(input).drop_front(axis + 1));
  return shaped(op, input, shape);
}

RankedTensorType GatherOp::inferType() {
  RankedTensorType type = gatheredType(*this, getInput(), getIndices(), getAxis());
  if (type && always(sizeOf(type) > 0) && sizeOf(getInput()) == 0)
    return reject(*this, "cannot pick elements from an empty tensor");
  return type;
}

RankedTensorType ScatterOp::inferType() {
  RankedTensorType updates = gatheredType(*this, getInput(), getIndices(), getAxis());
  if (!updates || !sameElements(*this, getInput(), getUpdates()) ||
      (getCombiner() && !applies(*this, *getCombiner(), getInput())))
    return nullptr;
  if (updates != getUpdates().getType())
    return reject(*this, "needs updates of shape ", toString(shapeOf(updates)), ", not ",
                  shapeText(getUpdates()));
  return typeOf(getInput());
}

//===------------------------------------------------------------------------------------------===//
// Ops that combine elements
//===------------------------------------------------------------------------------------------===//

RankedTensorType ReduceOp::inferType() {
  if (!llvm::is_sorted(getAxes(), std::less_equal<>()))
    return reject(*this, "needs its axes in ascending order");
  Shape shape(shapeOf(getInput()));
  for (int64_t axis : getAxes()) {
    if (!hasAxis(*this, getInput(), axis))
      return nullptr;
    shape[axis] = 1;
  }
  return combines(*this, getCombiner(), getInput()) ? shaped(*this, getInput(), shape) : nullptr;
}

RankedTensorType ScanOp::inferType() {
  bool fits = hasAxis(*this, getInput(), getAxis()) && combines(*this, getCombiner(), getInput());
  return fits ? typeOf(getInput()) : nullptr;
}

RankedTensorType TopKOp::inferType() {
  Shape shape(shapeOf(getInput()));
  Dim count = getCount();
  if (shape.empty() || !always(count >= 0) || !always(count <= shape.back()))
    return reject(*this, "cannot take the ", toString(count), " largest along the last axis of ",
                  toString(shape));
  shape.back() = count;
  return tensorType(getContext(), DType::I32, shape);
}

/// The type of `lhs` times a right operand of shape `right`, with the elements of `like`.
static RankedTensorType productType(Operation *op, Value lhs, Dims right, Value like) {
  Shape shape(shapeOf(lhs));
  if (shape.size() < 2 || shape.size() != right.size() ||
      Dims(shape).drop_back(2) != right.drop_back(2) || shape.back() != right.end()[-2])
    return reject(op, "cannot multiply ", toString(shape), " by ", toString(right));
  shape.back() = right.back();
  bool fits =
      like != lhs || (sameElements(op, lhs, op->getOperand(1)) && applies(op, Binary::Mul, lhs));
  return fits ? shaped(op, like, shape) : nullptr;
}

RankedTensorType MatMulOp::inferType() {
  return productType(*this, getLhs(), shapeOf(getRhs()), getLhs());
}

RankedTensorType PackedMatMulOp::inferType() {
  Dims packed = shapeOf(getRhs()), result = shapeOf(getResult());
  if (packed.size() < 3 || result.empty() || !packed.back().isFixed() || groupSize() < 1 ||
      packed.back() % groupSize() != 0 || !always(result.back() <= packed.end()[-3] * panelWidth()))
    return reject(*this, "needs panels for all the columns of ", toString(result));
  Shape right(packed.drop_back(3));
  right.append({packed.end()[-2] * groupSize(), result.back()});
  auto isNarrower = [](Value value) {
    return isInteger(dtypeOf(value)) && bytesOf(dtypeOf(value)) < bytesOf(DType::I32);
  };
  bool widens = dtypeOf(getResult()) == DType::I32 && llvm::all_of(getOperands(), isNarrower);
  if (!llvm::isPowerOf2_64(getGroup()) || (!widens && groupSize() != 1))
    return reject(*this, "takes groups only of narrow integers, and of a power of two");
  return productType(*this, getLhs(), right, widens ? Value(getResult()) : getLhs());
}

RankedTensorType ConvOp::inferType() {
  Dims input = shapeOf(getInput()), filter = shapeOf(getFilter());
  if (!areFixed(filter) || (!input.empty() && !input.back().isFixed()))
    return reject(*this,
                  "needs its channels and its filter's shape at compile time, but convolves ",
                  toString(input), " with ", toString(filter));
  if (filter.size() < 3 || filter.size() != input.size() || filter.end()[-2] == 0 ||
      input.back() == 0 || input.back() % filter.end()[-2] != 0 || filter.back() % getGroups() != 0)
    return reject(*this, "cannot convolve ", toString(input), " with a filter of ",
                  toString(filter));
  std::optional<Shape> shape = slide(*this, input, getWindow());
  if (!shape || !sameElements(*this, getInput(), getFilter()) ||
      !applies(*this, Binary::Mul, getInput()))
    return nullptr;
  shape->push_back(filter.back());
  return shaped(*this, getInput(), *shape);
}

RankedTensorType WinogradInputOp::inferType() {
  Dims tiles = shapeOf(getTiles());
  if (tiles.size() != 4 || tiles[1] != tiles[2] || !tiles[1].isFixed() ||
      !Winograd::hasTile(tiles[1].value() - Winograd::kTaps + 1))
    return reject(*this, "cannot transform tiles of shape ", toString(tiles));
  Dim room = rankOf(getResult()) == 3 ? shapeOf(getResult())[1] : 0;
  return shaped(*this, getTiles(), {tiles[1] * tiles[2], maximum(room, tiles[0]), tiles[3]});
}

RankedTensorType WinogradOutputOp::inferType() {
  Dims result = shapeOf(getResult());
  auto tile = static_cast<int64_t>(getTile());
  if (result.size() == 4 && Winograd::hasTile(tile)) {
    int64_t span = Winograd::spanOf(tile);
    Dim tiles = ceilDiv(result[1], tile) * ceilDiv(result[2], tile);
    if (shapeOf(getProducts()) == Dims{span * span, result[0] * tiles, result[3]})
      return shaped(*this, getProducts(), result);
  }
  return reject(*this, "cannot transform ", shapeText(getProducts()), " to ", toString(result));
}

RankedTensorType PoolOp::inferType() {
  std::optional<Shape> shape = slide(*this, shapeOf(getInput()), getWindow());
  if (!shape || !combines(*this, getCombiner(), getInput()))
    return nullptr;
  shape->push_back(shapeOf(getInput()).back());
  return shaped(*this, getInput(), *shape);
}

//===------------------------------------------------------------------------------------------===//
// Composites, effects and regions
//===------------------------------------------------------------------------------------------===//

RankedTensorType ActivationOp::inferType() {
  if (getAlpha().has_value() != (getFunction() == Activation::LeakyRelu))
    return reject(*this, "has a slope exactly if it is a leaky relu");
  bool clamps = getFunction() == Activation::Relu || getFunction() == Activation::Relu6;
  return clamps && isInteger(dtypeOf(getInput())) ? typeOf(getInput())
                                                  : floatType(*this, getInput());
}

RankedTensorType SoftmaxOp::inferType() {
  return hasAxis(*this, getInput(), 0) ? floatType(*this, getInput()) : nullptr;
}

RankedTensorType FillOp::inferType() {
  if (rankOf(getValue()) != 0)
    return reject(*this, "must fill with a scalar, not ", shapeText(getValue()));
  return shaped(*this, getValue(), shapeOf(getResult()));
}

RankedTensorType ZerosLikeOp::inferType() { return typeOf(getInput()); }
RankedTensorType OnesLikeOp::inferType() { return typeOf(getInput()); }
RankedTensorType IdentityOp::inferType() { return typeOf(getInput()); }
RankedTensorType StopGradientOp::inferType() { return typeOf(getInput()); }
RankedTensorType NoDerivativeOp::inferType() { return typeOf(getValue()); }

RankedTensorType SurrogateOp::inferType() {
  bool fits = sameElements(*this, getValue(), getProxy()) && sameShapes(*this);
  return fits ? typeOf(getValue()) : nullptr;
}

RankedTensorType JacobianOp::inferType() {
  Shape shape(shapeOf(getOf()));
  Dims by = shapeOf(getWrt());
  if (getRows() && (shape.empty() || by.empty() || shape.front() != by.front())) {
    mlir::emitError(getLoc()) << "has no derivatives row by row: " << toString(shape) << " and "
                              << toString(by) << " do not start with the same batch";
    return {};
  }
  llvm::append_range(shape, by.drop_front(getRows() ? 1 : 0));
  return shaped(*this, getWrt(), shape);
}

LogicalResult GradientOp::verify() {
  if (!llvm::equal(getWrt().getTypes(), getResultTypes()))
    return emitOpError("must give a gradient of the type of each 'wrt'");
  return success();
}

LogicalResult CustomGradientOp::verifyRegions() {
  if (!llvm::equal(getValues().getTypes(), getResultTypes()))
    return emitOpError("must give a result of the type of each value");
  SmallVector<Type> arguments(getResultTypes());
  llvm::append_range(arguments, getCaptures().getTypes());
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || !llvm::equal(getBody()->getArgumentTypes(), arguments) ||
      !llvm::equal(yield.getOperandTypes(), getInputs().getTypes()))
    return emitOpError("must have a rule that takes its results' gradients and its captures, and "
                       "yields its inputs' gradients");
  return success();
}

static LogicalResult verifyCondition(Operation *op, Value condition) {
  DType boolean = isa<MemRefType>(condition.getType()) ? DType::I8 : DType::Bool;
  if (dtypeOf(condition) != boolean || sizeOf(condition) != 1)
    return op->emitOpError("needs one boolean");
  return success();
}

LogicalResult DefineSizeOp::verify() {
  if (getSize().name().empty() || dtypeOf(getValue()) != DType::I64 || sizeOf(getValue()) != 1)
    return emitOpError("needs a name, and one 'i64' as its value");
  return success();
}

LogicalResult CheckOp::verify() { return verifyCondition(*this, getCondition()); }
LogicalResult PredicateOp::verify() { return verifyCondition(*this, getCondition()); }

LogicalResult FusionOp::verifyRegions() {
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || !llvm::equal(getBody()->getArgumentTypes(), getOperandTypes()) ||
      !llvm::equal(yield.getOperandTypes(), getResultTypes()))
    return emitOpError("must have a body that takes its inputs and yields its results");
  return success();
}

} // namespace ingot
