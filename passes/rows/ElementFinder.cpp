#include "passes/rows/ElementFinder.h"

#include "dialect/Access.h"
#include "dialect/SizeFinder.h"
#include "passes/ControlFlow.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot::rows {

/// Past these limits an element is unknown. Behind a proved value there are only bounds to find.
constexpr int64_t kMaxDepth = 96, kMaxProvedDepth = 16;
/// An axis this short may hold coordinates, of which each must be followed by itself.
constexpr int64_t kMaxCoordinates = kMaxRank;
/// The largest constant whose elements are looked at.
constexpr int64_t kMaxTable = 1 << 16;

/// Even a float32 holds any count of rows well enough.
static bool holdsCounts(DType dtype) { return bytesOf(dtype) >= 4 && !isUnsigned(dtype); }

/// Each way to put numbers in `position` along `axes`.
static SmallVector<Shape> enumerateAlong(Dims position, Dims shape, Ints axes) {
  SmallVector<Shape> positions = {Shape(position)};
  for (int64_t axis : axes)
    for (const Shape &earlier : std::exchange(positions, {}))
      for (int64_t index : llvm::seq(shape[axis].value()))
        positions.emplace_back(earlier)[axis] = index;
  return positions;
}

bool ElementFinder::acceptsRow(Value value, const Rows &layout,
                               function_ref<bool(const Cases &)> accept) {
  Dims shape = shapeOf(value);
  Shape position(shape.size());
  IntVector shortAxes;
  Dim count = 1;
  for (int64_t axis : llvm::reverse(llvm::seq(rankOf(value)))) {
    if (axis == layout.axis) {
      Dim outer = algebra.anyBelow(shape[axis] / (layout.inner * facts.batch), true);
      position[axis] = (outer * facts.batch + algebra.row()) * layout.inner +
                       algebra.anyBelow(layout.inner, true);
    } else if (shape[axis].isFixed() && always(count * shape[axis] <= kMaxCoordinates)) {
      count *= shape[axis];
      shortAxes.push_back(axis);
    } else {
      position[axis] = algebra.anyBelow(shape[axis], true);
    }
  }
  return llvm::all_of(enumerateAlong(position, shape, shortAxes), [&](Dims one) {
    steps = 0;
    return accept(find(value, one));
  });
}

bool ElementFinder::isLocal(Value value, Dims position) const {
  if (facts.claim == Claim::Separate)
    return true;
  Rows rows = facts.of(value);
  return !rows.mixer && llvm::all_of(llvm::seq(rankOf(value)), [&](int64_t axis) {
    if (axis != rows.axis)
      return algebra.isLocal(position[axis]);
    std::optional<Dim> place = rows.inner == 0 ? 0 : algebra.placeInRow(position[axis], rows.inner);
    return place && algebra.isLocal(*place);
  });
}

/// Of an element that is proved local. Its bounds may still name a place that is not, such as that
/// of a row's extreme.
static Element withLocalBounds(const Algebra &algebra, const Element &x) {
  std::optional<Dim> low = x.least(), high = x.most();
  if (low && !algebra.isLocal(*low))
    low = low->lowest();
  if (high && !algebra.isLocal(*high))
    high = high->highest();
  return {0, low, high};
}

Cases ElementFinder::find(Value value, Dims position) {
  bool isPlain = assumptions.empty() && !isNarrowing;
  for (const auto &[place, cases] : found[value])
    if (isPlain && Dims(place) == position)
      return cases;

  bool isProved = facts.claim == Claim::AsIfAlone && isLocal(value, position);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  llvm::SaveAndRestore behind(provedDepth, provedDepth + (isProved ? 1 : 0));
  bool isWorthComputing = depth < kMaxDepth && provedDepth < kMaxProvedDepth &&
                          ++steps < (isProved ? kMaxSteps / 2 : kMaxSteps) &&
                          !(isProved && isFloat(dtypeOf(value))) && sizeOf(value) != 0;
  Cases cases = isWorthComputing ? compute(value, position) : Cases{Element::unknown(false)};
  for (Element &one : cases) {
    one.isLocal |= facts.claim == Claim::Separate;
    if (isProved)
      one = withLocalBounds(algebra, one);
    if (dtypeOf(value) == DType::Bool && (!one.low || !one.high))
      one = {0, 0, 1, algebra.isLocal(one)};
  }
  narrow(cases, value, position);
  cases = algebra.merge(cases);
  if (isPlain)
    found[value].emplace_back(Shape(position), cases);
  return cases;
}

