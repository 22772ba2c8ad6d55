#include "compiler/train/Dataset.h"

#include "compiler/files/Csv.h"

#include <cmath>
#include <random>

using namespace llvm;

namespace ingot {

Error DataArray::errorAt(int64_t index, const Twine &problem) const {
  std::string text = isFloat(values.dtype())
                         ? formatv("{0}", format("%.9g", values.doubleAt(index))).str()
                         : itostr(values.intAt(index));
  text += " " + problem.str();
  int64_t row = index / rowSize(), column = index % rowSize();
  if (!columns.empty())
    return cellError(path, lines[row], columns[column].first, columns[column].second, text);
  return fileError(path, formatv("row {0}, column {1}{2} (counted from 0): {3}", row, column,
                                 member.empty() ? "" : " of '" + member + "'", text));
}

const DataArray *Dataset::find(StringRef feed) const {
  auto found = std::ranges::find(arrays, feed, &DataArray::name);
  return found == arrays.end() ? nullptr : &*found;
}

static Error checkFits(const DataArray &array, DType dtype) {
  // In pieces, so that the converted data is never in memory whole.
  constexpr int64_t kPiece = 1 << 16;
  for (int64_t start = 0, size = array.values.size(); start < size; start += kPiece) {
    IntVector values(map_range(seq(start, std::min(start + kPiece, size)),
                               [&](int64_t index) { return array.values.intAt(index); }));
    IntVector converted = Array::fromInts(dtype, std::ssize(values), values).toInts();
    if (const int64_t *lost = std::ranges::mismatch(values, converted).in1; lost != values.end())
      return array.errorAt(start + (lost - values.begin()), "does not fit in the " + nameOf(dtype) +
                                                                " of the feed '" + array.name +
                                                                "'");
  }
  return Error::success();
}

Error Dataset::checkTypes(ArrayRef<TensorInfo> feeds) const {
  for (const TensorInfo &feed : feeds) {
    const DataArray *array = constants.contains(feed.name) ? nullptr : find(feed.name);
    if (!array || isFloat(feed.dtype) || array->values.dtype() == feed.dtype)
      continue;
    if (isFloat(array->values.dtype()))
      return fileError(array->path, "the feed '" + feed.name + "' takes " + nameOf(feed.dtype) +
                                        ", but its data is " + nameOf(array->values.dtype()));
    if (Error error = checkFits(*array, feed.dtype))
      return error;
  }
  return Error::success();
}

Error Dataset::checkFinite(Ints batch) const {
  for (const DataArray &array : arrays)
    for (int64_t row : batch)
      for (int64_t index : seq(row * array.rowSize(), (row + 1) * array.rowSize()))
        if (!std::isfinite(array.values.doubleAt(index)))
          return array.errorAt(index, "is not a finite number, and so the loss is not either");
  return Error::success();
}

/// Some rows of an array, with their elements converted to `dtype`.
static Array takeRows(const Array &array, Ints rows, DType dtype) {
  IntVector shape(array.shape());
  shape.front() = std::ssize(rows);
  Array taken(array.dtype(), shape);
  int64_t rowBytes = product(array.shape().drop_front()) * bytesOf(array.dtype());
  char *next = taken.bytes().data();
  for (int64_t row : rows)
    next = std::copy_n(array.bytes().data() + (row * rowBytes), rowBytes, next);
  if (dtype == array.dtype())
    return taken;
  if (!isFloat(array.dtype()))
    return Array::fromInts(dtype, shape, taken.toInts());
  auto values = map_to_vector(seq(taken.size()), [&](int64_t i) { return taken.doubleAt(i); });
  return Array::fromDoubles(dtype, shape, values);
}

Expected<SmallVector<Array>> Dataset::take(ArrayRef<TensorInfo> feeds, Ints batch) const {
  SmallVector<Array> values;
  for (const TensorInfo &feed : feeds) {
    if (auto found = constants.find(feed.name); found != constants.end()) {
      values.push_back(found->second);
      continue;
    }
    const DataArray *array = find(feed.name);
    if (!array)
      return makeError("the data has no array for the feed '" + feed.name +
                       "'; name one with --array " + feed.name + "=ARRAY");
    Array taken = takeRows(array->values, batch, feed.dtype);
    // Where --feed names a size, the data gives it.
    IntVector shape;
    for (auto [axis, size] : enumerate(feed.shapeFor(std::ssize(batch))))
      shape.push_back(size.isFixed()                ? size.value()
                      : axis < taken.shape().size() ? taken.shape()[axis]
                                                    : 0);
    if (taken.size() != product(shape))
      return makeError("the feed '" + feed.name + "' has the shape " + toString(feed.shape) +
                       ", but a batch of its data is " + toString(taken.shape()));
    values.push_back(taken.reshaped(shape));
  }
  return values;
}

std::vector<int64_t> Dataset::shuffled(int64_t seed, int64_t epoch) const {
  std::vector<int64_t> order = rows;
  std::seed_seq seeds = {seed, seed >> 32, epoch};
  // LLVM's shuffle, unlike the standard one, gives the same order with every C++ library.
  llvm::shuffle(order.begin(), order.end(), std::mt19937_64(seeds));
  return order;
}

} // namespace ingot
