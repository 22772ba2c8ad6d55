#include "compiler/run/RunnerProcess.h"

#include "compiler/files/Diagnostics.h"

#include "llvm/Support/Errno.h"

#include <cstring>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;

namespace ingot {

Expected<std::unique_ptr<RunnerProcess>>
RunnerProcess::start(const std::vector<std::string> &command) {
  std::unique_ptr<RunnerProcess> process(new RunnerProcess);
  if (Error error = process->spawn(command))
    return error;
  if (Error error = process->awaitReply().takeError())
    return error;
  return process;
}

RunnerProcess::~RunnerProcess() {
  if (socket >= 0)
    close(socket);
  if (child != 0)
    llvm::consumeError(explainEnd());
}

Error RunnerProcess::spawn(const std::vector<std::string> &command) {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return makeError("cannot open a socket to the runner: " + llvm::errnoAsErrorCode().message());
  socket = ends[0];

  std::vector<char *> words;
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], runner::kSocket);
  int problem = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (problem == 0)
    return Error::success();
  child = 0;
  return makeError("cannot start " + command[0] + ": " + std::strerror(problem));
}

Error RunnerProcess::explainEnd() {
  int status = 0;
  if (child == 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(child, 0), &status, 0) < 0)
    return makeError("the process that runs the model has gone");
  if (!WIFSIGNALED(status))
    return makeError("the process that runs the model ended with status " +
                     llvm::Twine(WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGKILL)
    return makeError("the process that runs the model was killed, perhaps for lack of memory");
  return makeError("the compiled model crashed (" + llvm::Twine(strsignal(WTERMSIG(status))) +
                   "); this is a fault in ingot, so please report it");
}

Error RunnerProcess::receive(void *data, size_t bytes) {
  return runner::receiveAll(socket, data, bytes) ? Error::success() : explainEnd();
}

Expected<size_t> RunnerProcess::awaitReply() {
  runner::Reply reply{};
  if (Error error = receive(&reply, sizeof reply))
    return error;
  if (!reply.failed)
    return reply.bytes;
  std::string message(reply.bytes, '\0');
  if (Error error = receive(message.data(), message.size()))
    return error;
  return makeError(message);
}

Expected<size_t> RunnerProcess::request(runner::Request request, ArrayRef<Array> payload) {
  // If the child stops listening, its reply or its end says why.
  bool isHeard = runner::sendAll(socket, &request, sizeof request);
  for (const Array &array : payload)
    isHeard = isHeard && runner::sendAll(socket, array.bytes().data(), array.bytes().size());
  return awaitReply();
}

} // namespace ingot
