// The converter spells `list[i] = item` in a loop as `concat(list[:i], item, list[i + 1:])`, which
// is how each Keras recurrent layer collects its outputs. Built as written, the list's length would
// depend on data, and each step would copy all of it.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_LISTWRITES_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_LISTWRITES_H

#include "compiler/frontends/tflite/Node.h"

namespace ingot::tflite {

struct ListWrites {
  /// For each such CONCATENATION, a copy whose inputs are the list, the item and the index.
  llvm::DenseMap<const FileNode *, FileNode> writes;
  /// The SLICE nodes that only those take.
  llvm::DenseSet<const FileNode *> slices;
};

ListWrites findListWrites(const Subgraph &subgraph);

/// The entry for one of the `writes`.
Tensor writeListItem(Node &node);

} // namespace ingot::tflite

#endif
