#include "compiler/frontends/Selection.h"

using llvm::StringRef;

namespace ingot {

std::optional<size_t> Selection::takeQualifier(StringRef &name) const {
  if (signatures.size() > 1)
    for (auto [index, key] : llvm::enumerate(signatures))
      if (name.consume_front(key + ":"))
        return index;
  return std::nullopt;
}

std::vector<std::string> Selection::names() const {
  std::vector<std::string> all = {gradientOf, jacobianOf, hessianOf, rowJacobianOf, rowHessianOf};
  for (const auto *list : {&fetches, &init, &step, &wrt})
    llvm::append_range(all, *list);
  for (const Feed &feed : feeds)
    if (!training || !training->isLabels(feed.name))
      all.push_back(feed.name);
  for (const ConstantFeed &constant : constants)
    all.push_back(constant.name);
  for (const auto &[feed, fetch] : states)
    if (!StringRef(feed).contains('*'))
      all.insert(all.end(), {feed, fetch});
  if (training)
    all.push_back(training->tensor);
  for (std::string &name : all)
    if (StringRef rest = name; takeQualifier(rest))
      name = rest.str();
  return all;
}

} // namespace ingot
