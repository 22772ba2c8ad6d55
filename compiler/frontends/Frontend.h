// The formats that ingot reads, and how a file finds its own.

#ifndef INGOT_COMPILER_FRONTENDS_FRONTEND_H
#define INGOT_COMPILER_FRONTENDS_FRONTEND_H

#include "compiler/frontends/Model.h"

#include "llvm/ADT/MapVector.h"

namespace ingot {

/// The short names that a configuration file has for what it selects.
struct ShortNames {
  struct Variable {
    std::string node, name;
    bool isReadOnly = false;
  };

  /// For the first feeds and fetches, in order. Any may be empty.
  std::vector<std::string> feeds, fetches;
  std::vector<Variable> variables;
};

/// The names of ops, in alphabetical order, under the titles of their families.
using OpsByFamily = llvm::MapVector<llvm::StringRef, std::vector<llvm::StringRef>>;

/// A row of the table in Frontends.cpp.
struct Frontend {
  /// As `ingot ops` takes it.
  llvm::StringRef name;
  /// Whether a file that starts with these bytes is this frontend's. The last row has none: it gets
  /// folders and whatever is left, and says what is wrong with a file that is no model.
  bool (*recognizes)(llvm::StringRef start) = nullptr;
  /// As `readModel`.
  llvm::Expected<std::unique_ptr<Model>> (*read)(llvm::StringRef path, llvm::StringRef checkpoint,
                                                 const Selection &selection) = nullptr;
  /// The supported ops, for `ingot ops`.
  OpsByFamily (*listOps)() = nullptr;
  /// What `Model::serialize` writes. Messages do not offer the aliases.
  std::vector<llvm::StringRef> extensions, extensionAliases;
  /// As `readConfig`, for a framework that has such files.
  llvm::Error (*readConfig)(llvm::StringRef path, Selection &selection,
                            ShortNames &names) = nullptr;
};

llvm::ArrayRef<Frontend> frontends();
/// The one that reads this file or folder.
const Frontend &frontendOf(llvm::StringRef path, llvm::ArrayRef<Frontend> table = frontends());

/// Reads a file or a folder in any supported format, told by its content. A `checkpoint` prefix
/// gives the variables' values, in place of any that the model has. The model is for `selection`:
/// a frontend may bring nodes that it names out of their functions, into the graph.
llvm::Expected<std::unique_ptr<Model>> readModel(llvm::StringRef path, llvm::StringRef checkpoint,
                                                 const Selection &selection,
                                                 llvm::ArrayRef<Frontend> table = frontends());

/// Puts the feeds and fetches of a `--config` file before those that `selection` has.
llvm::Error readConfig(llvm::StringRef path, Selection &selection, ShortNames &names);

/// Whether some frontend writes models whose names end so.
bool isModelExtension(llvm::StringRef extension, llvm::ArrayRef<Frontend> table = frontends());

} // namespace ingot

#endif
