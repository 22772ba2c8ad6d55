// A library's weights as one block of bytes, whether it holds them or a file does.

#ifndef INGOT_CODEGEN_WEIGHTS_H
#define INGOT_CODEGEN_WEIGHTS_H

#include "dialect/Array.h"

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace ingot {

class Weights {
public:
  /// Gives the offset of the elements, which is aligned for any vector. Equal ones are stored once.
  /// Large ones are not copied: this takes them over, and lends them to the attribute.
  size_t add(mlir::ElementsAttr value);

  /// If they take much memory, moves them to a temporary file, to make room for another copy.
  void spill();

  /// Up to the end of the last.
  int64_t usedBytes() const { return static_cast<int64_t>(end); }
  /// With the padding that lets a vector be loaded from the last element.
  int64_t paddedBytes() const;
  /// What the runtime computes from those bytes.
  uint64_t checksum() const;
  void write(llvm::raw_ostream &os) const;
  void copyTo(char *target) const;
  /// A few bytes that follow from all of them, and that are cheap to get.
  std::string fingerprint() const;

private:
  struct Part {
    size_t offset;
    llvm::StringRef bytes;
    /// What holds them: memory, or after `spill` a mapped file.
    Array array;
    std::shared_ptr<llvm::MemoryBuffer> file;
  };

  /// Visits all the bytes in order, as whole lines.
  void forEachRun(llvm::function_ref<void(llvm::StringRef)> visit) const;

  std::vector<Part> parts;
  std::multimap<uint64_t, size_t> partsOfHash;
  size_t end = 0;
};

} // namespace ingot

#endif
