// Saves and restores the state of a training run, in the checkpoint format of the model's
// framework.

#ifndef INGOT_COMPILER_FRONTENDS_CHECKPOINTER_H
#define INGOT_COMPILER_FRONTENDS_CHECKPOINTER_H

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Graph.h"

namespace ingot {

/// Only `ingot train` saves this value. It tells how far the count of steps is in epochs.
constexpr llvm::StringLiteral kStepsPerEpochKey = "ingot/steps_per_epoch";

class Checkpointer {
public:
  virtual ~Checkpointer() = default;

  /// Fails if it is plain already that `write` would, given values of these names.
  virtual llvm::Error checkCanWrite(llvm::ArrayRef<std::string> trained,
                                    llvm::StringRef prefix) const = 0;
  /// Saves `trained`, which has the optimiser's state too, with the weights that training did not
  /// touch. A prefix that ends in '/' is a folder, which gets a whole model that has those values.
  /// `onWarning` may be empty.
  virtual llvm::Error write(const llvm::StringMap<Array> &trained, llvm::StringRef prefix,
                            const MessageHandler &onWarning) const = 0;
  /// What a checkpoint holds, under the names that `write` was given.
  virtual llvm::Expected<llvm::StringMap<WeightReader>> read(llvm::StringRef prefix) const = 0;
};

} // namespace ingot

#endif
