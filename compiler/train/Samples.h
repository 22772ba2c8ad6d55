// The calls that calibration makes of a model: its functions, on examples that have been checked.

#ifndef INGOT_COMPILER_TRAIN_SAMPLES_H
#define INGOT_COMPILER_TRAIN_SAMPLES_H

#include "compiler/run/Instance.h"
#include "compiler/train/DataFiles.h"

namespace ingot {

class Samples {
public:
  /// Of `options.constants`, a scalar is the same in every call. Any other is used only where the
  /// data lacks its feed.
  static llvm::Expected<Samples> read(DataOptions options, const Interface &interface,
                                      const MessageHandler &onNote);

  /// Says whether to go on.
  using Visitor = llvm::function_ref<bool(const FunctionInfo &, const Arrays &results)>;
  /// Calls `init`, and then for each batch every function that the data has the feeds of.
  llvm::Error run(Instance &instance, Visitor visit) const;

  /// How many examples are used, and how many the files have.
  int64_t size() const { return data.size(); }
  int64_t total() const { return data.arrays.front().values.shape().front(); }
  const std::string &path() const { return data.arrays.front().path; }

private:
  llvm::Error chooseFunctions(const Interface &interface, const MessageHandler &onNote);
  llvm::Error checkValues() const;

  Dataset data;
  std::vector<std::string> functions;
  /// The arrays that those take.
  std::vector<std::string> used;
};

} // namespace ingot

#endif
