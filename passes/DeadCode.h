// Removes what no result and no effect depends on, and frees the weights that go with it.

#ifndef INGOT_PASSES_DEADCODE_H
#define INGOT_PASSES_DEADCODE_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// Erases the ops, carried values and results of conditionals that neither the block's terminator
/// nor a check or a print needs, and the definitions of sizes that nothing else uses. Conditionals
/// and loops that lose a result are replaced.
void eraseDeadCode(mlir::Block &block);
void eraseDeadCode(mlir::ModuleOp module);

/// Merges equal ops that have no effects, and equal requirements, and erases dead code.
void eraseRedundantCode(mlir::ModuleOp module);

/// Releases the blobs that a module refers to at first, once it no longer does.
class BlobReleaser {
public:
  explicit BlobReleaser(mlir::ModuleOp module);
  BlobReleaser(const BlobReleaser &) = delete;
  BlobReleaser &operator=(const BlobReleaser &) = delete;
  ~BlobReleaser();

  /// Erases an unused constant, and releases its blob at once if it was the last to hold it.
  void erase(ConstantOp constant);

private:
  mlir::ModuleOp module;
  llvm::DenseMap<mlir::ElementsAttr, int64_t> holders;
};

} // namespace ingot

#endif
