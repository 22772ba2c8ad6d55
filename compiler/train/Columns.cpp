#include "compiler/train/Columns.h"

#include "compiler/frontends/Wording.h"
#include "compiler/train/Cells.h"

#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace ingot {
namespace {

using Positions = std::vector<size_t>;

/// Headers are typed by people: "Sepal Length" is "sepal_length".
std::string normalize(StringRef name) {
  std::string plain = name.lower();
  erase_if(plain, [](char c) { return is_contained({' ', '_', '-', '\n', '\r'}, c); });
  return plain;
}

class ColumnFinder {
public:
  explicit ColumnFinder(const CsvTable &table) : table(table) {}

  /// Those of that name; if there are none, those whose names differ only in how they are typed.
  Positions findAll(StringRef name) const;
  Error addOne(Positions &positions, StringRef name) const;
  Error addList(Positions &positions, StringRef list) const;
  /// The named ones that no feed has.
  Positions findRest() const;
  std::string quoteNames(const Positions &positions) const;

  const CsvTable &table;
  MapVector<StringRef, Positions> byFeed;

private:
  Error addItem(Positions &positions, StringRef item) const;
  Positions findIf(function_ref<bool(StringRef)> holds) const;
};

Positions ColumnFinder::findIf(function_ref<bool(StringRef)> holds) const {
  Positions positions;
  for (auto [position, name] : enumerate(table.names))
    if (holds(name))
      positions.push_back(position);
  return positions;
}

Positions ColumnFinder::findAll(StringRef name) const {
  Positions exact = findIf([&](StringRef own) { return own == name; });
  return exact.empty()
             ? findIf([plain = normalize(name)](StringRef own) { return normalize(own) == plain; })
             : exact;
}

Error ColumnFinder::addOne(Positions &positions, StringRef name) const {
  Positions found = findAll(name);
  if (found.empty())
    return fileError(table.path,
                     "there is no column '" + name + "', only " + quoteAll(table.names));
  if (found.size() > 1)
    return fileError(table.path, formatv("columns {0} and {1} are both called '{2}'", found[0] + 1,
                                         found[1] + 1, name));
  positions.push_back(found.front());
  return Error::success();
}

Error ColumnFinder::addItem(Positions &positions, StringRef item) const {
  if (!findAll(item).empty())
    return addOne(positions, item);
  if (auto [first, last] = item.split(".."); !last.empty()) {
    Positions ends;
    for (StringRef name : {first, last})
      if (Error error = addOne(ends, name))
        return error;
    if (ends[0] > ends[1])
      return fileError(table.path, "the column '" + first + "' comes after '" + last + "'");
    append_range(positions, seq_inclusive(ends[0], ends[1]));
    return Error::success();
  }
  std::optional<GlobPattern> pattern = expectedToOptional(GlobPattern::create(item));
  Positions found = findIf([&](StringRef name) { return pattern && pattern->match(name); });
  append_range(positions, found);
  return found.empty() ? addOne(positions, item) : Error::success();
}

Error ColumnFinder::addList(Positions &positions, StringRef list) const {
  if (!findAll(list).empty())
    return addOne(positions, list);
  for (StringRef item : split(list, ','))
    if (Error error = addItem(positions, item.trim()))
      return error;
  return Error::success();
}

Positions ColumnFinder::findRest() const {
  // A column with no name is an index, as pandas and R write it.
  Positions rest = findIf([](StringRef name) { return !name.empty() && name != "Unnamed: 0"; });
  for (const Positions &taken : make_second_range(byFeed))
    erase_if(rest, [&](size_t position) { return is_contained(taken, position); });
  return rest;
}

std::string ColumnFinder::quoteNames(const Positions &positions) const {
  return quoteAll(map_to_vector(positions, [&](size_t position) { return table.names[position]; }));
}

Error chooseLabels(ColumnFinder &finder, const DataOptions &options) {
  StringRef name = options.labels;
  if (name == DataOptions().labels && finder.findAll(name).empty())
    name = "label";
  if (!finder.findAll(name).empty())
    return finder.addOne(finder.byFeed[options.labels], name);
  if (!options.needsLabels)
    return Error::success();
  return fileError(finder.table.path, "there is no column '" + options.labels + "' among " +
                                          quoteAll(finder.table.names) +
                                          "; name the one with the labels, as in --labels '" +
                                          finder.table.names.back() + "'");
}

Error chooseFeeds(ColumnFinder &finder, ArrayRef<std::string> feeds, const MessageHandler &onNote) {
  SmallVector<StringRef> open;
  for (const std::string &feed : feeds) {
    if (finder.findAll(feed).empty() || feeds.size() == 1)
      open.push_back(feed);
    else if (Error error = finder.addOne(finder.byFeed[feed], feed))
      return error;
  }
  if (open.empty())
    return Error::success();
  Positions rest = finder.findRest();
  if (open.size() > 1 || rest.empty())
    return fileError(finder.table.path, "say which columns the feed '" + open.front() +
                                            "' takes, as in --column " + open.front() +
                                            "=FIRST..LAST");
  if (onNote)
    onNote({Severity::Note,
            "feeding '" + open.front().str() + "' from " + finder.quoteNames(rest) +
                "; choose other columns with --column",
            finder.table.path});
  finder.byFeed[open.front()] = rest;
  return Error::success();
}

/// The shape of a row of `count` columns. One size of the feed may be open.
std::optional<IntVector> findRowShape(const PartialType &type, int64_t count) {
  if (!type.shape || type.shape->empty())
    return IntVector{count};
  IntVector shape;
  SmallVector<size_t> open;
  for (const Dim &size : drop_begin(*type.shape)) {
    bool isKnown = size.isFixed() && !isOpen(size);
    if (!isKnown)
      open.push_back(shape.size());
    shape.push_back(isKnown ? size.value() : 1);
  }
  if (open.size() == 1 && product(shape) > 0)
    shape[open.front()] = count / product(shape);
  return product(shape) == count ? std::optional(shape) : std::nullopt;
}

Expected<DataArray> readFeed(const CellReader &cells, const ColumnFinder &finder, StringRef name,
                             const PartialType &type, DType real) {
  const Positions &positions = finder.byFeed.find(name)->second;
  std::optional<IntVector> shape = findRowShape(type, std::ssize(positions));
  if (!shape)
    return fileError(finder.table.path,
                     formatv("the feed '{0}' takes {1}, which {2} columns do not fit: {3}; choose "
                             "them with --column {0}=FIRST..LAST or --column {0}=A,B,C",
                             name, type.str(), positions.size(), finder.quoteNames(positions)));
  shape->insert(shape->begin(), std::ssize(finder.table.rows));
  Expected<DataArray> array =
      cells.readNumbers(positions, type.dtype && !isFloat(*type.dtype) ? DType::I64 : real);
  if (array)
    array->values = array->values.reshaped(*shape);
  return array;
}

} // namespace

