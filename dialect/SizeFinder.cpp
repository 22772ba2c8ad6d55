#include "dialect/SizeFinder.h"

#include "dialect/Sizes.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace ingot {

/// Room for the paddings of a tensor of the highest rank, twice over.
constexpr int64_t kMaxEntries = 4 * kMaxRank;
/// Scales such as 0.5 or 1.25 are exact, and 0.7 is not.
constexpr int64_t kMaxDenominator = 1 << 10;

static bool isSmall(Value value) {
  return isa<RankedTensorType>(value.getType()) && hasFixedShape(value) &&
         sizeOf(value).value() <= kMaxEntries;
}

/// The pointwise ops on formulas. Each gives nothing unless the op's result is exactly that
/// formula.
struct SizeArithmetic {
  using Fraction = SizeFinder::Fraction;
  using Result = std::optional<Fraction>;

  /// A quotient such as `n / 3.0` is rounded, but not so far as to cross an integer.
  static bool isExact(const Fraction &x) { return llvm::isPowerOf2_64(x.denominator); }

  static Result ifHeldBy(MLIRContext *context, DType dtype, Result x) {
    if (!x || x->denominator > kMaxDenominator)
      return std::nullopt;
    // No batch is too large for 32 bits, but one may well be for fewer.
    if (!x->numerator.isBounded() && bytesOf(dtype) >= 4)
      return x;
    int64_t lowest = x->numerator.lowest(), highest = x->numerator.highest();
    if (isFloat(dtype)) {
      int64_t limit = int64_t{1} << llvm::APFloat::semanticsPrecision(semanticsOf(context, dtype));
      return -limit < lowest && highest < limit ? x : std::nullopt;
    }
    // The last bit of 64 is left alone, since a `Dim` saturates where the op would wrap.
    int64_t bits = std::min<int64_t>(bytesOf(dtype) * 8, 63);
    bool fits = isUnsigned(dtype) ? lowest >= 0 && llvm::isUIntN(bits - bits / 63, highest)
                                  : llvm::isIntN(bits, lowest) && llvm::isIntN(bits, highest);
    return fits ? x : std::nullopt;
  }

  static Result of(const Array &array, int64_t index) {
    if (!isFloat(array.dtype())) {
      int64_t number = array.intAt(index);
      return number < 0 && isUnsigned(array.dtype()) ? Result() : Fraction{number};
    }
    for (int64_t denominator = 1; denominator <= kMaxDenominator; denominator *= 2) {
      double scaled = array.doubleAt(index) * static_cast<double>(denominator);
      if (std::abs(scaled) < kMaxElements && scaled == std::floor(scaled))
        return Fraction{static_cast<int64_t>(scaled), denominator};
    }
    return std::nullopt;
  }

  /// Rounds towards zero.
  static Dim truncate(const Dim &dividend, const Dim &divisor) {
    return maximum(dividend, 0) / divisor - maximum(-dividend, 0) / divisor;
  }

  static Result cast(const Fraction &x, DType dtype) {
    if (dtype == DType::Bool)
      return Fraction{(!equal(x.numerator, 0)).indicator()};
    if (isFloat(dtype))
      return isExact(x) ? Result(x) : std::nullopt;
    return Fraction{truncate(x.numerator, x.denominator)};
  }

  static Result apply(Unary function, const Fraction &x, DType dtype) {
    auto [n, d] = x;
    switch (function) {
    case Unary::Neg:
      return Fraction{-n, d};
    case Unary::Abs:
      return Fraction{maximum(n, -n), d};
    case Unary::Sign:
      return Fraction{minimum(maximum(n, -1), 1)};
    case Unary::Not:
      return dtype == DType::Bool ? Fraction{1 - n} : Result();
    case Unary::Floor:
      return Fraction{n / d};
    case Unary::Ceil:
      return Fraction{ceilDiv(n, d)};
    default:
      return std::nullopt;
    }
  }

  static Result divide(const Fraction &x, const Fraction &y, DType dtype) {
    if (isFloat(dtype))
      return y.numerator.isFixed() && y.numerator.value() > 0
                 ? Fraction{x.numerator * y.denominator, x.denominator * y.numerator.value()}
                 : Result();
    if (always(y.numerator < 0))
      return Fraction{-truncate(x.numerator, -y.numerator)};
    return always(y.numerator >= 0) ? Fraction{truncate(x.numerator, y.numerator)} : Result();
  }

