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
  StringRef other = mark == '.' ? "," : ".";
  // French spreadsheets write spaces that do not break, and Swiss ones apostrophes.
  std::array<StringRef, 6> separators = {other, " ", "\u00a0", "\u202f", "'", "\u2019"};
  const auto *between = find_if(separators, [&](StringRef own) { return text.starts_with(own); });
  bool mayGroup =
      between != separators.end() && !plain.empty() && plain.size() <= kGroup && plain[0] != '0';
  while (mayGroup && text.consume_front(*between)) {
    StringRef group = text.take_while(isDigit);
    text = text.drop_front(group.size());
    if (group.size() != kGroup || text.starts_with_insensitive("e"))
      return std::nullopt;
    plain += group;
  }
  if (text.contains(other))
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
