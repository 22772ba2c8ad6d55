#include "compiler/files/Decimals.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace llvm;

namespace ingot {

std::optional<double> parseDecimal(StringRef text, char mark) {
  constexpr size_t kGroup = 3;
  bool isNegative = text.consume_front("-") || text.consume_front("\u2212");
  if (!isNegative)
    text.consume_front("+");
  if (text.empty() || !(isDigit(text.front()) || text.front() == mark))
    return std::nullopt;

  SmallString<32> plain(text.take_while(isDigit));
  text = text.drop_front(plain.size());
  char between = mark == '.' ? ',' : '.';
  bool mayGroup = !plain.empty() && plain.size() <= kGroup && plain.front() != '0';
  while (mayGroup && text.starts_with(between) &&
         text.drop_front().take_while(isDigit).size() == kGroup) {
    plain += text.substr(1, kGroup);
    text = text.drop_front(1 + kGroup);
    if (text.starts_with_insensitive("e"))
      return std::nullopt;
  }
  if (text.contains(between))
    return std::nullopt;
  plain += text;
  std::ranges::replace(plain, mark, '.');

  double value = 0;
  auto [end, problem] = std::from_chars(plain.begin(), plain.end(), value);
  if (problem != std::errc() || end != plain.end() || !std::isfinite(value))
    return std::nullopt;
  return isNegative ? -value : value;
}

} // namespace ingot
