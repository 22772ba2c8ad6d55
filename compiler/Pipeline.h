// From a model to a library, or to an instance that can be called at once.

#ifndef INGOT_COMPILER_PIPELINE_H
#define INGOT_COMPILER_PIPELINE_H

#include "compiler/Instance.h"
#include "compiler/Library.h"
#include "compiler/Options.h"
#include "compiler/import/Import.h"

namespace ingot {

/// A feed whose first size is -1 has a batch size that is given at run time. The model is freed as
/// soon as it is imported, so that its weights are not in memory twice.
llvm::Expected<Library> compile(Model model, const Selection &selection,
                                const CompileOptions &options);

/// Makes a module such as the importer gives, or reports why it cannot.
using ModuleSource = llvm::function_ref<mlir::OwningOpRef<mlir::ModuleOp>(mlir::MLIRContext &)>;

/// Compiles a module that comes from no model.
llvm::Expected<Library> compile(ModuleSource source, const CompileOptions &options);

/// Compiles for `options.target`, and loads the result.
llvm::Expected<std::unique_ptr<Instance>> instantiate(Model model, const Selection &selection,
                                                      const CompileOptions &options,
                                                      const RunOptions &runOptions);

} // namespace ingot

#endif
