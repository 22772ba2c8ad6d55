#include "compiler/train/Columns.h"

#include "compiler/frontends/Wording.h"
#include "compiler/train/Cells.h"
#include "compiler/train/ColumnFinder.h"

using namespace llvm;

namespace ingot {
namespace {

class ColumnChooser {
public:
  ColumnChooser(Dataset &data, const CsvTable &table, ArrayRef<DataFeed> feeds,
                const DataOptions &options, const MessageHandler &onMessage)
      : data(data), table(table), feeds(feeds), options(options), onMessage(onMessage),
        finder(table) {}

  Error choose(ArrayRef<ColumnChoice> choices, const Dataset *like);
  /// Adds the chosen columns to the data, and their names to its layout.
  Error read();

private:
  bool lacks(StringRef feed) const { return !data.find(feed) && !finder.byFeed.contains(feed); }
  /// A model with a loss of its own may take its labels as it takes any feed.
  bool isLabels(StringRef name) const {
    return name == options.labels && !containsBy(feeds, name, &DataFeed::name);
  }
  void report(Severity severity, const Twine &text) const {
    if (onMessage)
      onMessage({severity, text.str(), table.path});
  }
  /// The columns that a feed or the labels had in training, if those are known.
  ArrayRef<std::string> findTrained(StringRef feed) const;
  Error takeTrained(StringRef feed);
  Error takeChoice(const ColumnChoice &choice);
  Error chooseLabels();
  Error chooseFeeds();
  Expected<DataArray> readLabels(const CellReader &cells, DType real);