Error addColumns(Dataset &data, const CsvTable &table, ArrayRef<ColumnChoice> choices,
                 ArrayRef<DataFeed> feeds, const DataOptions &options, const Dataset *like,
                 const MessageHandler &onNote) {
  ColumnFinder finder(table);
  auto lacks = [&](StringRef feed) { return !data.find(feed) && !finder.byFeed.contains(feed); };
  for (const DataArray &array : like ? ArrayRef(like->arrays) : ArrayRef<DataArray>())
    if (lacks(array.name))
      for (const std::string &name : make_second_range(array.columns))
        if (Error error = finder.addOne(finder.byFeed[array.name], name))
          return error;
  auto unchosen =
      filter_to_vector(choices, [&](const ColumnChoice &own) { return lacks(own.feed); });
  for (const ColumnChoice &choice : unchosen)
    if (Error error = finder.addList(finder.byFeed[choice.feed], choice.columns))
      return error;
  bool hasOwnLabels = containsBy(feeds, options.labels, &DataFeed::name);
  if (lacks(options.labels) && !hasOwnLabels)
    if (Error error = chooseLabels(finder, options))
      return error;
  std::vector<std::string> lacking;
  for (const DataFeed &feed : feeds)
    if (lacks(feed.name))
      lacking.push_back(feed.name);
  if (Error error = chooseFeeds(finder, lacking, onNote))
    return error;
  if (!options.needsLabels && !hasOwnLabels)
    finder.byFeed.erase(options.labels);

  Positions used;
  for (const Positions &positions : make_second_range(finder.byFeed))
    append_range(used, positions);
  Expected<CellReader> cells = CellReader::create(table, used, options.decimal);
  if (!cells)
    return cells.takeError();
  bool isWide = any_of(feeds, [](const DataFeed &feed) { return feed.type.dtype == DType::F64; });
  DType real = isWide ? DType::F64 : DType::F32;
  const DataArray *earlier = like ? like->find(options.labels) : nullptr;
  for (const auto &[name, positions] : finder.byFeed) {
    const DataFeed *feed = std::ranges::find(feeds, name, &DataFeed::name);
    Expected<DataArray> array =
        name == options.labels && !hasOwnLabels
            ? cells->readLabels(
                  positions,
                  earlier && options.classes.empty() ? earlier->classes : options.classes, real)
            : readFeed(*cells, finder, name, feed == feeds.end() ? PartialType() : feed->type,
                       real);
    if (!array)
      return array.takeError();
    if (onNote && !array->classes.empty() && options.classes.empty() && !like)
      onNote({Severity::Note,
              "the classes are " + quoteAll(array->classes) +
                  ", in this order; choose another with --classes",
              table.path});
    data.arrays.emplace_back(std::move(*array)).name = name;
  }
  return Error::success();
}

} // namespace ingot
