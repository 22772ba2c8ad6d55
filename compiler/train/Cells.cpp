#include "compiler/train/Cells.h"

#include "compiler/files/Decimals.h"
#include "compiler/frontends/Wording.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace ingot {

static Error errorAt(const CsvTable &table, const CsvRow &row, size_t column, const Twine &text) {
  return cellError(table.path, row.line, column, table.names[column], text);
}

/// What spreadsheets, R and pandas write where there is no value.
static bool isMissing(StringRef cell) {
  return is_contained({"", "-", "?", "na", "n/a", "#n/a", "nan", "null"}, StringRef(cell.lower()));
}

Expected<CellReader> CellReader::create(const CsvTable &table, ArrayRef<size_t> columns,
                                        char decimal) {
  if (decimal != 0)
    return CellReader(table, decimal);
  // "1.234" reads both ways, and "1.5" in only one.
  std::optional<std::pair<const CsvRow *, size_t>> doubtful;
  for (const CsvRow &row : table.rows) {
    SmallVector<StringRef> cells = row.cells();
    for (size_t column : columns) {
      StringRef cell = cells[column];
      if (cell.find_first_of(".,") == StringRef::npos)
        continue;
      bool hasPoint = parseDecimal(cell, '.').has_value();
      if (hasPoint != parseDecimal(cell, ',').has_value())
        return CellReader(table, hasPoint ? '.' : ',');
      // Semicolons are the separator where the comma is the decimal mark.
      if (hasPoint && !doubtful && (cell.contains(',') || table.separator == ';'))
        doubtful = {&row, column};
    }
  }
  if (!doubtful)
    return CellReader(table, '.');
  auto [row, column] = *doubtful;
  return errorAt(table, *row, column,
                 "'" + row->cells()[column] +
                     "' may have a fraction or thousands; say which with --decimal point or "
                     "--decimal comma");
}

DataArray CellReader::makeArray(ArrayRef<size_t> columns, DType dtype) const {
  DataArray array{.values = Array(dtype, {std::ssize(table.rows), std::ssize(columns)}),
                  .path = table.path};
  for (size_t column : columns)
    array.columns.emplace_back(column, table.names[column]);
  for (const CsvRow &row : table.rows)
    array.lines.push_back(row.line);
  return array;
}

std::optional<std::string> CellReader::store(StringRef cell, const Array &array,
                                             int64_t index) const {
  // Beyond this, a double is not surely the integer that was written.
  constexpr double kLargestExact = 0x1p53;
  if (array.dtype() == DType::I64 && !cell.getAsInteger(10, array.elements<int64_t>()[index]))
    return std::nullopt;
  std::optional<double> value = parseDecimal(cell, decimal);
  if (cell.equals_insensitive("true") || cell.equals_insensitive("false"))
    value = cell.equals_insensitive("true") ? 1 : 0;
  auto is = [&](const Twine &problem) { return ("'" + cell + "' " + problem).str(); };
  if (!value && isMissing(cell))
    return (cell.empty() ? "the cell is empty" : is("is a missing value")) +
           "; fill it in, or remove the row";
  if (!value && parseDecimal(cell, decimal == '.' ? ',' : '.'))
    return is(decimal == '.' ? "has a decimal comma, but the file's numbers have a point"
                             : "has a decimal point, but the file's numbers have a comma");
  if (!value)
    return is("is not a number");

  if (array.dtype() == DType::F64) {
    array.elements<double>()[index] = *value;
  } else if (array.dtype() == DType::F32) {
    if (std::abs(*value) > std::numeric_limits<float>::max())
      return is("is too large for float32");
    array.elements<float>()[index] = static_cast<float>(*value);
  } else {
    if (*value != std::trunc(*value) || std::abs(*value) > kLargestExact)
      return is("is not an integer, which its feed takes");
    array.elements<int64_t>()[index] = static_cast<int64_t>(*value);
  }
  return std::nullopt;
}

Expected<DataArray> CellReader::readNumbers(ArrayRef<size_t> columns, DType dtype) const {
  DataArray array = makeArray(columns, dtype);
  int64_t index = 0;
  for (const CsvRow &row : table.rows) {
    SmallVector<StringRef> cells = row.cells();
    for (size_t column : columns)
      if (std::optional<std::string> problem = store(cells[column], array.values, index++))
        return errorAt(table, row, column, *problem);
  }
  return array;
}

Expected<DataArray> CellReader::readLabels(ArrayRef<size_t> columns,
                                           std::vector<std::string> classes, DType real) const {
  size_t column = columns.front();
  auto cells = map_to_vector(table.rows, [&](const CsvRow &row) { return row.cells()[column]; });
  auto isNumber = [&](StringRef cell) { return parseDecimal(cell, decimal).has_value(); };
  bool areNumbers = classes.empty() ? any_of(cells, isNumber)
                                    : all_of(cells, isNumber) && none_of(classes, isNumber);
  if (columns.size() > 1 || areNumbers) {
    Expected<DataArray> array = readNumbers(columns, real);
    if (array && columns.size() == 1)
      array->values = array->values.reshaped(std::ssize(cells));
    return array;
  }

  if (classes.empty())
    for (StringRef name : std::set(cells.begin(), cells.end()))
      if (!isMissing(name))
        classes.push_back(name.str());
  StringMap<int32_t> numbers;
  for (auto [number, name] : enumerate(classes))
    numbers.try_emplace(name, number);
  DataArray array = makeArray(columns, DType::I32);
  array.values = array.values.reshaped(std::ssize(cells));
  for (auto [row, cell, number] : zip_equal(table.rows, cells, array.values.elements<int32_t>())) {
    if (!numbers.contains(cell))
      return errorAt(table, row, column,
                     isMissing(cell) ? "the label is missing; fill it in, or remove the row"
                                     : "'" + cell.str() + "' is none of the classes " +
                                           quoteAll(classes) + "; list others with --classes");
    number = numbers.at(cell);
  }
  array.classes = std::move(classes);
  return array;
}

} // namespace ingot
