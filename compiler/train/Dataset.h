// Examples to train on, to score or to predict for, and the batches that a model gets of them.

#ifndef INGOT_COMPILER_TRAIN_DATASET_H
#define INGOT_COMPILER_TRAIN_DATASET_H

#include "codegen/Interface.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/train/TableLayout.h"

#include "llvm/ADT/StringMap.h"

namespace ingot {

/// An array with a row for each example, and where in a file each of its elements is.
struct DataArray {
  /// `index` is an element's position in row-major order. `problem` follows its value.
  llvm::Error errorAt(int64_t index, const llvm::Twine &problem) const;
  int64_t rowSize() const { return product(values.shape().drop_front()); }

  /// The feed that takes it.
  std::string name;
  Array values;
  std::string path;
  /// Its name in an archive.
  std::string member;
  /// From a table: the position and the name of each column, and the line of each row.
  std::vector<std::pair<size_t, std::string>> columns;
  std::vector<unsigned> lines;
  /// If the values are the numbers of classes that the table has as text: that text.
  std::vector<std::string> classes;
};

struct Dataset {
  int64_t size() const { return std::ssize(rows); }
  const DataArray *find(llvm::StringRef feed) const;

  /// Fails if an array cannot be converted to the type of its feed.
  llvm::Error checkTypes(llvm::ArrayRef<TensorInfo> feeds) const;
  /// Fails if one of those rows has a NaN or an infinity. A model may have a use for them, so this
  /// is only asked to explain a result that is not finite.
  llvm::Error checkFinite(Ints batch) const;
  /// The values of the feeds for those rows.
  llvm::Expected<llvm::SmallVector<Array>> take(llvm::ArrayRef<TensorInfo> feeds, Ints batch) const;
  /// `rows`, in an order that depends only on the two numbers.
  std::vector<int64_t> shuffled(int64_t seed, int64_t epoch) const;

  std::vector<DataArray> arrays;
  /// The rows of the arrays that belong to this set. Sets that were split share their arrays.
  std::vector<int64_t> rows;
  /// The feeds that are the same for every batch.
  llvm::StringMap<Array> constants;
  /// What a model that is trained on this set expects of a table.
  TableLayout layout;
};

} // namespace ingot

#endif
