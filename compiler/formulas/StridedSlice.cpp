#include "compiler/formulas/StridedSlice.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"

namespace ingot {

StridedSlice::StridedSlice(Builder &builder, Dims shape, llvm::ArrayRef<Subscript> subscripts)
    : builder(builder), shape(shape) {
  using Kind = Subscript::Kind;
  auto countOf = [&](Kind kind) {
    return llvm::count_if(subscripts, [&](const Subscript &each) { return each.kind == kind; });
  };
  int64_t unnamed = std::ssize(shape) - countOf(Kind::Range) - countOf(Kind::Index);
  require(builder, countOf(Kind::Ellipsis) <= 1, "has more than one ellipsis");
  require(builder, unnamed >= 0, "has more slices than " + toString(shape) + " has axes");
  for (const auto &[kind, begin, end, step] : subscripts) {
    if (builder.failed())
      return;
    if (kind == Kind::Ellipsis)
      addWholeAxes(std::exchange(unnamed, 0));
    else if (kind == Kind::NewAxis)
      resultShape.push_back(1);
    else if (kind == Kind::Index)
      addIndex(begin.value_or(Position()));
    else
      addRange(begin, end, step);
  }
  if (!builder.failed())
    addWholeAxes(unnamed);
}

void StridedSlice::addWholeAxes(int64_t count) {
  for (; count > 0; --count)
    addRange(std::nullopt, std::nullopt, 1);
}

/// A position that counts from the end if it is negative, as one that counts from the start.
static Dim fromStart(const Dim &position, const Dim &size) {
  return position + (position < 0).indicator() * size;
}

static Tensor fromStart(Tensor position, const Dim &size) {
  return select(position < 0, position + size, position);
}

void StridedSlice::addIndex(Position index) {
  Dim size = shape[ranges.size()];
  if (!index.isKnown()) {
    ranges.push_back({wrapAtRunTime(index, 1, 1), 1, 1});
    return;
  }
  require(builder, (index.offset >= -size) & (index.offset < size),
          "has the index " + toString(index.offset) + " for an axis of size " + toString(size));
  ranges.push_back({{fromStart(index.offset, size)}, 1, 1});
}

void StridedSlice::addRange(std::optional<Position> begin, std::optional<Position> end,
                            int64_t step) {
  if (!require(builder, step != 0, "has a stride of zero"))
    return;
  Dim size = shape[ranges.size()], least = step > 0 ? 0 : -1, most = size + least;
  step = std::clamp(step, -size.highest() - 1, size.highest() + 1);
  auto resolve = [&](const std::optional<Position> &given, const Dim &fallback) -> Position {
    if (!given || !given->isKnown())
      return given.value_or(Position{fallback});
    // Exporters write the largest `int32` for an open end.
    if (!size.isBounded() && always(given->offset >= INT32_MAX))
      return {most};
    return {maximum(minimum(fromStart(given->offset, size), most), least)};
  };
  Position first = resolve(begin, step > 0 ? least : most);
  Position last = resolve(end, step > 0 ? most : least);
  std::optional<Dim> length = first.distanceTo(last);
  Dim count;
  if (length)
    count = ceilDiv(maximum(minimum(step > 0 ? *length : -*length, size), 0), std::abs(step));

  if (length && first.isKnown()) {
    ranges.push_back({first, count, step});
  } else if (length && (size.isFixed() || *length == step)) {
    if (*length != 0)
      builder.check(equal(first.value(builder) < 0, last.value(builder) < 0),
                    "has a slice that counts only one of its ends from the end of the axis");
    ranges.push_back({wrapAtRunTime(first, count, step), count, step});
  } else {
    ranges.push_back(cutShort(first, last, step));
  }
  resultShape.push_back(ranges.back().count);
}

/// A range whose length depends on data. Known ends are within the axis already.
StridedSlice::Range StridedSlice::cutShort(const Position &first, const Position &last,
                                           int64_t step) {
  Dim size = shape[ranges.size()], least = step > 0 ? 0 : -1, most = size + least;
  auto resolve = [&](const Position &end) {
    Tensor value = end.value(builder);
    return end.isKnown() ? value : clamp(fromStart(value, size), least, most);
  };
  Tensor from = resolve(first), to = resolve(last);
  const Position &low = step > 0 ? first : last, &high = step > 0 ? last : first;
  Dim longest = (high.isKnown() ? high.offset : most) - (low.isKnown() ? low.offset : least);
  Dim stride = std::abs(step);
  Dim count = countedSize(((step > 0 ? to - from : from - to) + (stride - 1)) / stride,
                          ceilDiv(longest, stride));
  // A start that follows from the count makes the slice a view.
  if (!first.isKnown() && last.isKnown() && stride == 1)
    return {{last.offset - count * step}, count, step};
  return {first.isKnown() ? first : Position{.variable = from}, count, step};
}

Position StridedSlice::wrapAtRunTime(const Position &position, const Dim &count, int64_t step) {
  Dim size = shape[ranges.size()];
  Tensor first = fromStart(position.value(builder), size);
  if (count != 0) {
    Tensor ends = stack({first, first + (count - 1) * step}, 0);
    checkedIndices(always(count > 0) ? ends : ends * (count > 0).indicator(), size);
  }
  return {.variable = first};
}

Tensors StridedSlice::corner() const {
  Tensors starts;
  for (Range range : ranges) {
    range.first.offset -= range.step < 0 ? range.extent() - 1 : 0;
    starts.push_back(range.first.value(builder));
  }
  return starts;
}

Tensor StridedSlice::read(Tensor x) const {
  if (builder.failed())
    return x;
  bool isStatic = llvm::all_of(ranges, [](const Range &range) { return range.first.isKnown(); });
  Shape extents, starts, counts;
  IntVector steps;
  for (const Range &range : ranges) {
    extents.push_back(range.extent());
    starts.push_back(isStatic ? range.first.offset : range.step < 0 ? range.extent() - 1 : 0);
    counts.push_back(range.count);
    steps.push_back(range.step);
  }
  Tensor source = isStatic ? x : dynamicSlice(x, corner(), extents);
  return reshape(slice(source, starts, counts, steps), resultShape);
}

Tensor StridedSlice::toBlock(Tensor values) const {
  Shape counts, none(ranges.size(), 0);
  IntVector gaps, backwards;
  for (const Range &range : ranges) {
    if (range.step < 0)
      backwards.push_back(std::ssize(counts));
    counts.push_back(range.count);
    gaps.push_back(possibly(range.count > 1) ? std::abs(range.step) - 1 : 0);
  }
  return pad(reverse(reshape(broadcast(values, resultShape), counts), backwards), 0, none, none,
             gaps);
}

Tensor StridedSlice::write(Tensor x, Tensor update) const {
  if (builder.failed())
    return x;
  Tensor block = toBlock(update);
  Tensors starts = corner();
  if (block.size() != product(resultShape))
    block = select(toBlock(builder.scalar(DType::Bool, 1)), block,
                   dynamicSlice(x, starts, block.shape()));
  return updateSlice(x, block, starts);
}

Tensor StridedSlice::spread(Tensor values) const {
  Tensor zeros = builder.full(values.dtype(), shape, 0);
  if (builder.failed() || product(resultShape) == 0)
    return zeros;
  Shape low, high;
  for (auto [range, size] : llvm::zip(ranges, shape)) {
    if (!range.first.isKnown())
      return updateSlice(zeros, toBlock(values), corner());
    low.push_back(range.first.offset - (range.step < 0 ? range.extent() - 1 : 0));
    high.push_back(size - low.back() - range.extent());
  }
  return pad(toBlock(values), 0, low, high);
}

} // namespace ingot
