// The child process that a library is loaded in, and the socket to it.

#ifndef INGOT_COMPILER_RUN_RUNNERPROCESS_H
#define INGOT_COMPILER_RUN_RUNNERPROCESS_H

#include "compiler/run/RunnerProtocol.h"
#include "dialect/Array.h"

#include "llvm/Support/Error.h"

namespace ingot {

class RunnerProcess {
public:
  /// Returns once the child has made its instance.
  static llvm::Expected<std::unique_ptr<RunnerProcess>>
  start(const std::vector<std::string> &command);
  RunnerProcess(const RunnerProcess &) = delete;
  RunnerProcess &operator=(const RunnerProcess &) = delete;
  ~RunnerProcess();

  /// Gives the size of what follows the reply.
  llvm::Expected<size_t> request(runner::Request request, llvm::ArrayRef<Array> payload = {});
  llvm::Error receive(void *data, size_t bytes);

private:
  RunnerProcess() = default;

  llvm::Error spawn(const std::vector<std::string> &command);
  llvm::Expected<size_t> awaitReply();
  /// Waits for a child that has closed its socket, and says how it ended.
  llvm::Error explainEnd();

  int socket = -1;
  pid_t child = 0;
};

} // namespace ingot

#endif
