// The columns and classes that a model was trained on.
//
// A model knows its features and its classes only by their positions, and few formats have a place
// for their names. So those are kept in a file beside the weights, `WEIGHTS.columns.json`:
//
//     {"version": 1, "feeds": {"x": ["age", "weight"]},
//      "labels": ["pet"], "classes": ["cat", "dog"]}

#ifndef INGOT_COMPILER_TRAIN_TABLELAYOUT_H
#define INGOT_COMPILER_TRAIN_TABLELAYOUT_H

#include "llvm/Support/Error.h"

#include <map>

namespace ingot {

class Model;

struct TableLayout {
  /// `weights` is a model's file, a library, a checkpoint's prefix or a SavedModel's `FOLDER/`.
  /// Without a file beside it, the layout is empty.
  static llvm::Expected<TableLayout> read(llvm::StringRef weights);
  /// That of the model's checkpoint, or else of its own file.
  static llvm::Expected<TableLayout> read(const Model &model);
  /// An empty layout removes the file that earlier weights have left.
  llvm::Error write(llvm::StringRef weights) const;

  bool empty() const { return feeds.empty() && labels.empty() && classes.empty(); }

  /// The names of the columns, in the order in which the model takes them.
  std::map<std::string, std::vector<std::string>> feeds;
  std::vector<std::string> labels;
  /// For labels that are text, in the order of their numbers.
  std::vector<std::string> classes;
  /// The file that it was read from, for messages.
  std::string path;
};

} // namespace ingot

#endif
