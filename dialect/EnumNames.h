// For enums whose names are a list in the order of their values.

#ifndef INGOT_DIALECT_ENUMNAMES_H
#define INGOT_DIALECT_ENUMNAMES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace ingot {

template <typename Enum>
std::optional<Enum> findByName(llvm::ArrayRef<llvm::StringLiteral> names, llvm::StringRef name) {
  const auto *found = llvm::find(names, name);
  if (found == names.end())
    return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

} // namespace ingot

#endif
