#include "dialect/Evaluator.h"

#include "dialect/Scalars.h"
#include "dialect/Sizes.h"
#include "dialect/Strided.h"
#include "dialect/Visit.h"

#include <cmath>
#include <numeric>

using llvm::ArrayRef;
using mlir::Operation;

namespace ingot {

using Scalars = std::vector<Scalar>;

static Ints resultShape(Operation *op) { return fixedShapeOf(op->getResult(0)); }
static DType resultDType(Operation *op) { return dtypeOf(op->getResult(0)); }
static Array zerosFor(Operation *op) { return {resultDType(op), resultShape(op)}; }

static Array filled(const Array &scalar, Ints shape) {
  return extract(scalar, {0, IntVector(shape.size(), 0)}, shape);
}

static Scalars widened(const Array &array) {
  Scalars scalars(array.size());
  widen(array, 0, scalars);
  return scalars;
}

static Array narrowed(Operation *op, const Scalars &scalars) {
  Array result = zerosFor(op);
  narrow(scalars, result.dtype(), result, 0);
  return result;
}

//===------------------------------------------------------------------------------------------===//
// Pointwise ops
//===------------------------------------------------------------------------------------------===//

using Function = llvm::function_ref<Scalar(ArrayRef<Scalar>)>;

/// Applies `function`, which gives a widened `source`, to the operands' elements at each position.
static void mapInto(const Array &result, ArrayRef<Array> operands, DType source,
                    Function function) {
  // Few enough elements at a time to stay in the cache.
  constexpr int64_t kChunk = 1024;
  Scalars columns;
  llvm::SmallVector<Scalar, 4> row(operands.size());
  for (int64_t start = 0, size = result.size(); start < size; start += kChunk) {
    size_t count = std::min(kChunk, size - start);
    columns.resize(count * operands.size());
    for (size_t column = 0; column < row.size(); ++column)
      widen(operands[column], start, {&columns[column * count], count});
    for (size_t index = 0; index < count; ++index) {
      for (size_t column = 0; column < row.size(); ++column)
        row[column] = columns[column * count + index];
      columns[index] = function(row);
    }
    narrow({columns.data(), count}, source, result, start);
  }
}

static Array map(Operation *op, ArrayRef<Array> operands, DType source, Function function) {
  Array result = zerosFor(op);
  mapInto(result, operands, source, function);
  return result;
}

static Array compute(ConstantOp op, ArrayRef<Array>) { return toArray(op.getValue()); }
static Array compute(ZerosLikeOp op, ArrayRef<Array>) { return zerosFor(op); }

static Array compute(SizeOp op, ArrayRef<Array>) {
  return Array::fromInts(resultDType(op), {}, op.getValue().value());
}

static Array compute(OnesLikeOp op, ArrayRef<Array>) {
  return filled(Array::fromInts(resultDType(op), {}, 1), resultShape(op));
}

static Array compute(FillOp op, ArrayRef<Array> operands) {
  return filled(operands[0], resultShape(op));
}

static Array compute(IotaOp op, ArrayRef<Array>) {
  Ints shape = resultShape(op);
  auto indices = llvm::to_vector(llvm::seq(shape[op.getAxis()]));
  Layout layout = {0, IntVector(shape.size(), 0)};
  layout.strides[op.getAxis()] = 1;
  return extract(Array::fromInts(resultDType(op), std::ssize(indices), indices), layout, shape);
}

static Array compute(UnaryOp op, ArrayRef<Array> operands) {
  DType dtype = resultDType(op);
  return map(op, operands, dtype, [dtype, function = op.getFunction()](ArrayRef<Scalar> x) {
    return apply(function, dtype, x[0]);
  });
}

static Array compute(BinaryOp op, ArrayRef<Array> operands) {
  DType dtype = resultDType(op);
  Binary function = op.getFunction();
  if (dtype != DType::F32 || (function != Binary::Add && function != Binary::Mul))
    return map(op, operands, dtype,
               [&](ArrayRef<Scalar> x) { return apply(function, dtype, x[0], x[1]); });
  // Whole models' weights are scaled this way.
  Array result = zerosFor(op);
  const float *lhs = operands[0].elements<float>().data();
  const float *rhs = operands[1].elements<float>().data();
  for (float &element : result.elements<float>())
    element = function == Binary::Add ? *lhs++ + *rhs++ : *lhs++ * *rhs++;
  return result;
}

static Array compute(CompareOp op, ArrayRef<Array> operands) {
  return map(op, operands, DType::Bool, [&, relation = op.getRelation()](ArrayRef<Scalar> x) {
    return Scalar{.whole = holds(relation, operands[0].dtype(), x[0], x[1])};
  });
}

static Array compute(SelectOp op, ArrayRef<Array> operands) {
  return map(op, operands, resultDType(op),
             [](ArrayRef<Scalar> x) { return x[0].whole != 0 ? x[1] : x[2]; });
}

static Array compute(CastOp op, ArrayRef<Array> operands) {
  return map(op, operands, operands[0].dtype(), [](ArrayRef<Scalar> x) { return x[0]; });
}

static Array compute(BitcastOp op, ArrayRef<Array> operands) {
  Array result = zerosFor(op);
  llvm::copy(operands[0].bytes(), result.bytes().begin());
  return result;
}

static Array compute(QuantizeOp op, ArrayRef<Array> operands) {
  Array ratios(operands[0].dtype(), resultShape(op));
  mapInto(ratios, operands.drop_back(), ratios.dtype(),
          [](ArrayRef<Scalar> x) { return Scalar{.real = x[0].real / x[1].real}; });
  auto low = static_cast<double>(op.lowest()), high = static_cast<double>(op.highest());
  return map(op, {ratios, operands[2]}, DType::F64, [&, ties = op.getTies()](ArrayRef<Scalar> x) {
    double level = roundToWhole(x[0].real, ties) + static_cast<double>(x[1].whole);
    return Scalar{.real = level > low ? std::min(level, high) : low};
  });
}

static Array compute(DequantizeOp op, ArrayRef<Array> operands) {
  DType from = operands[0].dtype(), to = resultDType(op);
  return map(op, operands, to, [&](ArrayRef<Scalar> x) {
    auto whole = static_cast<int32_t>(apply(Binary::Sub, DType::I64, x[0], x[2]).whole);
    if (!isFloat(to))
      return apply(Binary::Mul, to, {.whole = whole}, x[1]);
    double steps = isFloat(from) ? x[0].real - static_cast<double>(x[2].whole) : whole;
    return Scalar{.real = (to == DType::F32 ? static_cast<float>(steps) : steps) * x[1].real};
  });
}

static Array compute(NibblesOp op, ArrayRef<Array> operands) {
  int64_t inner = product(resultShape(op).drop_front(op.getAxis() + 1));
  Scalars halves(2 * operands[0].size());
  for (int64_t index : llvm::seq(operands[0].size())) {
    int64_t byte = operands[0].intAt(index), first = 2 * index - index % inner;
    halves[first].whole = llvm::SignExtend64<4>(byte);
    halves[first + inner].whole = byte >> 4;
  }
  return narrowed(op, halves);
}

static Array compute(PhiloxOp op, ArrayRef<Array> operands) {
  return map(op, operands, DType::U32, [](ArrayRef<Scalar> x) {
    return Scalar{.whole = philoxWord(x[0].whole, x[1].whole, x[2].whole, x[3].whole)};
  });
}

static Array compute(ActivationOp op, ArrayRef<Array> operands) {
  DType dtype = resultDType(op);
  double alpha = op.getAlpha() ? op.getAlphaAttr().getValueAsDouble() : 0;
  return map(op, operands, dtype, [&, function = op.getFunction()](ArrayRef<Scalar> x) {
    return apply(function, alpha, dtype, x[0]);
  });
}

//===------------------------------------------------------------------------------------------===//
// Ops that move elements
//===------------------------------------------------------------------------------------------===//

static Array padded(const Array &input, const Array &value, Ints low, Ints high, Ints interior) {
  IntVector shape(input.shape());
  for (auto [axis, size] : llvm::enumerate(shape))
    size += low[axis] + high[axis] + std::max<int64_t>(size - 1, 0) * interior[axis];
  bool zero = llvm::all_of(value.bytes(), [](char byte) { return byte == 0; });
  Array result = zero ? Array(input.dtype(), shape) : filled(value, shape);
  Layout inside = denseLayout(shape);
  for (auto [axis, stride] : llvm::enumerate(inside.strides)) {
    inside.offset += low[axis] * stride;
    stride *= interior[axis] + 1;
  }
  copyBlock(input.shape(), result, inside, input, denseLayout(input.shape()));
  return result;
}

static Array compute(PadOp op, ArrayRef<Array> operands) {
  return padded(operands[0], operands[1], valuesOf(op.getLow()), valuesOf(op.getHigh()),
                op.getInterior());
}

static Array compute(ConcatOp op, ArrayRef<Array> operands) {
  Array result = zerosFor(op);
  Layout place = denseLayout(result.shape());
  for (const Array &input : operands) {
    copyBlock(input.shape(), result, place, input, denseLayout(input.shape()));
    place.offset += input.shape()[op.getAxis()] * place.strides[op.getAxis()];
  }
  return result;
}

/// An index as a signed number. One too large for that is past the end of any axis.
static int64_t indexAt(const Array &indices, int64_t position) {
  int64_t index = indices.intAt(position);
  return index < 0 && isUnsigned(indices.dtype()) ? kMaxElements : index;
}

int64_t clampedStart(const Array &start, int64_t room) {
  return std::clamp<int64_t>(indexAt(start, 0), 0, room);
}

static Layout blockLayout(Ints shape, Ints block, ArrayRef<Array> starts) {
  Layout layout = denseLayout(shape);
  for (auto [axis, start] : llvm::enumerate(starts))
    layout.offset += clampedStart(start, shape[axis] - block[axis]) * layout.strides[axis];
  return layout;
}

static Array compute(DynamicSliceOp op, ArrayRef<Array> operands) {
  Ints block = resultShape(op);
  if (!llvm::equal(block, operands[0].shape(), std::less_equal<>()))
    return zerosFor(op);
  return extract(operands[0], blockLayout(operands[0].shape(), block, operands.drop_front()),
                 block);
}

static Array compute(UpdateSliceOp, ArrayRef<Array> operands) {
  Array result = copyOf(operands[0]);
  Ints block = operands[1].shape();
  if (!llvm::equal(block, result.shape(), std::less_equal<>()))
    return result;
  copyBlock(block, result, blockLayout(result.shape(), block, operands.drop_front(2)), operands[1],
            denseLayout(block));
  return result;
}

namespace {
/// A tensor seen as `[outer, size, inner]` around one axis.
struct AroundAxis {
  AroundAxis(Ints shape, int64_t axis)
      : outer(product(shape.take_front(axis))), size(shape[axis]),
        inner(product(shape.drop_front(axis + 1))) {}

