// Locations that remember which node of the model an op came from.

#ifndef INGOT_DIALECT_LOCATION_H
#define INGOT_DIALECT_LOCATION_H

#include "mlir/IR/Location.h"

#include <string>

namespace ingot {

struct NodeOrigin {
  llvm::StringRef name, op, file;
  /// Zero in a binary file.
  unsigned line = 0, column = 0;

  /// "'dense/MatMul' (MatMul)"
  std::string describe() const;
};

mlir::Location nodeLocation(mlir::MLIRContext *context, const NodeOrigin &origin);

/// The nodes that a location stands for, in order: several for a fused op, none for a made-up one.
llvm::SmallVector<NodeOrigin> originsOf(mlir::Location location);

} // namespace ingot

#endif