Cases ElementFinder::compute(Value value, Dims position) {
  if (std::optional<Cases> carried = findCarried(value, position))
    return *carried;
  Cases unknown = {Element::unknown(false)};
  auto op = value.getDefiningOp<TensorOp>();
  if (!op)
    return unknown;
  if (forwardsValue(op))
    return find(op->getOperand(0), position);
  auto number = [&](const Dim &formula) {
    return holdsCounts(dtypeOf(value)) ? Cases{{formula}}
                                       : Cases{Element::unknown(algebra.isLocal(formula))};
  };
  return llvm::TypeSwitch<Operation *, Cases>(op)
      .Case([&](IotaOp iota) { return number(position[iota.getAxis()]); })
      .Case([&](SizeOp size) { return number(size.getValue()); })
      .Case([&](FillOp fill) { return find(fill.getValue(), {}); })
      .Case([&](TopKOp top) { return Cases{{0, 0, shapeOf(top.getInput()).back() - 1, false}}; })
      .Case([&](ViewOp view) { return find(op->getOperand(0), positionInOperand(view, position)); })
      .Case<SelectOp, ConstantOp, ConcatOp, DynamicSliceOp, GatherOp, ReduceOp>(
          [&](auto typed) { return findIn(typed, position); })
      .Default(
          [&](Operation *) { return isPointwise(op) ? findPointwise(op, position) : unknown; });
}

std::optional<Cases> ElementFinder::findCarried(Value value, Dims position) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop =
      dyn_cast<scf::WhileOp>(argument ? argument.getOwner()->getParentOp() : value.getDefiningOp());
  if (!loop)
    return std::nullopt;
  unsigned index = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  if (isUnchanged(loop, index))
    return find(loop.getOperand(index), position);
  auto induction = facts.inductions.find(loop);
  if (induction == facts.inductions.end() || sizeOf(value) != 1)
    return std::nullopt;
  Dim trip = facts.isMapReversed ? facts.batch - 1 - algebra.row() : algebra.row();
  std::optional<Shape> count;
  if (!argument)
    count = induction->second->finalValue(index);
  else if (loop == facts.map && argument.getOwner() == loop.getAfterBody())
    count = induction->second->valuesAt(trip)[index];
  return count && isExact(dtypeOf(value)) ? std::optional(Cases{{count->front()}}) : std::nullopt;
}

Shape ElementFinder::positionInOperand(ViewOp view, Dims position) const {
  Dims shape = shapeOf(view->getOperand(0));
  Shape source(shape.size());
  if (isa<BroadcastOp>(view)) {
    for (auto [place, size, index] : llvm::zip(source, shape, position.take_back(shape.size())))
      place = size == 1 ? 0 : index;
  } else if (auto moved = dyn_cast<TransposeOp>(*view)) {
    for (auto [axis, index] : llvm::zip(moved.getPermutation(), position))
      source[axis] = index;
  } else if (auto part = dyn_cast<SliceOp>(*view)) {
    source = part.getStarts();
    for (auto [place, step, index] : llvm::zip(source, part.getSteps(), position))
      place += step * index;
  } else {
    auto [offset, strides] = view.getLayout();
    for (auto [stride, index] : llvm::zip(strides, position))
      offset += stride * index;
    for (size_t axis : llvm::reverse(llvm::seq(shape.size())))
      std::tie(offset, source[axis]) =
          axis == 0 ? std::pair(Dim(), offset) : algebra.divide(offset, shape[axis]);
  }
  return source;
}

/// Whether a cast keeps the element's value.
static bool isKept(const Element &x, DType from, DType to) {
  if (!isExact(from) || !isExact(to))
    return x.isExact() && holdsCounts(to);
  return bytesOf(to) >= bytesOf(from) ||
         (to == DType::I32 && x.low && x.high && llvm::isInt<32>(x.low->lowest()) &&
          llvm::isInt<32>(x.high->highest()));
}

