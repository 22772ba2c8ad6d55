// The options of a custom op, in the usual form of a FlexBuffers map.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_CUSTOMOPTIONS_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_CUSTOMOPTIONS_H

#include "compiler/frontends/tflite/Node.h"

namespace ingot::tflite {

/// Errors are the node's. An option without a fallback must be there.
class CustomOptions {
public:
  explicit CustomOptions(Node &node);

  /// A boolean is 0 or 1.
  double number(llvm::StringRef key, std::optional<double> fallback = std::nullopt) const;
  /// From 1 to `kMaxOutputs`.
  int64_t count(llvm::StringRef key, std::optional<double> fallback = std::nullopt) const;

private:
  Node &node;
  llvm::StringMap<double> numbers;
};

} // namespace ingot::tflite

#endif
