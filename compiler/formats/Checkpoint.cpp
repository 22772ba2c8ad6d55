#include "compiler/formats/Checkpoint.h"

#include "compiler/formats/Elements.h"
#include "compiler/formats/FileError.h"
#include "compiler/formats/Model.h"
#include "compiler/formats/OutputFile.h"
#include "compiler/formats/Readers.h"
#include "compiler/formats/SortedTable.h"
#include "compiler/formats/saved_model.pb.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace ingot {

namespace fs = llvm::sys::fs;

struct Checkpoint::Index {
  llvm::Expected<proto::BundleEntryProto> entry(llvm::StringRef key) const;
  /// An error is a clause about the tensor, unless it names a data file.
  llvm::Expected<Array> readStored(const proto::BundleEntryProto &entry) const;
  llvm::Expected<Array> readPieces(llvm::StringRef key, const proto::BundleEntryProto &whole) const;

  std::string prefix;
  proto::BundleHeaderProto header;
  SortedTable entries;
};

static std::string shardPath(llvm::StringRef prefix, int shard, int count) {
  return llvm::formatv("{0}.data-{1:d5}-of-{2:d5}", prefix, shard, count);
}

std::string findCheckpointPrefix(llvm::StringRef path) {
  if (fs::exists(path + ".index"))
    return path.str();
  if (!fs::is_directory(path)) {
    llvm::StringRef extension = llvm::sys::path::extension(path);
    bool isPart = extension == ".index" || extension == ".meta" || extension.starts_with(".data-");
    return path.drop_back(isPart ? extension.size() : 0).str();
  }
  // This file names the latest checkpoint, often by a path on the machine that wrote it.
  if (auto state = llvm::expectedToOptional(readFile(joinPath(path, "checkpoint")))) {
    llvm::StringRef latest = (*state)->getBuffer().split('"').second.split('"').first;
    return joinPath(path, llvm::sys::path::filename(latest, llvm::sys::path::Style::windows));
  }
  std::vector<std::string> indexes;
  std::error_code code;
  for (fs::directory_iterator file(path, code), end; !code && file != end; file.increment(code))
    if (llvm::StringRef name = file->path();
        !llvm::sys::path::filename(name).starts_with(".") && name.consume_back(".index"))
      indexes.push_back(name.str());
  if (indexes.size() == 1)
    return indexes.front();
  std::string inner = joinPath(path, "variables");
  return fs::is_directory(inner) ? joinPath(inner, "variables") : inner;
}

llvm::Expected<Checkpoint> Checkpoint::open(llvm::StringRef prefix) {
  auto index = std::make_shared<Index>();
  index->prefix = findCheckpointPrefix(prefix);
  std::string path = index->prefix + ".index";
  if (!fs::exists(path))
    return fileError(prefix,
                     fs::is_regular_file(index->prefix)
                         ? "this is not a V2 checkpoint, which has a .index file; restore "
                           "it in TensorFlow and save it again with tf.compat.v1.train.Saver"
                         : "there is no checkpoint here: '" + path + "' does not exist");
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  llvm::Expected<SortedTable> entries = parseSortedTable((*file)->getBuffer());
  if (!entries) {
    if (std::optional<std::string> advice = recognizeOtherFormat((*file)->getBuffer())) {
      llvm::consumeError(entries.takeError());
      return fileError(path, *advice);
    }
    return inFile(path, entries.takeError(), "the checkpoint's index is damaged: ");
  }
  index->entries = std::move(*entries);
  auto header = index->entries.extract("");
  if (!header || !index->header.ParseFromString(header.mapped()))
    return fileError(path, "the checkpoint's index has no valid header");
  return Checkpoint(std::move(index));
}

llvm::StringRef Checkpoint::prefix() const { return index->prefix; }

std::vector<std::string> Checkpoint::keys() const {
  std::vector<std::string> keys;
  // The keys of pieces start with a zero byte.
  for (const std::string &key : llvm::make_first_range(index->entries))
    if (key.front() != '\0')
      keys.push_back(key);
  return keys;
}

bool Checkpoint::contains(llvm::StringRef key) const {
  return index->entries.contains(std::string_view(key));
}

static Shape shapeOf(const proto::BundleEntryProto &entry) { return *toSizes(entry.shape()); }

llvm::Expected<proto::BundleEntryProto> Checkpoint::Index::entry(llvm::StringRef key) const {
  auto found = entries.find(std::string_view(key));
  if (found == entries.end())
    return llvm::createStringError("is missing from the checkpoint");
  proto::BundleEntryProto entry;
  if (!entry.ParseFromString(found->second) || entry.shape().unknown_rank())
    return llvm::createStringError("has a damaged entry");
  if (!toDType(entry.dtype()))
    return llvm::createStringError("is of " + describeType(entry.dtype()) +
                                   ", a type that ingot does not compute with");
  if (std::optional<std::string> problem = findShapeProblem(shapeOf(entry)))
    return llvm::createStringError("has a shape that " + *problem);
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
  return decodeElements(*toDType(entry.dtype()), shapeOf(entry), bytes, order);
}

