// Imports a loop as an `scf.while`. It carries only what changes: a value that stays the same is
// used from outside, where it may be a constant.

#include "compiler/frontends/tensorflow/import/Counters.h"
#include "compiler/frontends/tensorflow/import/GraphImporter.h"
#include "compiler/frontends/tensorflow/import/Lists.h"
#include "compiler/frontends/tensorflow/import/Regions.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;

namespace ingot {

/// One attempt at a loop. Some of `LoopPlan` only shows once the loop is built.
class LoopImporter {
public:
  LoopImporter(GraphImporter &importer, const Loop &loop, LoopPlan &plan)
      : importer(importer), function(importer.function), builder(importer.builder), loop(loop),
        plan(plan), outer(*function.state), op(builder) {}

  /// Returns false, and leaves no loop behind, if it had to change the plan.
  bool run();

private:
  using Part = WhileBuilder::Part;

  struct Carried {
    const FlatNode *node;
    bool isInvariant;
    Output initial;
    /// The loop's number for each part of `initial`.
    SmallVector<size_t, 2> numbers;
    /// For a list that can only get longer here: its capacity before room was made.
    std::optional<Dim> ownCapacity;
    /// For a list: `List::repeated` at the end of the body, and so after the loop.
    std::optional<Array> repeated;
  };

  void start(const FlatNode &node, bool isInvariant);
  void prepareList(Carried &carried, List &list);
  /// Starts to carry the elements of a list, now that their shape is known.
  Tensor carryElements(Carried &carried, Dims elementShape, Part part);
  Output valueIn(Carried &carried, Part part);
  void bind(Part part);
  void setNext(Carried &carried);

  size_t carryVariable(Variable &variable);
  Definitions stateIn(Part part);
  /// Runs the header on what `valueOf` gives for each Carry, and returns the condition.
  Tensor test(function_ref<Output(Carried &)> valueOf);
  void importBody();
  /// Whether the room that was made in each list is what the loop turns out to need.
  bool confirmRoom();
  bool discard();

