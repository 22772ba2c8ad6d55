// Loads and stores, in the cheapest form that an index allows.

#include "kernels/Code.h"

#include "dialect/CacheLine.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <bit>

using namespace mlir;

namespace ingot {

static DType storedAs(DType dtype) { return dtype == DType::Bool ? DType::U8 : dtype; }

Memory Code::scratch(DType dtype, int64_t size) {
  OpBuilder atEntry = OpBuilder::atBlockBegin(&entry);
  auto type = MemRefType::get(size, registerType(getContext(), storedAs(dtype)));
  return {memref::AllocaOp::create(atEntry, getLoc(), type, getI64IntegerAttr(kCacheLine)), dtype,
          size};
}

Value Code::laneMask(const Index &index, Element mask) {
  SmallVector<bool> used(index.width(), false);
  std::fill_n(used.begin(), index.lanes(), true);
  auto type = cast<VectorType>(registerType(getContext(), DType::Bool, index.width()));
  Element lanes(*this, constant(DenseElementsAttr::get(type, used)), DType::Bool);
  return (mask ? lanes & mask : lanes).value();
}

Element Code::loadScalar(const Memory &memory, const Index &index, bool isMasked) {
  DType stored = storedAs(memory.dtype);
  Value position = materialize(index);
  auto read = [&] {
    return Element(*this, memref::LoadOp::create(*this, memory.memref, position), stored);
  };
  Element inside;
  if (isMasked)
    inside = trustsOnlyMasks ? compareWithin(index, memory.size) : isWithin(index, memory.size);
  if (!inside)
    return read();
  if (always(memory.size > 0)) {
    position = arith::SelectOp::create(*this, inside.value(), position, materialize(0));
    return read();
  }
  // Not even the first element is sure to be there.
  Value once = arith::SelectOp::create(*this, inside.value(), materialize(1), materialize(0));
  return loop(0, Code::index(once, {0, 1}), {constant(Array(stored, {}))},
              [&](const Index &, const Elements &) { return Elements{read()}; })[0];
}

Element Code::load(const Memory &memory, const Index &index, Element mask) {
  DType stored = storedAs(memory.dtype);
  auto loaded = [&](Value value) { return convert({*this, value, stored}, memory.dtype); };
  if (index.isUniform())
    return convert(loadScalar(memory, index, static_cast<bool>(mask)), memory.dtype);

  int64_t width = index.width();
  auto type = cast<VectorType>(registerType(getContext(), stored, width));
  bool allLanes = !mask && index.lanes() == width;
  if (allLanes && (index * -1).isContiguous()) {
    Element backwards = load(memory, index + Index::lanes(width) * 2 - (width - 1));
    return backwards.shuffle(backwards, llvm::to_vector(llvm::reverse(llvm::seq(width))));
  }
  // Lanes that are not wanted may be loaded all the same, as long as they are in the buffer.
  auto isInBuffer = [&] {
    return !(mask && trustsOnlyMasks) &&
           index.bounds().within(memory.size - (width - index.lanes()));
  };
  if (index.isContiguous() && (allLanes || isInBuffer()))
    return loaded(vector::LoadOp::create(*this, type, memory.memref, scalarPart(index)));

  // A colour's three channels are two pairs, as a masked load that misses the cache is slow.
  if (index.isContiguous() && !mask && index.lanes() == 3) {
    Index pair = index - Index::lanes(3) + Index::lanes(2);
    return load(memory, pair).shuffle(load(memory, pair + 1), {0, 1, 3, 3});
  }

  Value wanted = laneMask(index, mask), zeros = constant(getZeroAttr(type));
  if (index.isContiguous())
    return loaded(
        vector::MaskedLoadOp::create(*this, type, memory.memref, scalarPart(index), wanted, zeros));
  // The lanes' offsets from the uniform part may need more bits than the positions themselves.
  Index base = index.uniformPart();
  if (!(index - base).bounds().fit32Bits() && index.bounds().fit32Bits())
    base = 0;
  return loaded(vector::GatherOp::create(*this, type, memory.memref, scalarPart(base),
                                         materialize(index - base), wanted, zeros));
}

void Code::store(const Memory &memory, const Index &index, Element value) {
  assert((index.isUniform() || index.isContiguous()) && "schedules write whole runs");
  value = convert(value, storedAs(memory.dtype)).spread(index.width());
  Value first = scalarPart(index);
  if (index.isUniform()) {
    memref::StoreOp::create(*this, value.value(), memory.memref, first);
  } else if (index.lanes() == index.width()) {
    vector::StoreOp::create(*this, value.value(), memory.memref, first);
  } else {
    // Two shorter vectors, which may overlap, cover any number of lanes. A masked store is slower
    // everywhere: a load near it must wait until it has reached the cache.
    int64_t half = index.width() / 2;
    Index start = index - Index::lanes(index.lanes()) + Index::lanes(half);
    for (int64_t skip : {int64_t{0}, index.lanes() - half})
      store({memory.memref, value.dtype(), memory.size}, start + skip,
            lanesFrom(value, skip).firstLanes(half));
  }
}

void Code::prefetch(const Memory &memory, const Index &index) {
  constexpr uint32_t kKeepInLevel2 = 2;
  memref::PrefetchOp::create(*this, memory.memref, scalarPart(index), /*isWrite=*/false,
                             kKeepInLevel2, /*isDataCache=*/true);
}

} // namespace ingot