  /// The `[outer, inner]` slice at `index`, were the axis `count` long.
  Layout slice(int64_t index, int64_t count) const { return {index * inner, {count * inner, 1}}; }

  int64_t outer, size, inner;
};
} // namespace

static Array compute(GatherOp op, ArrayRef<Array> operands) {
  Array result = zerosFor(op);
  AroundAxis input(operands[0].shape(), op.getAxis());
  if (input.size == 0)
    return result;
  for (int64_t position = 0, count = operands[1].size(); position < count; ++position) {
    int64_t index = std::clamp<int64_t>(indexAt(operands[1], position), 0, input.size - 1);
    copyBlock({input.outer, input.inner}, result, input.slice(position, count), operands[0],
              input.slice(index, input.size));
  }
  return result;
}

//===------------------------------------------------------------------------------------------===//
// Ops that combine elements
//===------------------------------------------------------------------------------------------===//

/// Combines a block of `source` into `target`, one element after another.
static void accumulate(Binary combiner, DType dtype, Ints shape, Scalars &target, const Layout &to,
                       const Scalars &source, const Layout &from) {
  forEachRun(shape, to, from, [&](const Run &run) {
    for (int64_t index = 0; index < run.count; ++index) {
      Scalar &total = target[run.target + index * run.targetStep];
      total = apply(combiner, dtype, total, source[run.source + index * run.sourceStep]);
    }
  });
}

static Scalars identitiesFor(Operation *op, Binary combiner) {
  return widened(filled(identityOf(combiner, resultDType(op)), resultShape(op)));
}

static Array compute(ScatterOp op, ArrayRef<Array> operands) {
  AroundAxis input(resultShape(op), op.getAxis());
  IntVector block = {input.outer, input.inner};
  auto forEachUpdate = [&](llvm::function_ref<void(const Layout &, const Layout &)> write) {
    for (int64_t position = 0, count = operands[1].size(); position < count; ++position)
      if (int64_t index = indexAt(operands[1], position); index >= 0 && index < input.size)
        write(input.slice(index, input.size), input.slice(position, count));
  };
  std::optional<Binary> combiner = op.getCombiner();
  if (!combiner) {
    Array result = copyOf(operands[0]);
    forEachUpdate([&](const Layout &to, const Layout &from) {
      copyBlock(block, result, to, operands[2], from);
    });
    return result;
  }
  Scalars totals = widened(operands[0]), updates = widened(operands[2]);
  forEachUpdate([&](const Layout &to, const Layout &from) {
    accumulate(*combiner, resultDType(op), block, totals, to, updates, from);
  });
  return narrowed(op, totals);
}

static Array compute(ReduceOp op, ArrayRef<Array> operands) {
  Scalars totals = identitiesFor(op, op.getCombiner());
  Layout to = denseLayout(resultShape(op));
  for (int64_t axis : op.getAxes())
    to.strides[axis] = 0;
  Ints shape = operands[0].shape();
  accumulate(op.getCombiner(), resultDType(op), shape, totals, to, widened(operands[0]),
             denseLayout(shape));
  return narrowed(op, totals);
}

static Array compute(ScanOp op, ArrayRef<Array> operands) {
  Scalars totals = widened(operands[0]);
  IntVector pairs(resultShape(op));
  Layout earlier = denseLayout(pairs), later = {earlier.strides[op.getAxis()], earlier.strides};
  --pairs[op.getAxis()];
  accumulate(op.getCombiner(), resultDType(op), pairs, totals, later, totals, earlier);
  return narrowed(op, totals);
}

static Array compute(TopKOp op, ArrayRef<Array> operands) {
  Array result = zerosFor(op);
  DType dtype = operands[0].dtype();
  Scalars row(operands[0].shape().back());
  auto above = [&](int32_t a, int32_t b) {
    auto isNan = [&](int32_t at) { return isFloat(dtype) && std::isnan(row[at].real); };
    return holds(Comparison::Gt, dtype, row[a], row[b]) || (isNan(a) && !isNan(b));
  };
  std::vector<int32_t> order(row.size());
  for (int64_t count = op.getCount().value(), index = 0; index * count < result.size(); ++index) {
    widen(operands[0], index * std::ssize(row), row);
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + count, order.end(),
                      [&](int32_t a, int32_t b) { return above(a, b) || (a < b && !above(b, a)); });
    std::copy_n(order.begin(), count, &result.elements<int32_t>()[index * count]);
  }
  return result;
}

