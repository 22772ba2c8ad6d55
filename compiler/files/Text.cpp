#include "compiler/files/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Endian.h"

namespace ingot {

/// Without a byte order mark, UTF-16 shows in the zero halves of its first two characters.
static std::optional<llvm::endianness> findUtf16Order(llvm::StringRef bytes) {
  if (bytes.size() < 4)
    return std::nullopt;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
    return llvm::endianness::little;
  if (bytes.starts_with("\xfe\xff") || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
    return llvm::endianness::big;
  return std::nullopt;
}

std::optional<llvm::StringRef> decodeText(llvm::StringRef bytes, std::string &storage) {
  // A binary model has a control character right after its first node's name at the latest.
  constexpr size_t kSampleBytes = 256;
  llvm::StringRef text = bytes;
  if (std::optional<llvm::endianness> order = findUtf16Order(bytes)) {
    std::vector<llvm::UTF16> units(bytes.size() / 2);
    for (auto [index, unit] : llvm::enumerate(units))
      unit = llvm::support::endian::read16(bytes.data() + 2 * index, *order);
    if (!llvm::convertUTF16ToUTF8String(units, storage))
      return std::nullopt;
    text = storage;
  }
  text.consume_front("\xef\xbb\xbf");
  if (llvm::any_of(text.take_front(kSampleBytes).bytes(),
                   [](uint8_t byte) { return byte < ' ' && !llvm::isSpace(byte); }))
    return std::nullopt;
  // A comment ends only at a line feed, and some editors end lines with a carriage return alone.
  if (!text.contains('\n') && text.contains('\r')) {
    storage = text.str();
    std::ranges::replace(storage, '\r', '\n');
    text = storage;
  }
  return text;
}

} // namespace ingot
