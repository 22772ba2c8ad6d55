// The class that code written for tfcompile expects. It owns a buffer for each argument, variable
// and result, and `Run` passes them to the model.

#include "codegen/Header.h"
#include "codegen/Identifiers.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace ingot {
namespace {

/// {0} is the model's name, {1} the class's, and {2} the index of `run`. Then come the counts of
/// feeds, variables and results, and the tables' entries.
constexpr const char *kCommonPart = R"(
class {1} final {{
public:
  enum class AllocMode {{ ARGS_VARIABLES_RESULTS_PROFILES_AND_TEMPS, RESULTS_PROFILES_AND_TEMPS_ONLY };

  /* The arguments are the feeds and then the variables. */
  static constexpr size_t kNumArgs = {3} + {4}, kNumVariables = {4}, kNumResults = {5};

  explicit {1}(AllocMode mode = AllocMode::ARGS_VARIABLES_RESULTS_PROFILES_AND_TEMPS,
      const ingot_options *options = nullptr)
      : theInstance(options), theBuffers(kNumArgs + kNumResults), thePointers(theBuffers.size()) {{
    bool ownsArgs = mode == AllocMode::ARGS_VARIABLES_RESULTS_PROFILES_AND_TEMPS;
    for (size_t i = ownsArgs ? 0 : size_t(kNumArgs); i != theBuffers.size(); ++i) {{
      theBuffers[i].resize(entry(i).bytes);
      thePointers[i] = theBuffers[i].data();
      /* A variable that has a value starts with it. */
      if (theInstance && entry(i).variable)
        {0}_read_variable(theInstance.get(), entry(i).variable, thePointers[i], entry(i).bytes);
    }
  }

  bool Run() {{
    {0}_model *model = theInstance.get();
    void *arguments[{3} + {5} + 1] = {{};
    size_t count = 0;
    theRunFailed = !model;
    for (size_t i = 0; i != thePointers.size() && !theRunFailed; ++i) {{
      if (entry(i).variable)
        theRunFailed = {0}_write_variable(model, entry(i).variable, thePointers[i], entry(i).bytes) != INGOT_OK;
      else
        arguments[count++] = thePointers[i];
    }
    theRunFailed = theRunFailed || {0}_call(model, {2}, 0, arguments) != INGOT_OK;
    for (size_t i = 0; i != thePointers.size() && !theRunFailed; ++i)
      if (entry(i).isWritten)
        {0}_read_variable(model, entry(i).variable, thePointers[i], entry(i).bytes);
    return !theRunFailed;
  }
  std::string error_msg() const {{ return theRunFailed ? theInstance.last_error() : ""; }

  int num_args() const {{ return static_cast<int>(kNumArgs); }
  int num_variables() const {{ return static_cast<int>(kNumVariables); }
  int num_results() const {{ return static_cast<int>(kNumResults); }
  int arg_size(int index) const {{ return static_cast<int>(entry(static_cast<size_t>(index)).bytes); }
  void set_arg_data(size_t index, const void *data) {{ thePointers[index] = const_cast<void *>(data); }
  void *arg_data(size_t index) {{ return thePointers[index]; }
  const void *arg_data(size_t index) const {{ return thePointers[index]; }
  void *result_data(size_t index) {{ return thePointers[kNumArgs + index]; }
  const void *result_data(size_t index) const {{ return thePointers[kNumArgs + index]; }

  /* These give -1 for a name that the configuration does not have. */
  int LookupArgIndex(const std::string &name) const {{ return lookUp(name, 0, {3}, 0); }
  int LookupVariableIndex(const std::string &name) const {{ return lookUp(name, {3}, kNumArgs, 0); }
  int LookupResultIndex(const std::string &name) const {{
    return lookUp(name, kNumArgs, kNumArgs + kNumResults, kNumArgs);
  }
{7}
private:
  struct Entry {{
    const char *name, *variable;
    bool isWritten;
    size_t bytes;
  };
  static const Entry &entry(size_t index) {{
    static const Entry entries[] = {{{6}
      {{"", nullptr, false, 0}};
    return entries[index];
  }
  static int lookUp(const std::string &name, size_t begin, size_t end, size_t zero) {{
    for (size_t i = begin; i != end; ++i)
      if (!name.empty() && name == entry(i).name)
        return static_cast<int>(i - zero);
    return -1;
  }

  {0}_instance theInstance;
  std::vector<std::vector<char>> theBuffers;
  std::vector<void *> thePointers;
  bool theRunFailed = false;
};
)";

/// {0} is the stem of the methods' names, {1} the element type and {2} the buffer's index; then the
/// parameters and the expression that pick an element, and the bytes and elements in all.
constexpr const char *kAccessors = R"(
  {1} *{0}_data() {{ return static_cast<{1} *>(thePointers[{2}]); }
  const {1} *{0}_data() const {{ return static_cast<const {1} *>(thePointers[{2}]); }
  {1} &{0}({3}) {{ return {0}_data()[{4}]; }
  const {1} &{0}({3}) const {{ return {0}_data()[{4}]; }
  size_t {0}_size() const {{ return {5}; }
  size_t {0}_count() const {{ return {6}; }
)";

class ClassWriter {
public:
  /// `kind` is "arg", "var" or "result", and `number` counts within the kind.
  Error add(StringRef kind, size_t number, const TensorInfo &tensor, StringRef shortName,
            bool isWritten = false) {
    bool isVariable = kind == "var";
    entries +=
        formatv("\n      {{{0}, {1}, {2}, {3}},", quote(shortName),
                isVariable ? quote(tensor.name) : "nullptr", isWritten, tensor.bytesFor(1).value());
    SmallVector<std::string> stems;
    if (!isVariable)
      stems.push_back(kind.str() + std::to_string(number));
    if (!shortName.empty())
      stems.push_back(kind.str() + "_" + shortName.str());
    for (const std::string &stem : stems) {
      bool isNew = true;
      for (const char *suffix : {"", "_data", "_size", "_count"})
        isNew &= methods.insert(stem + suffix).second;
      if (!isIdentifier(stem) || !isNew)
        return createStringError("the configuration's name '" + shortName + "' does not give the " +
                                 "class distinct, valid methods; choose another");
      addAccessors(stem, tensor, kind != "result");
    }
    ++index;
    return Error::success();
  }

  std::string entries, accessors;

private:
  void addAccessors(StringRef stem, const TensorInfo &tensor, bool canBeSet) {
    SmallVector<std::string> parameters, terms;
    // tfcompile takes no index for a vector of one element either.
    if (tensor.shape != Shape{1}) {
      for (auto [axis, stride] : enumerate(rowMajorStrides(valuesOf(tensor.shape)))) {
        parameters.push_back(formatv("size_t dim{0}", axis));
        terms.push_back(formatv("dim{0} * {1}", axis, stride));
      }
    }
    accessors += formatv(kAccessors, stem, cTypeOf(tensor.dtype), index, join(parameters, ", "),
                         terms.empty() ? "0" : join(terms, " + "), tensor.bytesFor(1).value(),
                         product(tensor.shape).value());
    if (canBeSet)
      accessors += formatv("  void set_{0}_data(const void *data) {{ set_arg_data({1}, data); }\n",
                           stem, index);
  }

  size_t index = 0;
  StringSet<> methods = {"arg_data", "arg_size", "result_data"};
};

StringRef nameAt(ArrayRef<std::string> names, size_t index) {
  return index < names.size() ? names[index] : StringRef();
}

Error addBuffers(ClassWriter &writer, const Interface &interface, const FunctionInfo &run,
                 const TfcompileClass &options) {
  for (auto [number, tensor] : enumerate(run.inputs))
    if (Error error = writer.add("arg", number, tensor, nameAt(options.feedNames, number)))
      return error;
  for (auto [number, variable] : enumerate(options.variables)) {
    const TensorInfo *tensor = interface.findVariable(variable.node);
    if (!tensor)
      return createStringError("the fetches do not use the configuration's variable '" +
                               variable.node + "'; remove it");
    if (Error error = writer.add("var", number, *tensor, variable.name, !variable.isReadOnly))
      return error;
  }
  for (auto [number, tensor] : enumerate(run.outputs))
    if (Error error = writer.add("result", number, tensor, nameAt(options.fetchNames, number)))
      return error;
  return Error::success();
}

} // namespace

Error writeTfcompileClass(raw_ostream &os, StringRef name, const Interface &interface,
                          const TfcompileClass &options) {
  const FunctionInfo *run = interface.findFunction("run");
  if (!run || run->isBatched())
    return createStringError("--cpp-class needs something to fetch, and shapes without '?'");
  for (const TensorInfo &tensor : run->arguments())
    if (!areFixed(tensor.shape))
      return createStringError("--cpp-class needs fixed shapes, but the shape of '" + tensor.name +
                               "' is known only at run time");
  ClassWriter writer;
  if (Error error = addBuffers(writer, interface, *run, options))
    return error;

  auto spaces = to_vector(split(options.name, "::"));
  StringRef className = spaces.pop_back_val();
  os << "\n#include <string>\n#include <vector>\n\n";
  for (StringRef space : spaces)
    os << "namespace " << space << " {\n";
  os << formatv(kCommonPart, name, className, run - interface.functions.data(), run->inputs.size(),
                options.variables.size(), run->outputs.size(), writer.entries, writer.accessors)
     << '\n';
  for (StringRef space : reverse(spaces))
    os << "} /* namespace " << space << " */\n";
  return Error::success();
}

} // namespace ingot
