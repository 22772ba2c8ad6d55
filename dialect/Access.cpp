#include "dialect/Access.h"

using namespace mlir;

namespace ingot {

Value withoutReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput();
  return value;
}

Value withoutViews(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>())
    value = view->getOperand(0);
  return value;
}

MemRefType bufferType(Type tensor) {
  DType dtype = dtypeOf(tensor);
  // Kernels hold a bfloat16 as its bits.
  Type element = isFloat(dtype) && dtype != DType::BF16
                     ? elementType(tensor.getContext(), dtype)
                     : IntegerType::get(tensor.getContext(), bytesOf(dtype) * 8);
  return MemRefType::get(sizeOf(tensor).highest(), element);
}

Axes mergeAxes(Dims shape, Dims strides) {
  Axes axes;
  for (auto [size, stride] : llvm::zip_equal(llvm::reverse(shape), llvm::reverse(strides))) {
    if (size == 1)
      continue;
    if (!axes.empty() && stride == axes.back().size * axes.back().stride)
      axes.back() = {axes.back().size * size, axes.back().stride};
    else
      axes.push_back({size, stride});
  }
  return axes;
}

Axes axesOf(ViewOp view) {
  return mergeAxes(shapeOf(view->getResult(0)), view.getLayout().strides);
}

Axes axesOf(PadOp pad) {
  Dims input = shapeOf(pad.getInput()), result = shapeOf(pad.getResult());
  Shape strides = rowMajorStrides(input);
  Axes axes;
  for (int64_t index : llvm::reverse(llvm::seq(std::ssize(input)))) {
    Axis axis{result[index], strides[index], pad.getLow()[index], input[index],
              possibly(input[index] > 1) ? pad.getInterior()[index] + 1 : 1};
    // Whole blocks of the unpadded axes within are padded as one long axis.
    if (!axes.empty() && axes.back().size == axes.back().extent && axis.step == 1) {
      Axis inner = axes.pop_back_val();
      axis = {axis.size * inner.size, inner.stride, axis.low * inner.size,
              axis.extent * inner.size};
    }
    axes.push_back(axis);
  }
  return axes;
}

static Dim magnitudeOf(const Dim &distance) { return always(distance <= 0) ? -distance : distance; }

Dim distanceAlong(const Axes &axes, Dim position) {
  Dim distance;
  for (const Axis &axis : axes) {
    // A step that is no multiple of a run-time size is taken to stay within that axis.
    auto [whole, rest] = axis.size.isFixed() ? std::pair(position / axis.size, position % axis.size)
                                             : splitMultiple(position, axis.size);
    distance += rest * axis.stride;
    position = whole;
  }
  return magnitudeOf(distance);
}

std::optional<Dim> rowLengthOf(ReduceOp reduce) {
  if (reduce.getAxes().empty())
    return std::nullopt;
  int64_t first = reduce.getAxes().front();
  if (product(shapeOf(reduce.getResult()).drop_front(first)) != 1)
    return std::nullopt;
  return product(shapeOf(reduce.getInput()).drop_front(first));
}

std::optional<Dim> rowLengthOf(BroadcastOp broadcast) {
  Axes axes = axesOf(cast<ViewOp>(*broadcast));
  if (axes.empty() || axes.size() > 2 || axes.front().stride != 0)
    return std::nullopt;
  return axes.front().size;
}

template <typename T>
static void addMissing(SmallVectorImpl<T> &all, ArrayRef<std::type_identity_t<T>> more) {
  for (const T &item : more)
    if (!llvm::is_contained(all, item))
      all.push_back(item);
}

StrideAnalysis::Breaks StrideAnalysis::breaksThrough(const Axes &axes, Value operand) {
  Breaks inner = breaksOf(operand), breaks;
  Dim stride = 1;
  for (const Axis &axis : axes) {
    addMissing(breaks, stride);
    Dim step = magnitudeOf(axis.stride);
    for (const Dim &point : inner)
      if (step != 0 && divides(step, point) && divides(point / step, axis.size))
        addMissing(breaks, stride * (point / step));
    stride *= axis.size;
  }
  return breaks;
}

