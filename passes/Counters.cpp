#include "passes/Counters.h"

#include "dialect/Sizes.h"

using namespace mlir;

namespace ingot {

/// With larger steps, or in a narrower type, a counter could wrap around before it meets a size.
constexpr int64_t kMaxStep = 1 << 20;

static bool isWideInteger(Value value) {
  return sizeOf(value) == 1 && llvm::is_contained({DType::I32, DType::I64}, dtypeOf(value));
}

SetVector<Value> termsOfCondition(scf::WhileOp loop) {
  SetVector<Value> seen, terms;
  seen.insert(loop.getConditionOp().getCondition());
  for (size_t index = 0; index < seen.size(); ++index) {
    Operation *op = seen[index].getDefiningOp();
    auto both = dyn_cast_if_present<BinaryOp>(op);
    if (isa_and_present<PredicateOp, ReshapeOp, IdentityOp>(op) ||
        (both && both.getFunction() == Binary::And))
      seen.insert_range(op->getOperands());
    else if (isa<RankedTensorType>(seen[index].getType()))
      terms.insert(seen[index]);
  }
  return terms;
}

std::pair<Value, int64_t> CounterFinder::splitOffset(Value value) {
  auto stepOf = [&](Value operand) -> std::optional<int64_t> {
    std::optional<Shape> known = sizes.find(operand);
    if (!known || !known->front().isFixed() || std::abs(known->front().value()) > kMaxStep)
      return std::nullopt;
    return known->front().value();
  };
  int64_t offset = 0;
  while (Operation *op = value.getDefiningOp()) {
    auto sum = dyn_cast<BinaryOp>(op);
    bool adds = sum && sum.getFunction() == Binary::Add;
    bool subtracts = sum && sum.getFunction() == Binary::Sub;
    if ((isa<ViewOp, CastOp>(op) || forwardsValue(op)) && isWideInteger(op->getOperand(0))) {
      value = op->getOperand(0);
    } else if (auto right = adds || subtracts ? stepOf(sum.getRhs()) : std::nullopt) {
      offset += adds ? *right : -*right;
      value = sum.getLhs();
    } else if (auto left = adds ? stepOf(sum.getLhs()) : std::nullopt) {
      offset += *left;
      value = sum.getRhs();
    } else {
      break;
    }
  }
  return {value, offset};
}

std::optional<Dim> CounterFinder::findInteger(Value value) {
  if (std::optional<Shape> known = sizes.find(value))
    return known->front();
  auto [base, offset] = splitOffset(value);
  auto loop = base.getDefiningOp<scf::WhileOp>();
  std::optional<TripBound> bound = loop ? findTrips(loop) : std::nullopt;
  if (!bound || !bound->isExact)
    return std::nullopt;
  std::optional<Counter> counter = findCounter(loop, cast<OpResult>(base).getResultNumber());
  return counter ? std::optional(counter->after(bound->trips) + offset) : std::nullopt;
}

std::optional<Counter> CounterFinder::findCounter(scf::WhileOp loop, unsigned position) {
  Value initial = loop.getOperand(position);
  if (!isWideInteger(initial))
    return std::nullopt;
  auto [base, step] = splitOffset(loop.getYieldOp().getOperand(position));
  bool counts = base == loop.getAfterArguments()[position] || (base == initial && step == 0);
  std::optional<Dim> start = counts ? findInteger(initial) : std::nullopt;
  return start ? std::optional(Counter{*start, step}) : std::nullopt;
}

std::optional<Counter> CounterFinder::findCounter(scf::WhileOp loop, Value value) {
  if (std::optional<Dim> known = findInteger(value)) {
    Shape ownNames = namesDefinedIn(loop);
    auto isOwn = [&](const Dim &name) { return llvm::is_contained(ownNames, name); };
    return llvm::any_of(namesIn(*known), isOwn) ? std::nullopt : std::optional(Counter{*known, 0});
  }
  auto [base, offset] = splitOffset(value);
  auto argument = dyn_cast<BlockArgument>(base);
  if (!argument || argument.getOwner() != loop.getBeforeBody())
    return std::nullopt;
  std::optional<Counter> counter = findCounter(loop, argument.getArgNumber());
  return counter ? std::optional(Counter{counter->start + offset, counter->step}) : std::nullopt;
}

/// Of a loop that needs two conditions to hold.
static std::optional<TripBound> sooner(const std::optional<TripBound> &a,
                                       const std::optional<TripBound> &b) {
  if (a && b)
    return TripBound{minimum(a->trips, b->trips), a->isExact && b->isExact};
  return a || b ? std::optional(TripBound{(a ? a : b)->trips, false}) : std::nullopt;
}

std::optional<TripBound> CounterFinder::findTrips(scf::WhileOp loop, Value low, Value high,
                                                  int64_t gap) {
  std::optional<Counter> chaser = findCounter(loop, low), limit = findCounter(loop, high);
  if (auto least = high.getDefiningOp<BinaryOp>();
      !limit && least && least.getFunction() == Binary::Min)
    return sooner(findTrips(loop, low, least.getLhs(), gap),
                  findTrips(loop, low, least.getRhs(), gap));
  if (!chaser || !limit || chaser->step <= limit->step)
    return std::nullopt;
  Dim room = limit->start - chaser->start - gap;
  return TripBound{maximum(room / (chaser->step - limit->step) + 1, 0), true};
}

std::optional<TripBound> CounterFinder::findTrips(scf::WhileOp loop) {
  if (!bounds.contains(loop))
    bounds.try_emplace(loop, countTrips(loop));
  return bounds.at(loop);
}

std::optional<TripBound> CounterFinder::countTrips(scf::WhileOp loop) {
  auto boundOf = [&](Value term) -> std::optional<TripBound> {
    auto test = term.getDefiningOp<CompareOp>();
    if (!test || !isWideInteger(test.getLhs()))
      return std::nullopt;
    Comparison relation = test.getRelation();
    int64_t gap = relation == Comparison::Lt || relation == Comparison::Gt ? 1 : 0;
    if (relation == Comparison::Lt || relation == Comparison::Le)
      return findTrips(loop, test.getLhs(), test.getRhs(), gap);
    if (relation == Comparison::Gt || relation == Comparison::Ge)
      return findTrips(loop, test.getRhs(), test.getLhs(), gap);
    return std::nullopt;
  };
  auto terms = llvm::filter_to_vector(termsOfCondition(loop),
                                      [&](Value term) { return sizes.find(term) != Shape{1}; });
  if (terms.empty())
    return std::nullopt;
  std::optional<TripBound> bound = boundOf(terms.front());
  for (Value term : llvm::drop_begin(terms))
    bound = sooner(bound, boundOf(term));
  return bound;
}

} // namespace ingot
