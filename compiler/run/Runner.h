// An instance of a compiled library, which lives in a child process.

#ifndef INGOT_COMPILER_RUN_RUNNER_H
#define INGOT_COMPILER_RUN_RUNNER_H

#include "codegen/Library.h"
#include "compiler/run/Instance.h"
#include "compiler/run/RunnerProcess.h"

namespace ingot {

/// Where a program that `ingot` starts is installed.
std::string helperPath(llvm::StringRef name);

class Runner : public Instance {
public:
  /// Links the library, and has a child load it and create an instance.
  static llvm::Expected<std::unique_ptr<Runner>> start(const Library &library,
                                                       const RunOptions &options);
  /// The same for a shared library that `writeLibrary` wrote.
  static llvm::Expected<std::unique_ptr<Runner>> load(llvm::StringRef path,
                                                      const RunOptions &options);

  llvm::Expected<Arrays> call(const FunctionInfo &function, llvm::ArrayRef<Array> inputs,
                              int64_t times = 1) override;
  llvm::Expected<Array> read(const TensorInfo &variable) override;
  llvm::Error write(const TensorInfo &variable, const Array &value) override;

  /// Calls a function again and again, and gives samples of the seconds that a warm call takes.
  llvm::Expected<std::vector<double>> time(const FunctionInfo &function,
                                           llvm::ArrayRef<Array> inputs, int64_t milliseconds);

  /// Has later calls tune the kernels that they launch, and gives the trials of earlier ones.
  llvm::Expected<std::vector<runner::Trial>> tune();

  /// From now on, a call that fails is tried once more, after a reset and the last call of `init`.
  /// That lets a model whose state grows be called any number of times. Timers keep counting.
  void restartOnFailure() { restarts = true; }

private:
  Runner(Interface interface, std::unique_ptr<RunnerProcess> process)
      : Instance(std::move(interface)), process(std::move(process)) {}

  /// These give the size of what follows the reply.
  llvm::Expected<size_t> request(runner::Request request, llvm::ArrayRef<Array> payload = {});
  llvm::Expected<size_t> requestCalls(runner::Action action, const FunctionInfo &function,
                                      llvm::ArrayRef<Array> inputs, int64_t amount);
  template <typename Plain>
  llvm::Expected<std::vector<Plain>> receiveList(llvm::Expected<size_t> bytes);
  llvm::Expected<Array> receiveArray(DType dtype, Ints shape);

  std::unique_ptr<RunnerProcess> process;
  llvm::StringMap<SourcePosition> checks;
  bool restarts = false;
};

} // namespace ingot

#endif
