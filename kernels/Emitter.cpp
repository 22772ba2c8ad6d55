#include "kernels/Emitter.h"

#include "kernels/Math.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot {

Emitter::Emitter(Code &code, Block &graph, ValueRange buffers)
    : code(code), graph(graph), wanted(graph.getTerminator()->getOperands()) {
  for (auto [argument, buffer] : llvm::zip(graph.getArguments(), buffers))
    keepIn(argument, {buffer, dtypeOf(argument), sizeOf(argument)}, 0);
  for (auto [result, buffer] : llvm::zip(results(), buffers.drop_front(graph.getNumArguments())))
    outputs.emplace_back(Memory{buffer, dtypeOf(result), sizeOf(result)}, 0);
}

SmallVector<Operation *> Emitter::anchors() const {
  return llvm::filter_to_vector(llvm::make_pointer_range(graph), isAnchor);
}

std::optional<Memory> Emitter::memoryOf(Value value) const {
  auto found = kept.find(withoutReshapes(value));
  return found == kept.end() ? std::nullopt : std::optional(found->second.first);
}

SmallVector<Memory> Emitter::alignedMemory(const Dim &size) const {
  SmallVector<Memory> all;
  llvm::SetVector<Value> seen;
  for (auto [result, output] : llvm::zip_equal(wanted, outputs))
    if (sizeOf(result) == size && seen.insert(result))
      all.push_back(output.first);
  for (size_t next = 0; next < seen.size(); ++next) {
    Operation *op = seen[next].getDefiningOp();
    if (!op)
      all.push_back(*memoryOf(seen[next]));
    else if (keepsPositions(op))
      seen.insert_range(op->getOperands());
  }
  return all;
}

Element Emitter::at(Value value, const Index &index, Element mask) {
  value = withoutReshapes(value);
  if (Element element = provided.lookup(value))
    return element;
  Index position = sizeOf(value) == 1 ? Index() : index;
  Code::Key key = {Code::keyOf(value), Code::keyOf(mask.value())};
  position.appendKey(key);
  Value element = code.once(key, [&] {
    if (auto found = kept.find(value); found != kept.end())
      return code.load(found->second.first, position - found->second.second, mask).value();
    return compute(value.getDefiningOp(), position, mask).value();
  });
  return {code, element, dtypeOf(value)};
}

Element Emitter::compute(Operation *op, const Index &index, Element mask) {
  Dims shape = shapeOf(op->getResult(0));
  return llvm::TypeSwitch<Operation *, Element>(op)
      .Case([&](ConstantOp constant) { return code.constant(toArray(constant.getValue())); })
      .Case([&](SizeOp size) { return code.size(size.getValue(), dtypeOf(size.getType())); })
      .Case([&](IotaOp iota) {
        Shape strides(shape.size(), 0);
        strides[iota.getAxis()] = 1;
        Index along = code.offsetAlong(index, mergeAxes(shape, strides));
        return convert(code.integers(along), dtypeOf(iota.getType()));
      })
      .Case([&](ViewOp view) {
        Index source = code.offsetAlong(index, axesOf(view)) + view.getLayout().offset;
        return at(view->getOperand(0), source, mask);
      })
      .Case([&](DynamicSliceOp sliceOp) { return slice(sliceOp, index, mask); })
      .Case([&](PadOp padOp) { return pad(padOp, index, mask); })
      .Case([&](GatherOp gatherOp) { return gather(gatherOp, index, mask); })
      .Case([&](NibblesOp nibblesOp) { return nibbles(nibblesOp, index, mask); })
      .Default([&](Operation *) { return pointwise(op, index, mask); });
}

Element Emitter::pointwise(Operation *op, const Index &index, Element mask) {
  assert(isPointwise(op) && "the schedule did not provide an anchor's result");
  Elements x;
  for (Value operand : op->getOperands())
    x.push_back(at(operand, index, mask));
  DType dtype = dtypeOf(op->getResult(0));
  return llvm::TypeSwitch<Operation *, Element>(op)
      .Case([&](UnaryOp unary) { return apply(unary.getFunction(), x[0]); })
      .Case([&](BinaryOp binary) { return apply(binary.getFunction(), x[0], x[1]); })
      .Case([&](CompareOp comparison) { return compare(comparison.getRelation(), x[0], x[1]); })
      .Case([&](SelectOp) { return select(x[0], x[1], x[2]); })
      .Case([&](CastOp) { return convert(x[0], dtype); })
      .Case([&](BitcastOp) { return reinterpret(x[0], dtype); })
      .Case([&](QuantizeOp typed) { return quantize(typed, x[0], x[1], x[2]); })
      .Case([&](DequantizeOp) { return dequantize(x[0], x[1], x[2]); })
      .Case([&](PhiloxOp) { return philox(x[0], x[1], x[2], x[3]); })
      .DefaultUnreachable("composites are decomposed before kernels are generated");
}

Element Emitter::pad(PadOp op, const Index &index, Element mask) {
  Axes axes = axesOf(op);
  // A view cuts the position up again, and must know its bounds to see that no axis carries.
  auto view = withoutReshapes(op.getInput()).getDefiningOp<ViewOp>();
  bool isCutAgain = view && axesOf(view).size() > 1 && always(sizeOf(op.getInput()) > 0);
  Index source;
  Element inside;
  for (auto [position, axis] : llvm::zip_equal(code.unflatten(index, axes), axes)) {
    auto [along, between] = code.divideWithRest(position - axis.low, axis.step);
    if (axis.size != axis.extent) {
      inside = both(inside, code.isWithin(along, axis.extent));
      inside = both(inside, code.isWithin(between, 1));
      if (isCutAgain && along.isUniform())
        along = code.min(code.max(along, 0), axis.extent - 1);
    }
    source = source + along * axis.stride;
  }
  Element element = at(op.getInput(), source, both(mask, inside));
  return inside ? select(inside, element, at(op.getValue(), 0)) : element;
}

