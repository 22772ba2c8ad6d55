// Loads a compiled model as a user's program would, and runs it for `ingot`. It is a process of its
// own so that a crash becomes an error message, and so that an OpenCL driver's LLVM meets no other.

#include "compiler/run/RunnerProtocol.h"
#include "runtime/ingot.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace ingot::runner {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Reading the clock takes some 30 ns, so shorter calls are timed in batches that last this long.
constexpr Seconds kShortestSample = std::chrono::microseconds(100);
constexpr size_t kFewestSamples = 5;
/// The share of the time that is spent warming up caches and clocks.
constexpr double kWarmUpShare = 0.1;
constexpr size_t kCacheLine = 64;

void send(const void *data, size_t bytes) {
  if (!sendAll(kSocket, data, bytes))
    std::_Exit(EXIT_FAILURE);
}

void receive(void *data, size_t bytes) {
  if (!receiveAll(kSocket, data, bytes))
    std::_Exit(EXIT_FAILURE);
}

void reply(Reply header, const void *data = nullptr) {
  send(&header, sizeof header);
  if (data)
    send(data, header.bytes);
}

void replyError(const std::string &message) { reply({true, message.size()}, message.data()); }

[[noreturn]] void giveUp(const std::string &message) {
  replyError(message);
  std::_Exit(EXIT_FAILURE);
}

/// Memory that ends at a page which cannot be touched and starts out as NaNs, so that code which
/// strays past its end, or reads what it never wrote, does not go unnoticed.
class Buffer {
public:
  Buffer(size_t bytes, size_t alignment) : bytes(bytes), alignment(alignment) {
    auto page = static_cast<size_t>(getpagesize());
    size_t usable = roundUp(bytes, page);
    mappedBytes = usable + page;
    mapping = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (mapping == MAP_FAILED)
      giveUp("there is not enough memory to run the model: it needs a block of " +
             std::to_string(bytes >> 20) + " MiB");
    char *guard = static_cast<char *>(mapping) + usable;
    mprotect(guard, page, PROT_NONE);
    data = guard - roundUp(bytes, alignment);
    std::memset(data, -1, bytes);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { munmap(mapping, mappedBytes); }

  const size_t bytes, alignment;
  char *data;

private:
  static size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  void *mapping;
  size_t mappedBytes;
};

/// The functions of a model's library.
struct Library {
  Library(const char *path, const std::string &name) {
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle) {
      std::string problem = dlerror();
      giveUp("cannot load the compiled model: " + problem +
             (problem.starts_with("libOpenCL") ? "; install an OpenCL loader and a driver"
              : problem.ends_with("failed to map segment from shared object")
                  ? "; if that folder forbids programs, move the library or set TMPDIR"
                  : ""));
    }
    auto find = [&]<typename Function>(Function *&function, const char *suffix,
                                       bool isNeeded = true) {
      function = reinterpret_cast<Function *>(dlsym(handle, (name + suffix).c_str()));
      if (!function && isNeeded)
        giveUp("the compiled model lacks " + name + suffix);
    };
    find(memorySize, "_memory_size");
    find(create, "_create");
    find(destroy, "_destroy");
    find(lastError, "_last_error");
    find(interface, "_interface");
    find(call, "_call");
    find(readVariable, "_read_variable");
    find(writeVariable, "_write_variable");
    find(sizes, "_sizes", false);
    find(reset, "_reset", sizes);
    find(argumentShape, "_argument_shape", sizes);
    find(callSized, "_call_sized", sizes);
  }

  size_t sizeCountOf(size_t function) const { return sizes ? sizes(function)->count : 0; }

  ingot_shape formulasOf(size_t function, size_t argument) const {
    return sizes ? sizes(function)->arguments[argument] : ingot_shape{};
  }

  size_t (*memorySize)();
  ingot_status (*create)(const ingot_options *, void **);
  void (*destroy)(void *);
  const char *(*lastError)(const void *);
  const ingot_interface *(*interface)();
  ingot_status (*call)(void *, size_t, int64_t, void *const *);
  ingot_status (*readVariable)(void *, const char *, void *, size_t);
  ingot_status (*writeVariable)(void *, const char *, const void *, size_t);
  /// A library from before there were sizes lacks these.
  const ingot_sizes *(*sizes)(size_t);
  ingot_status (*reset)(void *);
  ingot_status (*argumentShape)(size_t, size_t, int64_t, const int64_t *, int64_t *, size_t *);
  ingot_status (*callSized)(void *, size_t, int64_t, const int64_t *, void *const *);
};

/// The answer to `Action::Describe`.
class Description {
public:
  explicit Description(const Library &library) {
    const ingot_interface &interface = *library.interface();
    add(interface.function_count);
    for (size_t index = 0; index < interface.function_count; ++index)
      addFunction(library, index);
    add(interface.variable_count);
    for (const ingot_tensor &variable : std::span(interface.variables, interface.variable_count))
      addTensor(variable);
  }