StrideAnalysis::Breaks StrideAnalysis::breaksOf(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return {};
  if (auto found = known.find(value); found != known.end())
    return found->second;

  Dims shape = shapeOf(value);
  Breaks breaks;
  if (keepsPositions(op)) {
    for (Value operand : op->getOperands())
      addMissing(breaks, breaksOf(operand));
  } else if (auto view = dyn_cast<ViewOp>(op)) {
    breaks = breaksThrough(axesOf(view), op->getOperand(0));
  } else if (auto pad = dyn_cast<PadOp>(op)) {
    breaks = breaksThrough(axesOf(pad), pad.getInput());
  } else if (auto slice = dyn_cast<DynamicSliceOp>(op)) {
    Value input = slice.getInput();
    breaks = breaksThrough(mergeAxes(shape, rowMajorStrides(shapeOf(input))), input);
  } else if (auto gather = dyn_cast<GatherOp>(op)) {
    Dim inner = product(shapeOf(gather.getInput()).drop_front(gather.getAxis() + 1));
    breaks = breaksThrough({{inner, 1}}, gather.getInput());
    addMissing(breaks,
               breaksThrough({{inner, 0}, {sizeOf(gather.getIndices()), 1}}, gather.getIndices()));
    addMissing(breaks, inner * sizeOf(gather.getIndices()));
  } else if (auto nibbles = dyn_cast<NibblesOp>(op)) {
    Dim inner = product(shape.drop_front(nibbles.getAxis() + 1));
    breaks = {inner, 2 * inner};
  } else if (auto iota = dyn_cast<IotaOp>(op)) {
    breaks = {product(shape.drop_front(iota.getAxis())),
              product(shape.drop_front(iota.getAxis() + 1))};
  }
  return known[value] = breaks;
}

bool StrideAnalysis::loadsWholeVectors(ValueRange values, const Dim &stride) {
  SmallVector<std::pair<Value, Dim>> wanted;
  auto want = [&](Value value, const Dim &step) { addMissing(wanted, std::pair(value, step)); };
  for (Value value : values)
    want(value, stride);
  for (size_t next = 0; next < wanted.size(); ++next) {
    auto [value, step] = wanted[next];
    Operation *op = value.getDefiningOp();
    if (step == 0 || llvm::isa_and_present<IotaOp, ConstantOp, SizeOp>(op))
      continue;
    if (op && keepsPositions(op)) {
      for (Value operand : op->getOperands())
        want(operand, step);
    } else if (auto view = dyn_cast_if_present<ViewOp>(op)) {
      want(op->getOperand(0), distanceAlong(axesOf(view), step));
    } else if (auto pad = dyn_cast_if_present<PadOp>(op)) {
      want(pad.getInput(), distanceAlong(axesOf(pad), step));
    } else if (step != 1) {
      return false;
    }
  }
  return true;
}

Shape StrideAnalysis::loops(ValueRange values, Dim inner, const Dim &outer) {
  Breaks breaks = {outer};
  for (Value value : values)
    addMissing(breaks, breaksOf(value));
  // A divisor of `outer` may be as large as that at its highest, and must still come before it.
  auto key = [&](const Dim &point) {
    return std::tuple(point == outer, point.highest(), point.lowest(), size_t{hash_value(point)});
  };
  llvm::sort(breaks, [&](const Dim &a, const Dim &b) { return key(a) < key(b); });
  Shape sizes;
  for (const Dim &point : breaks) {
    if (point != inner && divides(inner, point) && divides(point, outer)) {
      sizes.push_back(point / inner);
      inner = point;
    }
  }
  return sizes.empty() ? Shape{1} : sizes;
}

} // namespace ingot
