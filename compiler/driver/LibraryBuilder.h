// One compilation. A library holds one form of the model for each processor and each compiled batch
// size. Every form is imported and lowered on its own; the object stores equal weights once.

#ifndef INGOT_COMPILER_DRIVER_LIBRARYBUILDER_H
#define INGOT_COMPILER_DRIVER_LIBRARYBUILDER_H

#include "codegen/Library.h"
#include "codegen/ObjectBuilder.h"
#include "compiler/driver/MemoryLimits.h"
#include "compiler/driver/Stages.h"
#include "compiler/run/Instance.h"

#include "llvm/ADT/StringSet.h"

namespace ingot {

/// Where the forms of a model come from.
struct Forms {
  /// The model's file, for messages.
  std::string path;
  /// Whether the batch size is given at run time.
  bool isBatched = false;
  /// Imports the form with that many rows, or reports to the context why it cannot. After the last,
  /// the model is not needed any more. The rows are a number, or else `Dim::unbounded`.
  std::function<mlir::OwningOpRef<mlir::ModuleOp>(mlir::MLIRContext &, const Dim &rows,
                                                  bool isLast)>
      import;
};

class LibraryBuilder {
public:
  LibraryBuilder(Forms forms, const CompileOptions &options, const Listener &listener)
      : forms(std::move(forms)), options(options), listener(listener), stages(options, listener) {}

  llvm::Expected<Library> build();
  /// In place of a library, an instance that interprets the graph as it was written.
  llvm::Expected<std::unique_ptr<Instance>> interpret(const RunOptions &runOptions);

private:
  /// A form in a context of its own, which frees all that the passes left behind.
  struct Form;

  MessageHandler handlerForForm(bool hasRemarks);
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> lower(Form &form, const Dim &rows, Phase last,
                                                          const Target *target, bool isLastImport);
  llvm::Expected<Interface> proveBatch();
  llvm::Error fitToBatch(mlir::ModuleOp module, const Interface &batched, int64_t rows) const;
  mlir::LogicalResult schedule(mlir::ModuleOp module, Target target, Device device);
  llvm::Error addForm(ObjectBuilder &object, Library &library, size_t processor, int64_t rows);
  llvm::Error emitObject(ObjectBuilder &object, Library &library);

  Forms forms;
  const CompileOptions &options;
  const Listener &listener;
  Stages stages;
  bool hasShownNotes = false, hasShownRemarks = false;
  llvm::StringSet<> shownWarnings;
  MemoryLimits limits{forms.path};
};

} // namespace ingot

#endif
