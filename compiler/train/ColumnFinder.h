// Finds a table's columns by their names.

#ifndef INGOT_COMPILER_TRAIN_COLUMNFINDER_H
#define INGOT_COMPILER_TRAIN_COLUMNFINDER_H

#include "compiler/files/Csv.h"

#include "llvm/ADT/MapVector.h"

namespace ingot {

using ColumnPositions = std::vector<size_t>;

class ColumnFinder {
public:
  explicit ColumnFinder(const CsvTable &table) : table(table) {}

  /// Those of that name; if there are none, those whose names differ only in how they are typed.
  ColumnPositions findAll(llvm::StringRef name) const;
  llvm::Error addOne(ColumnPositions &positions, llvm::StringRef name) const;
  llvm::Error addEach(ColumnPositions &positions, llvm::ArrayRef<std::string> names) const;
  /// With commas between them: names, patterns like `pixel*`, and ranges like `first..last`.
  llvm::Error addList(ColumnPositions &positions, llvm::StringRef list) const;
  /// The named ones that no feed has.
  ColumnPositions findRest() const;
  std::vector<std::string> namesOf(const ColumnPositions &positions) const;

  const CsvTable &table;
  llvm::MapVector<llvm::StringRef, ColumnPositions> byFeed;

private:
  llvm::Error addItem(ColumnPositions &positions, llvm::StringRef item) const;
  ColumnPositions findIf(llvm::function_ref<bool(llvm::StringRef)> holds) const;
};

} // namespace ingot

#endif
