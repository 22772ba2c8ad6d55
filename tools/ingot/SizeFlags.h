// The shapes of `--feed`, and the bounds that `--size` gives the names in them.

#ifndef INGOT_TOOLS_INGOT_SIZEFLAGS_H
#define INGOT_TOOLS_INGOT_SIZEFLAGS_H

#include "compiler/frontends/Model.h"

#include "llvm/ADT/StringSet.h"

namespace ingot {

/// Reads "1,224,224,3", "?,784", "batch,length", or "" for a scalar. A name is unbounded until
/// `SizeFlags::bind`.
std::optional<Shape> parseShape(llvm::StringRef text);

/// Its steps come in the order below.
class SizeFlags {
public:
  /// Reads `flags` into the selection's `sizes` and `fixedSizes`.
  llvm::Error parse(Selection &selection) const;
  /// Gives the names in the feeds' shapes their bounds. One that has none is fixed by the `inputs`,
  /// which must fit the shapes, and which stand for a shape that no feed gives.
  llvm::Error bind(Selection &selection, const llvm::StringMap<Array> &inputs);
  /// Fails if a flag is for a name that neither a feed nor the model has.
  llvm::Error checkUsed(const Model &model) const;

  /// The values of `--size`.
  std::vector<std::string> flags;

private:
  llvm::StringSet<> used;
};

} // namespace ingot

#endif
