#include "compiler/formulas/Room.h"

#include "dialect/Sizes.h"

using namespace mlir;

namespace ingot {

static Shape namesValidBefore(Operation *op) {
  Shape names;
  for (; op && op->getBlock() && !isa<func::FuncOp>(op); op = op->getParentOp()) {
    for (Operation &earlier : llvm::make_range(op->getBlock()->begin(), op->getIterator()))
      if (auto definition = dyn_cast<DefineSizeOp>(earlier))
        names.push_back(definition.getSize());
    for (Value argument : op->getBlock()->getArguments())
      llvm::append_range(names, namesIn(shapeOf(argument)));
  }
  return names;
}

bool isValidBefore(Operation *op, const Dim &size) {
  if (!dependsOnData(size))
    return true;
  Shape valid = namesValidBefore(op);
  return llvm::all_of(namesIn(size), [&](const Dim &name) {
    return !dependsOnData(name) || llvm::is_contained(valid, name);
  });
}

Dim boundBefore(Operation *op, const Dim &size, Dims others) {
  if (!dependsOnData(size))
    return size;
  Shape valid = namesValidBefore(op);
  llvm::append_range(valid, others);
  return size.boundIn(valid);
}

Dim larger(const Dim &lhs, const Dim &rhs) {
  return always(rhs <= lhs) ? lhs : always(lhs <= rhs) ? rhs : maximum(lhs, rhs);
}

static Tensors originOf(Tensor x) { return Tensors(x.rank(), x.builder().integer(DType::I32, 0)); }

Tensor storeIn(Tensor buffer, Tensor x) {
  if (x.shape() == buffer.shape())
    return x;
  return x.size() == 0 ? buffer : updateSlice(buffer, x, originOf(x));
}

Tensor withRoom(Tensor x, Dims room) {
  return x.shape() == room ? x : storeIn(x.builder().full(x.dtype(), room, 0), x);
}

Tensor cornerOf(Tensor buffer, Dims shape) {
  // Without a proof that it fits, a slice would pad the buffer first.
  bool fits = llvm::equal(shape, buffer.shape(),
                          [](const Dim &size, const Dim &room) { return always(size <= room); });
  return fits ? slice(buffer, Shape(shape.size(), 0), shape)
              : dynamicSlice(buffer, originOf(buffer), shape);
}

Dim defineSizeBetween(Tensor value, int64_t lowest, const Dim &limit) {
  // A name starts at zero. The offset keeps the proof that the size is never zero or one.
  Tensor excess = lowest == 0 ? value : value - Dim(lowest);
  return value.builder().defineSize(excess, limit - lowest) + lowest;
}

Tensor fromElements(Builder &builder, DType dtype, Dims shape, Dims elements) {
  if (areFixed(elements))
    return builder.constant(Array::fromInts(dtype, valuesOf(shape), valuesOf(elements)));
  DType integers = isInteger(dtype) ? dtype : DType::I32;
  return cast(elements.size() == 1 ? reshape(builder.integer(integers, elements.front()), shape)
                                   : reshape(builder.sizes(integers, elements), shape),
              dtype);
}

Tensor withKnownElements(Tensor x, const KnownElements &known) {
  Shape elements, isKnown;
  for (const std::optional<Dim> &element : known) {
    elements.push_back(element.value_or(0));
    isKnown.push_back(element ? 1 : 0);
  }
  if (!x || !llvm::is_contained(isKnown, 1))
    return x;
  Tensor made = fromElements(x.builder(), x.dtype(), x.shape(), elements);
  if (!llvm::is_contained(isKnown, 0))
    return made;
  return select(fromElements(x.builder(), DType::Bool, x.shape(), isKnown), made, x);
}

} // namespace ingot