  std::string text;

private:
  void add(const char *word) { text.append(word).push_back('\0'); }
  void add(std::integral auto number) { add(std::to_string(number).c_str()); }

  void addFunction(const Library &library, size_t index) {
    const ingot_function &function = library.interface()->functions[index];
    add(function.name);
    add(library.sizeCountOf(index));
    for (size_t i = 0; i < library.sizeCountOf(index); ++i) {
      const ingot_size &size = library.sizes(index)->sizes[i];
      add(size.name);
      add(size.lowest);
      add(size.highest);
    }
    size_t next = 0;
    for (size_t count : {function.input_count, function.output_count}) {
      add(count);
      for (size_t end = next + count; next < end; ++next)
        addTensor(function.arguments[next], library.formulasOf(index, next).formulas,
                  next > 0 && library.formulasOf(index, next - 1).is_bound != 0);
    }
  }

  void addTensor(const ingot_tensor &tensor, const char *const *formulas = nullptr,
                 bool isShape = false) {
    add(tensor.name);
    add(static_cast<int>(tensor.type));
    add(isShape ? 1 : 0);
    add(tensor.rank);
    for (int32_t axis = 0; axis < tensor.rank; ++axis) {
      add(tensor.shape[axis]);
      add(formulas ? formulas[axis] : "");
    }
  }
};

size_t bytesOf(const ingot_tensor &tensor, std::span<const int64_t> shape) {
  // `tensor.bytes` is for its largest shape, and one row.
  size_t bytes = tensor.bytes;
  for (size_t axis = 0; axis < shape.size() && bytes != 0; ++axis)
    bytes = bytes / std::abs(tensor.shape[axis]) * shape[axis];
  return bytes;
}

/// A function with its sizes and arguments.
class Call {
public:
  Call(const Library &library, size_t index)
      : library(library), index(index), function(library.interface()->functions[index]),
        sizes(library.sizeCountOf(index)), buffers(function.input_count + function.output_count) {}

  /// Each buffer has just the room that these sizes need. One that still has is kept.
  void receiveInputs(int64_t rows, size_t alignment) {
    batch = rows;
    receive(sizes.data(), sizes.size() * sizeof(int64_t));
    pointers.clear();
    for (size_t i = 0; i < buffers.size(); ++i) {
      size_t bytes = bytesOf(function.arguments[i], roomOf(i));
      if (!buffers[i] || buffers[i]->bytes != bytes || buffers[i]->alignment != alignment)
        buffers[i] = std::make_unique<Buffer>(bytes, alignment);
      if (i < function.input_count)
        receive(buffers[i]->data, bytes);
      pointers.push_back(buffers[i]->data);
    }
  }

  bool run(void *model) const {
    return INGOT_OK ==
           (sizes.empty() ? library.call(model, index, batch, pointers.data())
                          : library.callSized(model, index, batch, sizes.data(), pointers.data()));
  }

  void sendOutputs() const {
    for (size_t i = function.input_count; i < buffers.size(); ++i) {
      std::vector<int64_t> shape = roomOf(i);
      if (library.formulasOf(index, i).is_bound != 0)
        narrow(shape, *buffers[i + 1]);
      send(shape.data(), shape.size() * sizeof(int64_t));
      send(buffers[i]->data, bytesOf(function.arguments[i], shape));
    }
  }

private:
  std::vector<int64_t> roomOf(size_t argument) const {
    const ingot_tensor &tensor = function.arguments[argument];
    std::vector<int64_t> shape(tensor.shape, tensor.shape + tensor.rank);
    if (!library.argumentShape)
      std::ranges::replace(shape, -1, batch);
    else if (library.argumentShape(index, argument, batch, sizes.data(), shape.data(), nullptr) !=
             INGOT_OK)
      giveUp(library.lastError(nullptr));
    return shape;
  }

  /// A call with a batch of no rows writes nothing, and so leaves sizes of -1.
  static void narrow(std::vector<int64_t> &room, const Buffer &written) {
    const auto *shape = reinterpret_cast<const int64_t *>(written.data);
    for (size_t axis = 0; axis < room.size(); ++axis)
      room[axis] = std::max<int64_t>(shape[axis], 0);
  }

  const Library &library;
  size_t index;
  const ingot_function &function;
  int64_t batch = 0;
  std::vector<int64_t> sizes;
  std::vector<std::unique_ptr<Buffer>> buffers;
  std::vector<void *> pointers;
};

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
};

} // namespace
} // namespace ingot::runner

int main(int argc, char **argv) {
  using namespace ingot::runner;
  if (argc != 6) {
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
  Library library(argv[1], argv[2]);
  Server server(library, options);
  reply({});
  for (Request request{}; receiveAll(kSocket, &request, sizeof request);)
    server.serve(request);
  return 0;
}