Cases ElementFinder::findPointwise(Operation *op, Dims position) {
  auto x = llvm::map_to_vector(op->getOperands(), [&](Value one) { return find(one, position); });
  DType dtype = dtypeOf(op->getOperand(0));
  auto unary = dyn_cast<UnaryOp>(op);
  auto binary = dyn_cast<BinaryOp>(op);
  if (isa<CastOp>(op) && llvm::all_of(x[0], [&](const Element &one) {
        return isKept(one, dtype, dtypeOf(op->getResult(0)));
      }))
    return x[0];
  if (auto test = dyn_cast<CompareOp>(op); test && isExact(dtype))
    return algebra.compare(test.getRelation(), x[0], x[1]);
  if (dtype == DType::Bool && unary)
    return algebra.apply(Binary::Sub, Cases{{1}}, x[0]);
  if (dtype == DType::Bool && binary && binary.getFunction() != Binary::Xor)
    return algebra.apply(binary.getFunction() == Binary::And ? Binary::Min : Binary::Max, x[0],
                         x[1]);
  if (isExact(dtype) && unary && unary.getFunction() == Unary::Neg)
    return algebra.apply(Binary::Sub, Cases{{0}}, x[0]);
  bool dividesEvenly = binary && binary.getFunction() == Binary::Div && formulaOf(x[0]) &&
                       formulaOf(x[1]) && divides(x[1][0].base, x[0][0].base);
  if (binary && (isExact(dtype) || dividesEvenly))
    return algebra.apply(binary.getFunction(), x[0], x[1]);
  return {
      Element::unknown(llvm::all_of(x, [&](const Cases &one) { return algebra.isLocal(one); }))};
}

/// To broadcast, graphs write `batch > 1 ? row : 0`, where the second is only a case of the first.
std::optional<Dim> ElementFinder::findDespiteSingleRow(SelectOp op, Dims position) {
  std::optional<Shape> holds = SizeFinder().find(withoutViews(op.getCondition()));
  if (!holds || holds->size() != 1 || !facts.countsRows(holds->front()))
    return std::nullopt;
  Dim forSeveral = holds->front().substitute(
      [&](const Dim &name) { return name == facts.batch ? name + 1 : name; });
  if (!forSeveral.isFixed())
    return std::nullopt;
  auto alone = [&](const Dim &name) -> Dim {
    return name == facts.batch ? 1 : name == algebra.row() ? 0 : name;
  };
  std::optional<Dim> several = formulaOf(find(op.getOperand(forSeveral == 0 ? 2 : 1), position));
  std::optional<Dim> single = formulaOf(find(op.getOperand(forSeveral == 0 ? 1 : 2), position));
  bool agree = several && single && several->substitute(alone) == single->substitute(alone);
  return agree ? several : std::nullopt;
}

Cases ElementFinder::findIn(SelectOp op, Dims position) {
  Cases condition = find(op.getCondition(), position), cases;
  if (std::optional<Dim> known = formulaOf(condition); known && known->isFixed())
    return find(known == 0 ? op.getIfFalse() : op.getIfTrue(), position);
  if (std::optional<Dim> formula = findDespiteSingleRow(op, position))
    return {{*formula}};
  for (bool holds : {true, false}) {
    size_t outer = assumptions.size();
    assume(op.getCondition(), position, holds);
    cases.append(find(holds ? op.getIfTrue() : op.getIfFalse(), position));
    assumptions.truncate(outer);
  }
  for (Element &one : cases)
    one.isLocal &= algebra.isLocal(condition);
  return cases;
}

Cases ElementFinder::findIn(ConstantOp op, Dims position) {
  Dim offset;
  for (auto [stride, index] : llvm::zip(rowMajorStrides(shapeOf(op)), position))
    offset += stride * index;
  Element unknown = Element::unknown(algebra.isLocal(offset));
  if (!isExact(dtypeOf(op)) || sizeOf(op).value() > kMaxTable)
    return {unknown};
  IntVector all = toArray(op.getValue()).toInts();
  if (offset.isFixed() && offset.value() >= 0 && offset.value() < std::ssize(all))
    all = {all[offset.value()]};
  auto [least, most] = std::ranges::minmax(all);
  if (!llvm::isInt<32>(least) || !llvm::isInt<32>(most))
    return {unknown};
  int64_t step = all.size() > 1 ? all[1] - all[0] : 0;
  auto isOnLine = [&](int64_t index) { return all[index] == all[0] + index * step; };
  if (llvm::all_of(llvm::seq(std::ssize(all)), isOnLine))
    return {{all[0] + step * offset}};
  return {{0, least, most, unknown.isLocal}};
}

