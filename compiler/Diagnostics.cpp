#include "compiler/Diagnostics.h"

#include "compiler/Progress.h"
#include "compiler/formats/FileError.h"
#include "dialect/Location.h"

#include "llvm/Support/WithColor.h"

using namespace mlir;

namespace ingot {
namespace {

struct DiagnosedError : llvm::ErrorInfo<DiagnosedError> {
  void log(raw_ostream &os) const override { os << "compilation failed"; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  static inline char ID;
};

std::string position(StringRef file, unsigned line, unsigned column) {
  return line == 0 ? file.str() : llvm::formatv("{0}:{1}:{2}", file, line, column).str();
}

raw_ostream &startLine(DiagnosticSeverity severity, StringRef where) {
  std::string prefix = printable(where);
  switch (severity) {
  case DiagnosticSeverity::Note:
    return llvm::WithColor::note(llvm::errs(), prefix);
  case DiagnosticSeverity::Warning:
    return llvm::WithColor::warning(llvm::errs(), prefix);
  case DiagnosticSeverity::Error:
    return llvm::WithColor::error(llvm::errs(), prefix);
  case DiagnosticSeverity::Remark:
    return llvm::WithColor::remark(llvm::errs(), prefix);
  }
  llvm_unreachable("unknown severity");
}

void printLine(DiagnosticSeverity severity, StringRef where, StringRef message) {
  clearProgress();
  startLine(severity, where) << printable(message) << '\n';
}

void print(Diagnostic &diagnostic, Location location) {
  FileError error = toFileError(diagnostic, location);
  printLine(diagnostic.getSeverity(), position(error.path, error.line, error.column),
            error.description);
}

} // namespace

DiagnosticPrinter::DiagnosticPrinter(MLIRContext &context, Shown shown)
    : handler(&context, [shown](Diagnostic &diagnostic) {
        // A diagnostic with no text is only there to carry its notes.
        bool hasText = !diagnostic.getArguments().empty();
        bool isRemark = hasText && diagnostic.getSeverity() == DiagnosticSeverity::Remark;
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error &&
            !(isRemark ? shown.remarks : shown.notes))
          return;
        Location location = diagnostic.getLocation();
        if (hasText)
          print(diagnostic, location);
        // A note about the same node does not repeat its name.
        for (Diagnostic &note : diagnostic.getNotes())
          print(note, note.getLocation() == location ? UnknownLoc::get(location.getContext())
                                                     : note.getLocation());
      }) {
  context.printOpOnDiagnostic(false);
}

FileError toFileError(const Diagnostic &diagnostic, Location location) {
  if (SmallVector<NodeOrigin> nodes = originsOf(location); !nodes.empty())
    return {nodes[0].file.str(), nodes[0].describe() + " " + diagnostic.str(), nodes[0].line,
            nodes[0].column};
  if (auto file = location->findInstanceOf<FileLineColLoc>())
    return {file.getFilename().str(), diagnostic.str(), file.getLine(), file.getColumn()};
  return {"", diagnostic.str()};
}

llvm::Error diagnosedError() { return llvm::make_error<DiagnosedError>(); }

llvm::Error makeError(const Twine &message) { return llvm::createStringError(message); }

void printError(llvm::Error error) {
  llvm::handleAllErrors(
      std::move(error), [](const DiagnosedError &) {},
      [](const FileError &error) {
        printLine(DiagnosticSeverity::Error, position(error.path, error.line, error.column),
                  error.description);
      },
      [](const llvm::ErrorInfoBase &error) {
        printLine(DiagnosticSeverity::Error, "", error.message());
      });
}

} // namespace ingot