/// Adds to `totals` the product of the vector `row` and a matrix whose rows lie `stride` apart.
static void multiplyAdd(DType dtype, llvm::MutableArrayRef<Scalar> totals, ArrayRef<Scalar> row,
                        const Scalar *matrix, int64_t stride) {
  for (auto [index, factor] : llvm::enumerate(row)) {
    const Scalar *element = matrix + index * stride;
    if (isFloat(dtype)) {
      double real = factor.real;
      for (Scalar &total : totals)
        total.real += real * element++->real;
    } else {
      for (Scalar &total : totals)
        total = apply(Binary::Add, dtype, total, apply(Binary::Mul, dtype, factor, *element++));
    }
  }
}

/// Multiplies by a right operand that is laid out as `[batch..., panels, k, width]`.
static Array multiply(Operation *op, ArrayRef<Array> operands, int64_t panels) {
  Ints shape = resultShape(op);
  DType dtype = resultDType(op);
  int64_t m = shape.end()[-2], n = shape.back(), k = operands[0].shape().back();
  int64_t width = operands[1].shape().back();
  Scalars lhs = widened(operands[0]), rhs = widened(operands[1]), totals(product(shape));
  for (int64_t row : llvm::seq(product(shape.drop_back())))
    for (int64_t panel = 0; panel * width < n; ++panel)
      multiplyAdd(dtype,
                  {&totals[row * n + panel * width], std::min<size_t>(width, n - panel * width)},
                  ArrayRef(lhs).slice(row * k, k),
                  rhs.data() + (row / m * panels + panel) * k * width, width);
  return narrowed(op, totals);
}

