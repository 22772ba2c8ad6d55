// NumPy's files: .npy holds one array, and .npz is a zip archive of them.

#ifndef INGOT_COMPILER_FILES_NPY_H
#define INGOT_COMPILER_FILES_NPY_H

#include "dialect/Array.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace ingot {

struct NamedArray {
  std::string name;
  Array array;
};

/// Takes either byte order and either axis order.
llvm::Expected<Array> readNpy(llvm::StringRef path);
/// The same, but the elements stay in the file unless they need reordering. They cannot be written.
llvm::Expected<Array> mapNpy(llvm::StringRef path);
/// As `readNpy`, from memory. An error names no file.
llvm::Expected<Array> parseNpy(llvm::StringRef bytes);
/// How long a file is that starts with these bytes, which must include its header.
llvm::Expected<size_t> measureNpy(llvm::StringRef start);
std::string toNpy(const Array &array);

/// The arrays in the archive's order, compressed or not.
llvm::Expected<std::vector<NamedArray>> readNpz(llvm::StringRef path);
/// Replaces the file whole or not at all. Of arrays with the same name, the first is written.
llvm::Error writeNpz(llvm::StringRef path, llvm::ArrayRef<NamedArray> arrays);

} // namespace ingot

#endif
