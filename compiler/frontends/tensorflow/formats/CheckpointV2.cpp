// V2 checkpoints, or tensor bundles: an index that tells where in the data files each tensor lies.

#include "compiler/files/Elements.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/frontends/tensorflow/formats/CheckpointIndex.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/Support/FormatVariadic.h"

namespace ingot {
namespace {

struct Bundle final : CheckpointIndex {
  std::vector<std::string> keys() const override;
  bool contains(llvm::StringRef key) const override {
    return entries.contains(std::string_view(key));
  }
  llvm::Expected<Array> read(llvm::StringRef key) const override;
  std::optional<StoredTensor> readStored(llvm::StringRef key) const override;

  llvm::Expected<proto::BundleEntryProto> findEntry(llvm::StringRef key) const;
  llvm::Expected<Array> readData(const proto::BundleEntryProto &entry) const;
  bool isBigEndian() const { return header.endianness() == proto::BundleHeaderProto::BIG; }

  proto::BundleHeaderProto header;
  SortedTable entries;
};

} // namespace

static std::string shardPath(llvm::StringRef prefix, int shard, int count) {
  return llvm::formatv("{0}.data-{1:d5}-of-{2:d5}", prefix, shard, count);
}

static IntVector shapeOf(const proto::BundleEntryProto &entry) { return *toInts(entry.shape()); }

llvm::Expected<std::unique_ptr<CheckpointIndex>> openV2(llvm::StringRef prefix) {
  auto bundle = std::make_unique<Bundle>();
  bundle->path = (prefix + ".index").str();
  if (llvm::Error error = readSortedTable(bundle->path, "the checkpoint's index is damaged: ")
                              .moveInto(bundle->entries))
    return error;
  auto header = bundle->entries.extract("");
  if (!header || !bundle->header.ParseFromString(header.mapped()))
    return fileError(bundle->path, "the checkpoint's index has no valid header");
  return bundle;
}

std::vector<std::string> Bundle::keys() const {
  std::vector<std::string> keys;
  // The keys of pieces start with a zero byte.
  for (const std::string &key : llvm::make_first_range(entries))
    if (key.front() != '\0')
      keys.push_back(key);
  return keys;
}

llvm::Expected<proto::BundleEntryProto> Bundle::findEntry(llvm::StringRef key) const {
  auto found = entries.find(std::string_view(key));
  if (found == entries.end())
    return llvm::createStringError("is missing from the checkpoint");
  proto::BundleEntryProto entry;
  if (!entry.ParseFromString(found->second))
    return llvm::createStringError("has a damaged entry");
  return entry;
}

static llvm::Expected<Array>
readFromShard(llvm::StringRef path, const proto::BundleEntryProto &entry, llvm::endianness order) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  llvm::StringRef bytes = (*file)->getBuffer().substr(entry.offset(), entry.size());
  bool isWhole = std::ssize(bytes) == entry.size();
  if (!isWhole || !hasChecksum(bytes, entry.crc32c()))
    return fileError(
        path,
        recognizeOtherFormat((*file)->getBuffer())
            .value_or(isWhole ? "the checkpoint's data fails its checksum; copy the file again"
                              : "the checkpoint's data is cut short; copy the file again"));
  return decodeElements(*toDType(entry.dtype()), shapeOf(entry), bytes, file->get(), order);
}

llvm::Expected<Array> Bundle::readData(const proto::BundleEntryProto &entry) const {
  if (llvm::Error error = checkType(entry))
    return error;
  if (entry.size() != product(shapeOf(entry)) * bytesOf(*toDType(entry.dtype())) ||
      entry.offset() < 0 || entry.shard_id() < 0 || entry.shard_id() >= header.num_shards())
    return llvm::createStringError("has a damaged entry");
  std::string shard = shardPath(prefix, entry.shard_id(), header.num_shards());
  llvm::endianness order = isBigEndian() ? llvm::endianness::big : llvm::endianness::little;
  llvm::Expected<Array> array = readFromShard(shard, entry, order);
  if (array)
    return array;
  // A save that was killed between its renames leaves the earlier index, whose data is the backup.
  auto earlier = llvm::expectedToOptional(readFromShard(backupPathOf(shard), entry, order));
  if (!earlier)
    return array;
  llvm::consumeError(array.takeError());
  return *earlier;
}

