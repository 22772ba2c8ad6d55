#include "compiler/formulas/Sets.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Searches.h"

#include <map>
#include <set>

using llvm::ArrayRef;
using llvm::Twine;

namespace ingot {

static std::optional<Array> findConstant(Tensor x) {
  return x ? SizeFinder().findConstant(x.value()) : std::nullopt;
}

static std::optional<IntVector> findIntegers(Tensor x) {
  std::optional<Array> known = isInteger(x.dtype()) ? findConstant(x) : std::nullopt;
  return known ? std::optional(known->toInts()) : std::nullopt;
}

static Subset knownSubset(Tensor x, Ints places, int64_t axis) {
  return {take(x, places, axis), x.builder().integers(DType::I64, places)};
}

//===------------------------------------------------------------------------------------------===//
// Masks
//===------------------------------------------------------------------------------------------===//

Tensor placesOf(Tensor flags) {
  Builder &builder = flags.builder();
  Tensor ones = cast(flags, DType::I64);
  Dim count = countedSize(reduceAll(Binary::Add, ones), flags.size());
  return scatter(builder.full(DType::I64, count, 0),
                 select(flags, scan(Binary::Add, ones, 0) - 1, -1),
                 builder.iota(DType::I64, flags.size(), 0), 0, std::nullopt);
}

static Tensor knownNonzero(Builder &builder, const Array &condition) {
  IntVector strides = rowMajorStrides(condition.shape()), coordinates;
  int64_t count = 0;
  for (int64_t index : llvm::seq(condition.size())) {
    if (condition.doubleAt(index) == 0)
      continue;
    ++count;
    for (auto [size, stride] : llvm::zip(condition.shape(), strides))
      coordinates.push_back(index / stride % size);
  }
  return reshape(builder.integers(DType::I64, coordinates), {count, condition.rank()});
}

Tensor nonzero(Tensor condition) {
  Builder &builder = condition.builder();
  if (std::optional<Array> known = findConstant(condition))
    return knownNonzero(builder, *known);
  Tensor places = expandDims(placesOf(flattened(cast(condition, DType::Bool))), 1);
  if (condition.rank() == 1)
    return places;
  return places / builder.sizes(DType::I64, rowMajorStrides(condition.shape())) %
         builder.sizes(DType::I64, condition.shape());
}

Tensor compress(Tensor x, Tensor flags, int64_t axis) {
  return gather(x, placesOf(conform(flags, x.dim(axis))), axis);
}

//===------------------------------------------------------------------------------------------===//
// Distinct elements
//===------------------------------------------------------------------------------------------===//

Subset difference(Tensor values, Tensor others) {
  std::optional<IntVector> known = findIntegers(values), removed = findIntegers(others);
  if (known && removed) {
    std::set<int64_t> set(removed->begin(), removed->end());
    auto isKept = [&](int64_t place) { return !set.contains((*known)[place]); };
    return knownSubset(values, llvm::filter_to_vector(llvm::seq(std::ssize(*known)), isKept), 0);
  }
  if (others.size() == 0)
    return {values, values.builder().iota(DType::I64, values.size(), 0)};
  // The NaNs sort first, and must compare so.
  Tensor sorted = gather(others, sortedOrder(others), 0), keys = sorted;
  if (isFloat(keys.dtype()))
    keys = select(isNan(keys), -INFINITY, keys);
  Tensor last =
      flattened(searchSorted(expandDims(keys, 0), Comparison::Le, expandDims(values, 0))) - 1;
  Tensor places = placesOf((last < 0) | notEqual(gather(sorted, last, 0), values));
  return {gather(values, places, 0), places};
}

static UniqueSlices knownUnique(Tensor x, Ints values) {
  std::map<int64_t, int64_t> numbers;
  IntVector firsts, inverse, counts;
  for (int64_t value : values) {
    auto [entry, isNew] = numbers.try_emplace(value, firsts.size());
    if (isNew) {
      firsts.push_back(std::ssize(inverse));
      counts.push_back(0);
    }
    inverse.push_back(entry->second);
    ++counts[entry->second];
  }
  Builder &builder = x.builder();
  return {knownSubset(x, firsts, 0), builder.integers(DType::I64, inverse),
          builder.integers(DType::I64, counts)};
}

UniqueSlices findUnique(Tensor x, int64_t axis) {
  Builder &builder = x.builder();
  Dim count = x.dim(axis);
  if (std::optional<IntVector> known = x.rank() == 1 ? findIntegers(x) : std::nullopt)
    return knownUnique(x, *known);
  Tensor rows = moveAxis(x, axis, 0), index = builder.iota(DType::I64, count, 0);
  if (builder.failed())
    return {{rows, rows}, rows, rows};
  rows = reshape(rows, {count, product(rows.shape().drop_front())});

  // A stable sort puts equal rows in a run, which starts with the first of them.
  Tensor order = sortedOrder(rows), sorted = gather(rows, order, 0);
  Tensor startsRun = reduceAway(Binary::Or, notEqual(sorted, gather(sorted, index - 1, 0)), 1);
  Tensor runStart = scan(Binary::Max, select(startsRun, index, 0), 0);
  Tensor first = scatter(index.filled(0), order, gather(order, runStart, 0), 0, std::nullopt);

  Tensor isFirst = equal(first, index), places = placesOf(isFirst);
  Tensor inverse = gather(scan(Binary::Add, cast(isFirst, DType::I64), 0), first, 0) - 1;
  Tensor counts = scatter(places.filled(0), inverse, inverse.filled(1), 0, Binary::Add);
  return {{gather(x, places, axis), places}, inverse, counts};
}

UniqueSlices sortedUnique(Tensor x, int64_t axis) {
  UniqueSlices found = findUnique(x, axis);
  Tensor rows = moveAxis(found.values, axis, 0);
  if (x.builder().failed())
    return found;
  Tensor order = sortedOrder(reshape(rows, {rows.dim(0), product(rows.shape().drop_front())}));
  Tensor ranks = scatter(order, order, positionsAlong(order, 0), 0, std::nullopt);
  return {{gather(found.values, order, axis), gather(found.places, order, 0)},
          gather(ranks, found.inverse, 0),
          gather(found.counts, order, 0)};
}

//===------------------------------------------------------------------------------------------===//
// Partitions
//===------------------------------------------------------------------------------------------===//

/// Makes the first axes, which must have the sizes `leading`, into one.
static Tensor asRows(Tensor data, Dims leading, const Twine &problem) {
  data = conformLeading(data, leading);
  if (!require(data.builder(), data.shape().take_front(leading.size()) == leading, problem))
    return data;
  return reshape(data, joined({product(leading), data.shape().drop_front(leading.size())}));
}

Tensors partitionRows(Tensor data, Tensor ids, int64_t count) {
  Builder &builder = data.builder();
  data = asRows(data, ids.shape(),
                "cannot partition " + toString(data.shape()) + " by " + toString(ids.shape()));
  std::optional<IntVector> known = findIntegers(ids);
  auto isValid = [&](int64_t id) { return id >= 0 && id < count; };
  if (!require(builder,
               count > 0 && count <= kMaxOutputs && (!known || llvm::all_of(*known, isValid)),
               "has a partition outside [0, " + Twine(count) + ")"))
    return {};
  if (!known) {
    ids = flattened(checkedIndices(ids, count, "a partition"));
    return llvm::map_to_vector<4>(
        llvm::seq(count), [&](int64_t id) { return compress(data, equal(ids, Dim(id)), 0); });
  }
  std::vector<IntVector> rows(count);
  for (auto [row, id] : llvm::enumerate(*known))
    rows[id].push_back(static_cast<int64_t>(row));
  return llvm::map_to_vector<4>(rows, [&](Ints some) { return take(data, some, 0); });
}

static Tensor placeRows(Tensor rows, Ints targets) {
  IntVector sources;
  for (auto [row, target] : llvm::enumerate(targets)) {
    if (!require(rows.builder(), target >= 0 && target < kMaxTableSize,
                 "cannot place a row at " + Twine(target)))
      return rows;
    sources.resize(std::max<size_t>(sources.size(), target + 1), -1);
    sources[target] = static_cast<int64_t>(row);
  }
  rows = padAxis(rows, 0, 0, 0, llvm::is_contained(sources, -1) ? 1 : 0);
  llvm::replace(sources, int64_t{-1}, std::ssize(targets));
  return take(rows, sources, 0);
}

Tensor stitchRows(ArrayRef<Tensor> parts, ArrayRef<Tensor> targets) {
  Builder &builder = parts.front().builder();
  Tensors slices, places;
  for (auto [data, indices] : llvm::zip(parts, targets)) {
    slices.push_back(asRows(data, indices.shape(),
                            "cannot place " + toString(data.shape()) + " by indices of shape " +
                                toString(indices.shape())));
    places.push_back(flattened(toIndices(indices)));
  }
  Tensor rows = concat(slices, 0), all = concat(places, 0);
  if (builder.failed())
    return rows;
  if (std::optional<IntVector> known = findIntegers(all))
    return placeRows(rows, *known);
  builder.check(all >= 0, "cannot place a row at a negative index");
  Dim count = unlimitedSize(maximum(reduceAll(Binary::Max, all), -1) + 1, all.size());
  return scatter(builder.full(rows.dtype(), joined({count, rows.shape().drop_front()}), 0), all,
                 rows, 0, std::nullopt);
}

} // namespace ingot
