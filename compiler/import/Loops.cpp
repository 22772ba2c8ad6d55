// Imports a loop as an `scf.while`. It carries only what changes: a value that stays the same is
// used from outside, where it may be a constant.

#include "compiler/import/GraphImporter.h"
#include "compiler/import/Regions.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;

namespace ingot {

class LoopImporter {
public:
  LoopImporter(GraphImporter &importer, const Loop &loop)
      : importer(importer), function(importer.function), builder(importer.builder), loop(loop),
        outer(*function.state), op(builder) {}

  void run();

private:
  using Part = WhileBuilder::Part;

  struct Carried {
    const FlatNode *node;
    bool isInvariant;
    Output initial;
    /// The loop's number for each part of `initial`.
    SmallVector<size_t, 2> numbers;
  };

  void start(const FlatNode &node, bool isInvariant);
  /// Starts to carry the elements of a list, now that their shape is known.
  Tensor carryElements(Carried &carried, Ints elementShape, Part part);
  Output valueIn(Carried &carried, Part part);
  void bind(Part part);
  void setNext(Carried &carried);

  size_t carryVariable(Variable &variable);
  State stateIn(Part part);
  Tensor importHeader();
  void importBody();

  GraphImporter &importer;
  Function &function;
  Builder &builder;
  const Loop &loop;
  State &outer;
  WhileBuilder op;
  std::deque<Carried> values;
  DenseSet<const Variable *> mayChange;
  llvm::MapVector<Variable *, size_t> variables;
};

void LoopImporter::start(const FlatNode &node, bool isInvariant) {
  importer.visit(node);
  Carried &carried = values.emplace_back(Carried{&node, isInvariant, importer.passedInput(0)});
  if (!isInvariant)
    for (Tensor *part : partsOf(carried.initial))
      carried.numbers.push_back(op.carry(*part));
}

Tensor LoopImporter::carryElements(Carried &carried, Ints elementShape, Part part) {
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
    *tensor = op.get(number, part);
  if (auto *list = std::get_if<List>(&value); list && part != Part::After)
    list->carryElements = [this, &carried, part](Ints elementShape) {
      return carryElements(carried, elementShape, part);
    };
  else if (list && list->elements)
    list->carryElements = nullptr;
  return value;
}

void LoopImporter::bind(Part part) {
  for (Carried &carried : values)
    importer.setOutputs(*carried.node, {valueIn(carried, part)});
  if (part == Part::Header)
    return;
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

State LoopImporter::stateIn(Part part) {
  auto inherit = [this, part](Variable &variable) {
    // A random node moves its stream on whenever it reads it.
    bool isStream = variable.isHidden && variable.name != kSeedVariable;
    return isStream || mayChange.contains(&variable) ? op.get(carryVariable(variable), part)
                                                     : outer.read(variable);
  };
  return {inherit, &outer};
}

Tensor LoopImporter::importHeader() {
  State state = stateIn(Part::Header);
  function.state = &state;
  op.enter(Part::Header);
  bind(Part::Header);
  importer.run(loop.header);
  importer.visit(*loop.condition);
  function.state = &outer;
  if (!state.written.empty())
    return builder.fail("changes a variable or draws random numbers in the condition of its loop; "
                        "move that into the body");
  return importer.predicate({loop.condition});
}

void LoopImporter::importBody() {
  State state = stateIn(Part::Body);
  function.state = &state;
  op.enter(Part::Body);
  bind(Part::Body);
  importer.run(loop.body);
  for (Carried &carried : values)
    setNext(carried);
  for (auto [variable, value] : state.written)
    op.set(carryVariable(*variable), value);
  function.state = &outer;
}

void LoopImporter::run() {
  for (const FlatNode *writer : loop.writers)
    mayChange.insert_range(function.variables.writtenBy(*writer));
  for (auto [node, isInvariant] : loop.carries)
    start(*node, isInvariant);
  Tensor condition = importHeader();
  if (!builder.failed())
    importBody();
  if (builder.failed())
    return;
  op.finish(condition);
  for (auto [variable, number] : variables)
    outer.written[variable] = op.get(number, Part::After);
  bind(Part::After);
}

void GraphImporter::importLoop(const Loop &loop) {
  visit(*loop.condition);
  LoopImporter(*this, loop).run();
}

} // namespace ingot