  static Result apply(Binary function, const Fraction &x, const Fraction &y, DType dtype) {
    if (!isExact(x) || !isExact(y))
      return std::nullopt;
    int64_t d = std::max(x.denominator, y.denominator);
    Dim a = x.numerator * (d / x.denominator), b = y.numerator * (d / y.denominator);
    bool isBool = dtype == DType::Bool;
    switch (function) {
    case Binary::Add:
      return Fraction{a + b, d};
    case Binary::Sub:
      return Fraction{a - b, d};
    case Binary::Mul:
      return Fraction{x.numerator * y.numerator, x.denominator * y.denominator};
    case Binary::Div:
      return divide(x, y, dtype);
    case Binary::Rem: {
      Result quotient = isFloat(dtype) || possibly(equal(b, 0)) ? Result() : divide(x, y, dtype);
      return quotient ? Fraction{a - quotient->numerator * b} : Result();
    }
    case Binary::Max:
      return Fraction{maximum(a, b), d};
    case Binary::Min:
      return Fraction{minimum(a, b), d};
    case Binary::And:
      return isBool ? Fraction{minimum(a, b)} : Result();
    case Binary::Or:
      return isBool ? Fraction{maximum(a, b)} : Result();
    case Binary::Xor:
      return isBool ? Fraction{maximum(a - b, b - a)} : Result();
    default:
      return std::nullopt;
    }
  }

  static Result compare(Comparison relation, const Fraction &x, const Fraction &y) {
    if (!isExact(x) || !isExact(y))
      return std::nullopt;
    Dim a = x.numerator * y.denominator, b = y.numerator * x.denominator;
    if (relation == Comparison::Gt || relation == Comparison::Le)
      std::swap(a, b);
    bool isOrder = relation != Comparison::Eq && relation != Comparison::Ne;
    Dim holds = (isOrder ? a < b : equal(a, b)).indicator();
    bool isNegated = llvm::is_contained({Comparison::Ne, Comparison::Le, Comparison::Ge}, relation);
    return Fraction{isNegated ? 1 - holds : holds};
  }

  static Result apply(Operation *op, ArrayRef<Fraction> x) {
    DType dtype = dtypeOf(op->getResult(0));
    Result result =
        llvm::TypeSwitch<Operation *, Result>(op)
            .Case([&](UnaryOp unary) { return apply(unary.getFunction(), x[0], dtype); })
            .Case([&](BinaryOp binary) { return apply(binary.getFunction(), x[0], x[1], dtype); })
            .Case([&](CompareOp test) { return compare(test.getRelation(), x[0], x[1]); })
            .Case([&](CastOp) { return cast(x[0], dtype); })
            .Case([&](SelectOp) -> Result {
              Result gap = apply(Binary::Sub, x[1], x[2], dtype);
              return gap ? apply(Binary::Add, x[2],
                                 {gap->numerator * x[0].numerator, gap->denominator}, dtype)
                         : gap;
            })
            .Default(Result());
    return ifHeldBy(op->getContext(), dtype, result);
  }

  /// A scatter that has a combiner. TFLite's converter merges an einsum's axes by a segment product
  /// of the shape.
  static void accumulate(ScatterOp op, const SizeFinder &finder, SizeFinder::Entries &result) {
    const SizeFinder::Entries &indices = finder.entries.at(op.getIndices());
    if (!llvm::all_of(indices, [](auto &at) { return at.known && at.known->numerator.isFixed(); }))
      return;
    for (auto [entry, initial] : llvm::zip_equal(result, finder.entries.at(op.getInput())))
      entry.known = initial.known;
    DType dtype = dtypeOf(op.getInput());
    Ints shape = fixedShapeOf(op.getInput()).drop_front(op.getAxis());
    int64_t inner = product(shape.drop_front()), count = std::ssize(indices);
    const SizeFinder::Entries &updates = finder.entries.at(op.getUpdates());
    for (int64_t number : llvm::seq(std::ssize(updates))) {
      int64_t index = indices[number / inner % count].known->numerator.value();
      if (index < 0 || index >= shape.front())
        continue;
      int64_t row = number / inner / count * shape.front() + index;
      Result &total = result[row * inner + number % inner].known, term = updates[number].known;
      total = ifHeldBy(op.getContext(), dtype,
                       total && term ? apply(*op.getCombiner(), *total, *term, dtype) : Result());
    }
  }
};

SizeFinder::Entries SizeFinder::unknown(Value value) {
  return llvm::map_to_vector<0>(llvm::seq(sizeOf(value).value()),
                                [&](int64_t index) { return Entry{{}, {value, index}}; });
}

