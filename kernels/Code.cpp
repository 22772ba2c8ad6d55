// Constants, scopes and control flow.

#include "kernels/Code.h"

#include "dialect/Sizes.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <bit>

using namespace mlir;

namespace ingot {

Code::Code(Block &body, CodeTarget target, ValueRange tensors)
    : ImplicitLocOpBuilder(UnknownLoc::get(body.getParentOp()->getContext()), &body, body.end()),
      entry(body), device(target), prologueEnd(arith::ConstantIndexOp::create(*this, 0)),
      scopes(1) {
  for (Value tensor : tensors) {
    largestTensor = std::max(largestTensor, sizeOf(tensor).highest());
    trustsOnlyMasks |= sizeOf(tensor).lowest() <= 0 || (tensor.getDefiningOp<DynamicSliceOp>() &&
                                                        !hasFixedSizes(tensor.getDefiningOp()));
  }
  needsWideIndex = !llvm::isInt<32>(largestTensor);
}

static void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    for (Region &region : op.getRegions())
      llvm::for_each(region, eraseUnused);
    if (op.getNumResults() == 1 && op.getNumRegions() == 0 && op.use_empty())
      op.erase();
  }
}

void Code::finish() {
  func::ReturnOp::create(*this);
  eraseUnused(entry);
  // Loops load from the table as from any other buffer, so nothing later needs to know it.
  auto function = cast<func::FuncOp>(entry.getParentOp());
  for (unsigned index : llvm::seq(function.getNumArguments()))
    function.removeArgAttr(index, kIsSizeTableAttr);
}

Value Code::constant(TypedAttr attribute) {
  Value &value = constants[attribute];
  if (!value) {
    OpBuilder atEntry = OpBuilder::atBlockBegin(&entry);
    value = arith::ConstantOp::create(atEntry, getLoc(), attribute);
  }
  return value;
}

Value Code::number(Type type, const Dim &value) {
  if (auto vector = dyn_cast<VectorType>(type))
    return spread(number(vector.getElementType(), value), vector.getNumElements());
  if (value.isFixed())
    return constant(getIntegerAttr(type, value.value()));
  Value size = computeSize(value);
  return type.isIndex() ? size : arith::IndexCastOp::create(*this, type, size);
}

Element Code::constant(const Array &scalar) {
  Type type = registerType(getContext(), scalar.dtype());
  if (isa<FloatType>(type))
    return {*this, constant(getFloatAttr(type, scalar.doubleAt(0))), scalar.dtype()};
  int64_t whole = scalar.dtype() == DType::BF16
                      ? std::bit_cast<uint16_t>(scalar.elements<BFloat16>().front())
                      : scalar.intAt(0);
  llvm::APInt bits(type.getIntOrFloatBitWidth(), whole, false, /*implicitTrunc=*/true);
  return {*this, constant(getIntegerAttr(type, bits)), scalar.dtype()};
}

Value Code::spread(Value value, int64_t width) {
  if (width == 1 || isa<VectorType>(value.getType()))
    return value;
  auto type = VectorType::get(width, value.getType());
  if (Attribute known; matchPattern(value, m_Constant(&known)))
    return constant(DenseElementsAttr::get(type, known));
  return once({keyOf(value), width},
              [&] { return vector::BroadcastOp::create(*this, type, value); });
}

Value Code::once(const Key &key, function_ref<Value()> build) {
  for (const auto &scope : scopes)
    if (auto found = scope.find(key); found != scope.end())
      return found->second;
  Value value = build();
  return scopes.back()[key] = value;
}

void Code::nest(Block *block, function_ref<void()> build) {
  InsertionGuard guard(*this);
  block->clear();
  setInsertionPointToEnd(block);
  scopes.emplace_back();
  build();
  scopes.pop_back();
}

Elements Code::wrap(ValueRange values, const Elements &like) {
  Elements elements;
  for (auto [value, model] : llvm::zip_equal(values, like))
    elements.emplace_back(*this, value, model.dtype());
  return elements;
}

