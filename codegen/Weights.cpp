#include "codegen/Weights.h"

#include "dialect/Ops.h"
#include "runtime/storage.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ingot {

static StringRef toText(const Array &array) { return {array.bytes().data(), array.bytes().size()}; }

/// `borrowed` is a view of the attribute's blob.
static Array takeElements(mlir::DenseResourceElementsAttr value, const Array &borrowed) {
  mlir::AsmResourceBlob &blob = *value.getRawHandle().getBlob();
  auto owner = std::make_shared<mlir::AsmResourceBlob>(std::move(blob));
  blob = mlir::UnmanagedAsmResourceBlob::allocateWithAlign(owner->getData(),
                                                           owner->getDataAlignment());
  return {borrowed.dtype(), borrowed.shape(), {owner, borrowed.bytes().data()}};
}

size_t Weights::add(mlir::ElementsAttr value) {
  Array elements = toArray(value);
  uint64_t hash = xxh3_64bits(toText(elements));
  for (auto [key, index] : make_range(partsOfHash.equal_range(hash)))
    if (toText(parts[index].elements) == toText(elements))
      return parts[index].offset;
  if (auto resource = dyn_cast<mlir::DenseResourceElementsAttr>(value);
      resource && resource.getRawHandle().getBlob())
    elements = takeElements(resource, elements);
  partsOfHash.emplace(hash, parts.size());
  parts.push_back({alignTo(end, kLineBytes), elements});
  end = parts.back().offset + elements.bytes().size();
  return parts.back().offset;
}

int64_t Weights::paddedBytes() const { return static_cast<int64_t>(alignTo(end + 1, kLineBytes)); }

void Weights::forEachRun(function_ref<void(StringRef)> visit) const {
  auto visitPadded = [&](StringRef rest) {
    std::array<char, kLineBytes> line{};
    copy(rest, line.begin());
    visit({line.data(), line.size()});
  };
  for (const Part &part : parts) {
    StringRef bytes = toText(part.elements);
    size_t rest = bytes.size() % kLineBytes;
    visit(bytes.drop_back(rest));
    if (rest != 0)
      visitPadded(bytes.take_back(rest));
  }
  if (end % kLineBytes == 0)
    visitPadded("");
}

uint64_t Weights::checksum() const {
  Checksum checksum{};
  forEachRun([&](StringRef run) { addToChecksum(&checksum, run.data(), run.size()); });
  return finishChecksum(&checksum);
}

void Weights::write(raw_ostream &os) const {
  forEachRun([&](StringRef run) { os << run; });
}

} // namespace ingot
