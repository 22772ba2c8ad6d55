// Saves what was trained, in the formats of the model's frontend.

#ifndef INGOT_COMPILER_TRAIN_SAVE_H
#define INGOT_COMPILER_TRAIN_SAVE_H

#include "compiler/frontends/Model.h"

#include "llvm/ADT/StringSet.h"

namespace ingot {

/// Arrays by the names of their variables.
using Values = llvm::StringMap<Array>;

class Saver {
public:
  Saver(std::unique_ptr<Model> model, Selection selection, int64_t stepsPerEpoch,
        MessageHandler onWarning);

  /// Fails if it is plain already that `save` would.
  llvm::Error checkCanSave(llvm::ArrayRef<std::string> trained, llvm::StringRef path) const;
  /// Writes a frozen model if `path` ends as one does, in .pb for instance; the model with new
  /// variables if it ends in '/'; and otherwise a checkpoint with that prefix. `trained` has the
  /// variables of an instance that was compiled from the selection.
  llvm::Error save(const Values &trained, llvm::StringRef path);
  /// What `save` has put into a checkpoint.
  llvm::Expected<llvm::StringMap<WeightReader>> load(llvm::StringRef prefix) const;

private:
  llvm::Error checkHasCheckpoints(llvm::StringRef prefix) const;
  llvm::Error saveFrozen(const Values &trained, llvm::StringRef path, bool warns);

  std::unique_ptr<Model> model;
  std::unique_ptr<Checkpointer> checkpointer;
  Selection selection;
  int64_t stepsPerEpoch;
  MessageHandler onWarning;
  /// A path gets its warnings only the first time.
  llvm::StringSet<> savedPaths;
};

} // namespace ingot

#endif