SmallVector<Value> Code::unwrap(const Elements &elements, const Elements &like) {
  SmallVector<Value> values;
  for (auto [element, model] : llvm::zip_equal(elements, like))
    values.push_back(spread(element.value(), model.width()));
  return values;
}

Elements Code::loop(const Index &begin, const Index &end, const Elements &initial, Step step) {
  Bounds trips = (end - begin).bounds(), counter{begin.bounds().min, end.bounds().max - 1};
  if (always(trips.max <= 0) || always(counter.max < counter.min))
    return initial;
  if (trips.min == 1 && trips.max == 1)
    return wrap(unwrap(step(begin, initial), initial), initial);

  Value first = materialize(begin), last = materialize(end);
  auto op = scf::ForOp::create(*this, first, last, materialize(1), unwrap(initial, initial));
  nest(op.getBody(), [&] {
    Elements next =
        step(index(op.getInductionVar(), counter), wrap(op.getRegionIterArgs(), initial));
    scf::YieldOp::create(*this, unwrap(next, initial));
  });
  return wrap(op.getResults(), initial);
}

void Code::loop(const Index &begin, const Index &end, function_ref<void(const Index &)> body) {
  loop(begin, end, {}, [&](const Index &counter, Elements none) {
    body(counter);
    return none;
  });
}

Elements Code::loopWhile(const Elements &initial, function_ref<Element(Elements)> test,
                         function_ref<Elements(Elements)> step) {
  SmallVector<Value> operands = unwrap(initial, initial);
  auto op =
      scf::WhileOp::create(*this, ValueRange(operands).getTypes(), operands, nullptr, nullptr);
  nest(op.getBeforeBody(), [&] {
    Element more = test(wrap(op.getBeforeArguments(), initial));
    scf::ConditionOp::create(*this, more.value(), op.getBeforeArguments());
  });
  nest(op.getAfterBody(), [&] {
    scf::YieldOp::create(*this, unwrap(step(wrap(op.getAfterArguments(), initial)), initial));
  });
  return wrap(op.getResults(), initial);
}

void Code::branch(Element condition, function_ref<void()> ifTrue, function_ref<void()> ifFalse) {
  if (!condition)
    return ifTrue();
  auto op = scf::IfOp::create(*this, condition.value(), static_cast<bool>(ifFalse));
  auto fill = [&](Block *block, function_ref<void()> build) {
    nest(block, [&] {
      build();
      scf::YieldOp::create(*this);
    });
  };
  fill(op.thenBlock(), ifTrue);
  if (ifFalse)
    fill(op.elseBlock(), ifFalse);
}

SmallVector<Pieces> cutIntoPieces(const Dim &count, int64_t size) {
  SmallVector<Pieces> all = {{0, count / size, size}};
  Dim done = all[0].count * size;
  if (Dim rest = count - done; rest.isFixed()) {
    if (rest != 0)
      all.push_back({done, 1, rest.value()});
    return all;
  }
  for (auto half = std::bit_floor<uint64_t>(size - 1); half > 0; half /= 2) {
    if (Dim times = (count - done) / half; times != 0) {
      all.push_back({done, times, static_cast<int64_t>(half)});
      done += times * half;
    }
  }
  return all;
}

void Code::forEachPiece(const Dim &count, int64_t size, Piece body) {
  loop(0, count / size, [&](const Index &number) { body(number * size, size); });
  forEachShortPiece(count, size, body);
}

void Code::forEachShortPiece(const Dim &count, int64_t size, Piece body) {
  SmallVector<Pieces> all = cutIntoPieces(count, size);
  for (const Pieces &pieces : llvm::drop_begin(all))
    loop(0, pieces.count,
         [&](const Index &number) { body(number * pieces.size + pieces.start, pieces.size); });
}

void Code::withPiece(const Index &number, const Dim &count, int64_t size, Piece body) {
  Dim whole = count / size;
  auto rest = [&] { forEachShortPiece(count, size, body); };
  auto full = [&] { body(assume(number, {0, whole - 1}) * size, size); };
  if (whole == 0)
    return rest();
  if (whole * size == count)
    return full();
  branch(isWithin(number, whole), full, rest);
}

} // namespace ingot
