#include "codegen/Weights.h"

#include "codegen/Alignment.h"
#include "codegen/ScratchFiles.h"
#include "dialect/MappedBytes.h"
#include "dialect/Ops.h"
#include "runtime/storage.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ingot {

/// Less is not worth a trip to the disk.
constexpr size_t kLeastBytesToSpill = 128 << 20;

static StringRef toText(const Array &array) { return {array.bytes().data(), array.bytes().size()}; }

/// `borrowed` is a view of the attribute's blob.
static Array takeElements(mlir::DenseResourceElementsAttr value, const Array &borrowed) {
  mlir::AsmResourceBlob &blob = *value.getRawHandle().getBlob();
  auto owner = std::make_shared<mlir::AsmResourceBlob>(std::move(blob));
  blob = mlir::UnmanagedAsmResourceBlob::allocateWithAlign(owner->getData(),
                                                           owner->getDataAlignment());
  return {borrowed.dtype(), borrowed.shape(), {owner, borrowed.bytes().data()}};
}

static bool areEqual(StringRef kept, MemoryBuffer *file, StringRef other) {
  bool starts = true;
  forEachBlock(kept, file, [&](StringRef block) { starts = starts && other.consume_front(block); });
  return starts && other.empty();
}

size_t Weights::add(mlir::ElementsAttr value) {
  Array elements = toArray(value);
  uint64_t hash = xxh3_64bits(toText(elements));
  for (auto [key, index] : make_range(partsOfHash.equal_range(hash)))
    if (const Part &part = parts[index]; areEqual(part.bytes, part.file.get(), toText(elements)))
      return part.offset;
  if (auto resource = dyn_cast<mlir::DenseResourceElementsAttr>(value);
      resource && resource.getRawHandle().getBlob())
    elements = takeElements(resource, elements);
  partsOfHash.emplace(hash, parts.size());
  parts.push_back({alignFor(end, elements.bytes().size()), toText(elements), elements});
  end = parts.back().offset + elements.bytes().size();
  return parts.back().offset;
}

void Weights::spill() {
  auto inMemory = make_filter_range(parts, [](const Part &part) { return !part.file; });
  size_t bytes = sum_of(map_range(inMemory, [](const Part &part) { return part.bytes.size(); }));
  if (bytes < kLeastBytesToSpill)
    return;
  // The mapping outlives the file's name. If there is no room on the disk, memory has to do.
  ScratchFiles files;
  std::optional<StringRef> path = expectedToOptional(files.add([&](raw_ostream &os) {
    for (const Part &part : inMemory)
      os << part.bytes;
  }));
  if (!path)
    return;
  auto mapping = MemoryBuffer::getFileSlice(*path, bytes, 0);
  if (!mapping)
    return;
  std::shared_ptr<MemoryBuffer> file = std::move(*mapping);
  StringRef rest = file->getBuffer();
  for (Part &part : inMemory) {
    part = {.offset = part.offset, .bytes = rest.take_front(part.bytes.size()), .file = file};
    rest = rest.drop_front(part.bytes.size());
  }
}

int64_t Weights::paddedBytes() const { return static_cast<int64_t>(alignTo(end + 1, kLineBytes)); }

void Weights::forEachRun(function_ref<void(StringRef)> visit) const {
  // Small parts, and the ends of large ones, share a line.
  std::array<char, kLineBytes> line{};
  size_t visited = 0;
  auto visitLine = [&] {
    visit({line.data(), line.size()});
    line.fill(0);
    visited += kLineBytes;
  };
  for (const Part &part : parts) {
    if (part.offset >= visited + kLineBytes)
      visitLine();
    size_t rest = part.bytes.size() % kLineBytes, whole = part.bytes.size() - rest;
    forEachBlock(part.bytes.take_front(whole), part.file.get(), visit);
    visited += whole;
    copy(part.bytes.take_back(rest), line.begin() + part.offset % kLineBytes);
  }
  while (visited <= end)
    visitLine();
}

uint64_t Weights::checksum() const {
  Checksum checksum{};
  forEachRun([&](StringRef run) { addToChecksum(&checksum, run.data(), run.size()); });
  return finishChecksum(&checksum);
}

void Weights::write(raw_ostream &os) const {
  forEachRun([&](StringRef run) { os << run; });
}

void Weights::copyTo(char *target) const {
  forEachRun([&](StringRef run) { target = copy(run, target); });
}

std::string Weights::fingerprint() const {
  uint64_t sum = mixChecksum(0, end);
  for (uint64_t hash : make_first_range(partsOfHash))
    sum = mixChecksum(sum, hash);
  return utohexstr(sum, /*LowerCase=*/false, /*Width=*/2 * sizeof sum);
}

} // namespace ingot
