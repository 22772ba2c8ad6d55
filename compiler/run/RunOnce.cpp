#include "compiler/run/RunOnce.h"

#include "compiler/files/Diagnostics.h"

#include "llvm/ADT/MapVector.h"

#include <set>

using llvm::Error;
using llvm::Expected;

namespace ingot {

Expected<llvm::SmallVector<const FunctionInfo *>>
selectFunctions(const Interface &interface, llvm::ArrayRef<std::string> names) {
  llvm::SmallVector<const FunctionInfo *> functions;
  for (const std::string &name : names)
    if (!functions.emplace_back(interface.findFunction(name)))
      return makeError(
          "there is no function '" + name + "'; the library has " +
          llvm::join(llvm::map_range(interface.functions, std::mem_fn(&FunctionInfo::name)), ", "));
  for (const FunctionInfo &function : interface.functions)
    if (names.empty() && function.name != "init" && function.name != "step")
      functions.push_back(&function);
  return functions;
}

const Array *findInput(const llvm::StringMap<Array> &inputs, const FunctionInfo &function,
                       const TensorInfo &feed) {
  for (const std::string &name : {function.name + ":" + feed.name, feed.name})
    if (auto given = inputs.find(name); given != inputs.end())
      return &given->second;
  return nullptr;
}

Error checkInputsAreUsed(const llvm::StringMap<Array> &inputs, const Interface &interface) {
  std::set<std::string> feeds, qualified;
  for (const FunctionInfo &function : interface.functions) {
    for (const TensorInfo &feed : function.inputs) {
      feeds.insert(feed.name);
      qualified.insert(function.name + ":" + feed.name);
    }
  }
  for (llvm::StringRef name : inputs.keys())
    if (!feeds.contains(name.str()) && !qualified.contains(name.str()))
      return makeError("there is no feed '" + name + "'; the library has " +
                       (feeds.empty() ? "none" : llvm::join(feeds, ", ")));
  return Error::success();
}

static Expected<Arrays> inputsOf(const FunctionInfo &function,
                                 const llvm::StringMap<Array> &inputs) {
  Arrays arguments;
  for (const TensorInfo &feed : function.inputs) {
    const Array *given = findInput(inputs, function, feed);
    if (!given)
      return makeError("the feed '" + feed.name + "', a " + describeType(feed.dtype, feed.shape) +
                       ", has no value; give one with --input " + feed.name + "=FILE.npy");
    arguments.push_back(*given);
  }
  return arguments;
}

Expected<std::vector<NamedArray>> runOnce(Instance &instance, const llvm::StringMap<Array> &inputs,
                                          const CallSequence &sequence) {
  const Interface &interface = instance.interface;
  auto others = selectFunctions(interface, sequence.functions);
  if (!others)
    return others.takeError();
  llvm::MapVector<const FunctionInfo *, std::vector<NamedArray>> resultsOf;
  auto call = [&](const FunctionInfo *function, int64_t times, bool isQualified) -> Error {
    if (!function || times == 0)
      return Error::success();
    Expected<Arrays> arguments = inputsOf(*function, inputs);
    Expected<Arrays> outputs =
        arguments ? instance.call(*function, *arguments, times) : arguments.takeError();
    if (!outputs)
      return outputs.takeError();
    std::vector<NamedArray> &results = resultsOf[function] = {};
    for (auto [info, array] : llvm::zip_equal(function->outputs, *outputs))
      if (!info.isShape)
        results.push_back({(isQualified ? function->name + ":" : "") + info.name, array});
    return Error::success();
  };

  for (auto [name, times] : {std::pair<const char *, int64_t>{"init", 1}, {"step", sequence.steps}})
    if (!llvm::is_contained(sequence.functions, name))
      if (Error error = call(interface.findFunction(name), times, /*isQualified=*/false))
        return error;
  for (auto [index, function] : llvm::enumerate(*others))
    if (Error error =
            call(function, index + 1 == others->size() ? sequence.calls : 1, others->size() > 1))
      return error;

  std::vector<NamedArray> results;
  for (const std::vector<NamedArray> &own : llvm::make_second_range(resultsOf))
    llvm::append_range(results, own);
  return results;
}

} // namespace ingot
