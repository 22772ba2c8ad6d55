#include "compiler/files/Npy.h"

#include "compiler/files/Elements.h"
#include "compiler/files/InputFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace ingot {

namespace endian = llvm::support::endian;

constexpr llvm::StringLiteral kMagic = "\x93NUMPY";
/// The magic, two bytes of version, and the header's length in two bytes (version 1) or four.
constexpr size_t kShortPreamble = 10, kLongPreamble = 12;
constexpr size_t kDataAlignment = 64;

/// NumPy's code for a type without its byte order, such as "f4".
static std::string codeOf(DType dtype) {
  // NumPy saves the bfloat16 of ml_dtypes, and so of JAX and TensorFlow, as two opaque bytes.
  if (dtype == DType::BF16)
    return "V2";
  const char *kind = isFloat(dtype) ? "f" : isSigned(dtype) ? "i" : isUnsigned(dtype) ? "u" : "b";
  return kind + std::to_string(bytesOf(dtype));
}

static std::optional<DType> typeWithCode(llvm::StringRef code) {
  for (const DTypeTraits &traits : kDTypes)
    if (code == codeOf(traits.dtype))
      return traits.dtype;
  return std::nullopt;
}

/// The rest of the header, a Python dictionary, from the value of `key` on.
static llvm::StringRef valueOf(llvm::StringRef header, llvm::StringRef key) {
  return header.split(key).second.split(':').second.ltrim();
}

static std::optional<IntVector> parseTuple(llvm::StringRef text) {
  if (!text.consume_front("("))
    return std::nullopt;
  IntVector sizes;
  for (text = text.ltrim(); !text.starts_with(")"); text = text.ltrim("L, ")) // Python 2 wrote 3L.
    if (text.consumeInteger(10, sizes.emplace_back()))
      return std::nullopt;
  return sizes;
}

namespace {
struct Layout {
  DType dtype;
  IntVector shape;
  llvm::endianness order;
  bool isColumnMajor;
  size_t dataOffset;

  size_t dataBytes() const { return product(shape) * bytesOf(dtype); }
};
} // namespace

static llvm::Expected<Layout> parseHeader(llvm::StringRef header, size_t dataOffset) {
  llvm::StringRef descr = valueOf(header, "descr"), order = valueOf(header, "fortran_order");
  std::optional<IntVector> shape = parseTuple(valueOf(header, "shape"));
  if (descr.empty() || !shape || !(order.starts_with("True") || order.starts_with("False")))
    return llvm::createStringError("the NumPy header is damaged");
  descr = descr.drop_front().take_until([](char c) { return c == '\'' || c == '"'; });
  std::optional<DType> dtype = typeWithCode(descr.ltrim("<>|="));
  if (!dtype)
    return llvm::createStringError("the array's type '" + descr +
                                   "' is not a boolean, an integer or a float of up to 64 bits; "
                                   "convert it with astype() before saving");
  if (std::optional<std::string> problem = findShapeProblem(*shape))
    return llvm::createStringError("the array's shape " + *problem);
  return Layout{*dtype, *shape,
                descr.starts_with(">") ? llvm::endianness::big : llvm::endianness::little,
                order.starts_with("True"), dataOffset};
}

static llvm::Expected<Layout> readLayout(llvm::StringRef bytes) {
  if (bytes.starts_with("PK"))
    return llvm::createStringError("this is a .npz archive, not one array; save it with np.save");
  if (!bytes.starts_with(kMagic) || bytes.size() < kLongPreamble)
    return llvm::createStringError("this is not a NumPy array; save one with np.save");
  bool isShort = bytes[kMagic.size()] == 1;
  const char *lengthField = bytes.data() + kMagic.size() + 2;
  size_t length = isShort ? endian::read16le(lengthField) : endian::read32le(lengthField);
  size_t start = isShort ? kShortPreamble : kLongPreamble;
  if (length > bytes.size() - start)
    return llvm::createStringError("the NumPy header is cut short");
  return parseHeader(bytes.substr(start, length), start + length);
}

llvm::Expected<size_t> measureNpy(llvm::StringRef start) {
  llvm::Expected<Layout> layout = readLayout(start);
  if (!layout)
    return layout.takeError();
  return layout->dataOffset + layout->dataBytes();
}

/// With an `owner` of the bytes, the array may share them.
static llvm::Expected<Array> decode(llvm::StringRef bytes, const std::shared_ptr<void> &owner) {
  llvm::Expected<Layout> layout = readLayout(bytes);
  if (!layout)
    return layout.takeError();
  llvm::StringRef data = bytes.substr(layout->dataOffset, layout->dataBytes());
  if (data.size() < layout->dataBytes())
    return llvm::createStringError(llvm::formatv(
        "the data is cut short: {0}{1} needs {2} bytes, and there are {3}", nameOf(layout->dtype),
        toString(layout->shape), layout->dataBytes(), data.size()));
  bool isNative = layout->order == llvm::endianness::native && !layout->isColumnMajor &&
                  layout->dtype != DType::Bool &&
                  llvm::isAddrAligned(llvm::Align(bytesOf(layout->dtype)), data.data());
  if (owner && isNative)
    return Array(layout->dtype, layout->shape, {owner, const_cast<char *>(data.data())});
  Array array = decodeElements(layout->dtype, layout->shape, data, nullptr, layout->order);
  return layout->isColumnMajor ? fromColumnMajor(array) : array;
}

llvm::Expected<Array> parseNpy(llvm::StringRef bytes) { return decode(bytes, nullptr); }

static llvm::Expected<Array> decodeFile(llvm::StringRef path, bool mayMap) {
  std::shared_ptr<llvm::MemoryBuffer> file;
  if (llvm::Error error = readFile(path).moveInto(file))
    return error;
  llvm::Expected<Array> array = decode(file->getBuffer(), mayMap ? file : nullptr);
  if (!array)
    return inFile(path, array.takeError());
  return array;
}

llvm::Expected<Array> readNpy(llvm::StringRef path) { return decodeFile(path, /*mayMap=*/false); }

llvm::Expected<Array> mapNpy(llvm::StringRef path) { return decodeFile(path, /*mayMap=*/true); }

std::string toNpy(const Array &array) {
  std::string header =
      "{'descr': '<" + codeOf(array.dtype()) + "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape())
    header += std::to_string(size) + ", ";
  header += ")}";
  header.resize(llvm::alignTo(kShortPreamble + header.size() + 1, kDataAlignment) - kShortPreamble,
                ' ');
  header.back() = '\n';

  std::string file = kMagic.str() + '\1' + '\0';
  file += {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  file += header;
  file += rawBytes(array);
  return file;
}

} // namespace ingot
