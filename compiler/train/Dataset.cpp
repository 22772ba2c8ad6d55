#include "compiler/train/Dataset.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Wording.h"

#include <random>

using namespace llvm;

namespace ingot {

const Array *Dataset::find(StringRef feed) const {
  auto found = find_if(columns, [&](const NamedArray &column) { return column.name == feed; });
  return found == columns.end() ? nullptr : &found->array;
}

Expected<Dataset> Dataset::read(StringRef path, ArrayRef<std::string> choices) {
  Dataset file, chosen;
  if (Error error = readNpz(path).moveInto(file.columns))
    return error;
  for (StringRef choice : choices) {
    auto [feed, name] = choice.rsplit('=');
    name = name.empty() ? feed : name;
    const Array *array = file.find(name);
    if (!array)
      return fileError(path,
                       "there is no array '" + name + "', only " +
                           quoteAll(map_to_vector(file.columns, std::mem_fn(&NamedArray::name))));
    chosen.columns.push_back({feed.str(), *array});
  }
  Dataset data = std::move(choices.empty() ? file : chosen);
  if (data.columns.empty())
    return fileError(path, "there are no arrays in it");
  for (const auto &[name, array] : data.columns) {
    if (array.rank() == 0 || array.shape().front() == 0)
      return fileError(path, "'" + name + "' has the shape " + toString(array.shape()) +
                                 ", but needs a row for each example");
    if (array.shape().front() != data.size())
      return fileError(path, "'" + name + "' has " + Twine(array.shape().front()) + " rows and '" +
                                 data.columns.front().name + "' has " + Twine(data.size()) +
                                 "; choose the arrays that belong together with --array");
  }
  return data;
}

std::vector<int64_t> shuffleRows(int64_t count, int64_t seed, int64_t epoch) {
  std::vector<int64_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  std::seed_seq seeds = {seed, seed >> 32, epoch};
  // LLVM's shuffle, unlike the standard one, gives the same order with every C++ library.
  llvm::shuffle(rows.begin(), rows.end(), std::mt19937_64(seeds));
  return rows;
}

Array takeRows(const Array &array, Ints rows, DType dtype) {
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

} // namespace ingot
