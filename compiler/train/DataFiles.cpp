#include "compiler/train/DataFiles.h"

#include "compiler/files/InputFile.h"
#include "compiler/files/Npy.h"
#include "compiler/files/Paths.h"
#include "compiler/frontends/Wording.h"
#include "compiler/train/Columns.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ingot {
namespace {

bool isArchive(StringRef path) {
  if (path.ends_with_insensitive(".npz") || path.ends_with_insensitive(".csv"))
    return path.ends_with_insensitive(".npz");
  // Looking into a pipe would take its first bytes from the reader.
  if (!sys::fs::is_regular_file(path))
    return true;
  auto file = expectedToOptional(readFile(path));
  return !file || (*file)->getBuffer().starts_with("PK\3\4");
}

class DataReader {
public:
  DataReader(const DataOptions &options, ArrayRef<DataFeed> feeds, const MessageHandler &onNote)
      : options(options), feeds(feeds), onNote(onNote) {}

  Expected<Dataset> read(const Dataset *like);

private:
  Error addFile(StringRef text);
  Error addNpy(StringRef text);
  Error choose();
  Error checkRows() const;

  const DataOptions &options;
  ArrayRef<DataFeed> feeds;
  const MessageHandler &onNote;
  Dataset data;
  std::optional<CsvTable> table;
  std::vector<ColumnChoice> columns;
};

Error DataReader::addNpy(StringRef text) {
  auto [name, path] = text.split('=');
  if (path.empty() || sys::fs::exists(text)) {
    path = text;
    name = sys::path::stem(text);
    if (options.files.size() == 1 && feeds.size() == 1 && options.choices.empty())
      name = feeds.front().name;
  }
  Expected<Array> values = mapNpy(path);
  if (!values)
    return values.takeError();
  data.arrays.push_back({name.str(), *values, path.str()});
  return Error::success();
}

Error DataReader::addFile(StringRef text) {
  std::string extension = extensionOf(text);
  if (extension == ".npy")
    return addNpy(text);
  if (is_contained({".xlsx", ".xls", ".ods", ".parquet"}, StringRef(extension)))
    return fileError(text, "ingot does not read " + extension + " files; save it as CSV");
  if (!isArchive(text))
    return table ? fileError(text, "only one file can be a table; join it with " + table->path)
                 : CsvTable::read(text, onNote).moveInto(table);
  Expected<std::vector<NamedArray>> members = readNpz(text);
  if (!members)
    return members.takeError();
  for (const auto &[name, values] : *members)
    data.arrays.push_back({name, values, text.str(), name});
  return Error::success();
}

Error DataReader::choose() {
  std::vector<DataArray> chosen;
  std::vector<std::string> sources;
  for (StringRef choice : options.choices) {
    auto [feed, name] = table ? choice.split('=') : choice.rsplit('=');
    name = name.empty() ? feed : name;
    if (const DataArray *array = data.find(name)) {
      chosen.emplace_back(*array).name = feed;
      sources.push_back(name.str());
    } else if (table) {
      columns.push_back({feed.str(), name.str()});
    } else {
      return fileError(options.files.back(),
                       "there is no array '" + name + "', only " +
                           quoteAll(map_to_vector(data.arrays, std::mem_fn(&DataArray::name))));
    }
  }
  // An archive may hold more than is wanted, but a single array was named for a reason.
  for (const DataArray &array : data.arrays)
    if (sources.empty() || (array.member.empty() && !is_contained(sources, array.name)))
      chosen.push_back(array);
  data.arrays = std::move(chosen);
  return Error::success();
}

Error DataReader::checkRows() const {
  if (data.arrays.empty())
    return fileError(options.files.back(), "there are no arrays in it");
  const DataArray &first = data.arrays.front();
  for (const DataArray &array : data.arrays) {
    Ints shape = array.values.shape();
    if (shape.empty() || shape.front() == 0)
      return fileError(array.path, "'" + array.name + "' has the shape " + toString(shape) +
                                       ", but needs a row for each example");
    if (shape.front() != first.values.shape().front())
      return fileError(array.path, "'" + array.name + "' has " + Twine(shape.front()) +
                                       " rows and '" + first.name + "' has " +
                                       Twine(first.values.shape().front()) +
                                       "; choose the arrays that belong together with --array");
    if (data.find(array.name) != &array)
      return fileError(array.path, "this is a second array for '" + array.name + "'");
  }
  return Error::success();
}

Expected<Dataset> DataReader::read(const Dataset *like) {
  const std::vector<std::string> &known = options.trained.classes;
  if (options.classes != known && std::ranges::is_permutation(options.classes, known))
    return fileError(options.trained.path,
                     "--classes has another order than in training, where they were " +
                         quoteAll(known));
  data.layout = options.trained;
  for (const std::string &file : options.files)
    if (Error error = addFile(file))
      return error;
  if (Error error = choose())
    return error;
  if (table)
    if (Error error = addColumns(data, *table, columns, feeds, options, like, onNote))
      return error;
  if (Error error = checkRows())
    return error;
  append_range(data.rows, seq(data.arrays.front().values.shape().front()));
  data.constants = options.constants;
  return std::move(data);
}

} // namespace

Expected<Dataset> readDataset(const DataOptions &options, ArrayRef<DataFeed> feeds,
                              const MessageHandler &onNote, const Dataset *like) {
  return DataReader(options, feeds, onNote).read(like);
}

} // namespace ingot
