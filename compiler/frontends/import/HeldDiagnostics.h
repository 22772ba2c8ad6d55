// Holds back the diagnostics of a region that is built on trial.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_HELDDIAGNOSTICS_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_HELDDIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"

namespace ingot {

using HeldDiagnostics = std::vector<mlir::Diagnostic>;

/// What `build` would have reported.
inline HeldDiagnostics holdDiagnostics(mlir::MLIRContext *context,
                                       llvm::function_ref<void()> build) {
  HeldDiagnostics held;
  mlir::ScopedDiagnosticHandler handler(
      context, [&](mlir::Diagnostic &diagnostic) { held.push_back(std::move(diagnostic)); });
  build();
  return held;
}

inline void release(HeldDiagnostics held) {
  for (mlir::Diagnostic &diagnostic : held)
    diagnostic.getLocation()->getContext()->getDiagEngine().emit(std::move(diagnostic));
}

} // namespace ingot

#endif
