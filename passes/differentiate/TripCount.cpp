// Runs a loop's counters at compile time, so that any way of counting to a constant is understood.

#include "passes/differentiate/TripCount.h"

#include "compiler/formulas/Induction.h"
#include "dialect/Evaluator.h"
#include "passes/ControlFlow.h"

using namespace mlir;

namespace ingot {

constexpr llvm::StringLiteral kMaxTripsAttr = "ingot.max_trips";
/// About a second's worth of ops on scalars.
constexpr int64_t kMaxEvaluations = 1 << 21;
/// A counter is a scalar, or as small as a shape.
constexpr double kMaxCounterCost = 4 * kMaxRank;

namespace {
class Simulation {
public:
  explicit Simulation(scf::WhileOp loop) : loop(loop) {
    for (Value term : termsOf(loop.getConditionOp().getCondition()))
      if (isa<RankedTensorType>(term.getType()) && include(term))
        terms.push_back(term);
  }

  std::optional<int64_t> countTrips(int64_t most) {
    if (terms.empty())
      return std::nullopt;
    copy(loop.getInits(), loop.getBeforeArguments());
    for (int64_t trips = 0; trips <= most && trips * std::ssize(needed) < kMaxEvaluations;
         ++trips) {
      run(*loop.getBeforeBody());
      if (llvm::any_of(terms, [&](Value term) { return arrays.at(term).intAt(0) == 0; }))
        return trips;
      copy(loop.getBeforeArguments(), loop.getAfterArguments());
      run(*loop.getAfterBody());
      copy(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
    }
    return std::nullopt;
  }

private:
  /// Adds all that `term` depends on to what is run, unless some of it is unknown.
  bool include(Value term) {
    SetVector<Value> sources;
    sources.insert(term);
    for (size_t index = 0; index < sources.size(); ++index) {
      Value value = sources[index];
      Operation *op = value.getDefiningOp();
      if (value.getParentBlock()->getParentOp() != loop) {
        std::optional<Array> constant = constants.find(value);
        if (!constant)
          return false;
        arrays[value] = *constant;
      } else if (!op) {
        sources.insert_range(forwardedFrom(value));
      } else if (canEvaluate(op) && evaluationCost(op) <= kMaxCounterCost) {
        sources.insert_range(op->getOperands());
      } else {
        return false;
      }
    }
    needed.insert_range(sources);
    return true;
  }

  void run(Block &block) {
    auto [entry, isNew] = programs.try_emplace(&block);
    if (isNew)
      for (TensorOp op : block.getOps<TensorOp>())
        if (needed.contains(op->getResult(0)))
          entry->second.push_back(op);
    for (Operation *op : entry->second) {
      auto operands =
          llvm::map_to_vector(op->getOperands(), [&](Value value) { return arrays.at(value); });
      arrays[op->getResult(0)] = evaluate(op, operands);
    }
  }

  void copy(ValueRange sources, ValueRange targets) {
    for (auto [source, target] : llvm::zip_equal(sources, targets))
      if (needed.contains(target))
        arrays[target] = arrays.lookup(source);
  }

  scf::WhileOp loop;
  ConstantFinder constants;
  SmallVector<Value> terms;
  DenseSet<Value> needed;
  DenseMap<Block *, SmallVector<Operation *>> programs;
  DenseMap<Value, Array> arrays;
};
} // namespace

std::optional<Dim> findMaxTrips(scf::WhileOp loop) {
  if (Attribute known = loop->getAttr(kMaxTripsAttr))
    return fromSizeAttr(known);
  // A constant that is too far to run to only stands for "no limit".
  std::optional<Dim> formula = Induction(loop, {}).maxTrips();
  if (!formula || formula->isFixed())
    return Simulation(loop).countTrips(kMaxEvaluations);
  std::optional<int64_t> counted = Simulation(loop).countTrips(formula->highest());
  return counted ? minimum(*formula, *counted) : formula;
}

void setMaxTrips(scf::WhileOp loop, const Dim &trips) {
  loop->setAttr(kMaxTripsAttr, toSizeAttr(loop.getContext(), trips));
}

} // namespace ingot
