#include "compiler/frontends/import/UnsupportedOps.h"

#include "compiler/frontends/Wording.h"

using namespace mlir;

namespace ingot {

void UnsupportedOps::add(StringRef op, StringRef node, Location location) {
  if (!seen.insert(node).second)
    return;
  if (auto [entry, isNew] = nodesByOp.try_emplace(op, Nodes{location}); !isNew)
    entry->second.others.push_back(node.str());
}

void UnsupportedOps::report(function_ref<void(StringRef, InFlightDiagnostic &)> explain,
                            StringRef advice) const {
  for (const auto &[op, nodes] : nodesByOp) {
    InFlightDiagnostic error = emitError(nodes.first, "has an op that is not supported");
    if (!nodes.others.empty())
      error << (nodes.others.size() == 1 ? "; so has " : "; so have ") << quoteAll(nodes.others);
    if (explain)
      explain(op, error);
    if (op == nodesByOp.back().first)
      error.attachNote() << advice;
  }
}

} // namespace ingot
