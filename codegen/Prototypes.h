// A model's functions under the identifiers that its header gives them.

#ifndef INGOT_CODEGEN_PROTOTYPES_H
#define INGOT_CODEGEN_PROTOTYPES_H

#include "codegen/Interface.h"

namespace ingot {

struct Parameter {
  TensorInfo tensor;
  bool isOutput;
  std::string identifier;
  /// The same unless an earlier function has a tensor of that name and another type. The members of
  /// the C++ class start with it.
  std::string uniqueIdentifier;
  /// Unless the shape is fixed: what the C functions `STEM_count` and `STEM_shape` start with.
  std::string queryStem;

  std::string elementType() const;
  std::string asPointer() const { return elementType() + " *" + identifier; }
};

struct Prototype {
  /// The comma-separated list of `first`, the integers each after `prefix`, and `rest`.
  std::string list(llvm::StringRef first, llvm::StringRef prefix,
                   llvm::ArrayRef<std::string> rest = {}) const;
  template <typename Text>
  llvm::SmallVector<std::string> each(Text text) const {
    llvm::SmallVector<std::string> texts;
    for (const Parameter &parameter : parameters)
      texts.push_back(std::invoke(text, parameter));
    return texts;
  }
  /// The identifiers of the named sizes.
  llvm::ArrayRef<std::string> sizes() const {
    return llvm::ArrayRef(integers).take_back(info.sizes.size());
  }

  FunctionInfo info;
  /// What follows `NAME_`.
  std::string name;
  /// The batch size if there is one, and then the named sizes.
  std::vector<std::string> integers;
  std::vector<Parameter> parameters;
};

/// For comments. `'x': float32[<= 2 * length,4]` has a first size that depends on data.
std::string commentOn(const TensorInfo &tensor, const FunctionInfo &function = {});

/// With commas, and on several lines if one would be long.
std::string joinArguments(llvm::ArrayRef<std::string> items);

/// A size has the same identifier in every function. So has a tensor, unless one function takes it
/// twice.
std::vector<Prototype> prototypesOf(llvm::StringRef modelName, const Interface &interface);

} // namespace ingot

#endif
