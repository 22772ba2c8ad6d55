// Reads examples from NumPy's files and from tables.

#ifndef INGOT_COMPILER_TRAIN_DATAFILES_H
#define INGOT_COMPILER_TRAIN_DATAFILES_H

#include "compiler/train/DataFeeds.h"

namespace ingot {

struct DataOptions {
  /// Each is an .npz archive, a table, or an .npy file that may have `FEED=` before it.
  std::vector<std::string> files;
  /// Each is `FEED=ARRAY`, a name that is both, or `FEED=COLUMNS`. With none, every array goes to
  /// the feed of its name.
  std::vector<std::string> choices;
  /// The name of the labels' array, and whether the data must have one.
  std::string labels = "labels";
  bool needsLabels = false;
  /// For labels that are text, in the order of their numbers. By default they are as in
  /// `trained`, or else sorted.
  std::vector<std::string> classes;
  /// The decimal mark of a table, or zero to find it.
  char decimal = 0;
  /// As in `Dataset`.
  llvm::StringMap<Array> constants;
  /// What the model was trained on, as far as that is known.
  TableLayout trained;
};

/// If there is a set to be `like`, a table gives the columns of those names.
llvm::Expected<Dataset> readDataset(const DataOptions &options, llvm::ArrayRef<DataFeed> feeds,
                                    const MessageHandler &onNote, const Dataset *like = nullptr);

} // namespace ingot

#endif
