// Pieces of the messages about a model.

#ifndef INGOT_COMPILER_FRONTENDS_WORDING_H
#define INGOT_COMPILER_FRONTENDS_WORDING_H

#include "mlir/IR/Diagnostics.h"

#include <string>
#include <vector>

namespace ingot {

/// An error about a model as a whole.
mlir::InFlightDiagnostic emitFileError(mlir::MLIRContext &context, llvm::StringRef path);
/// Tells the user of a choice that was made for them.
void emitNote(mlir::MLIRContext &context, const llvm::Twine &message);

/// For "did you mean": the few `candidates` that `name` is most likely a slip for, best first.
std::vector<std::string> findNearest(llvm::StringRef name,
                                     llvm::ArrayRef<llvm::StringRef> candidates);

/// "'a', 'b' and 'c'", with `conjunction` before the last. A long list is cut short.
std::string quoteAll(llvm::ArrayRef<std::string> names, llvm::StringRef conjunction = "and");

/// As one word of a command that is suggested.
std::string quoteForShell(llvm::StringRef word);

/// "640 B" or "1.5 MB".
std::string describeBytes(int64_t bytes);

} // namespace ingot

#endif