SizeFinder::Entries SizeFinder::map(Operation *op) {
  Entries result = unknown(op->getResult(0));
  for (auto [index, entry] : llvm::enumerate(result)) {
    auto operand = [&](unsigned number) { return entries.at(op->getOperand(number))[index]; };
    SmallVector<Fraction, 3> known;
    for (unsigned number : llvm::seq(op->getNumOperands()))
      if (std::optional<Fraction> fraction = operand(number).known)
        known.push_back(*fraction);
    bool widens = isa<CastOp>(op) && dtypeOf(op->getOperand(0)) == DType::I32 &&
                  dtypeOf(op->getResult(0)) == DType::I64;
    if (widens)
      entry = operand(0);
    else if (isa<SelectOp>(op) && operand(0).known && known[0].numerator.isFixed())
      entry = operand(known[0].numerator == 0 ? 2 : 1);
    else if (known.size() == op->getNumOperands())
      entry.known = SizeArithmetic::apply(op, known);
  }
  return result;
}

SizeFinder::Entries SizeFinder::combine(Operation *op, Binary combiner, Ints axes, bool isScan) {
  Value input = op->getOperand(0);
  Ints shape = fixedShapeOf(input);
  IntVector from = rowMajorStrides(shape), to = rowMajorStrides(fixedShapeOf(op->getResult(0)));
  Entries result = unknown(op->getResult(0));
  llvm::DenseMap<int64_t, std::optional<Fraction>> totals;
  for (auto [index, term] : llvm::enumerate(entries.at(input))) {
    int64_t line = 0;
    for (int64_t axis : llvm::seq(std::ssize(shape)))
      if (!llvm::is_contained(axes, axis))
        line += static_cast<int64_t>(index) / from[axis] % shape[axis] * to[axis];
    auto [place, isFirst] = totals.try_emplace(line, term.known);
    std::optional<Fraction> &total = place->second;
    if (!isFirst && total)
      total = term.known ? SizeArithmetic::apply(combiner, *total, *term.known, dtypeOf(input))
                         : std::nullopt;
    result[isScan ? index : line].known =
        SizeArithmetic::ifHeldBy(op->getContext(), dtypeOf(input), total);
  }
  return result;
}

/// Runs the op itself on the numbers of the entries, in place of their values.
std::optional<SizeFinder::Entries> SizeFinder::move(Operation *op) {
  auto isPosition = [&](unsigned number) {
    return isa<GatherOp, ScatterOp>(op) ? number == 1
           : isa<DynamicSliceOp>(op)    ? number >= 1
                                        : isa<UpdateSliceOp>(op) && number >= 2;
  };
  if (!isa<ViewOp, PadOp, ConcatOp, FillOp, GatherOp, ScatterOp, DynamicSliceOp, UpdateSliceOp>(op))
    return std::nullopt;

  Entries all;
  SmallVector<Array> operands;
  for (auto [number, operand] : llvm::enumerate(op->getOperands())) {
    IntVector numbers;
    for (const Entry &entry : entries.at(operand)) {
      if (isPosition(number) && !(entry.known && entry.known->numerator.isFixed()))
        return std::nullopt;
      numbers.push_back(isPosition(number) ? entry.known->numerator.value() : std::ssize(all));
      all.push_back(entry);
    }
    operands.push_back(Array::fromInts(DType::I64, fixedShapeOf(operand), numbers));
  }
  FixedOp copy(op, {});
  Value result = copy.get()->getResult(0);
  result.setType(tensorType(op->getContext(), DType::I64, shapeOf(result)));
  return llvm::map_to_vector<0>(evaluate(copy.get(), operands).toInts(),
                                [&](int64_t number) { return all[number]; });
}

static bool isArithmetic(Operation *op) {
  return op && canEvaluate(op) && llvm::all_of(op->getOperands(), isSmall);
}

SizeFinder::Entries SizeFinder::compute(Value value) {
  Operation *op = value.getDefiningOp();
  Entries result = unknown(value);
  if (std::optional<Array> constant = constants.find(value)) {
    for (auto [index, entry] : llvm::enumerate(result))
      entry.known = SizeArithmetic::of(*constant, static_cast<int64_t>(index));
  } else if (auto size = dyn_cast_if_present<SizeOp>(op)) {
    result[0].known = SizeArithmetic::ifHeldBy(
        op->getContext(), dtypeOf(value), SizeArithmetic::cast({size.getValue()}, dtypeOf(value)));
  } else if (!isArithmetic(op)) {
    return result;
  } else if (forwardsValue(op)) {
    return entries.at(op->getOperand(0));
  } else if (isPointwise(op)) {
    return map(op);
  } else if (auto reduce = dyn_cast<ReduceOp>(op)) {
    return combine(op, reduce.getCombiner(), reduce.getAxes(), /*isScan=*/false);
  } else if (auto scan = dyn_cast<ScanOp>(op)) {
    return combine(op, scan.getCombiner(), scan.getAxisAttr().getInt(), /*isScan=*/true);
  } else if (auto scatter = dyn_cast<ScatterOp>(op); scatter && scatter.getCombiner()) {
    SizeArithmetic::accumulate(scatter, *this, result);
  } else if (std::optional<Entries> moved = move(op)) {
    return *moved;
  }
  return result;
}

