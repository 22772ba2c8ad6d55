// Interval arithmetic over whole tensors, which gives a size that depends on data its room.

#include "dialect/SizeFinder.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace ingot {
namespace {

struct Interval {
  double low = -HUGE_VAL, high = HUGE_VAL;
};

/// Any interval, if one of the ends is NaN.
Interval spanning(ArrayRef<double> ends) {
  if (ends.empty() || llvm::any_of(ends, [](double end) { return std::isnan(end); }))
    return {};
  return {*llvm::min_element(ends), *llvm::max_element(ends)};
}

/// Past 53 bits a double would round away the step by which an integer wraps around.
Interval ifExact(ArrayRef<double> ends) {
  auto isExact = [](double end) { return std::abs(end) < 0x1p53; };
  return llvm::all_of(ends, isExact) ? spanning(ends) : Interval();
}

Interval rangeOf(const Dim &size) {
  return {static_cast<double>(size.lowest()), static_cast<double>(size.highest())};
}

Interval apply(Binary function, Interval a, Interval b) {
  switch (function) {
  case Binary::Add:
    return ifExact({a.low + b.low, a.high + b.high});
  case Binary::Sub:
    return ifExact({a.low - b.high, a.high - b.low});
  case Binary::Mul:
    return ifExact({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  case Binary::Div:
    return b.low > 0 ? spanning({0, a.low / b.low, a.high / b.low}) : Interval();
  case Binary::Rem:
    return b.low > 0 ? Interval{a.low >= 0 ? 0 : -b.high, b.high} : Interval();
  case Binary::Max:
    return {std::max(a.low, b.low), std::max(a.high, b.high)};
  case Binary::Min:
    return {std::min(a.low, b.low), std::min(a.high, b.high)};
  default:
    return {};
  }
}

class Ranges {
public:
  explicit Ranges(ConstantFinder &constants) : constants(constants) {}

  Interval of(Value value) {
    if (dtypeOf(value) == DType::Bool)
      return {0, 1};
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Interval range;
    if (std::optional<Array> array = constants.find(value))
      range = spanning(llvm::map_to_vector(llvm::seq(array->size()),
                                           [&](int64_t index) { return array->doubleAt(index); }));
    else if (isa_and_present<TensorOp>(value.getDefiningOp()) && --budget > 0)
      range = asStored(dtypeOf(value), of(value.getDefiningOp()));
    else if (auto choice = value.getDefiningOp<scf::IfOp>(); choice && --budget > 0)
      range = ofBranches(choice, cast<OpResult>(value).getResultNumber());
    return known[value] = range;
  }

private:
  /// Integers wrap around, and floats round.
  static Interval asStored(DType dtype, Interval range) {
    if (isFloat(dtype)) {
      double slack = isNarrowFloat(dtype) ? 1e-2 : 1e-6;
      return {range.low - std::abs(range.low) * slack, range.high + std::abs(range.high) * slack};
    }
    double lowest = identityOf(Binary::Max, dtype).doubleAt(0);
    double highest = identityOf(Binary::Min, dtype).doubleAt(0);
    range = {std::floor(range.low), std::ceil(range.high)};
    return range.low >= lowest && range.high <= highest ? range : Interval{lowest, highest};
  }

  Interval ofOperand(Operation *op, unsigned number) {
    Value operand = op->getOperand(number);
    return dtypeOf(operand) == DType::Bool ? of(operand) : asStored(dtypeOf(operand), of(operand));
  }

  Interval hull(Operation *op, unsigned first, unsigned end) {
    SmallVector<double> ends;
    for (unsigned number : llvm::seq(first, end))
      ends.append({ofOperand(op, number).low, ofOperand(op, number).high});
    return spanning(ends);
  }

  Interval ofBranches(scf::IfOp choice, unsigned result) {
    Interval first = ofOperand(choice.thenYield(), result),
             second = ofOperand(choice.elseYield(), result);
    return spanning({first.low, first.high, second.low, second.high});
  }

  Interval combine(Operation *op, Binary combiner, const Dim &terms) {
    Interval each = ofOperand(op, 0);
    if (combiner == Binary::Add)
      return isFloat(dtypeOf(op->getResult(0)))
                 ? Interval()
                 : apply(Binary::Mul, each, {0, rangeOf(terms).high});
    // Of no terms, a maximum is the least number and a minimum the greatest.
    if (combiner == Binary::Max)
      return {always(terms > 0) ? each.low
                                : identityOf(combiner, dtypeOf(op->getResult(0))).doubleAt(0),
              each.high};
    return combiner == Binary::Min && always(terms > 0) ? each : Interval();
  }

  Interval of(Operation *op) {
    return llvm::TypeSwitch<Operation *, Interval>(op)
        .Case([&](SizeOp size) { return rangeOf(size.getValue()); })
        .Case([&](IotaOp iota) {
          return Interval{0, rangeOf(shapeOf(iota)[iota.getAxis()] - 1).high};
        })
        .Case([&](TopKOp top) {
          return Interval{0, rangeOf(shapeOf(top.getInput()).back() - 1).high};
        })
        .Case([&](BinaryOp binary) {
          return apply(binary.getFunction(), ofOperand(op, 0), ofOperand(op, 1));
        })
        .Case([&](UnaryOp unary) {
          Interval x = ofOperand(op, 0);
          bool rounds =
              llvm::is_contained({Unary::Floor, Unary::Ceil, Unary::Round}, unary.getFunction());
          return rounds ? Interval{std::floor(x.low), std::ceil(x.high)} : Interval();
        })
        .Case([&](ReduceOp reduce) {
          Dim terms = 1;
          for (int64_t axis : reduce.getAxes())
            terms *= shapeOf(reduce.getInput())[axis];
          return combine(op, reduce.getCombiner(), terms);
        })
        .Case([&](ScanOp scan) {
          return combine(op, scan.getCombiner(), shapeOf(scan)[scan.getAxis()]);
        })
        // A NaN becomes zero, and so does a pick from an empty axis.
        .Case<CastOp, GatherOp, DynamicSliceOp>([&](auto) {
          Interval x = ofOperand(op, 0);
          return spanning({0, x.low, x.high});
        })
        .Case([&](SelectOp) { return hull(op, 1, 3); })
        .Case<ViewOp, FillOp, PadOp, ConcatOp>(
            [&](auto) { return hull(op, 0, op->getNumOperands()); })
        .Default([&](Operation *) { return forwardsValue(op) ? ofOperand(op, 0) : Interval(); });
  }

  ConstantFinder &constants;
  DenseMap<Value, Interval> known;
  /// Sizes come from short chains of ops, and this also bounds the recursion.
  int budget = 256;
};

} // namespace

double findUpperBound(Value value, ConstantFinder &constants) {
  return Ranges(constants).of(value).high;
}

} // namespace ingot
