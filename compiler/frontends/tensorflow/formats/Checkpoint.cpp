// Finds a checkpoint's files, and reads tensors whole or in parts, whatever the version.

#include "compiler/files/Elements.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/frontends/tensorflow/formats/CheckpointIndex.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <set>

namespace ingot {

namespace fs = llvm::sys::fs;

//===------------------------------------------------------------------------------------------===//
// Files
//===------------------------------------------------------------------------------------------===//

/// The names in a folder, but for hidden ones.
static std::set<std::string> listFolder(llvm::StringRef folder) {
  std::set<std::string> names;
  std::error_code code;
  for (fs::directory_iterator file(folder.empty() ? "." : folder, code), end; !code && file != end;
       file.increment(code))
    if (llvm::StringRef name = llvm::sys::path::filename(file->path()); !name.starts_with("."))
      names.insert(name.str());
  return names;
}

/// Without the end of a V1 shard's name. A `checkpoint` file has question marks for the digits.
static llvm::StringRef dropShardSuffix(llvm::StringRef path) {
  llvm::SmallVector<llvm::StringRef, 1> suffix;
  return llvm::Regex("-[0-9?]{5}-of-[0-9?]{5}$").match(path, &suffix)
             ? path.drop_back(suffix[0].size())
             : path;
}

/// The files that a V1 checkpoint should have, going by those that are there.
static std::vector<std::string> findV1Shards(llvm::StringRef prefix) {
  if (fs::is_regular_file(prefix))
    return {prefix.str()};
  for (llvm::StringRef name : listFolder(llvm::sys::path::parent_path(prefix))) {
    int count = 0;
    if (dropShardSuffix(name) != llvm::sys::path::filename(prefix) ||
        name.rsplit('-').second.getAsInteger(10, count))
      continue;
    std::vector<std::string> shards;
    for (int shard : llvm::seq(count))
      shards.push_back(llvm::formatv("{0}-{1:d5}-of-{2:d5}", prefix, shard, count));
    return shards;
  }
  return {};
}

bool isV1Checkpoint(llvm::StringRef prefix) {
  if (!fs::is_regular_file(prefix))
    return !findV1Shards(prefix).empty();
  auto file = llvm::expectedToOptional(readFile(prefix));
  return file && isSortedTable((*file)->getBuffer());
}

static std::string findPrefixInFolder(llvm::StringRef folder) {
  // This file names the latest checkpoint, often by a path on the machine that wrote it.
  if (auto state = llvm::expectedToOptional(readFile(joinPath(folder, "checkpoint")))) {
    llvm::StringRef latest = (*state)->getBuffer().split('"').second.split('"').first;
    latest = llvm::sys::path::filename(latest, llvm::sys::path::Style::windows);
    std::string prefix = joinPath(folder, latest);
    return fs::exists(prefix + ".index") ? prefix : dropShardSuffix(prefix).str();
  }
  std::set<std::string> names = listFolder(folder), prefixes;
  for (llvm::StringRef name : names)
    if (name.consume_back(".index"))
      prefixes.insert(joinPath(folder, name));
  if (prefixes.empty())
    for (llvm::StringRef name : names)
      if (std::string prefix = joinPath(folder, dropShardSuffix(name)); isV1Checkpoint(prefix))
        prefixes.insert(prefix);
  if (prefixes.size() == 1)
    return *prefixes.begin();
  std::string inner = joinPath(folder, "variables");
  return fs::is_directory(inner) ? joinPath(inner, "variables") : inner;
}

std::string findCheckpointPrefix(llvm::StringRef path) {
  if (fs::exists(path + ".index"))
    return path.str();
  if (fs::is_directory(path))
    return findPrefixInFolder(path);
  llvm::StringRef extension = llvm::sys::path::extension(path);
  bool isPart = extension == ".index" || extension == ".meta" || extension.starts_with(".data-");
  return (isPart ? path.drop_back(extension.size()) : dropShardSuffix(path)).str();
}

llvm::Expected<SortedTable> readSortedTable(llvm::StringRef path, llvm::StringRef complaint) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  llvm::Expected<SortedTable> table = parseSortedTable((*file)->getBuffer());
  if (table)
    return table;
  if (std::optional<std::string> advice = recognizeOtherFormat((*file)->getBuffer())) {
    llvm::consumeError(table.takeError());
    return fileError(path, *advice);
  }
  return inFile(path, table.takeError(), complaint);
}

llvm::Expected<Checkpoint> Checkpoint::open(llvm::StringRef path) {
  std::string prefix = findCheckpointPrefix(path);
  bool isV2 = fs::exists(prefix + ".index");
  std::vector<std::string> shards = isV2 ? std::vector<std::string>() : findV1Shards(prefix);
  if (!isV2 && shards.empty())
    return fileError(path, "there is no checkpoint here: '" + prefix + ".index' does not exist");
  llvm::Expected<std::unique_ptr<CheckpointIndex>> index = isV2 ? openV2(prefix) : openV1(shards);
  if (!index)
    return index.takeError();
  (*index)->prefix = prefix;
  return Checkpoint(std::move(*index));
}

//===------------------------------------------------------------------------------------------===//
// Partitioned tensors
//===------------------------------------------------------------------------------------------===//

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
  std::string key = '\0' + name.str() + '\0' + '\1';
  // The rank is a count of bytes and then those, of which zero has none.
  key += slice.extent().empty() ? std::string{'\0'}
                                : std::string{'\1', static_cast<char>(slice.extent_size())};
  for (const auto &extent : slice.extent()) {
    appendOrdered(key, extent.start());
    appendOrdered(key, extent.has_length() ? extent.length() : -1);
  }
  return key;
}

