#include "compiler/frontends/tflite/VariableUses.h"

namespace ingot::tflite {

std::string variableNameOf(const FileNode &handle) {
  const auto &options = handle.options<schema::VarHandleOptions>();
  llvm::StringRef container = textOf(options.container()), name = textOf(options.shared_name());
  return (container + (container.empty() ? "" : "/") + (name.empty() ? "variable" : name)).str();
}

bool VariableSet::overlaps(const VariableSet &other) const {
  if (empty() || other.empty())
    return false;
  return mayBeAny || other.mayBeAny ||
         llvm::any_of(names, [&](const std::string &name) { return other.names.contains(name); });
}

void VariableUses::add(const FileNode &node) {
  if (node.op == "READ_VARIABLE" || node.op == "ASSIGN_VARIABLE") {
    VariableSet &set = node.op == "READ_VARIABLE" ? read : written;
    const FileNode *source =
        node.inputs.empty() || !node.inputs.front() ? nullptr : node.inputs.front()->producer;
    if (source && source->op == "VAR_HANDLE")
      set.names.insert(variableNameOf(*source));
    else
      set.mayBeAny = true;
  }
  if (node.op != "CALL_ONCE")
    for (const Subgraph *callee : node.callees)
      for (const FileNode &inner : callee->nodes)
        add(inner);
}

bool isEverWritten(const File &file, const std::string &variable) {
  VariableUses uses;
  for (const Subgraph &subgraph : file.subgraphs)
    if (subgraph.isEntry)
      for (const FileNode &node : subgraph.nodes)
        uses.add(node);
  return uses.written.mayBeAny || uses.written.names.contains(variable);
}

} // namespace ingot::tflite
