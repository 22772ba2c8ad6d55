#include "tools/ingot/SizeFlags.h"

#include "codegen/Identifiers.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Wording.h"
#include "dialect/Sizes.h"

using llvm::Error;
using llvm::StringRef;

namespace ingot {

std::optional<Shape> parseShape(StringRef text) {
  if (text.starts_with("[") && text.ends_with("]"))
    text = text.drop_front().drop_back();
  Shape shape;
  if (text.empty())
    return shape;
  for (StringRef word : llvm::split(text, ',')) {
    word = word.trim();
    if (int64_t size = 0; !word.getAsInteger(10, size) && size >= 0)
      shape.push_back(size);
    else if (shape.empty() && word == "?")
      shape.push_back(-1);
    else if (isIdentifier(word))
      shape.push_back(Dim::unbounded(word));
    else
      return std::nullopt;
  }
  return shape;
}

/// A size that a call gives is a parameter of a C function.
static bool suitsC(StringRef name) {
  // Only a reserved word grows.
  return isIdentifier(name) && toIdentifier(name).size() <= name.size();
}

Error SizeFlags::parse(Selection &selection) const {
  llvm::StringSet<> seen;
  for (StringRef flag : flags) {
    auto fail = [&](const llvm::Twine &why) { return usageError("--size " + flag + ": " + why); };
    auto [name, bounds] = flag.rsplit('=');
    auto [first, last] = bounds.split("..");
    int64_t lowest = 0, highest = 0;
    if (name.empty() || first.getAsInteger(10, lowest) ||
        (bounds.contains("..") ? last : first).getAsInteger(10, highest))
      return fail("write NAME=LOWEST..HIGHEST, such as length=1..512, or NAME=N for a fixed size");
    if (lowest < 0 || highest > kMaxElements)
      return fail("a size lies between 0 and " + llvm::Twine(kMaxElements));
    if (lowest > highest)
      return fail("the lower bound comes first");
    if (!seen.insert(name).second)
      return usageError("--size gives '" + name + "' twice");
    if (lowest == highest)
      selection.fixedSizes[name] = lowest;
    else if (suitsC(name))
      selection.sizes.push_back(Dim::named(name, lowest, highest));
    else
      return fail("C cannot take '" + name +
                  "' as the name of a parameter; give the axis another " + "with --feed");
  }
  return Error::success();
}

static Error checkInput(const Feed &feed, Ints shape, SizeValues &values) {
  Shape pattern = *feed.shape;
  if (hasBatch(feed) && !shape.empty())
    pattern.front() = shape.front();
  if (!llvm::equal(pattern, shape,
                   [](const Dim &size, int64_t own) { return !size.isFixed() || size == own; }))
    return makeError("the input '" + feed.name + "' has the shape " + toString(shape) +
                     ", but --feed says " + toString(*feed.shape));
  return bindSizes(feed.name, pattern, shape, values);
}

Error SizeFlags::bind(Selection &selection, const llvm::StringMap<Array> &inputs) {
  auto findGiven = [&](StringRef name) {
    return std::ranges::find(selection.sizes, name, &Dim::name);
  };
  for (Feed &feed : selection.feeds) {
    auto input = inputs.find(feed.name);
    if (input == inputs.end() || !feed.shape)
      continue;
    for (auto [size, own] : llvm::zip(*feed.shape, input->second.shape()))
      if (!size.isFixed() && findGiven(size.name()) == selection.sizes.end())
        selection.fixedSizes.try_emplace(size.name(), own);
  }

  SizeValues values;
  for (Feed &feed : selection.feeds) {
    auto input = inputs.find(feed.name);
    if (!feed.shape) {
      feed.isExample = input != inputs.end();
      if (feed.isExample)
        feed.shape = toShape(input->second.shape());
      continue;
    }
    for (Dim &size : *feed.shape) {
      if (size.isFixed())
        continue;
      std::string name = size.name().str();
      used.insert(name);
      if (const Dim *given = findGiven(name); given != selection.sizes.end())
        size = *given;
      else if (selection.fixedSizes.contains(name))
        size = selection.fixedSizes.at(name);
      else if (input == inputs.end())
        return usageError("the size '" + name + "' of the feed '" + feed.name +
                          "' has no bounds; add --size " + name + "=1..MAX, or --size " + name +
                          "=N to fix it");
    }
    if (input != inputs.end())
      if (Error error = checkInput(feed, input->second.shape(), values))
        return error;
  }
  if (llvm::any_of(selection.feeds, hasBatch) && findGiven("batch") != selection.sizes.end())
    return usageError("the size of '?' is called 'batch' already; give the other one another name");
  return Error::success();
}

Error SizeFlags::checkUsed(const Model &model) const {
  if (flags.empty())
    return Error::success();
  llvm::StringSet<> known = used;
  for (const GraphNode &node : model.graph.nodes)
    if (node.isInput())
      known.insert_range(node.declaredType(0).sizeNames);
  for (StringRef flag : flags) {
    StringRef name = flag.rsplit('=').first;
    if (known.contains(name))
      continue;
    std::vector<std::string> nearest = findNearest(name, llvm::to_vector(known.keys()));
    return usageError("--size " + flag + ": no feed has a size of that name; " +
                      (nearest.empty() ? "put it in a shape, as in --feed x=1," + name.str()
                                       : "did you mean " + quoteAll(nearest, "or") + "?"));
  }
  return Error::success();
}

} // namespace ingot
