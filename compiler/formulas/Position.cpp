#include "compiler/formulas/Position.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"

namespace ingot {

/// `a * b + c`. Numbers wrap around as they would in the compiled code.
static Dim multiplyAdd(const Dim &a, const Dim &b, const Dim &c) {
  if (!areFixed({a, b, c}))
    return a * b + c;
  auto bits = [](const Dim &number) { return static_cast<uint64_t>(number.value()); };
  return static_cast<int64_t>(bits(a) * bits(b) + bits(c));
}

static std::optional<Dim> findElement(Tensor x, int64_t index, SizeFinder &finder) {
  if (std::optional<Array> constant = finder.findConstant(x.value()))
    return constant->intAt(index);
  auto each = finder.findEach(x.value());
  return each ? (*each)[index] : std::nullopt;
}

/// Moves a position's variable to the input of the concatenation that its element comes from.
static bool stepThrough(ConcatOp concat, Position &position) {
  if (rankOf(concat) != 1)
    return false;
  for (mlir::Value input : concat.getInputs()) {
    position.variable = position.variable.builder().wrap(input);
    if (position.element < sizeOf(input).value())
      break;
    position.element -= sizeOf(input).value();
  }
  return true;
}

/// Takes a sum or a product with a known integer into a position's offset and scale.
static bool stepThrough(BinaryOp op, Position &position, SizeFinder &finder) {
  Builder &builder = position.variable.builder();
  Binary function = op.getFunction();
  Tensor lhs = builder.wrap(op.getLhs()), rhs = builder.wrap(op.getRhs());
  if (function != Binary::Sub && findElement(lhs, position.element, finder))
    std::swap(lhs, rhs);
  std::optional<Dim> known = findElement(rhs, position.element, finder);
  if (!known || !llvm::is_contained({Binary::Add, Binary::Sub, Binary::Mul}, function) ||
      (function == Binary::Mul && !known->isFixed()))
    return false;
  if (function == Binary::Mul)
    position.scale = multiplyAdd(position.scale, *known, 0).value();
  else
    position.offset = multiplyAdd(multiplyAdd(position.scale, function == Binary::Add ? 1 : -1, 0),
                                  *known, position.offset);
  position.variable = lhs;
  return true;
}

static bool stepBack(Position &position, SizeFinder &finder) {
  mlir::Operation *op = position.variable.value().getDefiningOp();
  if (auto concat = llvm::dyn_cast_if_present<ConcatOp>(op))
    return stepThrough(concat, position);
  if (auto arithmetic = llvm::dyn_cast_if_present<BinaryOp>(op))
    return stepThrough(arithmetic, position, finder);
  bool widens = llvm::isa_and_present<CastOp>(op) && dtypeOf(op->getOperand(0)) == DType::I32 &&
                position.variable.dtype() == DType::I64;
  if (!widens && !llvm::isa_and_present<ReshapeOp, IdentityOp>(op))
    return false;
  position.variable = position.variable.builder().wrap(op->getOperand(0));
  return true;
}

Position Position::of(Tensor vector, int64_t index, SizeFinder &finder) {
  if (!require(vector.builder(), isInteger(vector.dtype()),
               "needs integer positions, not " + nameOf(vector.dtype())))
    return {};
  // An unrolled loop counts by a chain of additions, which must not be walked for every slice.
  constexpr int kMaxSteps = 32;
  Position position = {.variable = vector, .element = index};
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    if (std::optional<Dim> known = findElement(position.variable, position.element, finder))
      return {multiplyAdd(position.scale, *known, position.offset)};
    if (!stepBack(position, finder))
      break;
  }
  return position;
}

Tensor Position::value(Builder &builder) const {
  if (isKnown())
    return builder.integer(DType::I64, offset);
  Tensor x = toIndices(sliceAt(flattened(variable), 0, element));
  x = scale == 1 ? x : x * builder.integer(DType::I64, scale);
  return offset == 0 ? x : x + builder.integer(DType::I64, offset);
}

std::optional<Dim> Position::distanceTo(const Position &other) const {
  if (variable.value() != other.variable.value() || element != other.element ||
      scale != other.scale)
    return std::nullopt;
  return multiplyAdd(offset, -1, other.offset);
}

llvm::SmallVector<Position, 4> positionsOf(Tensor integers, SizeFinder &finder) {
  Builder &builder = integers.builder();
  int64_t count = builder.fixed(integers.size(), "the length of its list");
  require(builder, count <= kMaxOutputs, "has a list that is too long: " + llvm::Twine(count));
  llvm::SmallVector<Position, 4> positions;
  for (int64_t index = 0; index < count && !builder.failed(); ++index)
    positions.push_back(Position::of(integers, index, finder));
  return positions;
}

} // namespace ingot