  Dataset &data;
  const CsvTable &table;
  ArrayRef<DataFeed> feeds;
  const DataOptions &options;
  const MessageHandler &onMessage;
  ColumnFinder finder;
};

} // namespace

ArrayRef<std::string> ColumnChooser::findTrained(StringRef feed) const {
  const TableLayout &trained = options.trained;
  if (isLabels(feed))
    return trained.labels;
  if (auto found = trained.feeds.find(feed.str()); found != trained.feeds.end())
    return found->second;
  // A feed has several names, such as a signature's key and its node's.
  bool isOnlyFeed = feeds.size() == 1 && feeds.front().name == feed && trained.feeds.size() == 1;
  return isOnlyFeed ? ArrayRef(trained.feeds.begin()->second) : ArrayRef<std::string>();
}

Error ColumnChooser::takeTrained(StringRef feed) {
  Error error = finder.addEach(finder.byFeed[feed], findTrained(feed));
  if (!error)
    return error;
  Message message = toMessages(std::move(error)).front();
  message.notes.push_back({Severity::Note,
                           "in training, '" + feed.str() + "' took " + quoteAll(findTrained(feed)) +
                               "; choose others with --column " + feed.str() + "=A,B,C",
                           options.trained.path});
  return make_error<LocatedError>(message);
}

Error ColumnChooser::takeChoice(const ColumnChoice &choice) {
  ColumnPositions &chosen = finder.byFeed[choice.feed];
  if (Error error = finder.addList(chosen, choice.columns))
    return error;
  // A pattern or a range has the order of the file, which need not be that of training.
  ArrayRef<std::string> names = findTrained(choice.feed);
  ColumnPositions trained;
  if (!errorToBool(finder.addEach(trained, names)) && trained != chosen &&
      std::ranges::is_permutation(trained, chosen)) {
    chosen = trained;
    report(Severity::Note,
           "'" + choice.feed + "' takes its columns in the order of training: " + quoteAll(names));
  }
  return Error::success();
}

Error ColumnChooser::chooseLabels() {
  StringRef name = options.labels;
  bool isDefault = name == DataOptions().labels;
  if (isDefault && options.needsLabels && !options.trained.labels.empty() &&
      all_of(options.trained.labels, [&](StringRef own) { return !finder.findAll(own).empty(); }))
    return takeTrained(name);
  if (isDefault && finder.findAll(name).empty())
    name = "label";
  if (!finder.findAll(name).empty())
    return finder.addOne(finder.byFeed[options.labels], name);
  if (!options.needsLabels)
    return Error::success();
  return fileError(table.path, "there is no column '" + options.labels + "' among " +
                                   quoteAll(table.names) +
                                   "; name the one with the labels, as in --labels '" +
                                   table.names.back() + "'");
}

Error ColumnChooser::chooseFeeds() {
  auto lacking = filter_to_vector(make_pointer_range(feeds),
                                  [&](const DataFeed *feed) { return lacks(feed->name); });
  SmallVector<StringRef> open;
  for (const DataFeed *feed : lacking) {
    const std::string &name = feed->name;
    bool isTrained = !findTrained(name).empty();
    if (!isTrained && (finder.findAll(name).empty() || lacking.size() == 1))
      open.push_back(name);
    else if (Error error = isTrained ? takeTrained(name) : finder.addOne(finder.byFeed[name], name))
      return error;
  }
  if (open.empty())
    return Error::success();
  ColumnPositions rest = finder.findRest();
  // If some feed was trained on named columns, it may be this one under another name.
  bool mayBeTrained = rest.size() > 1 && any_of(options.trained.feeds, [&](const auto &entry) {
                        return !containsBy(feeds, entry.first, &DataFeed::name);
                      });
  if (open.size() > 1 || rest.empty() || mayBeTrained)
    return fileError(table.path, "say which columns the feed '" + open.front() +
                                     "' takes, as in --column " + open.front() + "=FIRST..LAST");
  report(Severity::Note, "feeding '" + open.front() + "' from " + quoteAll(finder.namesOf(rest)) +
                             ", in this order; choose other columns with --column");
  finder.byFeed[open.front()] = rest;
  return Error::success();
}

Error ColumnChooser::choose(ArrayRef<ColumnChoice> choices, const Dataset *like) {
  for (const DataArray &array : like ? ArrayRef(like->arrays) : ArrayRef<DataArray>())
    if (lacks(array.name) && !array.columns.empty())
      if (Error error = finder.addEach(finder.byFeed[array.name],
                                       to_vector(make_second_range(array.columns))))
        return error;
  // The finder keeps references to the feeds' names, so these must be no copies.
  auto unchosen = filter_to_vector(make_pointer_range(choices),
                                   [&](const ColumnChoice *own) { return lacks(own->feed); });
  for (const ColumnChoice *choice : unchosen)
    if (Error error = takeChoice(*choice))
      return error;
  if (lacks(options.labels) && isLabels(options.labels))
    if (Error error = chooseLabels())
      return error;
  if (Error error = chooseFeeds())
    return error;
  if (!options.needsLabels && isLabels(options.labels))
    finder.byFeed.erase(options.labels);
  return Error::success();
}

/// The shape of a row of `count` columns. One size of the feed may be open.
static std::optional<IntVector> findRowShape(const PartialType &type, int64_t count) {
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

static Expected<DataArray> readFeed(const CellReader &cells, const ColumnFinder &finder,
                                    StringRef name, const PartialType &type, DType real) {
  const ColumnPositions &positions = finder.byFeed.find(name)->second;
  std::optional<IntVector> shape = findRowShape(type, std::ssize(positions));
  if (!shape)
    return fileError(finder.table.path,
                     formatv("the feed '{0}' takes {1}, which {2} columns do not fit: {3}; choose "
                             "them with --column {0}=FIRST..LAST or --column {0}=A,B,C",
                             name, type.str(), positions.size(),
                             quoteAll(finder.namesOf(positions))));
  shape->insert(shape->begin(), std::ssize(finder.table.rows));
  Expected<DataArray> array =
      cells.readNumbers(positions, type.dtype && !isFloat(*type.dtype) ? DType::I64 : real);
  if (array)
    array->values = array->values.reshaped(*shape);
  return array;
}

Expected<DataArray> ColumnChooser::readLabels(const CellReader &cells, DType real) {
  const std::vector<std::string> &classes =
      options.classes.empty() ? options.trained.classes : options.classes;
  Expected<DataArray> array = cells.readLabels(finder.byFeed[options.labels], classes, real);
  if (!array || array->classes.empty())
    return array;
  if (classes.empty())
    report(Severity::Note, "the classes are " + quoteAll(array->classes) +
                               ", in this order; choose another with --classes");
  data.layout.classes = array->classes;
  return array;
}

Error ColumnChooser::read() {
  ColumnPositions used;
  for (const ColumnPositions &positions : make_second_range(finder.byFeed))
    append_range(used, positions);
  Expected<CellReader> cells = CellReader::create(table, used, options.decimal);
  if (!cells)
    return cells.takeError();
  bool isWide = any_of(feeds, [](const DataFeed &feed) { return feed.type.dtype == DType::F64; });
  DType real = isWide ? DType::F64 : DType::F32;
  data.layout.feeds.clear();
  data.layout.labels.clear();
  for (const auto &[name, positions] : finder.byFeed) {
    const DataFeed *feed = std::ranges::find(feeds, name, &DataFeed::name);
    Expected<DataArray> array =
        isLabels(name) ? readLabels(*cells, real)
                       : readFeed(*cells, finder, name,
                                  feed == feeds.end() ? PartialType() : feed->type, real);
    if (!array)
      return array.takeError();
    data.arrays.emplace_back(std::move(*array)).name = name;
    if (table.hasHeader)
      (isLabels(name) ? data.layout.labels : data.layout.feeds[name.str()]) =
          finder.namesOf(positions);
  }
  return Error::success();
}

Error addColumns(Dataset &data, const CsvTable &table, ArrayRef<ColumnChoice> choices,
                 ArrayRef<DataFeed> feeds, const DataOptions &options, const Dataset *like,
                 const MessageHandler &onNote) {
  ColumnChooser chooser(data, table, feeds, options, onNote);
  if (Error error = chooser.choose(choices, like))
    return error;
  return chooser.read();
}

} // namespace ingot