static Array compute(MatMulOp op, ArrayRef<Array> operands) { return multiply(op, operands, 1); }

static Array compute(PackedMatMulOp op, ArrayRef<Array> operands) {
  Ints packed = operands[1].shape();
  int64_t steps = product(packed.drop_back()), group = op.groupSize(), width = op.panelWidth();
  Array rows = extract(operands[1], {0, {packed.back(), 1, group}}, {steps, group, width});
  return multiply(op, {operands[0], rows}, packed.end()[-3]);
}

static Array compute(SoftmaxOp op, ArrayRef<Array> operands) {
  Scalars elements = widened(operands[0]);
  for (size_t start = 0, size = resultShape(op).back(); start < elements.size(); start += size) {
    llvm::MutableArrayRef row(&elements[start], size);
    Scalar largest = row.front();
    for (Scalar x : row)
      largest = apply(Binary::Max, DType::F64, largest, x);
    double total = 0;
    for (Scalar &x : row)
      total += std::exp(x.real -= largest.real);
    for (Scalar &x : row)
      x.real = op.getLog() ? x.real - std::log(total) : std::exp(x.real) / total;
  }
  return narrowed(op, elements);
}

//===------------------------------------------------------------------------------------------===//
// Sliding windows
//===------------------------------------------------------------------------------------------===//

