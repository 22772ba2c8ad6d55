#include "compiler/formulas/DataSizes.h"

#include "compiler/formulas/Common.h"

#include "llvm/ADT/DenseSet.h"

using llvm::Twine;
using mlir::Operation;
using mlir::Value;

namespace ingot {

/// Whether two values come from the same values by the same ops (value numbering).
static bool areComputedAlike(Value first, Value second) {
  llvm::DenseSet<std::pair<Value, Value>> seen;
  for (llvm::SmallVector<std::pair<Value, Value>> pending = {{first, second}}; !pending.empty();) {
    auto [one, other] = pending.pop_back_val();
    if (one == other || !seen.insert({one, other}).second)
      continue;
    Operation *a = one.getDefiningOp(), *b = other.getDefiningOp();
    if (!llvm::isa_and_present<TensorOp>(a) || !b || a->getName() != b->getName() ||
        one.getType() != other.getType() || a->getNumOperands() != b->getNumOperands() ||
        a->getAttrDictionary() != b->getAttrDictionary())
      return false;
    for (auto [x, y] : llvm::zip(a->getOperands(), b->getOperands()))
      pending.emplace_back(x, y);
  }
  return true;
}

/// An earlier definition of the same size, whose name is still valid at `definition`.
static DefineSizeOp findTwin(DefineSizeOp definition) {
  for (Operation *inner = definition; inner && !llvm::isa<mlir::func::FuncOp>(inner);
       inner = inner->getParentOp())
    for (Operation *op = inner->getPrevNode(); op; op = op->getPrevNode())
      if (auto earlier = llvm::dyn_cast<DefineSizeOp>(op);
          earlier && areComputedAlike(earlier.getValue(), definition.getValue()))
        return earlier;
  return nullptr;
}

static std::optional<Dim> findSize(Tensor count) {
  std::optional<Shape> known = SizeFinder().find(count.value());
  return known && known->size() == 1 ? std::optional(known->front()) : std::nullopt;
}

/// The least and the greatest value that the ops of an integer allow.
static std::pair<double, double> findRange(Tensor count) {
  Tensor negated = 0 - cast(count, DType::I64);
  if (!negated)
    return {0, 0};
  ConstantFinder constants;
  return {-findUpperBound(negated.value(), constants), findUpperBound(count.value(), constants)};
}

Dim countedSize(Tensor count, const Dim &limit) {
  if (std::optional<Dim> known = findSize(count))
    return maximum(minimum(*known, limit), 0);
  Builder &builder = count.builder();
  Dim size = builder.defineSize(count, limit);
  if (size.isFixed())
    return size;
  auto definition = llvm::cast<DefineSizeOp>(*std::prev(builder.getInsertionPoint()));
  DefineSizeOp twin = findTwin(definition);
  if (!twin)
    return size;
  definition.erase();
  return twin.getSize();
}

Dim checkedSize(Tensor count, const Dim &limit, const Twine &message) {
  count = toIndices(count);
  if (std::optional<Dim> known = findSize(count)) {
    count.builder().require((*known >= 0) & (*known <= limit), message);
    return *known;
  }
  count.builder().check((count >= 0) & (count <= limit), message);
  return countedSize(count, limit);
}

Dim unlimitedSize(Tensor count, const Dim &usual) {
  Builder &builder = count.builder();
  count = toIndices(count);
  if (std::optional<Dim> known = findSize(count))
    return builder.notNegative(*known);
  builder.check(count >= 0, "would give a tensor that has a negative size");
  // A number, so that the error can state it.
  int64_t room = std::max(usual.isBounded() ? usual.highest() : 0, builder.maxSize);
  if (double most = findRange(count).second; most <= static_cast<double>(room))
    return countedSize(count, static_cast<int64_t>(std::max(most, 0.0)));
  builder.check(count <= Dim(room), "needs a size of more than " + Twine(room) +
                                        ", which is all that there is room for; raise --max-size");
  return countedSize(count, room);
}

Shape toSizes(Tensor integers, SizeFinder &finder) {
  // Such as a count of bins whose least and greatest length are the same.
  if (integers && integers.size() == 1 && !finder.find(integers.value()))
    if (auto [least, most] = findRange(integers); least == most && most <= kMaxElements)
      return {static_cast<int64_t>(most)};
  return finder.define(integers);
}

void ensure(Tensor condition, const Twine &message, SizeFinder &finder) {
  std::optional<Shape> flags =
      condition.dtype() == DType::Bool ? finder.find(condition.value()) : std::nullopt;
  Condition holds = flags.has_value();
  for (const Dim &flag : flags.value_or(Shape()))
    holds = holds & (flag > 0);
  // What never holds is no error until a call gets there.
  if (never(holds))
    condition.builder().check(condition, message);
  else
    condition.builder().require(holds, message);
}

void ensure(Tensor condition, const Twine &message) {
  SizeFinder finder;
  ensure(condition, message, finder);
}

Tensor completeShape(Tensor sizes, Tensor total) {
  sizes = toIndices(sizes);
  Tensor isOpen = equal(sizes, -1);
  sizes = select(isOpen, total / reduceAll(Binary::Mul, select(isOpen, 1, sizes)), sizes);
  ensure(reduceAll(Binary::And, sizes >= 0) & equal(reduceAll(Binary::Mul, sizes), total) &
             (reduceAll(Binary::Add, cast(isOpen, DType::I64)) <= 1),
         "cannot reshape its input to the shape that it is given");
  return sizes;
}

} // namespace ingot