llvm::Expected<Array> joinPieces(llvm::StringRef key, const proto::BundleEntryProto &whole,
                                 PieceReader readPiece) {
  auto mismatch = [] { return llvm::createStringError("has pieces that do not fit together"); };
  IntVector shape = *toInts(whole.shape());
  std::vector<std::pair<IntVector, Array>> pieces;
  int64_t missing = product(shape);
  for (const proto::TensorSliceProto &slice : whole.slices()) {
    IntVector starts, sizes;
    for (auto [extent, limit] : llvm::zip(slice.extent(), shape)) {
      starts.push_back(extent.start());
      sizes.push_back(extent.has_length() ? extent.length() : limit);
    }
    if (slice.extent_size() != std::ssize(shape) || !fitsInside(shape, starts, sizes) ||
        (missing -= product(sizes)) < 0)
      return mismatch();
    llvm::Expected<Array> piece = readPiece(pieceKey(key, slice), sizes);
    if (!piece)
      return piece.takeError();
    if (piece->dtype() != toDType(whole.dtype()) || piece->shape() != Ints(sizes))
      return mismatch();
    pieces.emplace_back(starts, *piece);
  }
  if (missing != 0)
    return mismatch();
  if (pieces.size() == 1)
    return pieces.front().second;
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

/// The starts and the sizes that a saver's text gives, such as "10 4 0,5:-", if they fit in
/// `shape`.
static std::optional<std::pair<IntVector, IntVector>> parseSlice(llvm::StringRef slice,
                                                                 Ints shape) {
  IntVector starts, sizes;
  llvm::SmallVector<llvm::StringRef> extents;
  slice.rsplit(' ').second.split(extents, ':');
  for (auto [extent, limit] : llvm::zip(extents, shape)) {
    auto [start, size] = extent.split(',');
    starts.push_back(0);
    sizes.push_back(limit);
    if (extent != "-" &&
        (start.getAsInteger(10, starts.back()) || size.getAsInteger(10, sizes.back())))
      return std::nullopt;
  }
  return fitsInside(shape, starts, sizes) ? std::optional(std::pair(starts, sizes)) : std::nullopt;
}

Array withPart(const Array &whole, const SavedAs &saved, const Array &value) {
  auto box = parseSlice(saved.slice, whole.shape());
  if (!box || product(box->second) != value.size() || value.dtype() != whole.dtype())
    return whole;
  Array copy = decodeElements(whole.dtype(), whole.shape(), rawBytes(whole));
  insertBox(copy, box->first, value.reshaped(box->second));
  return copy;
}

//===------------------------------------------------------------------------------------------===//
// Tensors
//===------------------------------------------------------------------------------------------===//

llvm::StringRef Checkpoint::prefix() const { return index->prefix; }

std::vector<std::string> Checkpoint::keys() const { return index->keys(); }

bool Checkpoint::contains(llvm::StringRef key) const { return index->contains(key); }

llvm::Error checkType(const proto::BundleEntryProto &entry) {
  if (entry.shape().unknown_rank())
    return llvm::createStringError("has a damaged entry");
  if (!toDType(entry.dtype()))
    return llvm::createStringError("is of " + describeType(entry.dtype()) +
                                   ", a type that ingot does not compute with");
  if (std::optional<std::string> problem = findShapeProblem(*toInts(entry.shape())))
    return llvm::createStringError("has a shape that " + *problem);
  return llvm::Error::success();
}

llvm::Expected<Array> Checkpoint::read(llvm::StringRef key) const {
  if (!contains(key))
    return fileError(index->path, "'" + key + "' is missing from the checkpoint");
  llvm::Expected<Array> array = index->read(key);
  if (!array)
    return inFile(index->path, array.takeError(), "'" + key + "' ");
  return array;
}

llvm::Expected<Array> Checkpoint::read(const SavedAs &saved) const {
  Array value;
  if (llvm::Error error = read(saved.key).moveInto(value))
    return error;
  if (!saved.slice.empty()) {
    auto box = parseSlice(saved.slice, value.shape());
    if (!box)
      return fileError(prefix(), "'" + saved.key + "' has the shape " + toString(value.shape()) +
                                     ", which has no part '" + saved.slice + "'");
    value = extractBox(value, box->first, box->second);
  }
  // With another number of elements, whoever needs the variable reports its shape.
  const std::optional<IntVector> &shape = saved.reshapedTo;
  return shape && !findShapeProblem(*shape) && product(*shape) == value.size()
             ? value.reshaped(*shape)
             : value;
}

std::optional<StoredTensor> Checkpoint::readStored(llvm::StringRef key) const {
  return index->readStored(key);
}

std::optional<std::string> Checkpoint::readString(llvm::StringRef key) const {
  // The file has the length as a varint, a checksum of that, and the text. The tensor's checksum
  // covers the same, but with the length in four bytes.
  constexpr size_t kWordBytes = 4;
  std::optional<StoredTensor> tensor = readStored(key);
  if (!tensor || tensor->dtype != proto::DT_STRING || !tensor->shape.dim().empty())
    return std::nullopt;
  llvm::StringRef bytes = tensor->bytes;
  unsigned lengthBytes = 0;
  uint64_t length = llvm::decodeULEB128(bytes.bytes_begin(), &lengthBytes, bytes.bytes_end());
  std::string covered(kWordBytes, '\0');
  llvm::support::endian::write32le(covered.data(), length);
  covered += bytes.substr(lengthBytes);
  if (!hasChecksum(covered, tensor->checksum))
    return std::nullopt;
  return bytes.substr(lengthBytes + kWordBytes).str();
}

} // namespace ingot
