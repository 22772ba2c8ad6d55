#include "compiler/frontends/tflite/CustomOptions.h"

#include "compiler/formulas/Limits.h"

#include "flatbuffers/flexbuffers.h"

namespace ingot::tflite {

CustomOptions::CustomOptions(Node &node) : node(node) {
  // A copy is aligned.
  llvm::StringRef stored = node.definition.customOptions;
  std::vector<uint8_t> bytes(stored.bytes_begin(), stored.bytes_end()), verified;
  if (!node.require(flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &verified),
                    "has damaged custom options"))
    return;
  flexbuffers::Map map = flexbuffers::GetRoot(bytes).AsMap();
  flexbuffers::TypedVector keys = map.Keys();
  for (size_t index : llvm::seq(keys.size()))
    if (flexbuffers::Reference value = map.Values()[index]; value.IsNumeric() || value.IsBool())
      numbers[keys[index].AsKey()] = value.AsDouble();
}

double CustomOptions::number(llvm::StringRef key, std::optional<double> fallback) const {
  if (auto found = numbers.find(key); found != numbers.end())
    return found->second;
  node.require(fallback.has_value(), "needs the option " + key);
  return fallback.value_or(0);
}

int64_t CustomOptions::count(llvm::StringRef key, std::optional<double> fallback) const {
  double value = number(key, fallback);
  bool isValid = node.require(value >= 1 && value <= kMaxOutputs,
                              "needs its " + key + " to be from 1 to " + llvm::Twine(kMaxOutputs));
  return isValid ? static_cast<int64_t>(value) : 1;
}

} // namespace ingot::tflite
