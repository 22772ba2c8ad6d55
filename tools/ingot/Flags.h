// Flags that several commands share.

#ifndef INGOT_TOOLS_INGOT_FLAGS_H
#define INGOT_TOOLS_INGOT_FLAGS_H

#include "compiler/driver/Session.h"
#include "compiler/train/TableLayout.h"
#include "tools/ingot/CommandLine.h"
#include "tools/ingot/QuantizeFlags.h"
#include "tools/ingot/SizeFlags.h"

#include "llvm/ADT/StringMap.h"

namespace ingot {

/// The model, and the flags that select a part of it.
class ModelFlags {
public:
  explicit ModelFlags(Command command);

  /// Checks the flags, reads the files that they name, and completes `selection` and `inputs`.
  llvm::Error resolve();
  llvm::Expected<std::unique_ptr<Model>> readModel() const;
  /// These read the model, and hand it to a session that reports to the terminal. `layout`, if
  /// given, gets the model's.
  llvm::Expected<Library> compile(const CompileOptions &options,
                                  TableLayout *layout = nullptr) const;
  llvm::Expected<std::unique_ptr<Instance>> instantiate(const CompileOptions &options,
                                                        const RunOptions &runOptions) const;

  std::string path, checkpoint;
  Selection selection;
  /// The values from `--input`, by feed.
  llvm::StringMap<Array> inputs;
  /// The names that `--config` gives.
  ShortNames shortNames;

private:
  llvm::Error addFeed(llvm::StringRef text);
  llvm::Error addInput(llvm::StringRef text);
  llvm::Error addConstant(llvm::StringRef text);
  llvm::Error addState(llvm::StringRef text);
  Feed &feedNamed(llvm::StringRef name);

  Command command;
  std::string config;
  std::vector<std::string> feedFlags, inputFlags, constantFlags, stateFlags;
  SizeFlags sizes;
};

/// The flags that say how to compile.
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
