// What the compiler and ingot-runner say to each other over a socket. The runner links no LLVM, so
// this header includes none.
//
// The runner is started as `ingot-runner LIBRARY NAME THREADS SEED DEVICE [WEIGHTS]`, and replies
// once it has made an instance. After that it answers each request with one reply. The library is a
// static one only where the platform has no other. test/support has runners for other platforms.

#ifndef INGOT_COMPILER_RUN_RUNNERPROTOCOL_H
#define INGOT_COMPILER_RUN_RUNNERPROTOCOL_H

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <sys/socket.h>

namespace ingot::runner {

/// The runner's descriptor for its end of the socket.
constexpr int kSocket = 3;

enum class Action : uint8_t {
  /// Text follows the reply: what the library's tables say, as words that each end in a zero byte.
  /// A list is its length and then its items.
  ///
  ///     interface = functions, tensors (the variables)
  ///     function  = name, sizes, tensors (the inputs), tensors (the outputs)
  ///     size      = name, lowest, highest
  ///     tensor    = name, type, whether it is a shape, axes
  ///     axis      = its highest size, its formula or else an empty word
  Describe,
  /// The function's sizes and the inputs follow the request. The outputs follow the reply, each
  /// after its shape.
  Call,
  /// As for a call, but doubles follow the reply: samples of the seconds for one call.
  Time,
  /// The variable's value follows the reply.
  Read,
  /// The variable's value follows the request.
  Write,
  /// Later calls tune an OpenCL library's kernels. A `Trial` follows the reply for each candidate
  /// that has been timed so far.
  Tune,
};

struct Trial {
  /// Each ends in a zero byte.
  std::array<char, 80> kernel, candidate;
  double seconds;
  bool isKept;
};

struct Request {
  Action action;
  /// Of the function or the variable.
  size_t index = 0;
  int64_t batch = 0;
  /// How often to call, or for how many milliseconds to time.
  int64_t amount = 0;
  /// If a call fails, as it does once state has filled its room, the instance is reset, `init` is
  /// called as it last was, and the call is tried again.
  bool restarts = false;
  /// The index of a variable that keeps its value through that.
  size_t keptVariable = SIZE_MAX;
};

struct Reply {
  /// If so, what follows is a message.
  bool failed;
  size_t bytes;
};

/// Calls `move(done)`, which is like `send` or `recv`, until that has moved `bytes`.
template <typename Move>
bool transfer(size_t bytes, Move move) {
  for (size_t done = 0; done < bytes;) {
    ssize_t count = move(done);
    if (count > 0)
      done += count;
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

/// These return false if the other end has gone.
inline bool sendAll(int socket, const void *data, size_t bytes) {
  return transfer(bytes, [&](size_t done) {
    return send(socket, static_cast<const char *>(data) + done, bytes - done, MSG_NOSIGNAL);
  });
}

inline bool receiveAll(int socket, void *data, size_t bytes) {
  return transfer(bytes, [&](size_t done) {
    return recv(socket, static_cast<char *>(data) + done, bytes - done, 0);
  });
}

} // namespace ingot::runner

#endif
