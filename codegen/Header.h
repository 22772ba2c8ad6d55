// Writes NAME.h.

#ifndef INGOT_CODEGEN_HEADER_H
#define INGOT_CODEGEN_HEADER_H

#include "codegen/Library.h"

namespace ingot {

/// A class with the methods of the one that tfcompile generates.
struct TfcompileClass {
  /// Like "foo::bar::Graph"; empty for no class.
  std::string name;
  /// Short names for the first feeds and fetches of `run`, in order. Any may be empty.
  std::vector<std::string> feedNames, fetchNames;

  struct Variable {
    std::string node, name;
    bool isReadOnly = false;
  };
  /// Those that the class has a buffer for.
  std::vector<Variable> variables;
};

/// Fails if the class cannot be written for this interface.
llvm::Expected<std::string> generateHeader(const Library &library, const TfcompileClass &tfcompile);

struct Prototype;

/// Parts of the header.
void writeInstanceClass(llvm::raw_ostream &os, llvm::StringRef name,
                        llvm::ArrayRef<Prototype> prototypes);
llvm::Error writeTfcompileClass(llvm::raw_ostream &os, llvm::StringRef name,
                                const Interface &interface, const TfcompileClass &options);

} // namespace ingot

#endif
