// The compiler as a library: from a model to a library, or to an instance that can be called.
//
//     Session session({.name = "digits"}, {.onMessage = log});
//     Expected<std::unique_ptr<Model>> model = readModel("digits.pb", "", selection);
//     Expected<Library> library = session.compile(std::move(*model), selection);
//     Error error = writeLibrary(*library, {.folder = "out"});
//
// It prints nothing and keeps nothing between calls, so any number of threads may compile at once.

#ifndef INGOT_COMPILER_DRIVER_SESSION_H
#define INGOT_COMPILER_DRIVER_SESSION_H

#include "codegen/Library.h"
#include "compiler/driver/Listener.h"
#include "compiler/driver/Options.h"
#include "compiler/frontends/Frontend.h"
#include "compiler/run/Instance.h"

namespace ingot {

/// Makes a module such as a frontend gives, or reports to the context why it cannot.
using ModuleSource = llvm::function_ref<mlir::OwningOpRef<mlir::ModuleOp>(mlir::MLIRContext &)>;

/// The selection with `rows` in place of each `?`.
Selection withRows(Selection selection, const Dim &rows);

class Session {
public:
  explicit Session(CompileOptions options, Listener listener = {})
      : options(std::move(options)), listener(std::move(listener)) {}

  /// A feed whose first size is -1 has a batch size that is given at run time. The model is freed
  /// as soon as it is imported, so that its weights are not in memory twice.
  llvm::Expected<Library> compile(std::unique_ptr<Model> model, const Selection &selection) const;
  /// Compiles a module that comes from no model.
  llvm::Expected<Library> compile(ModuleSource source) const;

  /// Compiles the model and loads the result, or readies the interpreter.
  llvm::Expected<std::unique_ptr<Instance>> instantiate(std::unique_ptr<Model> model,
                                                        const Selection &selection,
                                                        const RunOptions &runOptions) const;

  const CompileOptions options;
  const Listener listener;
};

} // namespace ingot

#endif