static Element orZero(Element exists, Element element) {
  return exists ? select(exists, element, element.number(0)) : element;
}

Element Emitter::slice(DynamicSliceOp op, const Index &index, Element mask) {
  Value input = op.getInput();
  Dims shape = shapeOf(op.getResult());
  Index start = blockOffset(code, *this, input, shape, op.getStarts());
  Axes axes = mergeAxes(shape, rowMajorStrides(shapeOf(input)));
  Element fits = blockFits(code, input, shape);
  return orZero(fits, at(input, start + code.offsetAlong(index, axes), both(mask, fits)));
}

Element Emitter::nibbles(NibblesOp op, const Index &index, Element mask) {
  Dim inner = AroundAxis(op.getInput(), op.getAxisAttr().getInt()).inner;
  auto [row, column] = code.divideWithRest(index, inner);
  auto [pair, half] = code.divideWithRest(row, 2);
  // Processors shift wide lanes better than bytes.
  DType dtype = dtypeOf(op.getType());
  Element bytes = convert(at(op.getInput(), pair * inner + column, mask), dtype);
  if (half.isConstant() && half.constant() == 1)
    return bytes >> 4;
  auto top = static_cast<double>(8 * bytesOf(dtype) - 4);
  return bytes << (top - 4 * convert(code.integers(half), dtype)) >> top;
}

Element Emitter::gather(GatherOp op, const Index &index, Element mask) {
  auto [outer, size, inner] = AroundAxis(op.getInput(), static_cast<int64_t>(op.getAxis()));
  Dim picks = sizeOf(op.getIndices());
  auto [row, column] = code.divideWithRest(index, inner);
  auto [block, pick] = outer == 1 ? std::pair(Index(), row) : code.divideWithRest(row, picks);
  Index picked = code.clampedIndex(at(op.getIndices(), pick, mask), size, index.lanes());
  Element hasAny = code.holds(size > 0);
  return orZero(hasAny,
                at(op.getInput(), (block * size + picked) * inner + column, both(mask, hasAny)));
}

void Emitter::stage(Value value, const Index &shift, function_ref<void()> body) {
  auto number = llvm::find(wanted, value) - wanted.begin();
  Memory memory = outputs[number].first;
  wanted.erase(wanted.begin() + number);
  outputs.erase(outputs.begin() + number);
  {
    llvm::SaveAndRestore onlyResult(wanted, {value});
    llvm::SaveAndRestore onlyOutput(outputs, {{memory, shift}});
    body();
  }
  provided.clear();
  keepIn(withoutReshapes(value), memory, shift);
}

void Emitter::storeResults(const Index &index, const Dim &size) {
  // Every load comes before the first store, so that an output may replace an input.
  auto elements = llvm::map_to_vector(
      wanted, [&](Value result) { return sizeOf(result) == size ? at(result, index) : Element(); });
  for (auto [element, output] : llvm::zip_equal(elements, outputs))
    if (element)
      code.store(output.first, index - output.second, element);
}

void Emitter::finish(Operation *anchor, const Index &index, Element element) {
  assert(
      llvm::all_of(results(),
                   [&](Value result) { return sizeOf(result) == sizeOf(anchor->getResult(0)); }) &&
      "a result of another size would not be stored");
  provide(anchor, element);
  storeResults(index, sizeOf(anchor->getResult(0)));
}

Index blockOffset(Code &code, Emitter &emitter, Value input, Dims shape, ValueRange starts) {
  Index offset;
  for (auto [start, size, block, stride] :
       llvm::zip_equal(starts, shapeOf(input), shape, rowMajorStrides(shapeOf(input))))
    if (possibly(block < size))
      offset = offset + code.clampedIndex(emitter.at(start, 0), size - block + 1) * stride;
  return offset;
}

Element blockFits(Code &code, Value input, Dims shape) {
  Element fits;
  for (auto [size, block] : llvm::zip_equal(shapeOf(input), shape))
    fits = both(fits, code.holds(block <= size));
  return fits;
}

static bool isOneInstruction(Unary function) {
  return llvm::is_contained(
      {Unary::Neg, Unary::Abs, Unary::Sign, Unary::Not, Unary::Floor, Unary::Ceil, Unary::Round},
      function);
}

static int64_t instructionsOf(Operation *op) {
  constexpr int64_t kQuantize = 5, kFunction = 16, kRandom = 150;
  if (auto unary = dyn_cast<UnaryOp>(op))
    return isOneInstruction(unary.getFunction()) ? 1 : kFunction;
  if (auto binary = dyn_cast<BinaryOp>(op))
    return llvm::is_contained({Binary::Pow, Binary::Rem, Binary::Atan2}, binary.getFunction())
               ? kFunction
               : 1;
  if (isa<QuantizeOp>(op))
    return kQuantize;
  return isa<PhiloxOp>(op) ? kRandom : isPointwise(op) || isa<PadOp, GatherOp>(op);
}

int64_t instructionsFor(ValueRange values) {
  llvm::SetVector<Value> seen(values.begin(), values.end());
  int64_t total = 0;
  for (size_t next = 0; next < seen.size(); ++next) {
    Operation *op = seen[next].getDefiningOp();
    if (op && !isAnchor(op)) {
      total += instructionsOf(op);
      seen.insert_range(op->getOperands());
    }
  }
  return total;
}

SmallVector<Value> valuesIn(Block &graph) {
  SmallVector<Value> values(graph.getArguments());
  for (Operation &op : graph)
    llvm::append_range(values, op.getResults());
  return values;
}

} // namespace ingot
