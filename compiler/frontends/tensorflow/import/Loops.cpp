// Imports a loop as an `scf.while`. It carries only what changes: a value that stays the same is
// used from outside, where it may be a constant.

#include "compiler/formulas/Counters.h"
#include "compiler/formulas/LoopShapes.h"
#include "compiler/frontends/import/RegionVariables.h"
#include "compiler/frontends/tensorflow/import/GraphImporter.h"
#include "compiler/frontends/tensorflow/import/ListLayout.h"
#include "compiler/frontends/tensorflow/import/Lists.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;

namespace ingot {

/// For changes of mind about a loop's condition, its lists and the room for its shapes.
constexpr size_t kMaxAttempts = 10;
/// The attempts at nested loops whose shapes change multiply, so there must be an end.
constexpr int64_t kMaxReshapedLoops = 10'000;

/// What the attempts at a loop have found out about its shapes. Unlike a `LoopPlan`, it does not
/// hold for another attempt at a loop around this one, where the sizes have other names.
struct LoopLayout {
  ShapePlan shapes;
  /// By Carry, for a list that outgrew the layout that it came with.
  DenseMap<const FlatNode *, ListLayout> lists;
};

/// One attempt at a loop. Some of its plan and its layout only shows once the loop is built.
class LoopImporter {
public:
  LoopImporter(GraphImporter &importer, const Loop &loop, LoopPlan &plan, LoopLayout &layout)
      : importer(importer), function(importer.function), builder(importer.builder), loop(loop),
        plan(plan), layout(layout), outer(*function.state), op(builder), shapes(op, layout.shapes),
        variables(op, outer) {}

  /// Like `run`, but an error counts as a reason to take the loop's empty axes for ones that grow.
  bool runOrGrow();
  /// Returns false, and leaves no loop behind, if it had to change the plan.
  bool run();

private:
  using Part = WhileBuilder::Part;

  struct Carried {
    const FlatNode *node;
    bool isInvariant;
    Output initial;
    /// For each part of `initial`: the loop's number if that is a list, and else one of `shapes`.
    SmallVector<size_t, 2> numbers;
    /// For a list that can only get longer here: its capacity before room was made.
    std::optional<Dim> ownCapacity;
    /// For a list: `List::repeated` at the end of the body, and so after the loop.
    KnownElements repeated;
  };

  void start(const FlatNode &node, bool isInvariant);
  void prepareList(Carried &carried, List &list);
  /// Starts to carry the elements of a list, now that their shape is known.
  Tensor carryElements(Carried &carried, Dims elementShape, Part part);
  /// Has the next attempt give a list a layout that holds `needed`.
  void outgrow(const Carried &carried, const ListLayout &needed);
  /// A carried tensor after the loop, in a form that shows what is known of it.
  Tensor finalValue(size_t number, Tensor result);
  Output valueIn(Carried &carried, Part part);
  void bind(Part part);
  /// Gives `next` the layout that the loop carries, unless that is too small.
  bool fitList(Carried &carried, List &next);
  void setNext(Carried &carried);

  Definitions stateIn(Part part);
  /// Runs the header on what `valueOf` gives for each Carry, and returns the condition.
  Tensor test(function_ref<Output(Carried &)> valueOf);
  /// Returns false if it had to change the layout.
  bool importBody();
  /// Whether the room that was made in each list is what the loop turns out to need.
  bool confirmRoom();
  bool discard();

