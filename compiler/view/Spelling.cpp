#include "compiler/view/Spelling.h"

#include "compiler/frontends/PartialType.h"
#include "compiler/frontends/Wording.h"

#include "llvm/Support/Path.h"

using namespace mlir;

namespace ingot {

/// An identifier from the name of the model's file or folder.
static std::string suggestName(StringRef path) {
  std::string name = llvm::sys::path::filename(path.rtrim('/')).split('.').first.lower();
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  // The header's own types are named after ingot.
  return !name.empty() && llvm::isAlpha(name.front()) && name != "ingot" ? name : "model";
}

std::string spellFeed(const Feed &feed, ArrayRef<Feed> given) {
  if (!feed.shape)
    return feed.name + "=SHAPE";
  auto sizes = llvm::map_to_vector(
      *feed.shape, [](const Dim &size) { return isOpen(size) ? "N" : toString(size); });
  if (!sizes.empty() &&
      llvm::any_of(given, [&](const Feed &own) { return own.name == feed.name && hasBatch(own); }))
    sizes.front() = "?";
  return feed.name + "=" + llvm::join(sizes, ",");
}

std::string spellBounds(const Dim &size) {
  return llvm::formatv("{0}={1}..{2}", size.name(), size.lowest(), size.highest());
}

std::string spellCommand(const Selection &selection, ArrayRef<Feed> given, StringRef path,
                         StringRef checkpoint) {
  std::string command = "ingot compile " +
                        quoteForShell((path.starts_with("-") ? "./" : "") + path.str()) +
                        " --name " + suggestName(path) + " -o out";
  auto add = [&](StringRef flag, ArrayRef<std::string> values) {
    for (const std::string &value : values)
      if (!value.empty())
        command += " " + flag.str() + (value.front() == '-' ? "=" : " ") + quoteForShell(value);
  };
  add("--checkpoint", checkpoint.str());
  add("--signature", selection.signatures);
  for (const Feed &feed : selection.feeds) {
    // Only an example can tell a type that the graph does not.
    if (feed.dtype)
      add("--feed", spellFeed(feed, given));
    else
      add("--input", feed.name + "=FILE.npy");
  }
  for (const Dim &size : selection.sizes)
    add("--size", spellBounds(size));
  if (selection.maxSize != Selection().maxSize)
    add("--max-size", std::to_string(selection.maxSize));
  for (const ConstantFeed &constant : selection.constants)
    add("--constant", constant.name + "=" + constant.spelling);
  add("--fetch", selection.fetches);
  for (const StatePair &state : selection.states)
    add("--state", state.feed + "=" + state.fetch);
  add("--init", selection.init);
  add("--step", selection.step);
  add("--grad", selection.gradientOf);
  add("--jacobian", selection.jacobianOf);
  add("--hessian", selection.hessianOf);
  add("--row-jacobian", selection.rowJacobianOf);
  add("--row-hessian", selection.rowHessianOf);
  add("--wrt", selection.wrt);
  return command + (selection.ignoresCustomGradients ? " --ignore-custom-gradients" : "");
}

} // namespace ingot
