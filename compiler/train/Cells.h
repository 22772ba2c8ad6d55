// The cells of a table as numbers and as classes.

#ifndef INGOT_COMPILER_TRAIN_CELLS_H
#define INGOT_COMPILER_TRAIN_CELLS_H

#include "compiler/files/Csv.h"
#include "compiler/train/Dataset.h"

namespace ingot {

/// An error names the first cell that cannot be read.
class CellReader {
public:
  /// If `decimal` is zero, the numbers in `columns` must show which mark they use.
  static llvm::Expected<CellReader> create(const CsvTable &table, llvm::ArrayRef<size_t> columns,
                                           char decimal);

  /// A matrix of int64, float32 or float64.
  llvm::Expected<DataArray> readNumbers(llvm::ArrayRef<size_t> columns, DType dtype) const;
  /// Numbers of the type `real`; or for one column of text, the position of each among `classes`,
  /// which by default are all that it has, sorted. One column gives a vector.
  llvm::Expected<DataArray> readLabels(llvm::ArrayRef<size_t> columns,
                                       std::vector<std::string> classes, DType real) const;

private:
  CellReader(const CsvTable &table, char decimal) : table(table), decimal(decimal) {}

  DataArray makeArray(llvm::ArrayRef<size_t> columns, DType dtype) const;
  /// What is wrong with the cell, if it cannot be stored.
  std::optional<std::string> store(llvm::StringRef cell, const Array &array, int64_t index) const;

  const CsvTable &table;
  char decimal;
};

} // namespace ingot

#endif
