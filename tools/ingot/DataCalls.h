// A model or a compiled library, and the examples that it is called on.

#ifndef INGOT_TOOLS_INGOT_DATACALLS_H
#define INGOT_TOOLS_INGOT_DATACALLS_H

#include "compiler/train/Predictor.h"
#include "tools/ingot/CompileFlags.h"
#include "tools/ingot/DataFlags.h"

namespace ingot {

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
