#include "compiler/view/Suggestion.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace mlir;

namespace ingot {

static std::string quoteForShell(StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char c) {
        return llvm::isAlnum(c) || StringRef("_-./:,=+@").contains(c);
      }))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

/// An identifier from the name of the model's file or folder.
static std::string suggestName(StringRef path) {
  std::string name = llvm::sys::path::filename(path.rtrim('/')).split('.').first.lower();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return !name.empty() && llvm::isAlpha(name.front()) ? name : "model";
}

/// `given` is what the user asked for, whose batch sizes stay open.
static std::string suggestFeed(const Feed &feed, ArrayRef<Feed> given) {
  if (!feed.shape)
    return feed.name + "=SHAPE";
  auto sizes = llvm::map_to_vector(
      *feed.shape, [](int64_t size) { return size < 0 ? "N" : std::to_string(size); });
  if (!sizes.empty() &&
      llvm::any_of(given, [&](const Feed &own) { return own.name == feed.name && hasBatch(own); }))
    sizes.front() = "?";
  return feed.name + "=" + llvm::join(sizes, ",");
}

static std::string spellCommand(const Selection &selection, ArrayRef<Feed> given, StringRef path,
                                StringRef checkpoint) {
  std::string command =
      "ingot compile " + quoteForShell(path) + " --name " + suggestName(path) + " -o out";
  auto add = [&](StringRef flag, ArrayRef<std::string> values) {
    for (const std::string &value : values)
      if (!value.empty())
        command += " " + flag.str() + (value.front() == '-' ? "=" : " ") + quoteForShell(value);
  };
  add("--checkpoint", checkpoint.str());
  add("--signature", selection.signature);
  add("--feed", llvm::map_to_vector(selection.feeds,
                                    [&](const Feed &feed) { return suggestFeed(feed, given); }));
  add("--fetch", selection.fetches);
  add("--init", selection.init);
  add("--step", selection.step);
  add("--grad", selection.gradientOf);
  add("--jacobian", selection.jacobianOf);
  add("--hessian", selection.hessianOf);
  add("--wrt", selection.wrt);
  return command;
}

/// The feeds that leave out all unsupported ops, such as those that decode a file. Nothing if there
/// are none, or one is a result or lies in a function.
static std::optional<std::vector<Feed>> findFeedsPastUnsupported(const Survey &survey) {
  std::set<Edge> cut;
  llvm::SetVector<const FlatNode *> needed;
  for (Edge result : survey.flat->results)
    needed.insert(result.node);
  for (size_t index = 0; index < needed.size(); ++index) {
    const FlatNode *node = needed[index];
    if (node->kind == NodeKind::Unsupported)
      return std::nullopt;
    if (node->next)
      needed.insert(node->next);
    needed.insert_range(node->controls);
    for (Edge input : node->inputs) {
      if (input.node->kind == NodeKind::Unsupported && input.node->name == input.node->def->name())
        cut.insert(input);
      else
        needed.insert(input.node);
    }
  }
  if (cut.empty())
    return std::nullopt;

  std::vector<Feed> feeds = survey.settled().feeds;
  llvm::StringSet<> neededFeeds;
  for (const FlatNode *node : needed)
    if (node->kind == NodeKind::Feed)
      neededFeeds.insert(survey.cut.feeds[node->number].name);
  llvm::erase_if(feeds, [&](const Feed &feed) { return !neededFeeds.contains(feed.name); });
  for (Edge edge : cut)
    feeds.push_back({tensorName({edge.node->def, edge.port}),
                     survey.declaredType({edge.node->def, edge.port}).shape});
  llvm::sort(feeds, [](const Feed &left, const Feed &right) { return left.name < right.name; });
  return feeds;
}

Suggestion suggestCommand(const Survey &survey, StringRef path, StringRef checkpoint) {
  Suggestion suggestion;
  Selection suggested = survey.settled();
  if (auto feeds =
          survey.flat && !survey.module ? findFeedsPastUnsupported(survey) : std::nullopt) {
    suggested.feeds = *feeds;
    suggestion.skipsUnsupported = true;
  }
  suggestion.hasOpenSizes =
      llvm::any_of(suggested.feeds, [](const Feed &feed) { return !isFullyKnown(feed.shape); });
  suggestion.command = spellCommand(suggested, survey.selection.feeds, path, checkpoint);
  return suggestion;
}

} // namespace ingot