/// Where `[batch, positions..., taps..., channels]` lie in a tensor of `shape`.
static Layout windowsLayout(Ints shape, Ints strides, Ints dilations) {
  IntVector dense = rowMajorStrides(shape);
  Layout layout = {0, {dense.front()}};
  for (Ints steps : {strides, dilations})
    for (auto [axis, step] : llvm::enumerate(steps))
      layout.strides.push_back(step * dense[axis + 1]);
  layout.strides.push_back(1);
  return layout;
}

static Array compute(OverlapAddOp op, ArrayRef<Array> operands) {
  Scalars totals(product(resultShape(op)));
  Ints shape = operands[0].shape();
  accumulate(resultDType(op) == DType::Bool ? Binary::Or : Binary::Add, resultDType(op), shape,
             totals, windowsLayout(resultShape(op), op.getStrides(), op.getDilations()),
             widened(operands[0]), denseLayout(shape));
  return narrowed(op, totals);
}

namespace {
/// The windows of an op's input, padded with the identity of `combiner`.
struct Patches {
  Patches(Operation *op, const Array &input, const Window &window, Binary combiner) {
    IntVector none(input.rank(), 0), low = none, high = none;
    llvm::copy(valuesOf(window.low), low.begin() + 1);
    llvm::copy(valuesOf(window.high), high.begin() + 1);
    Array whole = padded(input, identityOf(combiner, input.dtype()), low, high, none);
    elements = widened(whole);
    layout = windowsLayout(whole.shape(), window.strides, window.dilations);
    shape = IntVector(resultShape(op).drop_back());
    shape.append(window.sizes);
    shape.push_back(input.shape().back());
    inResult = denseLayout(resultShape(op));
    inResult.strides.insert(inResult.strides.end() - 1, window.rank(), 0);
  }

