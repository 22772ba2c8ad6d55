#include "tools/ingot/PrintArray.h"

#include "codegen/Interface.h"

#include <array>
#include <charconv>

namespace ingot {
namespace {

/// NumPy's thresholds for leaving elements out.
constexpr int64_t kMostShownWhole = 1000, kShownAtEachEnd = 3;

/// The shortest text that reads back as the same number.
template <typename T>
void printNumber(llvm::raw_ostream &os, T number) {
  std::array<char, 32> text;
  os << std::string_view(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

void printElement(llvm::raw_ostream &os, const Array &array, int64_t index) {
  if (array.dtype() == DType::Bool)
    os << (array.intAt(index) != 0 ? "true" : "false");
  else if (isUnsigned(array.dtype()))
    os << static_cast<uint64_t>(array.intAt(index));
  else if (isSigned(array.dtype()))
    os << array.intAt(index);
  else if (array.dtype() == DType::F64)
    printNumber(os, array.doubleAt(index));
  else
    printNumber(os, static_cast<float>(array.doubleAt(index)));
}

/// Prints the part of the array that `outer` picks from the axes before `axis`.
void printPart(llvm::raw_ostream &os, const Array &array, int64_t axis, int64_t outer) {
  if (axis == array.rank())
    return printElement(os, array, outer);
  int64_t size = array.shape()[axis];
  bool hasGap = array.size() > kMostShownWhole && size > 2 * kShownAtEachEnd;
  std::string separator = axis + 1 == array.rank() ? " " : "\n" + std::string(axis + 1, ' ');
  os << '[';
  for (int64_t i = 0; i < size; ++i) {
    if (i > 0)
      os << separator;
    if (hasGap && i == kShownAtEachEnd) {
      os << "..." << separator;
      i = size - kShownAtEachEnd;
    }
    printPart(os, array, axis + 1, outer * size + i);
  }
  os << ']';
}

} // namespace

void printArray(llvm::raw_ostream &os, llvm::StringRef name, const Array &array) {
  os << name << ": " << describeType(array.dtype(), array.shape()) << '\n';
  if (array.size() == 0)
    os << "[]";
  else
    printPart(os, array, 0, 0);
  os << '\n';
}

} // namespace ingot
