// Loads a compiled model as a user's program would, and runs it for `ingot`. It is a process of its
// own so that a crash becomes an error message, and so that an OpenCL driver's LLVM meets no other.

#include "dialect/CacheLine.h"
#include "tools/runner/Call.h"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <sys/prctl.h>
#include <utility>

namespace ingot::runner {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Reading the clock takes some 30 ns, so shorter calls are timed in batches that last this long.
constexpr Seconds kShortestSample = std::chrono::microseconds(100);
constexpr size_t kFewestSamples = 5;
/// The share of the time that is spent warming up caches and clocks.
constexpr double kWarmUpShare = 0.1;

class Server {
public:
  Server(const Library &library, ingot_options options)
      : library(library), memory(library.memorySize(), 1) {
    options.memory = memory.data;
    options.memory_size = memory.bytes;
    if (library.create(&options, &model) != INGOT_OK)
      giveUp(library.lastError(nullptr));
  }
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;
  ~Server() { library.destroy(model); }

  void serve(const Request &request) {
    if (!answer(request))
      replyError(library.lastError(model));
  }

private:
  bool answer(const Request &request) {
    switch (request.action) {
    case Action::Describe: {
      std::string text = Description(library).text;
      reply({false, text.size()}, text.data());
      return true;
    }
    case Action::Call:
      return call(request);
    case Action::Time:
      return time(request);
    case Action::Tune:
      return tune();
    default:
      return accessVariable(request);
    }
  }

  Call &receiveCall(const Request &request, size_t alignment) {
    const char *name = library.interface()->functions[request.index].name;
    Call &call = lastCalls.try_emplace(name, library, request.index).first->second;
    call.receiveInputs(request.batch, alignment);
    return call;
  }

  bool restart(const Request &request) {
    Clock::time_point start = Clock::now();
    const ingot_interface &interface = *library.interface();
    const ingot_tensor *kept = request.keptVariable < interface.variable_count
                                   ? &interface.variables[request.keptVariable]
                                   : nullptr;
    std::vector<char> value(kept ? kept->bytes : 0);
    auto init = lastCalls.find("init");
    bool isFine =
        (!kept ||
         library.readVariable(model, kept->name, value.data(), value.size()) == INGOT_OK) &&
        library.reset(model) == INGOT_OK && (init == lastCalls.end() || init->second.run(model)) &&
        (!kept || library.writeVariable(model, kept->name, value.data(), value.size()) == INGOT_OK);
    spentOnRestarts += Clock::now() - start;
    return isFine;
  }

  bool repeat(const Request &request, const Call &call, int64_t times) {
    bool mayRestart = request.restarts && library.reset;
    for (int64_t i = 0; i < times; ++i)
      if (!call.run(model) && !(mayRestart && restart(request) && call.run(model)))
        return false;
    return true;
  }

  bool call(const Request &request) {
    Call &call = receiveCall(request, 1);
    if (!repeat(request, call, request.amount))
      return false;
    reply({});
    call.sendOutputs();
    return true;
  }

  bool time(const Request &request) {
    Call &call = receiveCall(request, kCacheLine);
    const Seconds budget = std::chrono::milliseconds(request.amount);
    const Clock::time_point begin = Clock::now();
    std::vector<double> samples;
    int64_t calls = 1;
    for (bool isWarm = false;;) {
      Clock::time_point start = Clock::now();
      if (!repeat(request, call, calls))
        return false;
      Clock::time_point stop = Clock::now();
      Seconds elapsed = stop - start - std::exchange(spentOnRestarts, {});
      if (elapsed < kShortestSample && samples.empty())
        calls *= 2;
      else if (isWarm)
        samples.push_back(elapsed.count() / static_cast<double>(calls));
      isWarm = stop - begin >= budget * kWarmUpShare;
      if (stop - begin >= budget && samples.size() >= kFewestSamples)
        break;
    }
    reply({false, samples.size() * sizeof(double)}, samples.data());
    return true;
  }

  static void addTrial(void *server, const char *kernel, const char *candidate, double seconds,
                       int isKept) {
    Trial trial{.kernel = {}, .candidate = {}, .seconds = seconds, .isKept = isKept != 0};
    std::snprintf(trial.kernel.data(), trial.kernel.size(), "%s", kernel);
    std::snprintf(trial.candidate.data(), trial.candidate.size(), "%s", candidate);
    static_cast<Server *>(server)->trials.push_back(trial);
  }

  bool tune() {
    if (!library.tune) {
      replyError("this library has nothing to tune; compile the model with --target opencl");
      return true;
    }
    if (library.tune(model, addTrial, this) != INGOT_OK)
      return false;
    reply({false, trials.size() * sizeof(Trial)}, trials.data());
    return true;
  }

  bool accessVariable(const Request &request) {
    const ingot_tensor &variable = library.interface()->variables[request.index];
    Buffer value(variable.bytes, 1);
    if (request.action == Action::Read) {
      if (library.readVariable(model, variable.name, value.data, value.bytes) != INGOT_OK)
        return false;
      reply({false, value.bytes}, value.data);
      return true;
    }
    receive(value.data, value.bytes);
    if (library.writeVariable(model, variable.name, value.data, value.bytes) != INGOT_OK)
      return false;
    reply({});
    return true;
  }

  const Library &library;
  Buffer memory;
  void *model = nullptr;
  /// By the name of their function.
  std::map<std::string, Call> lastCalls;
  Clock::duration spentOnRestarts{};
  std::vector<Trial> trials;
};

} // namespace
} // namespace ingot::runner

int main(int argc, char **argv) {
  using namespace ingot::runner;
  if (argc != 6 && argc != 7) {
    std::fputs("ingot-runner is a part of ingot; use 'ingot run'\n", stderr);
    return 2;
  }
  // Ctrl-C is for the parent, which may still want to save the variables. Its end is ours.
  std::signal(SIGINT, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);

  ingot_options options = INGOT_OPTIONS_INIT;
  options.threads = std::strtoull(argv[3], nullptr, 10);
  options.seed = std::strtoull(argv[4], nullptr, 10);
  options.opencl_index = std::strtoull(argv[5], nullptr, 10);
  options.weights_path = argv[6];
  Library library(argv[1], argv[2]);
  Server server(library, options);
  reply({});
  for (Request request{}; receiveAll(kSocket, &request, sizeof request);)
    server.serve(request);
  return 0;
}
