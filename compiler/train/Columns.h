// Which columns of a table each feed takes.

#ifndef INGOT_COMPILER_TRAIN_COLUMNS_H
#define INGOT_COMPILER_TRAIN_COLUMNS_H

#include "compiler/files/Csv.h"
#include "compiler/train/DataFiles.h"

namespace ingot {

struct ColumnChoice {
  std::string feed;
  /// As `ColumnFinder::addList` takes them.
  std::string columns;
};

/// Adds an array for each choice, and for the labels and each feed that `data` still lacks. Such a
/// feed takes the columns that it was trained on, or else the column of its own name, or if it is
/// the last, all the columns that are left.
llvm::Error addColumns(Dataset &data, const CsvTable &table, llvm::ArrayRef<ColumnChoice> choices,
                       llvm::ArrayRef<DataFeed> feeds, const DataOptions &options,
                       const Dataset *like, const MessageHandler &onNote);

} // namespace ingot

#endif