  GraphImporter &importer;
  FunctionBuilder &function;
  Builder &builder;
  const Loop &loop;
  LoopPlan &plan;
  Definitions &outer;
  WhileBuilder op;
  DenseMap<const FlatNode *, ListUse> listUses = findListUses(loop.listNodes);
  std::deque<Carried> values;
  DenseSet<const Variable *> mayChange;
  llvm::MapVector<Variable *, size_t> variables;
  /// The number of the carried condition, if the plan is to test at the end of the body.
  size_t flag = 0;
  SmallVector<std::optional<Array>> finalValues;
};

void LoopImporter::prepareList(Carried &carried, List &list) {
  ListUse use = listUses.lookup(carried.node);
  if (use.writes || use.extends)
    list.repeated.reset();
  list.mayPopUnseen |= !list.length && list.capacity != 0;
  list.grows |= use.extends && !list.length;
  bool mayGrow = list.grows && (use.writes || use.extends);
  if (mayGrow || use.pops)
    list.length = lengthOf(builder, list);
  if (!mayGrow || list.isCarried)
    return;
  if (!use.pops)
    carried.ownCapacity = list.capacity;
  list.capacity +=
      plan.room.try_emplace(carried.node, importer.selected.maxIterations).first->second;
  if (list.elements)
    list.elements = padAxis(list.elements, 0.0, 0, 0, list.capacity - list.elements.dim(0));
}

void LoopImporter::start(const FlatNode &node, bool isInvariant) {
  importer.visit(node);
  Carried &carried = values.emplace_back(Carried{&node, isInvariant, importer.passedInput(0)});
  if (isInvariant)
    return;
  if (auto *list = std::get_if<List>(&carried.initial))
    prepareList(carried, *list);
  for (Tensor *part : partsOf(carried.initial))
    carried.numbers.push_back(op.carry(*part));
}

Tensor LoopImporter::carryElements(Carried &carried, Dims elementShape, Part part) {
  if (List &list = std::get<List>(carried.initial); !list.elements) {
    OpBuilder::InsertionGuard guard(builder);
    op.enter(Part::Before);
    list.elements = elementsOf(builder, list, elementShape);
    carried.numbers.push_back(op.carry(list.elements));
  }
  return op.get(carried.numbers.back(), part);
}

Output LoopImporter::valueIn(Carried &carried, Part part) {
  Output value = carried.initial;
  if (carried.isInvariant)
    return value;
  for (auto [tensor, number] : llvm::zip(partsOf(value), carried.numbers))
    *tensor = part == Part::After && finalValues[number] ? builder.constant(*finalValues[number])
                                                         : op.get(number, part);
  if (auto *list = std::get_if<List>(&value); list && part != Part::After) {
    list->isCarried = true;
    list->mayPopUnseen |= listUses.lookup(carried.node).pops;
    list->carryElements = [this, &carried, part](Dims elementShape) {
      return carryElements(carried, elementShape, part);
    };
  } else if (list) {
    list->repeated = carried.repeated;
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

void LoopImporter::setNext(Carried &carried) {
  if (carried.isInvariant || builder.failed())
    return;
  importer.visit(*carried.node);
  Output next = importer.outputAt({carried.node->next});
  auto *list = std::get_if<List>(&carried.initial), *nextList = std::get_if<List>(&next);
  if (list && nextList)
    carried.repeated = nextList->repeated;
  if (list && nextList && (list->elements || nextList->elements)) {
    Shape shape((list->elements ? list : nextList)->elements.shape().drop_front());
    carryElements(carried, shape, Part::Body);
    nextList->elements = elementsOf(builder, *nextList, shape);
  }
  if (!haveSameType(carried.initial, next)) {
    builder.fail("starts its loop with " + describe(carried.initial) + " and goes on with " +
                 describe(next) + ", but a shape cannot change from one iteration to the next");
    return;
  }
  for (auto [tensor, number] : llvm::zip(partsOf(next), carried.numbers))
    op.set(number, *tensor);
}

size_t LoopImporter::carryVariable(Variable &variable) {
  if (!variables.contains(&variable))
    variables[&variable] = op.carry(outer.read(variable));
  return variables[&variable];
}

Definitions LoopImporter::stateIn(Part part) {
  auto inherit = [this, part](Variable &variable) {
    // A random node moves its stream on whenever it reads it.
    bool isStream = variable.isHidden && variable.name != kSeedVariable;
    return isStream || mayChange.contains(&variable) ? op.get(carryVariable(variable), part)
                                                     : outer.read(variable);
  };
  return {inherit, &outer};
}

Tensor LoopImporter::test(function_ref<Output(Carried &)> valueOf) {
  for (Carried &carried : values)
    importer.setOutputs(*carried.node, {valueOf(carried)});
  importer.run(loop.header);
  importer.visit(*loop.condition);
  return importer.predicate({loop.condition});
}

void LoopImporter::importBody() {
  Definitions state = stateIn(Part::Body);
  function.state = &state;
  op.enter(Part::Body);
  bind(Part::Body);
  importer.run(loop.body);
  for (Carried &carried : values)
    setNext(carried);
  if (plan.testsInBody)
    op.set(flag, test([&](Carried &carried) { return importer.outputAt({carried.node->next}); }));
  for (auto [variable, value] : state.written)
    op.set(carryVariable(*variable), value);
  function.state = &outer;
}

bool LoopImporter::confirmRoom() {
  bool isRight = true;
  for (const Carried &carried : values) {
    if (!carried.ownCapacity)
      continue;
    if (const std::optional<Array> &length = finalValues[carried.numbers.front()]) {
      Dim needed = maximum(length->intAt(0) - *carried.ownCapacity, 0);
      isRight &= std::exchange(plan.room[carried.node], needed) == needed;
    }
  }
  return isRight;
}

bool LoopImporter::discard() {
  op.erase();
  importer.sizes = {};
  return false;
}

bool LoopImporter::run() {
  for (const FlatNode *writer : loop.writers)
    mayChange.insert_range(function.variables.writtenBy(*writer));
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
  if (!builder.failed())
    importBody();
  if (builder.failed())
    return true;

  finalValues = findFinalValues(op.finish(condition), importer.sizes);
  if (!confirmRoom())
    return discard();
  for (auto [variable, number] : variables)
    outer.written[variable] = op.get(number, Part::After);
  bind(Part::After);
  return true;
}

void GraphImporter::importLoop(const Loop &loop) {
  // The plan outlives the attempts at any loop around this one, or those would multiply.
  LoopPlan &plan = loopPlans[&loop];
  // There can be one change of mind about the condition, and one about the room.
  constexpr int kMaxAttempts = 3;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    visit(*loop.condition);
    if (LoopImporter(*this, loop, plan).run())
      return;
  }
  builder.fail("makes a list longer by an amount that depends on the list's own capacity");
}

} // namespace ingot
