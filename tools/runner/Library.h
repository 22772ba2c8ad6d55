// A model's shared library, loaded, and what it says of itself.

#ifndef INGOT_TOOLS_RUNNER_LIBRARY_H
#define INGOT_TOOLS_RUNNER_LIBRARY_H

#include "runtime/ingot.h"
#include "tools/runner/Replies.h"

#include <concepts>
#include <dlfcn.h>
#include <span>

namespace ingot::runner {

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
    find(tune, "_cl_tune", false);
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
  /// Only one for OpenCL has this.
  ingot_status (*tune)(void *, void (*)(void *, const char *, const char *, double, int), void *);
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

} // namespace ingot::runner

#endif
