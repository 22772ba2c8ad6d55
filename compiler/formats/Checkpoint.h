// TensorFlow's V2 checkpoints: PREFIX.index, and data files such as PREFIX.data-00000-of-00001.

#ifndef INGOT_COMPILER_FORMATS_CHECKPOINT_H
#define INGOT_COMPILER_FORMATS_CHECKPOINT_H

#include "compiler/formats/Npy.h"

#include <memory>
#include <string>
#include <vector>

namespace ingot {

/// An open checkpoint. Only its index is in memory, and copies share that.
class Checkpoint {
public:
  /// Also takes the name of any of a checkpoint's files, or a folder that has a `checkpoint` file,
  /// holds just one checkpoint, or is a SavedModel.
  static llvm::Expected<Checkpoint> open(llvm::StringRef prefix);

  llvm::StringRef prefix() const;
  /// In sorted order.
  std::vector<std::string> keys() const;
  bool contains(llvm::StringRef key) const;
  /// Verifies the tensor's checksum, and joins the pieces of a partitioned one.
  llvm::Expected<Array> read(llvm::StringRef key) const;

private:
  struct Index;
  explicit Checkpoint(std::shared_ptr<const Index> index) : index(std::move(index)) {}

  std::shared_ptr<const Index> index;
};

/// Writes an index and one data file, both or neither. The names must be distinct and not empty.
llvm::Error writeCheckpoint(llvm::StringRef prefix, llvm::ArrayRef<NamedArray> tensors);

} // namespace ingot

#endif
