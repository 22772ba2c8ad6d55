// The flags that name a file of examples, for `train`, `evaluate` and `run`.

#ifndef INGOT_TOOLS_INGOT_DATAFLAGS_H
#define INGOT_TOOLS_INGOT_DATAFLAGS_H

#include "compiler/train/DataFiles.h"
#include "compiler/train/Predictor.h"
#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/Flags.h"

namespace ingot {

class DataFlags {
public:
  explicit DataFlags(Command command);

  /// Completes `options`. Comes after `model.resolve`.
  void resolve(const ModelFlags &model);

  DataOptions options;
  /// `--data`
  Flag flag;
  ColumnFlags columns;

private:
  std::string classes;
};

/// A model or a compiled library, and the examples that it is called on.
class DataCalls {
public:
  explicit DataCalls(Command command);

  /// Reads the data, and readies the model for it.
  llvm::Error prepare(ModelFlags &model, CompileFlags &compiling, const RunOptions &runOptions);
  /// Comes after `prepare`.
  Predictor predictor() const { return {*instance, *function, data, batch}; }

  DataFlags flags;

private:
  llvm::Error prepareLibrary(ModelFlags &model, const RunOptions &runOptions);
  llvm::Error prepareModel(ModelFlags &model, CompileFlags &compiling,
                           const RunOptions &runOptions);
  llvm::Error chooseFunction(const ModelFlags &model);

  Command command;
  int64_t batch = kDefaultBatch;
  Dataset data;
  std::unique_ptr<Instance> instance;
  const FunctionInfo *function = nullptr;
};

} // namespace ingot

#endif
