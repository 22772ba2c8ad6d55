#include "compiler/train/ColumnFinder.h"

#include "compiler/frontends/Wording.h"

#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace ingot {

/// Headers are typed by people: "Sepal Length" is "sepal_length".
static std::string normalize(StringRef name) {
  std::string plain = name.lower();
  erase_if(plain, [](char c) { return is_contained({' ', '_', '-', '\n', '\r'}, c); });
  return plain;
}

ColumnPositions ColumnFinder::findIf(function_ref<bool(StringRef)> holds) const {
  ColumnPositions positions;
  for (auto [position, name] : enumerate(table.names))
    if (holds(name))
      positions.push_back(position);
  return positions;
}

ColumnPositions ColumnFinder::findAll(StringRef name) const {
  ColumnPositions exact = findIf([&](StringRef own) { return own == name; });
  return exact.empty()
             ? findIf([plain = normalize(name)](StringRef own) { return normalize(own) == plain; })
             : exact;
}

Error ColumnFinder::addOne(ColumnPositions &positions, StringRef name) const {
  ColumnPositions found = findAll(name);
  if (found.empty() && !table.hasHeader)
    return fileError(table.path, "there is no header, and so no column '" + name + "'");
  if (found.empty())
    return fileError(table.path,
                     "there is no column '" + name + "', only " + quoteAll(table.names));
  if (found.size() > 1)
    return fileError(table.path, formatv("columns {0} and {1} are both called '{2}'", found[0] + 1,
                                         found[1] + 1, name));
  positions.push_back(found.front());
  return Error::success();
}

Error ColumnFinder::addItem(ColumnPositions &positions, StringRef item) const {
  if (!findAll(item).empty())
    return addOne(positions, item);
  if (auto [first, last] = item.split(".."); !last.empty()) {
    ColumnPositions ends;
    for (StringRef name : {first, last})
      if (Error error = addOne(ends, name))
        return error;
    if (ends[0] > ends[1])
      return fileError(table.path, "the column '" + first + "' comes after '" + last + "'");
    append_range(positions, seq_inclusive(ends[0], ends[1]));
    return Error::success();
  }
  std::optional<GlobPattern> pattern = expectedToOptional(GlobPattern::create(item));
  ColumnPositions found = findIf([&](StringRef name) { return pattern && pattern->match(name); });
  append_range(positions, found);
  return found.empty() ? addOne(positions, item) : Error::success();
}

Error ColumnFinder::addList(ColumnPositions &positions, StringRef list) const {
  if (!findAll(list).empty())
    return addOne(positions, list);
  for (StringRef item : split(list, ','))
    if (Error error = addItem(positions, item.trim()))
      return error;
  return Error::success();
}

Error ColumnFinder::addEach(ColumnPositions &positions, ArrayRef<std::string> names) const {
  StringMap<size_t> seen;
  for (const std::string &name : names) {
    ColumnPositions found = findAll(name);
    // Columns of one name are told apart by their order.
    if (found.size() > 1 && std::ssize(found) == count(names, name))
      positions.push_back(found[seen[name]++]);
    else if (Error error = addOne(positions, name))
      return error;
  }
  return Error::success();
}

ColumnPositions ColumnFinder::findRest() const {
  // A column with no name is an index, as pandas and R write it.
  ColumnPositions rest =
      findIf([](StringRef name) { return !name.empty() && name != "Unnamed: 0"; });
  for (const ColumnPositions &taken : make_second_range(byFeed))
    erase_if(rest, [&](size_t position) { return is_contained(taken, position); });
  return rest;
}

std::vector<std::string> ColumnFinder::namesOf(const ColumnPositions &positions) const {
  std::vector<std::string> names;
  for (size_t position : positions)
    names.push_back(table.names[position]);
  return names;
}

} // namespace ingot
