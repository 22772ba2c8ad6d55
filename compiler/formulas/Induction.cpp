#include "compiler/formulas/Induction.h"

#include "compiler/formulas/Counters.h"
#include "compiler/formulas/Room.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ingot {

/// No size of a model has a name like it.
constexpr StringLiteral kTripName = "#trip";

/// The small ops of the loop, copied with formulas in place of the carried values.
class Induction::Iteration {
public:
  Iteration(const Induction &induction, const Dim &trip)
      : loop(induction.loop), sizes(induction.sizes), values(induction.valuesAt(trip)),
        builder(loop.getLoc(), loop.getContext()) {
    builder.setInsertionPointToEnd(&scratch);
    copy(*loop.getBeforeBody());
    copy(*loop.getAfterBody());
  }

  std::optional<Shape> find(Value value) {
    std::optional<Shape> found = finder.find(copies.lookupOrDefault(value));
    auto isValid = [&](const Dim &size) { return isValidBefore(loop, size); };
    return found && llvm::all_of(*found, isValid) ? found : std::nullopt;
  }
  std::optional<Shape> next(size_t number) { return find(loop.getYieldOp().getOperand(number)); }

  /// A size that is positive just while a term of the condition holds, if it counts towards zero.
  std::optional<Dim> distance(Value term) {
    auto test = term.getDefiningOp<CompareOp>();
    std::optional<Shape> lhs = test ? find(test->getOperand(0)) : std::nullopt;
    std::optional<Shape> rhs = lhs ? find(test->getOperand(1)) : std::nullopt;
    if (!rhs || rhs->size() != 1)
      return std::nullopt;
    Dim gap = rhs->front() - lhs->front();
    switch (test.getRelation()) {
    case Comparison::Lt:
      return gap;
    case Comparison::Le:
      return gap + 1;
    case Comparison::Gt:
      return -gap;
    case Comparison::Ge:
      return 1 - gap;
    case Comparison::Ne:
      return maximum(gap, -gap);
    default:
      return std::nullopt;
    }
  }

private:
  Dim substitute(const Dim &name) const {
    for (const auto &[size, number] : sizes)
      if (values[number] && llvm::is_contained(namesIn(size), name))
        return values[number]->front() - (size - name);
    return name;
  }

  void copy(Block &block) {
    for (auto [argument, value] : llvm::zip_equal(block.getArguments(), values))
      if (value)
        copies.map(argument,
                   fromElements(builder, dtypeOf(argument), shapeOf(argument), *value).value());
    auto isCopied = [&](Value operand) { return copies.contains(operand); };
    for (Operation &op : block) {
      if (auto size = dyn_cast<SizeOp>(op)) {
        Dim value = size.getValue().substitute([&](const Dim &name) { return substitute(name); });
        copies.map(op.getResult(0), builder.integer(dtypeOf(op.getResult(0)), value).value());
      } else if (canEvaluate(&op) && llvm::any_of(op.getOperands(), isCopied)) {
        builder.clone(op, copies);
      }
    }
  }

  scf::WhileOp loop;
  ArrayRef<CarriedSize> sizes;
  SmallVector<std::optional<Shape>> values;
  Block scratch;
  Builder builder;
  IRMapping copies;
  SizeFinder finder;
};

SmallVector<Value> termsOf(Value condition) {
  SetVector<Value> seen;
  SmallVector<Value> terms;
  seen.insert(condition);
  for (size_t index = 0; index < seen.size(); ++index) {
    Operation *op = seen[index].getDefiningOp();
    auto both = dyn_cast_if_present<BinaryOp>(op);
    if (isa_and_present<PredicateOp, ReshapeOp, IdentityOp>(op) ||
        (both && both.getFunction() == Binary::And))
      seen.insert_range(op->getOperands());
    else
      terms.push_back(seen[index]);
  }
  return terms;
}

Induction::Induction(scf::WhileOp loop, std::vector<CarriedSize> sizes)
    : loop(loop), sizes(std::move(sizes)), terms(termsOf(loop.getConditionOp().getCondition())) {
  guessCounters();
  while (!prove()) {
  }
}