  GraphImporter &importer;
  FunctionBuilder &function;
  Builder &builder;
  const Loop &loop;
  LoopPlan &plan;
  LoopLayout &layout;
  Definitions &outer;
  WhileBuilder op;
  LoopShapes shapes;
  DenseMap<const FlatNode *, ListUse> listUses = findListUses(loop.listNodes);
  std::deque<Carried> values;
  DenseSet<const Variable *> mayChange;
  LoopVariables variables;
  /// The number of the carried condition, if the plan is to test at the end of the body.
  size_t flag = 0;
  SmallVector<std::optional<Array>> finalValues;
  std::optional<Induction> induction;
  bool hasOutgrownList = false;
};

void LoopImporter::prepareList(Carried &carried, List &list) {
  ListUse use = listUses.lookup(carried.node);
  if (use.writes || use.extends)
    list.repeated.clear();
  list.mayPopUnseen |= !list.length && list.capacity != 0;
  list.grows |= use.extends && !list.length;
  bool mayGrow = list.grows && (use.writes || use.extends);
  if (mayGrow || use.pops)
    list.length = lengthOf(builder, list);
  if (!mayGrow || list.isCarried)
    return;
  if (!use.pops)
    carried.ownCapacity = list.capacity;
  Dim &room = plan.room.try_emplace(carried.node, importer.selected.maxIterations).first->second;
  if (!isValidBefore(op.operation(), room))
    room = importer.selected.maxIterations;
  ListLayout longer = ListLayout::of(list);
  longer.capacity += room;
  list = arrange(builder, list, longer);
}

void LoopImporter::start(const FlatNode &node, bool isInvariant) {
  importer.visit(node);
  Carried &carried = values.emplace_back(Carried{&node, isInvariant, importer.passedInput(0)});
  if (isInvariant)
    return;
  auto *list = std::get_if<List>(&carried.initial);
  if (list) {
    prepareList(carried, *list);
    if (auto found = layout.lists.find(&node); found != layout.lists.end())
      *list = arrange(builder, *list, ListLayout::of(*list) | found->second);
  }
  for (Tensor *part : partsOf(carried.initial))
    carried.numbers.push_back(list ? op.carry(*part) : shapes.carry(*part));
}

void LoopImporter::outgrow(const Carried &carried, const ListLayout &needed) {
  ListLayout bounded = needed.boundedBefore(op.operation());
  ListLayout &planned = layout.lists.try_emplace(carried.node, bounded).first->second;
  planned = planned | bounded;
  hasOutgrownList = true;
}

Tensor LoopImporter::carryElements(Carried &carried, Dims elementShape, Part part) {
  List &list = std::get<List>(carried.initial);
  auto isValid = [&](const Dim &size) { return isValidBefore(op.operation(), size); };
  if (!list.elements && !llvm::all_of(elementShape, isValid)) {
    // Zeros will do for the rest of an attempt that is thrown away.
    List blank{list.dtype, list.capacity};
    blank.elements = elementsOf(builder, blank, elementShape);
    outgrow(carried, ListLayout::of(blank));
    return blank.elements;
  }
  if (!list.elements) {
    OpBuilder::InsertionGuard guard(builder);
    op.enter(Part::Before);
    list.elements = elementsOf(builder, list, elementShape);
    carried.numbers.push_back(op.carry(list.elements));
  }
  return builder.failed() ? abandon(builder) : op.get(carried.numbers[list.length ? 1 : 0], part);
}

Tensor LoopImporter::finalValue(size_t number, Tensor result) {
  if (result.value() != op.get(number, Part::After).value())
    return result;
  return induction->withFinalValue(result, finalValues[number]);
}

Output LoopImporter::valueIn(Carried &carried, Part part) {
  Output value = carried.initial;
  if (carried.isInvariant)
    return value;
  auto *list = std::get_if<List>(&value);
  for (auto [tensor, number] : llvm::zip(partsOf(value), carried.numbers)) {
    *tensor = list ? op.get(number, part) : shapes.get(number, part);
    if (part == Part::After)
      *tensor = finalValue(list ? number : shapes.numberOf(number), *tensor);
  }
  if (list && part != Part::After) {
    list->isCarried = true;
    list->mayPopUnseen |= listUses.lookup(carried.node).pops;
    list->carryElements = [this, &carried, part](Dims elementShape) {
      return carryElements(carried, elementShape, part);
    };
  } else if (list) {
    list->repeated = carried.repeated;
    forgetSizesInside(op.operation(), *list);
  }
  return value;
}

void LoopImporter::bind(Part part) {
  for (Carried &carried : values)
    importer.setOutputs(*carried.node, {valueIn(carried, part)});
  // The header's own results are out of reach, since it passes on only the carried values.
  if (part == Part::Body && loop.bodyUsesHeader)
    importer.run(loop.header);
  for (const FlatNode *fork : loop.forks) {
    importer.visit(*fork);
    importer.setOutputs(*fork, importer.importNode(*fork));
  }
}

bool LoopImporter::fitList(Carried &carried, List &next) {
  List &list = std::get<List>(carried.initial);
  carried.repeated = next.repeated;
  if (next.elements)
    carryElements(carried, next.elements.shape().drop_front(), Part::Body);
  ListLayout given = ListLayout::of(list);
  ListLayout needed = given | ListLayout::of(next).boundedBefore(op.operation());
  if (needed == given) {
    next = arrange(builder, next, given);
    return true;
  }
  outgrow(carried, needed);
  // The length still tells how much room the next attempt needs.
  if (list.length)
    op.set(carried.numbers.front(), lengthOf(builder, next));
  return false;
}

void LoopImporter::setNext(Carried &carried) {
  if (carried.isInvariant || builder.failed())
    return;
  importer.visit(*carried.node);
  Output next = importer.outputAt({carried.node->next});
  auto *list = std::holds_alternative<List>(carried.initial) ? std::get_if<List>(&next) : nullptr;
  if (list && !fitList(carried, *list))
    return;
  if (!haveSameKind(carried.initial, next)) {
    builder.fail("starts its loop with " + describe(carried.initial) + " and goes on with " +
                 describe(next) +
                 ", but a type or a rank cannot change from one iteration to the next");
    return;
  }
  for (auto [tensor, number] : llvm::zip(partsOf(next), carried.numbers))
    list ? op.set(number, *tensor) : shapes.set(number, *tensor);
}

Definitions LoopImporter::stateIn(Part part) {
  return variables.in(part, [this](const Variable &variable) {
    // A random node moves its stream on whenever it reads it.
    bool isStream = variable.isHidden && variable.name != kSeedVariable;
    return isStream || mayChange.contains(&variable);
  });
}

Tensor LoopImporter::test(function_ref<Output(Carried &)> valueOf) {
  for (Carried &carried : values)
    importer.setOutputs(*carried.node, {valueOf(carried)});
  importer.run(loop.header);
  importer.visit(*loop.condition);
  return importer.predicate({loop.condition});
}

bool LoopImporter::importBody() {
  Definitions state = stateIn(Part::Body);
  function.state = &state;
  op.enter(Part::Body);
  bind(Part::Body);
  importer.run(loop.body);
  for (Carried &carried : values)
    setNext(carried);
  if (plan.testsInBody)
    op.set(flag, test([&](Carried &carried) { return importer.outputAt({carried.node->next}); }));
  variables.closeBody(state);
  function.state = &outer;
  return builder.failed() || shapes.closeBody();
}

bool LoopImporter::confirmRoom() {
  bool isRight = true;
  for (const Carried &carried : values) {
    if (!carried.ownCapacity)
      continue;
    size_t number = carried.numbers.front();
    std::optional<Dim> length =
        finalValues[number] ? finalValues[number]->intAt(0) : induction->greatestValue(number);
    Dim room = importer.selected.maxIterations;
    // A large limit on a loop that may end sooner is only a safeguard.
    if (Dim needed = length ? maximum(*length - *carried.ownCapacity, 0) : room;
        finalValues[number] || induction->isExact() || possibly(needed <= room))
      room = needed;
    isRight &= std::exchange(plan.room[carried.node], room) == room;
  }
  return isRight;
}

bool LoopImporter::discard() {
  op.erase();
  function.state = &outer;
  importer.sizes = {};
  return false;
}

bool LoopImporter::run() {
  for (const FlatNode *writer : loop.writers)
    mayChange.insert_range(importer.variables.writtenBy(*writer));
  op.enter(Part::Before);
  for (auto [node, isInvariant] : loop.carries)
    start(*node, isInvariant);

  Tensor condition;
  if (plan.testsInBody) {
    flag = op.carry(test([](Carried &carried) { return carried.initial; }));
    condition = op.get(flag, Part::Header);
    if (loop.bodyUsesHeader)
      builder.fail("changes state in its loop's condition, and uses a part of that in the body");
  } else {
    Definitions state = stateIn(Part::Header);
    function.state = &state;
    op.enter(Part::Header);
    condition = test([&](Carried &carried) { return valueIn(carried, Part::Header); });
    function.state = &outer;
    plan.testsInBody = !state.written.empty();
    if (plan.testsInBody && !builder.failed())
      return discard();
  }
  if (!builder.failed() && !importBody()) {
    layout.lists.clear();
    return discard();
  }
  if (builder.failed())
    return true;

  scf::WhileOp finished = op.finish(condition);
  finalValues = findFinalValues(finished, importer.sizes);
  induction.emplace(finished, shapes.carriedSizes());
  bool hasRightShapes = shapes.confirm(*induction);
  if (!confirmRoom() || !hasRightShapes) {
    layout.lists.clear();
    return discard();
  }
  if (hasOutgrownList)
    return discard();
  variables.leave();
  bind(Part::After);
  return true;
}

bool LoopImporter::runOrGrow() {
  auto isEmpty = [&](std::pair<FlatNode *, bool> carry) {
    const Outputs &all = importer.outputs[carry.first->inputs[0].node->id];
    size_t port = carry.first->inputs[0].port;
    const auto *tensor = port < all.size() ? std::get_if<Tensor>(&all[port]) : nullptr;
    return !carry.second && tensor && tensor->size() == 0;
  };
  if (layout.shapes.growsEmptyAxes || llvm::none_of(loop.carries, isEmpty))
    return run();
  ScopedDiagnosticHandler silence(builder.getContext(), [](Diagnostic &diagnostic) {
    return success(diagnostic.getSeverity() == DiagnosticSeverity::Error);
  });
  bool isDone = run();
  if (!builder.failed())
    return isDone;
  builder.recover();
  layout = LoopLayout();
  layout.shapes.growsEmptyAxes = true;
  return discard();
}

void GraphImporter::importLoop(const Loop &loop) {
  // The plan outlives the attempts at any loop around this one, or those would multiply.
  LoopPlan &plan = loopPlans[&loop];
  LoopLayout layout;
  // A change of shape may take an iteration to reach each further value.
  size_t maxAttempts = kMaxAttempts + 2 * loop.carries.size();
  for (size_t attempt = 0; attempt < maxAttempts && reshapedLoops < kMaxReshapedLoops; ++attempt) {
    visit(*loop.condition);
    if (LoopImporter(*this, loop, plan, layout).runOrGrow())
      return;
    reshapedLoops += !layout.shapes.sizes.empty() || !layout.lists.empty() ? 1 : 0;
  }
  visit(*loop.condition);
  builder.fail(reshapedLoops < kMaxReshapedLoops
                   ? "makes a list or a tensor longer by an amount that depends on its own room"
                   : "is among too many nested loops whose shapes change");
}

} // namespace ingot
