// From the names in a model, which may hold any bytes, to what C and C++ source can hold.

#ifndef INGOT_CODEGEN_IDENTIFIERS_H
#define INGOT_CODEGEN_IDENTIFIERS_H

#include "llvm/ADT/StringMap.h"

#include <string>

namespace ingot {

/// Whether the text has the form of an identifier. It may still be a keyword.
bool isIdentifier(llvm::StringRef text);

/// An identifier in lower case that resembles `name`. It is no keyword, and no standard header
/// defines it as a type or an object-like macro.
std::string toIdentifier(llvm::StringRef name);

/// Gives out identifiers that are all different.
class IdentifierScope {
public:
  void reserve(llvm::StringRef identifier) { taken.try_emplace(identifier, 1); }
  std::string claim(llvm::StringRef name);

private:
  /// With each, the last number that was tried after it.
  llvm::StringMap<unsigned> taken;
};

/// A string literal, which is also safe inside a comment.
std::string quote(llvm::StringRef text);

} // namespace ingot

#endif
