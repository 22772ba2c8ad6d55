// The flags that describe a training step.

#ifndef INGOT_TOOLS_INGOT_TRAININGFLAGS_H
#define INGOT_TOOLS_INGOT_TRAININGFLAGS_H

#include "compiler/frontends/Selection.h"
#include "tools/ingot/CommandLine.h"

namespace ingot {

constexpr llvm::StringLiteral kLossHelp =
    "A tensor; or mse, cross-entropy or binary-cross-entropy, "
    "of the first fetch or as in mse:TENSOR";

/// The value of `--loss`: its kind, and the tensor that it names, if any.
std::pair<Loss, std::string> parseLoss(llvm::StringRef text);

class TrainingFlags {
public:
  enum class Use : uint8_t { Compile, Train };

  TrainingFlags(Command command, Use use);

  /// Checks the flags, and sets `selection.training` if there is a `--loss`.
  llvm::Error resolve(Selection &selection);
  /// `--labels`
  const std::string &labels() const { return training.labels; }

private:
  Training training;
  std::string loss, optimizer = "sgd";
};

} // namespace ingot

#endif