Cases ElementFinder::findIn(ConcatOp op, Dims position) {
  size_t axis = op.getAxis();
  Cases cases;
  Shape inner(position);
  Dim index = position[axis];
  bool isChoiceLocal = true;
  for (Value input : op.getInputs()) {
    Dim size = shapeOf(input)[axis];
    inner[axis] = index;
    if (algebra.holds(index >= 0) && algebra.holds(index < size))
      return find(input, inner);
    if (size != 0 && !algebra.holds(index < 0) && !algebra.holds(index >= size)) {
      isChoiceLocal &= algebra.isLocal(index) && algebra.isLocal(size);
      inner[axis] = algebra.anyBelow(size, isChoiceLocal);
      cases.append(find(input, inner));
    }
    index -= size;
  }
  for (Element &one : cases)
    one.isLocal &= isChoiceLocal;
  return cases.empty() ? Cases{Element::unknown(false)} : cases;
}

Cases ElementFinder::findIn(DynamicSliceOp op, Dims position) {
  Shape source(position);
  for (auto [place, start, size, count] :
       llvm::zip(source, op.getStarts(), shapeOf(op.getInput()), shapeOf(op))) {
    std::optional<Dim> first = count == size ? 0 : formulaOf(find(start, {}));
    if (!algebra.isAtMost(0, first) || !algebra.isAtMost(first, size - count))
      return {Element::unknown(false)};
    place += *first;
  }
  return find(op.getInput(), source);
}

Cases ElementFinder::findIn(GatherOp op, Dims position) {
  size_t axis = op.getAxis(), rank = rankOf(op.getIndices());
  Dim size = shapeOf(op.getInput())[axis];
  if (!algebra.holds(size > 0))
    return {Element::unknown(false)};
  Cases index = find(op.getIndices(), position.slice(axis, rank));
  bool isInside = index.size() == 1 && algebra.isAtMost(0, index[0].least()) &&
                  algebra.isAtMost(index[0].most(), size - 1);
  std::optional<Dim> picked = isInside ? algebra.toFormula(index[0]) : std::nullopt;
  Shape source(position.take_front(axis));
  source.push_back(
      picked ? *picked : algebra.anyBelow(size, algebra.isLocal(index) && algebra.isLocal(size)));
  llvm::append_range(source, position.drop_front(axis + rank));
  return find(op.getInput(), source);
}

SmallVector<Shape> ElementFinder::findFewTerms(ReduceOp op, Dims position) {
  Dims shape = shapeOf(op.getInput());
  Dim count = 1;
  for (int64_t axis : op.getAxes())
    count *= shape[axis];
  if (!count.isFixed() || count == 0 || count.value() > kMaxCoordinates)
    return {};
  return enumerateAlong(position, shape, op.getAxes());
}

Cases ElementFinder::findIn(ReduceOp op, Dims position) {
  Binary combiner = op.getCombiner();
  if (dtypeOf(op) == DType::Bool)
    combiner = combiner == Binary::And ? Binary::Min : Binary::Max;
  SmallVector<Shape> terms = findFewTerms(op, position);
  if (isExact(dtypeOf(op)) && !terms.empty()) {
    Cases total = find(op.getInput(), terms.front());
    for (Dims term : llvm::drop_begin(terms))
      total = algebra.apply(combiner, total, find(op.getInput(), term));
    return total;
  }
  // A sum of ones counts, as the divisor of a masked mean does.
  if (combiner == Binary::Add && splatOf(op.getInput()) == 1.0 && holdsCounts(dtypeOf(op)))
    return {{sizeOf(op.getInput()) / sizeOf(op)}};
  if (combiner != Binary::Min && combiner != Binary::Max)
    return {Element::unknown(false)};
  // An extreme is one of the terms, and which one may depend on anything.
  Shape some(position);
  for (int64_t axis : op.getAxes()) {
    if (!algebra.holds(shapeOf(op.getInput())[axis] > 0))
      return {Element::unknown(false)};
    some[axis] = algebra.anyBelow(shapeOf(op.getInput())[axis], /*isLocal=*/false);
  }
  return find(op.getInput(), some);
}

} // namespace ingot::rows
