// Refuses a model that would take too much memory, and says which flags would make it smaller.

#ifndef INGOT_COMPILER_DRIVER_MEMORYLIMITS_H
#define INGOT_COMPILER_DRIVER_MEMORYLIMITS_H

#include "codegen/Library.h"

namespace ingot {

struct MemoryLimits {
  llvm::Error checkSizes(const Interface &interface, const ProgramSizes &sizes) const;
  /// For a platform with 32-bit addresses.
  llvm::Error checkAddresses(const Library &library) const;

  /// The model's file.
  std::string path;
  /// Those of the model, with those that its ops define.
  Shape namedSizes;
};

} // namespace ingot

#endif