llvm::Expected<Array> Checkpoint::Index::readStored(const proto::BundleEntryProto &entry) const {
  if (entry.size() != product(shapeOf(entry)) * bytesOf(*toDType(entry.dtype())) ||
      entry.offset() < 0 || entry.shard_id() < 0 || entry.shard_id() >= header.num_shards())
    return llvm::createStringError("has a damaged entry");
  std::string path = shardPath(prefix, entry.shard_id(), header.num_shards());
  bool isBig = header.endianness() == proto::BundleHeaderProto::BIG;
  llvm::endianness order = isBig ? llvm::endianness::big : llvm::endianness::little;
  // A save that was killed between its renames leaves the earlier index, whose data is the backup.
  if (auto earlier = llvm::expectedToOptional(readFromShard(backupPathOf(path), entry, order)))
    return *earlier;
  return readFromShard(path, entry, order);
}

/// Appends a number from -1 up in TensorFlow's order-preserving code: n bytes that start with n
/// one bits and a zero.
static void appendOrdered(std::string &key, int64_t number) {
  if (number < 0) {
    key += '\x7f';
    return;
  }
  auto value = static_cast<uint64_t>(number);
  int length = llvm::bit_width(value) / 7 + 1;
  value |= ((uint64_t{1} << length) - 1) << (7 * length);
  while (length-- > 0)
    key += static_cast<char>(value >> (8 * length));
}

static std::string pieceKey(llvm::StringRef name, const proto::TensorSliceProto &slice) {
  std::string key = '\0' + name.str() + '\0' + '\1' + '\1' + static_cast<char>(slice.extent_size());
  for (const auto &extent : slice.extent()) {
    appendOrdered(key, extent.start());
    appendOrdered(key, extent.has_length() ? extent.length() : -1);
  }
  return key;
}

llvm::Expected<Array> Checkpoint::Index::readPieces(llvm::StringRef key,
                                                    const proto::BundleEntryProto &whole) const {
  auto mismatch = [] { return llvm::createStringError("has pieces that do not fit together"); };
  Shape shape = shapeOf(whole);
  std::vector<std::pair<Shape, Array>> pieces;
  int64_t missing = product(shape);
  for (const proto::TensorSliceProto &slice : whole.slices()) {
    Shape starts, sizes;
    for (auto [extent, limit] : llvm::zip(slice.extent(), shape)) {
      starts.push_back(extent.start());
      sizes.push_back(extent.has_length() ? extent.length() : limit);
    }
    if (slice.extent_size() != std::ssize(shape) || !fitsInside(shape, starts, sizes) ||
        (missing -= product(sizes)) < 0)
      return mismatch();
    llvm::Expected<proto::BundleEntryProto> stored = entry(pieceKey(key, slice));
    if (!stored)
      return stored.takeError();
    if (stored->dtype() != whole.dtype() || shapeOf(*stored) != sizes)
      return mismatch();
    llvm::Expected<Array> piece = readStored(*stored);
    if (!piece)
      return piece.takeError();
    pieces.emplace_back(starts, *piece);
  }
  if (missing != 0)
    return mismatch();
  Array array(*toDType(whole.dtype()), shape), covered(DType::Bool, shape);
  for (const auto &[starts, piece] : pieces) {
    insertBox(array, starts, piece);
    Array ones(DType::Bool, piece.shape());
    std::ranges::fill(ones.bytes(), 1);
    insertBox(covered, starts, ones);
  }
  // The sizes add up, so an overlap leaves a gap.
  if (llvm::is_contained(covered.bytes(), 0))
    return mismatch();
  return array;
}

llvm::Expected<Array> Checkpoint::read(llvm::StringRef key) const {
  auto readEntry = [&]() -> llvm::Expected<Array> {
    llvm::Expected<proto::BundleEntryProto> entry = index->entry(key);
    if (!entry)
      return entry.takeError();
    return entry->slices().empty() ? index->readStored(*entry) : index->readPieces(key, *entry);
  };
  llvm::Expected<Array> array = readEntry();
  if (!array)
    return inFile(index->prefix + ".index", array.takeError(), "'" + key + "' ");
  return array;
}

llvm::Error writeCheckpoint(llvm::StringRef prefix, llvm::ArrayRef<NamedArray> tensors) {
  proto::BundleHeaderProto header;
  header.set_num_shards(1);
  header.mutable_version()->set_producer(1);
  SortedTable entries = {{"", header.SerializeAsString()}};
  int64_t offset = 0;
  for (const auto &[name, array] : tensors) {
    proto::BundleEntryProto entry;
    entry.set_dtype(toDataType(array.dtype()));
    *entry.mutable_shape() = toShapeProto(array.shape());
    entry.set_offset(offset);
    entry.set_size(std::ssize(rawBytes(array)));
    entry.set_crc32c(maskedCrc32c(rawBytes(array)));
    offset += entry.size();
    if (!entries.emplace(name, entry.SerializeAsString()).second)
      return fileError(prefix, "a checkpoint cannot hold a second tensor named '" + name + "'");
  }

  OutputFiles files;
  if (llvm::Error error = files.add(shardPath(prefix, 0, 1), [&](llvm::raw_ostream &os) {
        for (const NamedArray &tensor : tensors)
          os << rawBytes(tensor.array);
      }))
    return error;
  if (llvm::Error error = files.add(prefix + ".index", serializeSortedTable(entries)))
    return error;
  return files.commit();
}

} // namespace ingot
