// Shows errors, warnings and remarks to the user.

#ifndef INGOT_COMPILER_DIAGNOSTICS_H
#define INGOT_COMPILER_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"

namespace ingot {

/// While it lives, writes a context's diagnostics to standard error as
/// `file:line:column: error: 'node' (Op) message`.
class DiagnosticPrinter {
public:
  /// Errors always are.
  struct Shown {
    /// Warnings, and notes that stand alone.
    bool notes = false;
    bool remarks = false;
  };

  DiagnosticPrinter(mlir::MLIRContext &context, Shown shown);

private:
  mlir::ScopedDiagnosticHandler handler;
};

struct FileError;
/// A diagnostic's text and position, with the node at `location` named first.
FileError toFileError(const mlir::Diagnostic &diagnostic, mlir::Location location);

/// Stands for a failure that diagnostics have explained already.
llvm::Error diagnosedError();
/// An error that belongs to no file.
llvm::Error makeError(const llvm::Twine &message);
/// Writes an error to standard error, in the form that diagnostics have.
void printError(llvm::Error error);

} // namespace ingot

#endif