const SizeFinder::Entries &SizeFinder::entriesOf(Value value) {
  // A chain of scalars may be far deeper than the stack.
  for (SmallVector<Value> pending = {value}; !pending.empty();) {
    Value next = pending.back();
    size_t waiting = pending.size();
    if (!entries.contains(next) && isArithmetic(next.getDefiningOp()) && !constants.find(next))
      for (Value operand : next.getDefiningOp()->getOperands())
        if (!entries.contains(operand))
          pending.push_back(operand);
    if (pending.size() > waiting)
      continue;
    if (!entries.contains(next))
      entries.try_emplace(next, compute(next));
    pending.pop_back();
  }
  return entries.at(value);
}

std::optional<SmallVector<std::optional<Dim>>> SizeFinder::findEach(Value value) {
  if (!value || !isSmall(value) || (isFloat(dtypeOf(value)) && sizeOf(value) != 0))
    return std::nullopt;
  return llvm::map_to_vector(entriesOf(value), [](const Entry &entry) {
    return entry.known ? std::optional(entry.known->numerator) : std::nullopt;
  });
}

std::optional<Shape> SizeFinder::find(Value value) {
  std::optional<SmallVector<std::optional<Dim>>> each = findEach(value);
  if (!each || llvm::is_contained(*each, std::nullopt))
    return std::nullopt;
  return llvm::map_to_vector<6>(*each, [](const std::optional<Dim> &size) { return *size; });
}

std::optional<Array> SizeFinder::findConstant(Value value) {
  if (std::optional<Array> constant = constants.find(value))
    return constant;
  if (!isSmall(value))
    return std::nullopt;
  IntVector integers;
  SmallVector<double> reals;
  for (const auto &[known, origin] : entriesOf(value)) {
    if (!known || !known->numerator.isFixed() || !SizeArithmetic::isExact(*known))
      return std::nullopt;
    integers.push_back(known->numerator.value());
    reals.push_back(static_cast<double>(integers.back()) / static_cast<double>(known->denominator));
  }
  return isFloat(dtypeOf(value)) ? Array::fromDoubles(dtypeOf(value), fixedShapeOf(value), reals)
                                 : Array::fromInts(dtypeOf(value), fixedShapeOf(value), integers);
}

/// Whether what the builder makes next comes after `op`, in its block or inside that.
static bool isInScope(Operation *op, const Builder &builder) {
  Block *block = builder.getInsertionBlock();
  Block::iterator point = builder.getInsertionPoint();
  Operation *here = point == block->end() ? nullptr : &*point;
  if (block != op->getBlock())
    here = op->getBlock()->findAncestorOpInBlock(*block->getParentOp());
  return here ? op->isBeforeInBlock(here) : block == op->getBlock();
}

Shape SizeFinder::define(Tensor integers) {
  Builder &builder = integers.builder();
  if (integers && (!isSmall(integers.value()) || !isInteger(integers.dtype())))
    builder.fail("needs a few integers as sizes, not " +
                 describeType(integers.dtype(), integers.shape()));
  Shape sizes;
  for (const auto &[known, origin] : builder.failed() ? Entries() : entriesOf(integers.value())) {
    if (known) {
      sizes.push_back(known->numerator);
      continue;
    }
    SmallVector<DefineSizeOp, 1> &earlier = definitions[origin];
    auto *found = llvm::find_if(earlier, [&](DefineSizeOp op) { return isInScope(op, builder); });
    if (found != earlier.end()) {
      sizes.push_back(found->getSize());
      continue;
    }
    Tensor element = sliceAxis(reshape(integers, {-1}), 0, sizes.size(), 1);
    // A bound past this comes from a type rather than from the data.
    constexpr double kMaxUsefulBound = 1 << 24;
    if (double bound = findUpperBound(origin.first, constants); bound <= kMaxUsefulBound) {
      builder.check(element >= 0, "would give a tensor that has a negative size");
      sizes.push_back(builder.defineSize(element, static_cast<int64_t>(std::max(bound, 0.0))));
    } else {
      sizes.push_back(builder.defineSize(element));
    }
    if (!sizes.back().isFixed())
      earlier.push_back(cast<DefineSizeOp>(*std::prev(builder.getInsertionPoint())));
  }
  return sizes;
}

} // namespace ingot
