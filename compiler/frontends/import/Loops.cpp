// Imports a loop as an `scf.while`, by attempts.
//
// The first attempt takes for granted that the body changes nothing. Each further one carries what
// those before it saw change, until an attempt finds nothing new (optimistic constant propagation).

#include "compiler/formulas/Counters.h"
#include "compiler/formulas/LoopShapes.h"
#include "compiler/frontends/import/ControlFlow.h"
#include "compiler/frontends/import/HeldDiagnostics.h"
#include "compiler/frontends/import/RegionVariables.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot {

/// For changes of mind about the room for a loop's shapes.
constexpr size_t kMaxRoomAttempts = 10;
/// The attempts at nested loops multiply, so there must be an end.
constexpr int64_t kMaxDiscardedLoops = 10'000;

namespace {

/// What the attempts so far have found out.
struct CarryPlan {
  llvm::SmallBitVector changes;
  /// By position, for the sequences that cannot stay listed.
  std::map<size_t, SequenceLayout> layouts{};
  llvm::SetVector<Variable *> written{};
  ShapePlan shapes{};
};

class LoopAttempt {
public:
  LoopAttempt(FunctionContext &context, ArrayRef<EdgeValue> initial, CarryPlan &plan)
      : context(context), builder(context.function.builder), location(builder.getLoc()),
        initial(initial), plan(plan), op(builder), shapes(op, plan.shapes),
        variables(op, *context.function.state) {}

  /// Gives nothing after an error, or if it had to change the plan.
  std::optional<EdgeValues> run(LoopCondition condition, LoopBody body);
  /// Leaves no loop behind.
  void discard();

private:
  using Part = WhileBuilder::Part;

  void start();
  EdgeValues valuesIn(Part part);
  /// Has `build` make a part of the loop from its values, and gives the variables after it.
  Definitions buildPart(Part part, function_ref<void(ArrayRef<EdgeValue>)> build);
  bool isUnchanged(EdgeValue &before, EdgeValue &after);
  /// Brings the next value at a position into the form that is carried. False if there is none yet.
  bool fit(size_t position, EdgeValue &next);
  /// Returns false if it had to change the plan.
  bool closeBody(EdgeValues &next, const Definitions &state);
  /// The values after the loop, in a form that shows what is known of them.
  EdgeValues finalValues(scf::WhileOp loop, const Induction &induction);

  /// The tensors of the values that change, in the order in which `shapes` has them.
  SmallVector<Tensor *> carriedParts(EdgeValues &values) const;

  FunctionContext &context;
  Builder &builder;
  Location location;
  EdgeValues initial;
  CarryPlan &plan;
  WhileBuilder op;
  LoopShapes shapes;
  LoopVariables variables;
};

} // namespace

SmallVector<Tensor *> LoopAttempt::carriedParts(EdgeValues &values) const {
  SmallVector<Tensor *> parts;
  for (size_t position : plan.changes.set_bits())
    llvm::append_range(parts, partsOf(values[position]));
  return parts;
}

void LoopAttempt::start() {
  op.enter(Part::Before);
  for (const auto &[position, layout] : plan.layouts)
    initial[position] = stacked(builder, std::get<Sequence>(initial[position]), layout);
  for (Tensor *part : carriedParts(initial))
    if (!builder.failed())
      shapes.carry(*part);
  for (Variable *variable : plan.written)
    variables.carry(*variable);
}

EdgeValues LoopAttempt::valuesIn(Part part) {
  EdgeValues values = initial;
  for (auto [position, tensor] : llvm::enumerate(carriedParts(values)))
    *tensor = shapes.get(position, part);
  return values;
}

Definitions LoopAttempt::buildPart(Part part, function_ref<void(ArrayRef<EdgeValue>)> build) {
  Definitions state = variables.in(part);
  llvm::SaveAndRestore inner(context.function.state, &state);
  op.enter(part);
  if (!builder.failed())
    build(valuesIn(part));
  builder.setLoc(location);
  return state;
}

bool LoopAttempt::isUnchanged(EdgeValue &before, EdgeValue &after) {
  auto isSame = [&](Tensor *one, Tensor *other) {
    Value value = other->value();
    while (value != one->value() && value.getDefiningOp<IdentityOp>())
      value = value.getDefiningOp()->getOperand(0);
    if (value == one->value())
      return true;
    std::optional<Shape> known =
        mayBeShape(*one) ? context.finder.find(one->value()) : std::nullopt;
    return known && one->shape() == other->shape() && known == context.finder.find(value);
  };
  return haveSameKind(before, after) && llvm::equal(partsOf(before), partsOf(after), isSame);
}

