// V1 checkpoints, TensorFlow's default before 0.12. Each shard is one table, which lists the slices
// that the shard has under the empty key, and holds the elements of each as a TensorProto.

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/tensorflow/formats/CheckpointIndex.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

namespace ingot {
namespace {

struct SliceTables final : CheckpointIndex {
  std::vector<std::string> keys() const override {
    auto names = llvm::make_first_range(tensors);
    return {names.begin(), names.end()};
  }
  bool contains(llvm::StringRef key) const override {
    return tensors.contains(std::string_view(key));
  }
  llvm::Expected<Array> read(llvm::StringRef key) const override;

  llvm::Error addShard(llvm::StringRef shard);
  llvm::Expected<Array> readPiece(llvm::StringRef key, proto::DataType type, Ints sizes) const;

  /// Each tensor with its slices from all shards, as a V2 index would list it.
  std::map<std::string, proto::BundleEntryProto, std::less<>> tensors;
  SortedTable pieces;
};

} // namespace

llvm::Error SliceTables::addShard(llvm::StringRef shard) {
  llvm::Expected<SortedTable> table =
      readSortedTable(shard, "this is not a checkpoint, or it is damaged: ");
  if (!table)
    return table.takeError();
  proto::SavedTensorSlices header;
  if (auto first = table->extract("");
      !first || !header.ParseFromString(first.mapped()) || !header.has_meta())
    return fileError(shard, "the checkpoint has no valid header");
  for (const proto::SavedTensorSlices::Tensor &tensor : header.meta().tensor()) {
    auto [found, isNew] = tensors.try_emplace(tensor.name());
    proto::BundleEntryProto &entry = found->second;
    if (!isNew &&
        (entry.dtype() != tensor.type() || toInts(entry.shape()) != toInts(tensor.shape())))
      return fileError(shard, "'" + tensor.name() + "' has another type or shape in another shard");
    entry.set_dtype(tensor.type());
    *entry.mutable_shape() = tensor.shape();
    entry.mutable_slices()->MergeFrom(tensor.slice());
  }
  pieces.merge(*table);
  return llvm::Error::success();
}

llvm::Expected<Array> SliceTables::readPiece(llvm::StringRef key, proto::DataType type,
                                             Ints sizes) const {
  auto found = pieces.find(std::string_view(key));
  proto::SavedTensorSlices piece;
  if (found == pieces.end() || !piece.ParseFromString(found->second))
    return llvm::createStringError("has a piece that is missing or damaged");
  proto::TensorProto &tensor = *piece.mutable_data()->mutable_data();
  tensor.set_dtype(type);
  *tensor.mutable_tensor_shape() = toShapeProto(sizes);
  // Unlike a constant's, this list must not be short.
  if (int listed = countListed(tensor, *toDType(type)); listed != product(sizes))
    return llvm::createStringError("has a piece of " + llvm::Twine(listed) +
                                   " elements, whose shape is " + toString(sizes));
  return toArray(tensor);
}

llvm::Expected<Array> SliceTables::read(llvm::StringRef key) const {
  const proto::BundleEntryProto &whole = tensors.find(std::string_view(key))->second;
  if (llvm::Error error = checkType(whole))
    return error;
  return joinPieces(key, whole, [&](llvm::StringRef pieceKey, Ints sizes) {
    return readPiece(pieceKey, whole.dtype(), sizes);
  });
}

llvm::Expected<std::unique_ptr<CheckpointIndex>> openV1(llvm::ArrayRef<std::string> shards) {
  auto tables = std::make_unique<SliceTables>();
  tables->path = shards.front();
  for (const std::string &shard : shards)
    if (llvm::Error error = tables->addShard(shard))
      return error;
  return tables;
}

} // namespace ingot
