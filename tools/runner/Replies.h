// The runner's end of its socket. Once the other end has gone, it exits.

#ifndef INGOT_TOOLS_RUNNER_REPLIES_H
#define INGOT_TOOLS_RUNNER_REPLIES_H

#include "compiler/run/RunnerProtocol.h"

#include <cstdlib>
#include <string>

namespace ingot::runner {

inline void send(const void *data, size_t bytes) {
  if (!sendAll(kSocket, data, bytes))
    std::_Exit(EXIT_FAILURE);
}

inline void receive(void *data, size_t bytes) {
  if (!receiveAll(kSocket, data, bytes))
    std::_Exit(EXIT_FAILURE);
}

inline void reply(Reply header, const void *data = nullptr) {
  send(&header, sizeof header);
  if (data)
    send(data, header.bytes);
}

inline void replyError(const std::string &message) {
  reply({true, message.size()}, message.data());
}

[[noreturn]] inline void giveUp(const std::string &message) {
  replyError(message);
  std::_Exit(EXIT_FAILURE);
}

} // namespace ingot::runner

#endif
