// The flags that say how to compile a model, and how to run it.

#ifndef INGOT_TOOLS_INGOT_COMPILEFLAGS_H
#define INGOT_TOOLS_INGOT_COMPILEFLAGS_H

#include "compiler/driver/Session.h"
#include "tools/ingot/QuantizeFlags.h"

namespace ingot {

class CompileFlags {
public:
  explicit CompileFlags(std::string usualTarget = "cpu") : target(std::move(usualTarget)) {}

  void addTo(Command command);
  /// Checks the flags, and completes `options`.
  llvm::Error resolve();
  /// As in `QuantizeFlags`. It comes between `model.resolve` and the compilation.
  llvm::Error calibrate(const ModelFlags &model, const DataOptions &form) {
    return quantizing.calibrate(options, model, form);
  }

  CompileOptions options;

private:
  QuantizeFlags quantizing;
  std::string target, schedules;
};

void addRunFlags(Command command, RunOptions &options);

} // namespace ingot

#endif
