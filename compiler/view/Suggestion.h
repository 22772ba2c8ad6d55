// The command that would compile a model.

#ifndef INGOT_COMPILER_VIEW_SUGGESTION_H
#define INGOT_COMPILER_VIEW_SUGGESTION_H

#include "compiler/view/Survey.h"

namespace ingot {

struct Suggestion {
  /// Quoted for a shell.
  std::string command;
  /// It feeds the outputs of unsupported ops.
  bool skipsUnsupported = false;
  /// It has `N` or `SHAPE` for the user to fill in.
  bool hasOpenSizes = false;
};

/// `path` and `checkpoint` are as the user typed them.
Suggestion suggestCommand(const Survey &survey, llvm::StringRef path, llvm::StringRef checkpoint);

} // namespace ingot

#endif
