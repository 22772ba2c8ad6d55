// The flags that say which part of a file of examples each feed takes, for `--data` and
// `--calibrate` alike.

#ifndef INGOT_TOOLS_INGOT_COLUMNFLAGS_H
#define INGOT_TOOLS_INGOT_COLUMNFLAGS_H

#include "compiler/train/DataFiles.h"
#include "tools/ingot/CommandLine.h"

namespace ingot {

class ColumnFlags {
public:
  explicit ColumnFlags(Command command);
  /// For a command whose `--labels` is not that of a loss.
  void addLabels();

  /// `options` with what these flags say.
  DataOptions complete(DataOptions options = {}) const;
  /// Fails if any of them is given to a command that has no file to use it on.
  static llvm::Error checkAreUsed(Command command);

private:
  Command group;
  std::vector<std::string> choices;
  std::string decimal, labels;
};

} // namespace ingot

#endif
