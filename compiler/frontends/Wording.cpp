#include "compiler/frontends/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace ingot {

/// More names than these are of no use to the reader of a message.
constexpr size_t kMaxSuggestions = 3, kMaxListedNames = 8;

InFlightDiagnostic emitFileError(MLIRContext &context, StringRef path) {
  return emitError(FileLineColLoc::get(&context, path, 0, 0));
}

void emitNote(MLIRContext &context, const Twine &message) {
  // MLIR has no note that stands alone, so it hangs from a remark that says nothing.
  emitRemark(UnknownLoc::get(&context)).attachNote() << message;
}

std::vector<std::string> findNearest(StringRef name, ArrayRef<StringRef> candidates) {
  // A third of the letters may be wrong. A name that lacks its scope or its last part counts as
  // that far off, so that real misspellings come first; but one that only lacks whole scopes is
  // exact.
  unsigned limit = std::max<unsigned>(2, name.size() / 3);
  std::vector<std::tuple<unsigned, size_t, StringRef>> ranked;
  for (StringRef candidate : candidates) {
    bool lacksScope = candidate.ends_with(name) && candidate.drop_back(name.size()).ends_with("/");
    unsigned distance = lacksScope ? 0 : name.edit_distance_insensitive(candidate, true, limit);
    if (distance <= limit || candidate.contains_insensitive(name))
      ranked.emplace_back(std::min(distance, limit), candidate.size(), candidate);
  }
  llvm::sort(ranked);
  std::vector<std::string> nearest;
  for (auto [distance, size, candidate] : ranked)
    if (nearest.size() < kMaxSuggestions && !llvm::is_contained(nearest, candidate))
      nearest.push_back(candidate.str());
  return nearest;
}

std::string quoteAll(ArrayRef<std::string> names, StringRef conjunction) {
  std::vector<std::string> items;
  for (const std::string &name : names.take_front(kMaxListedNames))
    items.push_back("'" + name + "'");
  if (names.size() > kMaxListedNames)
    items.push_back(std::to_string(names.size() - kMaxListedNames) + " more");
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(ArrayRef(items).drop_back(), ", ") + " " + conjunction.str() + " " +
         items.back();
}

std::string quoteForShell(StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || StringRef("_-./:,=+@").contains(c);
      }))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string describeBytes(int64_t bytes) {
  if (bytes < 1000)
    return std::to_string(bytes) + " B";
  double amount = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; amount >= 1000; amount /= 1000)
    ++unit;
  return llvm::formatv("{0:F1} {1}B", amount, StringRef("kMGTPE")[unit]);
}

} // namespace ingot
