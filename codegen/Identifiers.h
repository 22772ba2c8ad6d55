// From the names in a model, which may hold any bytes, to what C and C++ source can hold.

#ifndef INGOT_CODEGEN_IDENTIFIERS_H
#define INGOT_CODEGEN_IDENTIFIERS_H

#include "llvm/ADT/StringMap.h"

#include <string>
#include <vector>

namespace ingot {

struct Interface;

/// Whether the text has the form of an identifier. It may still be a keyword.
bool isIdentifier(llvm::StringRef text);

/// Whether it is a keyword, or a standard header may define it as a type or an object-like macro.
bool isReserved(llvm::StringRef word);

/// An identifier in lower case that resembles `name`, and is not reserved.
std::string toIdentifier(llvm::StringRef name);

/// What follows `NAME_` in the symbol of each of a model's functions. It is the function's own name
/// where that is possible: a signature called `reset` becomes `reset_signature`, since every
/// library has a `NAME_reset`.
std::vector<std::string> toExportedNames(const Interface &interface);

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
