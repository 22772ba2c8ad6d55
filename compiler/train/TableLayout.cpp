#include "compiler/train/TableLayout.h"

#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/frontends/Model.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ingot {

constexpr int64_t kVersion = 1;

static std::string fileOf(StringRef weights) {
  // A checkpoint may be named by its file, too.
  if (!weights.consume_back(".npz"))
    weights.consume_back(".index");
  return (weights + (weights.ends_with("/") ? "variables/variables" : "") + ".columns.json").str();
}

Expected<TableLayout> TableLayout::read(StringRef weights) {
  TableLayout layout{.path = fileOf(weights)};
  if (!sys::fs::exists(layout.path))
    return TableLayout();
  auto file = readFile(layout.path);
  Expected<json::Value> value = file ? json::parse((*file)->getBuffer()) : file.takeError();
  if (!value)
    return inFile(layout.path, value.takeError());
  json::Path::Root root;
  json::ObjectMapper fields(*value, root);
  int64_t version = 0;
  if (fields && fields.map("version", version) && version > kVersion)
    return fileError(layout.path, "this file is from a later release of ingot");
  if (version == 0 || !fields.map("feeds", layout.feeds) || !fields.map("labels", layout.labels) ||
      !fields.map("classes", layout.classes))
    return inFile(layout.path, root.getError());
  return layout;
}

Expected<TableLayout> TableLayout::read(const Model &model) {
  Expected<TableLayout> layout = model.checkpoint.empty() ? TableLayout() : read(model.checkpoint);
  return layout && layout->empty() ? read(model.path) : std::move(layout);
}

Error TableLayout::write(StringRef weights) const {
  std::string file = fileOf(weights);
  if (empty()) {
    std::error_code code = sys::fs::exists(file) ? sys::fs::remove(file) : std::error_code();
    return code ? fileError(file, "cannot remove the file: " + code.message()) : Error::success();
  }
  json::Object byFeed;
  for (const auto &[feed, columns] : feeds)
    byFeed[feed] = columns;
  json::Value fields = json::Object{{"version", kVersion},
                                    {"feeds", std::move(byFeed)},
                                    {"labels", labels},
                                    {"classes", classes}};
  return writeFile(file, formatv("{0:2}\n", fields).str());
}

} // namespace ingot