bool LoopAttempt::fit(size_t position, EdgeValue &next) {
  EdgeValue &first = initial[position];
  if (!plan.changes[position] && isUnchanged(first, next))
    return true;
  bool isPlanned = plan.changes[position];
  plan.changes.set(position);

  auto *before = std::get_if<Sequence>(&first), *after = std::get_if<Sequence>(&next);
  if (before && after && (before->rows || !haveSameKind(first, next))) {
    SequenceLayout layout = commonLayout({*before, *after})->boundedBefore(op.operation());
    auto [planned, isNew] = plan.layouts.try_emplace(position, layout);
    if (isNew || std::exchange(planned->second, layout) != layout)
      return false;
    next = stacked(builder, *after, layout);
  }
  if (!haveSameKind(first, next))
    builder.fail("starts its loop with " + describe(first) + " and goes on with " + describe(next) +
                 ", but a type or a rank cannot change from one iteration to the next");
  return isPlanned;
}

bool LoopAttempt::closeBody(EdgeValues &next, const Definitions &state) {
  bool isPlanned = true;
  for (auto [position, value] : llvm::enumerate(next))
    isPlanned &= fit(position, value);
  for (Variable *variable : llvm::make_first_range(state.written))
    isPlanned &= !plan.written.insert(variable);
  if (!isPlanned || builder.failed()) {
    // The next attempt carries other tensors.
    plan.shapes = {.growsEmptyAxes = plan.shapes.growsEmptyAxes};
    return false;
  }
  for (auto [position, tensor] : llvm::enumerate(carriedParts(next)))
    shapes.set(position, *tensor);
  variables.closeBody(state);
  return shapes.closeBody();
}

EdgeValues LoopAttempt::finalValues(scf::WhileOp loop, const Induction &induction) {
  SmallVector<std::optional<Array>> constants = findFinalValues(loop, context.finder);
  EdgeValues values = valuesIn(Part::After);
  for (auto [position, tensor] : llvm::enumerate(carriedParts(values))) {
    size_t number = shapes.numberOf(position);
    if (tensor->value() == loop.getResult(number))
      *tensor = induction.withFinalValue(*tensor, constants[number]);
  }
  return values;
}

std::optional<EdgeValues> LoopAttempt::run(LoopCondition condition, LoopBody body) {
  start();
  Tensor goesOn;
  Definitions header =
      buildPart(Part::Header, [&](auto values) { goesOn = toCondition(condition(values)); });
  if (!header.written.empty())
    builder.fail("changes state in its loop's condition");
  EdgeValues next;
  Definitions state = buildPart(Part::Body, [&](auto values) { next = body(values); });
  if (next.size() != initial.size())
    builder.fail("starts its loop with " + Twine(initial.size()) + " values, and goes on with " +
                 Twine(next.size()));
  if (builder.failed() || !closeBody(next, state) || builder.failed())
    return std::nullopt;

  scf::WhileOp loop = op.finish(goesOn);
  Induction induction(loop, shapes.carriedSizes());
  if (!shapes.confirm(induction))
    return std::nullopt;
  variables.leave();
  return finalValues(loop, induction);
}

void LoopAttempt::discard() {
  op.erase();
  builder.setLoc(location);
  context.finder = {};
  ++context.discardedLoops;
}

/// Plans for the empty tensors to grow, since a body may not take them as they are. False if that
/// is nothing new.
static bool planGrowth(CarryPlan &plan, ArrayRef<EdgeValue> initial) {
  if (plan.shapes.growsEmptyAxes)
    return false;
  plan.shapes = {};
  for (auto [position, value] : llvm::enumerate(initial)) {
    const auto *tensor = std::get_if<Tensor>(&value);
    if (tensor ? tensor->size() == 0 : plan.layouts.contains(position)) {
      plan.changes.set(position);
      plan.shapes.growsEmptyAxes = true;
    }
  }
  return plan.shapes.growsEmptyAxes;
}

EdgeValues importLoop(FunctionContext &context, ArrayRef<EdgeValue> initial,
                      LoopCondition condition, LoopBody body) {
  Builder &builder = context.function.builder;
  CarryPlan plan = {llvm::SmallBitVector(initial.size())};
  // A change may take an iteration to reach each further value, and then again its shape.
  size_t attempts = kMaxRoomAttempts + 3 * initial.size();
  for (; attempts > 0 && context.discardedLoops < kMaxDiscardedLoops; --attempts) {
    if (builder.failed())
      return {};
    LoopAttempt attempt(context, initial, plan);
    std::optional<EdgeValues> results;
    HeldDiagnostics held =
        holdDiagnostics(builder.getContext(), [&] { results = attempt.run(condition, body); });
    if (builder.failed() ? results || !planGrowth(plan, initial) : results.has_value()) {
      release(std::move(held));
      return builder.failed() ? EdgeValues() : *results;
    }
    builder.recover();
    attempt.discard();
  }
  builder.fail(attempts == 0 ? "makes a value longer by an amount that depends on its own room"
                             : "is among too many nested loops");
  return {};
}

} // namespace ingot