llvm::Expected<Array> Bundle::read(llvm::StringRef key) const {
  llvm::Expected<proto::BundleEntryProto> whole = findEntry(key);
  if (!whole)
    return whole.takeError();
  if (whole->slices().empty())
    return readData(*whole);
  if (llvm::Error error = checkType(*whole))
    return error;
  return joinPieces(key, *whole, [&](llvm::StringRef pieceKey, Ints) -> llvm::Expected<Array> {
    llvm::Expected<proto::BundleEntryProto> piece = findEntry(pieceKey);
    return piece ? readData(*piece) : piece.takeError();
  });
}

std::optional<StoredTensor> Bundle::readStored(llvm::StringRef key) const {
  std::optional<proto::BundleEntryProto> entry = llvm::expectedToOptional(findEntry(key));
  if (!entry || !entry->slices().empty() || isBigEndian())
    return std::nullopt;
  auto file =
      llvm::expectedToOptional(readFile(shardPath(prefix, entry->shard_id(), header.num_shards())));
  if (!file)
    return std::nullopt;
  return StoredTensor{key.str(), entry->dtype(), entry->shape(),
                      (*file)->getBuffer().substr(entry->offset(), entry->size()).str(),
                      entry->crc32c()};
}

namespace {

/// The index of a bundle that is being written, and the parts of its data file.
class BundleWriter {
public:
  explicit BundleWriter(llvm::StringRef prefix) : prefix(prefix) {
    proto::BundleHeaderProto header;
    header.set_num_shards(1);
    header.mutable_version()->set_producer(1);
    entries[""] = header.SerializeAsString();
  }

  /// `bytes` must outlive the writer.
  llvm::Error add(llvm::StringRef name, proto::DataType dtype, const proto::TensorShapeProto &shape,
                  llvm::StringRef bytes, uint32_t checksum) {
    auto [place, isNew] = offsets.try_emplace({bytes.data(), bytes.size()}, size);
    if (isNew) {
      parts.push_back(bytes);
      size += std::ssize(bytes);
    }
    proto::BundleEntryProto entry;
    entry.set_dtype(dtype);
    *entry.mutable_shape() = shape;
    entry.set_offset(place->second);
    entry.set_size(std::ssize(bytes));
    entry.set_crc32c(checksum);
    if (!entries.emplace(name, entry.SerializeAsString()).second)
      return fileError(prefix, "a checkpoint cannot hold a second tensor named '" + name + "'");
    return llvm::Error::success();
  }

  llvm::Error commit() const {
    OutputFiles files;
    if (llvm::Error error = files.add(shardPath(prefix, 0, 1), [&](llvm::raw_ostream &os) {
          for (llvm::StringRef part : parts)
            os << part;
        }))
      return error;
    if (llvm::Error error = files.add(prefix + ".index", serializeSortedTable(entries)))
      return error;
    return files.commit();
  }

private:
  llvm::StringRef prefix;
  SortedTable entries;
  std::vector<llvm::StringRef> parts;
  llvm::DenseMap<std::pair<const char *, size_t>, int64_t> offsets;
  int64_t size = 0;
};

} // namespace

llvm::Error writeCheckpoint(llvm::StringRef prefix, llvm::ArrayRef<NamedArray> tensors,
                            llvm::ArrayRef<StoredTensor> copies) {
  BundleWriter writer(prefix);
  for (const auto &[name, array] : tensors)
    if (llvm::Error error = writer.add(name, toDataType(array.dtype()), toShapeProto(array.shape()),
                                       rawBytes(array), maskedCrc32c(rawBytes(array))))
      return error;
  for (const auto &[name, dtype, shape, bytes, checksum] : copies)
    if (llvm::Error error = writer.add(name, dtype, shape, bytes, checksum))
      return error;
  return writer.commit();
}

} // namespace ingot
