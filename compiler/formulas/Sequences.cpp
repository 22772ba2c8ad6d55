#include "compiler/formulas/Sequences.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Ragged.h"
#include "compiler/formulas/Room.h"
#include "compiler/formulas/Slicing.h"

namespace ingot {

/// A longer sequence is stacked from the start, so that the code does not grow with its length.
constexpr int64_t kMaxListedLength = 64;

static uint32_t bitOf(int64_t axis) { return 1U << axis; }

//===------------------------------------------------------------------------------------------===//
// Layouts
//===------------------------------------------------------------------------------------------===//

SequenceLayout SequenceLayout::boundedBefore(mlir::Operation *op) const {
  SequenceLayout bounded = *this;
  for (auto [axis, size] : llvm::enumerate(bounded.room)) {
    size = boundBefore(op, size);
    bounded.raggedAxes |= size == room[axis] ? 0 : bitOf(axis);
  }
  return bounded;
}

std::optional<SequenceLayout> commonLayout(llvm::ArrayRef<Sequence> sequences) {
  std::optional<SequenceLayout> common;
  auto include = [&](Tensor like, Dims shape, uint32_t raggedAxes) {
    if (!common)
      common = {like.dtype(), Shape(shape)};
    if (like.dtype() != common->dtype || shape.size() != common->room.size()) {
      like.builder().fail("needs elements of one type and one rank in its sequence, not " +
                          describeType(common->dtype, common->room) + " and " +
                          describeType(like.dtype(), shape));
      return;
    }
    common->raggedAxes |= raggedAxes;
    for (auto [axis, room, size] : llvm::enumerate(common->room, shape)) {
      common->raggedAxes |= room == size ? 0 : bitOf(axis);
      room = larger(room, size);
    }
  };
  for (const Sequence &sequence : sequences) {
    if (sequence.rows)
      include(sequence.rows, sequence.rows.shape().drop_front(), sequence.raggedAxes);
    for (Tensor element : sequence.elements)
      include(element, element.shape(), 0);
  }
  return common;
}

static Tensor repeatedShape(Builder &builder, const Dim &count, Dims shape) {
  return broadcast(builder.sizes(DType::I64, shape), {count, shape.size()});
}

/// Joins stacked sequences of one layout.
static Sequence chain(llvm::ArrayRef<Sequence> parts) {
  auto joinAll = [&](Tensor Sequence::*member) {
    return concat(llvm::map_to_vector(parts, std::mem_fn(member)), 0);
  };
  return {.rows = joinAll(&Sequence::rows),
          .raggedAxes = parts.front().raggedAxes,
          .sizes = parts.front().sizes ? joinAll(&Sequence::sizes) : Tensor()};
}

Sequence stacked(Builder &builder, const Sequence &sequence, const SequenceLayout &layout) {
  if (builder.failed())
    return {};
  if (!sequence.elements.empty())
    return chain(llvm::map_to_vector(sequence.elements, [&](Tensor element) {
      return stacked(builder, {.rows = expandDims(element, 0)}, layout);
    }));
  Shape shape = joined({sequence.length(), layout.room});
  Tensor rows = sequence.rows ? sequence.rows : builder.full(layout.dtype, shape, 0);
  Tensor sizes = sequence.sizes;
  if (rows && !sizes && layout.raggedAxes != 0)
    sizes = repeatedShape(builder, sequence.length(), rows.shape().drop_front());
  return {.rows = withRoom(rows, shape), .raggedAxes = layout.raggedAxes, .sizes = sizes};
}

static Sequence stacked(Builder &builder, const Sequence &sequence) {
  std::optional<SequenceLayout> layout = commonLayout(sequence);
  if (!layout)
    builder.fail("needs a sequence that has elements");
  return layout ? stacked(builder, sequence, *layout) : Sequence();
}

/// Applies one selection of rows to all that a stacked sequence has.
static Sequence selectRows(Sequence sequence, llvm::function_ref<Tensor(Tensor)> select) {
  for (Tensor *part : {&sequence.rows, &sequence.sizes})
    if (*part)
      *part = select(*part);
  return sequence;
}

/// The rows of a stacked sequence, cut to the size that all its elements must have along `axes`.
static Tensor trimmedRows(const Sequence &sequence, uint32_t axes) {
  Builder &builder = sequence.rows.builder();
  Shape shape(sequence.rows.shape());
  for (int64_t axis : llvm::seq(sequence.rows.rank() - 1)) {
    if ((axes & bitOf(axis)) == 0)
      continue;
    Tensor each = sliceAxis(sequence.sizes, 1, axis, 1);
    Dim &size = shape[axis + 1];
    size = countedSize(reduceAll(Binary::Max, each), size);
    if (sequence.length() != 1)
      builder.check(equal(each, size), "needs elements whose shapes agree");
  }
  return axes == 0 ? sequence.rows : cornerOf(sequence.rows, shape);
}

//===------------------------------------------------------------------------------------------===//
// Elements
//===------------------------------------------------------------------------------------------===//

/// A position from the start, which may be one of the first `places`.
static Tensor placeOf(Tensor position, const Dim &length, const Dim &places, SizeFinder &finder) {
  position = toIndices(position);
  Tensor place = select(position < 0, position + length, position);
  ensure((place >= 0) & (place < places), "has a position that is outside its sequence", finder);
  return place;
}

/// The same as a number, if the sequence is listed and has that place.
static std::optional<int64_t> findListedPlace(const Sequence &sequence, Tensor place,
                                              const Dim &places, SizeFinder &finder) {
  std::optional<Array> known =
      place && !sequence.rows ? finder.findConstant(place.value()) : std::nullopt;
  if (!known || known->intAt(0) < 0 || known->intAt(0) >= places.value())
    return std::nullopt;
  return known->intAt(0);
}

Tensor elementAt(const Sequence &sequence, Tensor position, SizeFinder &finder) {
  Builder &builder = position.builder();
  Dim length = sequence.length();
  Tensor place = placeOf(position, length, length, finder);
  if (std::optional<int64_t> index = findListedPlace(sequence, place, length, finder))
    return sequence.elements[*index];
  // The check fails for an empty sequence, but a loop may be built on one before it sees it grow.
  Sequence one = selectRows(stacked(builder, sequence), [&](Tensor all) {
    return lineAt(length == 0 ? padAxis(all, 0, 0, 0, 1) : all, 0, place);
  });
  return builder.failed() ? builder.wrap(mlir::Value())
                          : squeeze(trimmedRows(one, one.raggedAxes), {0});
}

Sequence append(const Sequence &sequence, Tensor element) {
  Sequence last = {{element}};
  if (!sequence.rows)
    return {llvm::to_vector<4>(llvm::concat<const Tensor>(sequence.elements, last.elements))};
  Builder &builder = element.builder();
  SequenceLayout layout = *commonLayout({sequence, last});
  std::array parts = {stacked(builder, sequence, layout), stacked(builder, last, layout)};
  return builder.failed() ? Sequence() : chain(parts);
}

Sequence insertAt(const Sequence &sequence, Tensor position, Tensor element, SizeFinder &finder) {
  Builder &builder = position.builder();
  Dim length = sequence.length();
  Tensor place = placeOf(position, length, length + 1, finder);
  if (std::optional<int64_t> index = findListedPlace(sequence, place, length + 1, finder)) {
    Sequence longer = sequence;
    longer.elements.insert(longer.elements.begin() + *index, element);
    return longer;
  }
  Tensor target = builder.iota(DType::I64, length + 1, 0);
  Tensor source = select(equal(target, place), length, select(target < place, target, target - 1));
  return selectRows(stacked(builder, append(sequence, element)),
                    [&](Tensor all) { return gather(all, source, 0); });
}

Sequence eraseAt(const Sequence &sequence, Tensor position, SizeFinder &finder) {
  Builder &builder = position.builder();
  Dim length = sequence.length();
  Tensor place = placeOf(position, length, length, finder);
  if (std::optional<int64_t> index = findListedPlace(sequence, place, length, finder)) {
    Sequence shorter = sequence;
    shorter.elements.erase(shorter.elements.begin() + *index);
    return shorter;
  }
  Tensor target = builder.iota(DType::I64, maximum(length - 1, 0), 0);
  Tensor source = select(target < place, target, target + 1);
  return selectRows(stacked(builder, sequence), [&](Tensor all) { return gather(all, source, 0); });
}

//===------------------------------------------------------------------------------------------===//
// Between a whole sequence and one tensor
//===------------------------------------------------------------------------------------------===//

Tensor stackElements(const Sequence &sequence, int64_t axis) {
  return sequence.rows ? moveAxis(trimmedRows(sequence, sequence.raggedAxes), 0, axis)
                       : stack(sequence.elements, axis);
}

Tensor concatElements(const Sequence &sequence, int64_t axis) {
  if (!sequence.rows)
    return concat(sequence.elements, axis);
  Builder &builder = sequence.rows.builder();
  int64_t rank = sequence.rows.rank() - 1;
  if (axis < -rank || axis >= rank)
    return builder.fail("has no axis " + llvm::Twine(axis) + " in elements of rank " +
                        llvm::Twine(rank));
  axis += axis < 0 ? rank : 0;
  Tensor rows = moveAxis(trimmedRows(sequence, sequence.raggedAxes & ~bitOf(axis)), 0, axis);
  if (builder.failed())
    return rows;
  Dim room = rows.dim(axis + 1), most = sequence.length() * room;
  Tensor padded = reshape(
      rows, joined({rows.shape().take_front(axis), most, rows.shape().drop_front(axis + 2)}));
  if ((sequence.raggedAxes & bitOf(axis)) == 0)
    return padded;
  Tensor lengths = sliceAt(sequence.sizes, 1, axis);
  RowPartition parts =
      RowPartition::ofLengths(lengths, countedSize(reduceAll(Binary::Add, lengths), most));
  return gather(padded, parts.rowIds * room + parts.columns(), axis);
}

/// Parts of any `lengths`, none of which exceeds `room`.
static Sequence splitRagged(Tensor x, int64_t axis, Tensor lengths, const Dim &room) {
  Builder &builder = x.builder();
  Tensor starts = scan(Binary::Add, expandDims(lengths, 1), 0, /*exclusive=*/true);
  Tensor rows = gather(x, starts + builder.iota(DType::I64, {1, room}, 1), axis);
  Tensor sizes = repeatedShape(builder, lengths.size(), x.shape());
  return {.rows = moveAxis(rows, axis, 0),
          .raggedAxes = bitOf(axis),
          .sizes = select(equal(positionsAlong(sizes, 1), axis), expandDims(lengths, 1), sizes)};
}

static Sequence splitEvenly(Tensor x, int64_t axis, const Dim &length) {
  Builder &builder = x.builder();
  if (!require(builder, length > 0, "needs parts of a positive length"))
    return {};
  Dim size = x.dim(axis), count = ceilDiv(size, length);
  if (count * length == size)
    return unstack(reshape(x, joined({x.shape().take_front(axis), count, length,
                                      x.shape().drop_front(axis + 1)})),
                   axis);
  if (count.isFixed() && count.value() > 0 && count.value() <= kMaxListedLength) {
    Shape lengths(count.value(), length);
    lengths.back() = size - (count - 1) * length;
    return {split(x, axis, lengths)};
  }
  Tensor left = size - builder.iota(DType::I64, count, 0) * length;
  return splitRagged(x, axis, minimum(left, length), minimum(length, size));
}

Sequence splitToSequence(Tensor x, int64_t axis, Tensor lengths, SizeFinder &finder) {
  Builder &builder = x.builder();
  axis = x.axis(axis);
  lengths = toIndices(lengths);
  if (!require(builder, lengths.rank() <= 1,
               "needs one length or a vector of them, not " + toString(lengths.shape())))
    return {};
  Dim size = x.dim(axis);
  if (lengths.rank() == 0)
    return splitEvenly(x, axis, countedSize(lengths, maximum(size, 1)));

  ensure(reduceAll(Binary::And, lengths >= 0) & equal(reduceAll(Binary::Add, lengths), size),
         "needs lengths that add up to " + toString(size), finder);
  if (builder.failed())
    return {};
  std::optional<Shape> known = finder.find(lengths.value());
  if (known && !known->empty() && std::ssize(*known) <= kMaxListedLength)
    return {split(x, axis, *known)};
  return splitRagged(x, axis, lengths, countedSize(reduceAll(Binary::Max, lengths), size));
}

} // namespace ingot
