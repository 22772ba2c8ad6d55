#include "compiler/frontends/tensorflow/TfcompileConfig.h"

#include "compiler/files/InputFile.h"
#include "compiler/files/Text.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"
#include "compiler/frontends/tensorflow/formats/tfcompile.pb.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace ingot {
namespace {

using Config = proto::TfcompileConfig;

Expected<Config> parse(StringRef path) {
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  std::string storage;
  std::optional<StringRef> text = decodeText((*file)->getBuffer(), storage);
  if (!text)
    return fileError(path, "this is not text; --config takes tfcompile's config.pbtxt");
  Config config;
  GraphDefModel holder;
  holder.path = path;
  if (Error error = parseTextProto(*text, config, holder))
    return error;
  if (config.fetch().empty())
    return fileError(path, "there is no 'fetch'; --config takes tfcompile's config.pbtxt");
  return config;
}

std::string nameOf(const Config::TensorId &id) {
  return id.node_name() + (id.output_index() == 0 ? "" : ":" + std::to_string(id.output_index()));
}

/// tfcompile takes a shape that is left out for a scalar's.
template <typename Message>
Expected<Feed> toFeed(StringRef path, const std::string &name, const Message &message) {
  Feed feed{name, Shape(), toDType(message.type())};
  for (const proto::TensorShapeProto::Dim &dim : message.shape().dim())
    feed.shape->push_back(dim.size());
  if (std::optional<std::string> problem = findShapeProblem(*feed.shape))
    return fileError(path, "'" + name + "' " + *problem);
  if (message.type() != proto::DT_INVALID && !feed.dtype)
    return fileError(path, "'" + name + "' has a type that is not a real number or a boolean");
  return feed;
}

} // namespace

Error readTfcompileConfig(StringRef path, Selection &selection, ShortNames &names) {
  Expected<Config> config = parse(path);
  if (!config)
    return config.takeError();
  for (auto [index, tensor] : llvm::enumerate(config->feed())) {
    Expected<Feed> feed = toFeed(path, nameOf(tensor.id()), tensor);
    if (!feed)
      return feed.takeError();
    selection.feeds.insert(selection.feeds.begin() + static_cast<ptrdiff_t>(index), *feed);
    names.feeds.push_back(tensor.name());
  }
  for (auto [index, tensor] : llvm::enumerate(config->fetch())) {
    selection.fetches.insert(selection.fetches.begin() + static_cast<ptrdiff_t>(index),
                             nameOf(tensor.id()));
    names.fetches.push_back(tensor.name());
  }
  for (const Config::Variable &variable : config->variable()) {
    const std::string &node = variable.node_name();
    Expected<Feed> state = toFeed(path, node, variable);
    if (!state)
      return state.takeError();
    selection.variables.push_back(*state);
    names.variables.push_back(
        {node, variable.name().empty() ? node : variable.name(), variable.readonly()});
  }
  return Error::success();
}

} // namespace ingot
