#include "codegen/Prototypes.h"

#include "codegen/Identifiers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>

using namespace llvm;

namespace ingot {
namespace {

class Namer {
public:
  Namer(StringRef modelName, ArrayRef<std::string> functions, bool hasBatch)
      : modelName(modelName), exported(from_range, functions) {
    for (StringRef word : {"model", "batch"})
      scope.reserve(word);
    scope.reserve(this->modelName + "_model");
    for (const std::string &function : functions)
      scope.reserve(this->modelName + "_" + function);
    if (!hasBatch)
      identifierOfSize["batch"] = "batch";
  }

  Prototype name(const FunctionInfo &function, const std::string &exportedName) {
    Prototype prototype{function, exportedName};
    if (function.isBatched())
      prototype.integers.emplace_back("batch");
    for (const Dim &size : function.sizes) {
      auto [entry, isNew] = identifierOfSize.try_emplace(size.name());
      if (isNew)
        entry->second = scope.claim(size.name());
      prototype.integers.push_back(entry->second);
    }
    std::map<std::pair<bool, std::string>, unsigned> occurrences;
    for (auto [index, tensor] : enumerate(function.arguments())) {
      bool isOutput = index >= function.inputs.size(), isFixed = areFixed(tensor.shape);
      std::string type =
          describeType(tensor.dtype, tensor.shape) + (isFixed ? "" : join(prototype.integers, ","));
      auto [identifier, unique] = nameTensor(
          {isOutput, tensor.name, occurrences[{isOutput, tensor.name}]++}, type, exportedName);
      prototype.parameters.push_back({tensor, isOutput, identifier, unique,
                                      isFixed ? "" : nameQuery(exportedName + "_" + identifier)});
    }
    return prototype;
  }

private:
  /// Whether it is an output, its name, and how often the function has taken it before.
  using Use = std::tuple<bool, std::string, unsigned>;

  /// The `x` of a second signature is `x` and `decode_x` if its type is not that of the first's.
  std::pair<std::string, std::string> nameTensor(const Use &use, const std::string &type,
                                                 const std::string &function) {
    auto &byType = identifiersOfTensor[use];
    if (!byType.contains(type)) {
      std::string unique = scope.claim((byType.empty() ? "" : function + "_") + std::get<1>(use));
      byType[type] = unique;
    }
    return {byType.front().second, byType[type]};
  }

  std::string nameQuery(std::string stem) {
    while (exported.contains(stem + "_count") || exported.contains(stem + "_shape"))
      stem += "_tensor";
    exported.insert(stem + "_count");
    exported.insert(stem + "_shape");
    return modelName + "_" + stem;
  }

  std::string modelName;
  StringSet<> exported;
  IdentifierScope scope;
  StringMap<std::string> identifierOfSize;
  std::map<Use, MapVector<std::string, std::string, StringMap<unsigned>>> identifiersOfTensor;
};

} // namespace

std::string Parameter::elementType() const {
  return (isOutput ? "" : "const ") + cTypeOf(tensor.dtype).str();
}

std::string Prototype::list(StringRef first, StringRef prefix, ArrayRef<std::string> rest) const {
  SmallVector<std::string> items;
  if (!first.empty())
    items.push_back(first.str());
  for (const std::string &integer : integers)
    items.push_back(prefix.str() + integer);
  append_range(items, rest);
  return joinArguments(items);
}

std::string commentOn(const TensorInfo &tensor, const FunctionInfo &function) {
  SmallVector<std::string> sizes;
  for (auto [size, room] : zip_equal(tensor.shape, function.roomFor(tensor)))
    sizes.push_back(size == -1             ? "?"
                    : function.tells(size) ? toString(size)
                                           : "<= " + toString(room));
  return formatv("{0}: {1}[{2}]", quote(tensor.name), nameOf(tensor.dtype), join(sizes, ","));
}

std::string joinArguments(ArrayRef<std::string> items) {
  constexpr size_t kLongestLine = 60;
  std::string line = join(items, ", ");
  return line.size() <= kLongestLine ? line : join(items, ",\n      ");
}

std::vector<Prototype> prototypesOf(StringRef modelName, const Interface &interface) {
  std::vector<std::string> exported = toExportedNames(interface);
  Namer namer(modelName, exported,
              any_of(interface.functions, std::mem_fn(&FunctionInfo::isBatched)));
  std::vector<Prototype> prototypes;
  for (auto [function, name] : zip_equal(interface.functions, exported))
    prototypes.push_back(namer.name(function, name));
  return prototypes;
}

} // namespace ingot
