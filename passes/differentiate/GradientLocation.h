// The ops of a derivative have the location of the op that they differentiate, with a mark.

#ifndef INGOT_PASSES_DIFFERENTIATE_GRADIENTLOCATION_H
#define INGOT_PASSES_DIFFERENTIATE_GRADIENTLOCATION_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

namespace ingot {

constexpr llvm::StringLiteral kGradientMark = "gradient";

inline mlir::Location gradientLocation(mlir::Operation *op) {
  return mlir::FusedLoc::get(op->getContext(), op->getLoc(),
                             mlir::StringAttr::get(op->getContext(), kGradientMark));
}

inline bool isInGradient(mlir::Operation *op) {
  auto marked = llvm::dyn_cast<mlir::FusedLocWith<mlir::StringAttr>>(op->getLoc());
  return marked && marked.getMetadata() == kGradientMark;
}

} // namespace ingot

#endif
