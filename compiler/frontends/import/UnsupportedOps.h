// Reports all of the ops that a model needs and ingot lacks, at once.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_UNSUPPORTEDOPS_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_UNSUPPORTEDOPS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {

class UnsupportedOps {
public:
  /// A node that was added before is passed over.
  void add(llvm::StringRef op, llvm::StringRef node, mlir::Location location);

  bool contains(llvm::StringRef op) const { return nodesByOp.contains(op); }
  /// One error for each op, which `explain` may add notes to. The last one ends with `advice`.
  void report(llvm::function_ref<void(llvm::StringRef op, mlir::InFlightDiagnostic &)> explain = {},
              llvm::StringRef advice = kAdvice) const;

  static constexpr llvm::StringLiteral kAdvice =
      "to leave a node out, --feed a tensor after it or --fetch one before it";

private:
  struct Nodes {
    mlir::Location first;
    std::vector<std::string> others{};
  };

  llvm::MapVector<llvm::StringRef, Nodes> nodesByOp;
  llvm::StringSet<> seen;
};

} // namespace ingot

#endif