  Scalars elements;
  /// `[batch, positions..., taps..., channels]`, and where that is in `elements` and the result.
  IntVector shape;
  Layout layout, inResult;
};
} // namespace

static Array compute(PoolOp op, ArrayRef<Array> operands) {
  Patches patches(op, operands[0], op.getWindow(), op.getCombiner());
  Scalars totals = identitiesFor(op, op.getCombiner());
  accumulate(op.getCombiner(), resultDType(op), patches.shape, totals, patches.inResult,
             patches.elements, patches.layout);
  return narrowed(op, totals);
}

static Array compute(ConvOp op, ArrayRef<Array> operands) {
  Patches patches(op, operands[0], op.getWindow(), Binary::Add);
  Scalars filter = widened(operands[1]), totals(product(resultShape(op)));
  DType dtype = resultDType(op);
  size_t in = operands[1].shape().end()[-2], channels = resultShape(op).back();
  size_t groups = op.getGroups(), out = channels / groups, tap = 0;
  // The walk takes the taps in the filter's order, once for each position.
  forEachRun(Ints(patches.shape).drop_back(), patches.inResult, patches.layout,
             [&](const Run &run) {
               for (int64_t index = 0; index < run.count; ++index) {
                 Scalar *target = &totals[run.target + index * run.targetStep];
                 const Scalar *source = &patches.elements[run.source + index * run.sourceStep];
                 for (size_t group = 0; group < groups; ++group)
                   multiplyAdd(dtype, {target + group * out, out}, {source + group * in, in},
                               &filter[tap + group * out], channels);
                 tap = (tap + in * channels) % filter.size();
               }
             });
  return narrowed(op, totals);
}

bool canEvaluate(Operation *op) {
  return llvm::isa<TensorOp>(op) && !op->hasTrait<trait::NotEvaluable>() && hasFixedSizes(op);
}

Array evaluate(Operation *op, ArrayRef<Array> operands) {
  assert(canEvaluate(op));
  Ints shape = resultShape(op);
  if (product(shape) == 0)
    return zerosFor(op);
  if (forwardsValue(op) || llvm::isa<ReshapeOp>(op))
    return operands[0].reshaped(shape);
  if (auto view = llvm::dyn_cast<ViewOp>(op)) {
    auto [offset, strides] = view.getLayout();
    return extract(operands[0], {offset.value(), valuesOf(strides)}, shape);
  }
  Array result;
  visit(op, [&]<typename Op>(Op typed) {
    if constexpr (kHasTrait<Op, TensorOp::Trait> && !kHasTrait<Op, ViewOp::Trait> &&
                  !kHasTrait<Op, trait::ForwardsValue> && !kHasTrait<Op, trait::NotEvaluable>)
      result = compute(typed, operands);
  });
  return result;
}

double evaluationCost(Operation *op) {
  auto anchor = llvm::dyn_cast<AnchorOp>(op);
  return static_cast<double>(
      std::max(sizeOf(op->getResult(0)).highest(), anchor ? anchor.countTerms().highest() : 0));
}

} // namespace ingot
