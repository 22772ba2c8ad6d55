// The model, and the flags that select a part of it.

#ifndef INGOT_TOOLS_INGOT_MODELFLAGS_H
#define INGOT_TOOLS_INGOT_MODELFLAGS_H

#include "compiler/driver/Session.h"
#include "tools/ingot/CommandLine.h"
#include "tools/ingot/SizeFlags.h"

#include "llvm/ADT/StringMap.h"

namespace ingot {

class ModelFlags {
public:
  explicit ModelFlags(Command command);

  /// Checks the flags, reads the files that they name, and completes `selection` and `inputs`.
  llvm::Error resolve();
  llvm::Expected<std::unique_ptr<Model>> readModel() const;
  /// These read the model, and hand it to a session that reports to the terminal.
  llvm::Expected<Library> compile(const CompileOptions &options) const;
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

} // namespace ingot

#endif
