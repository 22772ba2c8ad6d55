// Writes a compiled model as its files.

#ifndef INGOT_COMPILER_DRIVER_OUTPUT_H
#define INGOT_COMPILER_DRIVER_OUTPUT_H

#include "codegen/Header.h"
#include "codegen/Library.h"

namespace ingot {

struct OutputOptions {
  /// A `UsageError` if they are wrong, or do not suit the platform.
  llvm::Error check(const Platform &platform) const;
  /// The path of `libNAME.a`, `libNAME.so` or the like.
  std::string libraryPath(const Library &library) const;

  /// Empty for the current one.
  std::string folder;
  bool isShared = false;
  /// The header gets this class too, if it has a name.
  TfcompileClass tfcompile;
};

/// Writes the header, the library and what goes with that. If it fails, earlier files of those
/// names stay as they were.
llvm::Error writeLibrary(const Library &library, const OutputOptions &options);

} // namespace ingot

#endif
