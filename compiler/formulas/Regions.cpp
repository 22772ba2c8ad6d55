#include "compiler/formulas/Regions.h"

#include "compiler/formulas/Counters.h"

using namespace mlir;

namespace ingot {

static Value predicateOf(Tensor condition) {
  return PredicateOp::create(condition.builder(), condition.value());
}

static void moveRegions(Operation *from, Operation *to) {
  for (auto [source, target] : llvm::zip_equal(from->getRegions(), to->getRegions()))
    target.takeBody(source);
  from->erase();
}

IfBuilder::IfBuilder(Tensor condition, SizeFinder &finder)
    : builder(condition.builder()), finder(finder),
      draft(scf::IfOp::create(builder, TypeRange(), predicateOf(condition), true, true)) {}

void IfBuilder::enter(bool side) {
  builder.setInsertionPointToEnd(side ? draft.thenBlock() : draft.elseBlock());
}

bool IfBuilder::isCommon(const SizePair &sides) const {
  return sides.first == sides.second && isValidBefore(draft, sides.first);
}

Dim IfBuilder::roomFor(const SizePair &sides) const {
  return larger(boundBefore(draft, sides.first), boundBefore(draft, sides.second));
}

size_t IfBuilder::yield(function_ref<Tensor(bool)> make) {
  for (bool side : {false, true}) {
    enter(side);
    yields[side].push_back(make(side).value());
  }
  return yields[0].size() - 1;
}

std::optional<Dim> IfBuilder::findSize(const SizePair &sides) const {
  if (isCommon(sides))
    return sides.first;
  auto found = llvm::find_if(sizes, [&](const JoinedSize &size) { return size.sides == sides; });
  return found == sizes.end() ? std::nullopt : std::optional(found->after);
}

void IfBuilder::join(Tensor ifFalse, Tensor ifTrue, Tensor &result) {
  result = ifFalse;
  if (ifFalse.value() == ifTrue.value() || builder.failed())
    return;
  Joined joined{&result};
  if (mayBeShape(ifFalse) && ifFalse.shape() == ifTrue.shape()) {
    Shape common;
    KnownElements left = *finder.findEach(ifFalse.value()),
                  right = *finder.findEach(ifTrue.value());
    for (auto [one, other] : llvm::zip_equal(left, right)) {
      joined.elements.push_back(one && other ? std::optional(SizePair(*one, *other))
                                             : std::nullopt);
      if (one && other && isCommon({*one, *other}))
        common.push_back(*one);
    }
    if (common.size() == left.size()) {
      leave();
      result = fromElements(builder, result.dtype(), result.shape(), common);
      return;
    }
  }

  Shape room;
  for (auto [one, other] : llvm::zip_equal(ifFalse.shape(), ifTrue.shape())) {
    const SizePair &sides = joined.shape.emplace_back(one, other);
    room.push_back(roomFor(sides));
    auto sizeIn = [&](bool side) {
      return builder.integer(DType::I64, side ? sides.second : sides.first);
    };
    if (!findSize(sides))
      sizes.push_back({sides, yield(sizeIn)});
  }
  joined.number = yield([&](bool side) { return withRoom(side ? ifTrue : ifFalse, room); });
  results.push_back(std::move(joined));
}

void IfBuilder::escape(bool side, Tensor &value) {
  if (builder.failed() || !draft->isAncestor(value.value().getParentBlock()->getParentOp()))
    return;
  // The stand-in agrees with the value wherever it can, so that those sizes stay formulas.
  auto standIn = [&](const std::optional<Dim> &size) -> Dim {
    return !size ? 0 : isValidBefore(draft, *size) ? *size : std::max<int64_t>(size->lowest(), 0);
  };
  enter(!side);
  Tensor other = mayBeShape(value)
                     ? fromElements(builder, value.dtype(), value.shape(),
                                    llvm::map_to_vector(*finder.findEach(value.value()), standIn))
                     : builder.full(value.dtype(), llvm::map_to_vector(value.shape(), standIn), 0);
  join(side ? other : value, side ? value : other, value);
}

void IfBuilder::finish() {
  builder.setLoc(draft.getLoc());
  for (bool side : {false, true}) {
    enter(side);
    scf::YieldOp::create(builder, yields[side]);
  }
  builder.setInsertionPointAfter(draft);
  auto op = scf::IfOp::create(builder, ValueRange(yields[0]).getTypes(), draft.getCondition(),
                              false, false);
  moveRegions(std::exchange(draft, op), op);
  for (auto &[sides, number, after] : sizes) {
    int64_t lowest = std::max<int64_t>(std::min(sides.first.lowest(), sides.second.lowest()), 0);
    after = defineSizeBetween(builder.wrap(op.getResult(number)), lowest, roomFor(sides));
  }
  for (const Joined &joined : results) {
    Shape shape;
    for (const SizePair &sides : joined.shape)
      shape.push_back(*findSize(sides));
    KnownElements known;
    for (const std::optional<SizePair> &sides : joined.elements)
      known.push_back(sides ? findSize(*sides) : std::nullopt);
    *joined.result =
        withKnownElements(cornerOf(builder.wrap(op.getResult(joined.number)), shape), known);
  }
}

void IfBuilder::inlineBranch(bool side) {
  Block *branch = side ? draft.thenBlock() : draft.elseBlock();
  draft->getBlock()->getOperations().splice(draft->getIterator(), branch->getOperations());
  builder.setInsertionPointAfter(draft);
  draft.erase();
}

WhileBuilder::WhileBuilder(Builder &builder)
    : builder(builder), op(scf::WhileOp::create(builder, TypeRange(), ValueRange())) {
  op.getBefore().emplaceBlock();
  op.getAfter().emplaceBlock();
}

void WhileBuilder::enter(Part part) {
  if (part == Part::Before)
    builder.setInsertionPoint(op);
  else
    builder.setInsertionPointToEnd(part == Part::Header ? op.getBeforeBody() : op.getAfterBody());
}

size_t WhileBuilder::carry(Tensor initial) {
  Type type = tensorType(builder.getContext(), initial.dtype(), initial.shape());
  op.getBeforeBody()->addArgument(type, op.getLoc());
  nexts.push_back(op.getAfterBody()->addArgument(type, op.getLoc()));
  initials.push_back(initial.value());
  return initials.size() - 1;
}

Tensor WhileBuilder::get(size_t number, Part part) const {
  scf::WhileOp loop = op;
  if (part == Part::After)
    return builder.wrap(loop.getResult(number));
  return builder.wrap(
      (part == Part::Header ? loop.getBefore() : loop.getAfter()).getArgument(number));
}

scf::WhileOp WhileBuilder::finish(Tensor condition) {
  builder.setLoc(op.getLoc());
  enter(Part::Header);
  scf::ConditionOp::create(builder, predicateOf(condition), op.getBeforeArguments());
  enter(Part::Body);
  scf::YieldOp::create(builder, nexts);
  builder.setInsertionPointAfter(op);
  auto loop = scf::WhileOp::create(builder, ValueRange(initials).getTypes(), initials);
  moveRegions(std::exchange(op, loop), loop);
  return loop;
}

void WhileBuilder::erase() {
  builder.setInsertionPointAfter(op);
  op.erase();
}

} // namespace ingot
