#include "compiler/formulas/Slicing.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"

namespace ingot {

/// How many elements a block takes of an axis of the size `whole`.
static Dim lengthOfBlock(Builder &builder, const Dim &whole, const Position &start,
                         const Position &size) {
  Dim rest = start.isKnown() ? whole - minimum(maximum(start.offset, 0), whole) : whole;
  if (size.isKnown()) {
    Dim isOpen = equal(size.offset, -1).indicator();
    if (isOpen == 0 || start.isKnown())
      return size.offset + isOpen * (rest + 1);
  }
  Tensor given = size.value(builder);
  return checkedSize(select(equal(given, -1), whole - start.value(builder), given), rest,
                     "has a slice that does not fit in an axis of size " + toString(whole));
}

Tensor sliceFrom(Tensor x, llvm::ArrayRef<Position> starts, llvm::ArrayRef<Position> sizes) {
  Builder &builder = x.builder();
  Shape lengths;
  for (auto [whole, start, size] : llvm::zip(x.shape(), starts, sizes))
    lengths.push_back(lengthOfBlock(builder, whole, start, size));
  if (builder.failed())
    return x;
  if (llvm::all_of(starts, std::mem_fn(&Position::isKnown)))
    return slice(x, llvm::map_to_vector<6>(starts, [](const Position &p) { return p.offset; }),
                 lengths);
  Tensors corner =
      llvm::map_to_vector<4>(starts, [&](const Position &p) { return p.value(builder); });
  Tensor block = dynamicSlice(x, corner, lengths);
  for (auto [start, size, whole] : llvm::zip(corner, block.shape(), x.shape()))
    checkedIndices(start, whole - size + 1, "a begin");
  return block;
}

Tensors split(Tensor x, int64_t axis, Dims sizes) {
  Tensors parts;
  Dim start = 0;
  for (const Dim &size : sizes)
    parts.push_back(sliceAxis(x, axis, std::exchange(start, start + size), size));
  return parts;
}

Tensors splitUnevenly(Tensor x, int64_t axis, llvm::ArrayRef<Position> sizes) {
  Builder &builder = x.builder();
  Shape lengths = llvm::map_to_vector<6>(sizes, [](const Position &p) { return p.offset; });
  bool areKnown = llvm::all_of(sizes, std::mem_fn(&Position::isKnown));
  std::string problem = "cannot split an axis of size " + toString(x.dim(axis)) + " into " +
                        (areKnown ? toString(lengths) : "the sizes that it is given");
  // The part that takes what the others leave.
  const auto *open =
      llvm::find_if(sizes, [](const Position &p) { return p.isKnown() && p.offset == -1; });
  Tensor values;
  if (!areKnown) {
    values =
        stack(llvm::map_to_vector(sizes, [&](const Position &p) { return p.value(builder); }), 0);
    Tensor isOpen = equal(values, -1), others = reduceAll(Binary::Add, select(isOpen, 0, values));
    values = select(isOpen, x.dim(axis) - others, values);
    builder.check((values >= 0) & equal(reduceAll(Binary::Add, values), x.dim(axis)), problem);
    if (open == sizes.end())
      open = &*llvm::find_if(llvm::reverse(sizes), [](const Position &p) { return !p.isKnown(); });
  }
  Dim left = x.dim(axis);
  for (auto [index, size, length] : llvm::enumerate(sizes, lengths)) {
    if (&size == open)
      continue;
    if (!size.isKnown())
      length = countedSize(sliceAt(values, 0, index), left);
    else if (!require(builder, (length >= 0) & (length <= left), problem))
      return {};
    left -= length;
  }
  if (open != sizes.end())
    lengths[open - sizes.begin()] = left;
  else if (!require(builder, equal(left, 0), problem))
    return {};
  return split(x, axis, lengths);
}

static Tensor mirrorAxis(Tensor x, int64_t axis, const Dim &low, const Dim &high,
                         const Dim &skipped) {
  return concat({sliceAxis(x, axis, low - 1 + skipped, low, -1), x,
                 sliceAxis(x, axis, x.dim(axis) - 1 - skipped, high, -1)},
                axis);
}

Tensor mirrorPad(Tensor x, Dims low, Dims high, MirrorMode mode) {
  Builder &builder = x.builder();
  Dim skipped = mode == MirrorMode::Reflect ? 1 : 0;
  for (int64_t axis : llvm::seq(x.rank())) {
    Dim size = x.dim(axis);
    if (Dim most = maximum(low[axis], high[axis]);
        most != 0 && require(builder, (most <= 0) | (most + skipped <= size),
                             "cannot mirror more elements than " + toString(x.shape()) + " has"))
      x = mirrorAxis(x, axis, low[axis], high[axis], skipped);
  }
  return x;
}

static Tensor extendAxis(Tensor x, int64_t axis, const Dim &low, const Dim &high,
                         Extension extension) {
  Builder &builder = x.builder();
  Dim size = x.dim(axis);
  if (!require(builder, (size > 0) | (low + high <= 0),
               "cannot pad with the elements of an empty axis of " + toString(x.shape())))
    return x;
  if (extension == Extension::Reflect && always(maximum(low, high) < size))
    return mirrorAxis(x, axis, low, high, /*skipped=*/1);
  Tensor sources = builder.iota(DType::I64, low + size + high, 0) - low;
  if (extension == Extension::Wrap) {
    Dim period = maximum(size, 1);
    sources = (sources % period + period) % period;
  } else if (extension == Extension::Reflect) {
    Dim period = maximum(2 * size - 2, 1);
    sources = abs(sources) % period;
    sources = minimum(sources, period - sources);
  }
  // A gather clamps, which repeats the edge.
  return gather(x, sources, axis);
}

Tensor extend(Tensor x, Dims low, Dims high, Extension extension) {
  for (auto [axis, before, after] : llvm::zip(llvm::seq(x.rank()), low, high)) {
    x = padAxis(x, 0, axis, minimum(before, 0), minimum(after, 0));
    if (possibly((before > 0) | (after > 0)))
      x = extendAxis(x, axis, maximum(before, 0), maximum(after, 0), extension);
  }
  return x;
}

Tensor repeatEach(Tensor x, int64_t axis, const Dim &times) {
  Dims before = x.shape().take_front(axis), after = x.shape().drop_front(axis + 1);
  Tensor copies = broadcast(expandDims(x, axis + 1), joined({before, x.dim(axis), times, after}));
  return reshape(copies, joined({before, x.dim(axis) * times, after}));
}

Tensor roll(Tensor x, int64_t axis, const Position &shift) {
  Builder &builder = x.builder();
  Dim size = x.dim(axis);
  if (size == 0)
    return x;
  if (shift.isKnown() && areFixed({size, shift.offset})) {
    Dim moved = (shift.offset.value() % size.value() + size) % size;
    return concat({sliceAxis(x, axis, size - moved, moved), sliceAxis(x, axis, 0, size - moved)},
                  axis);
  }
  Tensor period = builder.integer(DType::I64, size);
  Tensor sources = builder.iota(DType::I64, size, 0) - shift.value(builder) % period;
  return gather(x, (sources + period) % period, axis);
}

Tensor reverseSequence(Tensor x, Tensor lengths, int64_t batchAxis, int64_t axis) {
  Builder &builder = x.builder();
  Dim batch = x.dim(batchAxis), steps = x.dim(axis);
  lengths = checkedIndices(lengths, steps + 1, "a length");
  int64_t afterMove = axis + (axis < batchAxis);
  x = moveAxis(moveAxis(x, batchAxis, 0), afterMove, 1);
  Tensor step = builder.iota(DType::I64, steps, 0), length = expandDims(lengths, 1);
  if (builder.failed())
    return x;
  x = gatherByRow(reshape(x, joined({batch * steps, x.shape().drop_front(2)})), steps, {batch, 1},
                  select(step < length, length - 1 - step, step));
  return moveAxis(moveAxis(x, 1, afterMove), 0, batchAxis);
}

} // namespace ingot
