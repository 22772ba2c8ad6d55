// The names of nodes as people are shown them.

#ifndef INGOT_DIALECT_NODENAMES_H
#define INGOT_DIALECT_NODENAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot {

/// Without the scopes like "StatefulPartitionedCall_1/" that TensorFlow 2 puts around a whole
/// model, and that converters to other formats keep.
inline llvm::StringRef shortName(llvm::StringRef name) {
  auto [scope, rest] = name.split('/');
  scope.consume_front("Stateful");
  bool isWrapper =
      scope.consume_front("PartitionedCall") &&
      (scope.empty() || (scope.consume_front("_") && llvm::all_of(scope, llvm::isDigit)));
  return isWrapper && !rest.empty() ? shortName(rest) : name;
}

/// The scopes, with their last '/', that all of the names which have any are in.
inline llvm::StringRef sharedScope(llvm::ArrayRef<llvm::StringRef> names) {
  std::optional<llvm::StringRef> shared;
  for (llvm::StringRef name : names) {
    if (!name.contains('/'))
      continue;
    llvm::StringRef same =
        name.take_front(std::ranges::mismatch(name, shared.value_or(name)).in1 - name.begin());
    shared = same.take_front(same.rfind('/') + 1);
  }
  return shared.value_or("");
}

} // namespace ingot

#endif
