#include "compiler/train/Predictions.h"

#include "compiler/files/Csv.h"

#include <charconv>

using namespace llvm;

namespace ingot {

/// With the fewest digits that read back as the same value.
static std::string toText(const Array &array, int64_t index) {
  if (!isFloat(array.dtype()))
    return isUnsigned(array.dtype()) ? utostr(array.intAt(index)) : itostr(array.intAt(index));
  std::array<char, 32> digits;
  double value = array.doubleAt(index);
  auto write = [&](auto number) { return std::to_chars(digits.begin(), digits.end(), number).ptr; };
  return {digits.data(),
          array.dtype() == DType::F64 ? write(value) : write(static_cast<float>(value))};
}

Expected<std::string> tabulatePredictions(ArrayRef<NamedArray> results,
                                          const DataOptions &options) {
  if (results.empty())
    return makeError("there are no results to write");
  auto widthOf = [](const Array &array) { return product(array.shape().drop_front()); };
  const auto &[firstName, first] = results.front();
  ArrayRef<std::string> classes = options.classes;
  if (classes.empty() && widthOf(first) == std::ssize(options.trained.classes))
    classes = options.trained.classes;
  if (!classes.empty() && widthOf(first) != std::ssize(classes))
    return makeError(formatv("--classes names {0}, but '{1}' has {2} for each example",
                             classes.size(), firstName, widthOf(first)));
  std::vector<std::string> cells(classes.empty() ? 0 : 1, "class");
  for (const auto &[name, array] : results)
    for (int64_t column : seq(widthOf(array)))
      cells.push_back(toCsvCell(widthOf(array) == 1 ? name : name + "_" + itostr(column)));
  std::string table = join(cells, ",") + '\n';

  for (int64_t row : seq(first.shape().front())) {
    cells.clear();
    if (!classes.empty())
      cells.push_back(toCsvCell(classes[findLargest(first, row * widthOf(first), widthOf(first))]));
    for (const auto &[name, array] : results)
      for (int64_t column : seq(widthOf(array)))
        cells.push_back(toText(array, (row * widthOf(array)) + column));
    table += join(cells, ",") + '\n';
  }
  return table;
}

} // namespace ingot