SmallVector<std::optional<Shape>> Induction::valuesAt(const Dim &trip) const {
  SmallVector<std::optional<Shape>> values(counters.size());
  for (auto [value, counter] : llvm::zip_equal(values, counters)) {
    if (!counter)
      continue;
    value = counter->start;
    for (auto [element, step] : llvm::zip_equal(*value, counter->step))
      element += step * trip;
  }
  return values;
}

void Induction::guessCounters() {
  SizeFinder finder;
  for (Value initial : loop.getInits()) {
    std::optional<Shape> start = isInteger(dtypeOf(initial)) ? finder.find(initial) : std::nullopt;
    counters.push_back(start ? std::optional(Counter{*start, Shape(start->size(), 0)})
                             : std::nullopt);
  }
  Iteration first(*this, 0);
  for (auto [number, counter] : llvm::enumerate(counters)) {
    std::optional<Shape> next = counter ? first.next(number) : std::nullopt;
    if (!next) {
      counter.reset();
      continue;
    }
    for (auto [step, start, after] : llvm::zip_equal(counter->step, counter->start, *next))
      step = after - start;
  }
}

bool Induction::prove() {
  // Each term's distance at the start, and how much of that an iteration takes.
  DenseMap<Value, std::pair<Dim, int64_t>> countdowns;
  auto dropTermsUnless = [&](function_ref<bool(Value)> holds) {
    size_t count = terms.size();
    llvm::erase_if(terms, [&](Value term) { return !holds(term); });
    hasExactTrips &= terms.size() == count;
    return terms.size() == count;
  };
  trips.reset();
  Iteration first(*this, 0), second(*this, 1);
  dropTermsUnless([&](Value term) {
    std::optional<Dim> start = first.distance(term), next = second.distance(term);
    if (!start || !next || !(*start - *next).isFixed() || always(*start <= *next))
      return false;
    countdowns[term] = {*start, (*start - *next).value()};
    Dim count = ceilDiv(maximum(*start, 0), *start - *next);
    trips = trips ? minimum(*trips, count) : count;
    return true;
  });

  Dim any = Dim::unbounded(kTripName) - 1;
  Dim inHeader = trips ? Dim::named(kTripName, 0, *trips) : any;
  Iteration header(*this, inHeader);
  bool isProved = dropTermsUnless([&](Value term) {
    auto [start, rate] = countdowns.at(term);
    return header.distance(term) == start - rate * inHeader;
  });

  Dim inBody = trips ? Dim::named(kTripName, 0, *trips - 1) : any;
  Iteration body(*this, inBody);
  SmallVector<std::optional<Shape>> expected = valuesAt(inBody + 1);
  for (auto [number, counter] : llvm::enumerate(counters)) {
    // With no end in sight, a counter that moves may overflow.
    if (counter && (body.next(number) != expected[number] ||
                    (!trips && counter->step != Shape(counter->step.size(), 0)))) {
      counter.reset();
      isProved = false;
    }
  }
  return isProved;
}

std::optional<Shape> Induction::finalValue(size_t number) const {
  const std::optional<Counter> &counter = counters[number];
  if (trips && hasExactTrips)
    return valuesAt(*trips)[number];
  if (counter && counter->step == Shape(counter->step.size(), 0))
    return counter->start;
  return std::nullopt;
}

Tensor Induction::withFinalValue(Tensor result, const std::optional<Array> &constant) const {
  Builder &builder = result.builder();
  if (constant)
    return builder.constant(*constant);
  std::optional<Shape> formulas =
      finalValue(llvm::cast<OpResult>(result.value()).getResultNumber());
  return formulas ? fromElements(builder, result.dtype(), result.shape(), *formulas) : result;
}

std::optional<Dim> Induction::greatestValue(size_t number) const {
  const std::optional<Counter> &counter = counters[number];
  if (!counter)
    return std::nullopt;
  return counter->start.front() + maximum(counter->step.front(), 0) * trips.value_or(0);
}

} // namespace ingot
