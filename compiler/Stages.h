// Runs the stages of a compilation, and shows them: as progress, as timings and as dumps.

#ifndef INGOT_COMPILER_STAGES_H
#define INGOT_COMPILER_STAGES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Support/Timing.h"

#include <string>

namespace ingot {

/// Takes MLIR's own flags, such as `--mlir-timing` and `--mlir-print-ir-after-all`. Returns false
/// after reporting one that is wrong.
bool parseMlirFlags(llvm::ArrayRef<std::string> flags);

class Stages {
public:
  /// An empty `dumpDirectory` means no dumps.
  explicit Stages(std::string dumpDirectory);

  /// Starts a stage, which lasts as long as the result.
  mlir::TimingScope start(llvm::StringRef name);

  /// Runs passes in order, each as a stage that is dumped under the pass's name.
  template <typename... Passes>
  mlir::LogicalResult run(mlir::ModuleOp module, Passes... passes) {
    return mlir::success((mlir::succeeded(runPass(module, std::move(passes))) && ...));
  }

  /// Writes the next numbered file, if dumps are wanted.
  mlir::LogicalResult dump(const llvm::Twine &file,
                           llvm::function_ref<void(llvm::raw_ostream &)> write);
  mlir::LogicalResult dump(llvm::StringRef stage, mlir::ModuleOp module);

private:
  mlir::LogicalResult runPass(mlir::ModuleOp module, std::unique_ptr<mlir::Pass> pass);

  std::string dumpDirectory;
  int dumpCount = 0;
  mlir::DefaultTimingManager timings;
  mlir::TimingScope total;
};

} // namespace ingot

#endif
