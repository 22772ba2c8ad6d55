#include "compiler/frontends/NameLookup.h"

#include "compiler/frontends/Wording.h"
#include "dialect/NodeNames.h"

using namespace mlir;

namespace ingot {

constexpr StringLiteral kDefaultSignature = "serving_default";

const std::pair<const std::string, Signature> *
findSignature(const std::map<std::string, Signature> &signatures, const std::string &key) {
  if (key.empty() && signatures.size() == 1)
    return &*signatures.begin();
  auto found = signatures.find(key.empty() ? kDefaultSignature.str() : key);
  return found == signatures.end() ? nullptr : &*found;
}

NameLookup::NameLookup(MLIRContext &context, const Model &model, const Selection &selection)
    : context(context), model(model), selection(selection) {
  std::vector<std::string> keys = selection.signatures;
  if (keys.empty())
    keys.emplace_back();
  for (const std::string &key : keys) {
    const auto *found = findSignature(model.signatures, key);
    if (!found && !key.empty())
      fail() << "there is no signature '" << key << "'; the model has "
             << (model.signatures.empty() || model.signatures.contains("") ? "none"
                                                                           : listSignatures());
    else if (found && llvm::is_contained(llvm::make_first_range(signatures), found->first))
      fail() << "--signature names '" << found->first << "' twice";
    else if (found)
      signatures.emplace_back(*found);
  }
  if (signatures.empty())
    signatures.emplace_back();
}

InFlightDiagnostic NameLookup::fail() {
  hasFailed = true;
  return emitFileError(context, model.path);
}

std::string NameLookup::listSignatures() const {
  return quoteAll(llvm::to_vector(llvm::make_first_range(model.signatures)));
}

void NameLookup::reportUnknown(StringRef name, StringRef role) {
  std::vector<StringRef> candidates;
  for (const auto &[key, signature] : signatures) {
    llvm::append_range(candidates, llvm::make_first_range(signature.inputs));
    llvm::append_range(candidates, llvm::make_first_range(signature.outputs));
  }
  for (const GraphNode &node : model.graph.nodes) {
    candidates.push_back(node.name);
    llvm::append_range(candidates, node.outputNames);
  }
  InFlightDiagnostic error = fail() << "there is no '" << name << "' to " << role;
  if (std::vector<std::string> nearest = findNearest(name, candidates); !nearest.empty())
    error << "; did you mean " << quoteAll(nearest, "or") << "?";
  else
    error << "; `ingot inspect` lists the model's inputs and outputs";
  if (selection.training && role == "feed")
    error.attachNote() << "an array of --data feeds the tensor of its own name, or '"
                       << selection.training->labels << "'; pair others with --array FEED=ARRAY";
  if (lacksSignature())
    error.attachNote() << "to use the keys of one of " << listSignatures()
                       << ", name it with --signature";
}

/// Also takes a node's name as messages show it, if only one has that.
static std::optional<GraphTensor> findTensor(const Graph &graph, StringRef name) {
  if (std::optional<GraphTensor> found = graph.find(name))
    return found;
  StringRef node = name.rsplit(':').first;
  auto matches =
      llvm::filter_to_vector(llvm::make_pointer_range(graph.nodes),
                             [&](const GraphNode *own) { return shortName(own->name) == node; });
  if (matches.size() != 1)
    return std::nullopt;
  return graph.find((matches.front()->name + name.drop_front(node.size())).str());
}

std::vector<NameLookup::Match> NameLookup::findAll(StringRef name, StringRef role, Side side) {
  auto scope = llvm::to_vector(llvm::seq(signatures.size()));
  std::optional<size_t> qualifier = selection.takeQualifier(name);
  if (qualifier)
    scope = {*qualifier};

  std::vector<Match> matches;
  auto add = [&](size_t signature, StringRef tensor, bool isKey) {
    std::optional<GraphTensor> found = findTensor(model.graph, tensor);
    if (found)
      matches.push_back({{name.str(), *found}, signature, isKey, qualifier.has_value()});
    else
      reportUnknown(tensor, role);
    return found.has_value();
  };
  for (bool isInput : {side == Side::Inputs, side != Side::Inputs}) {
    for (size_t index : scope) {
      const Signature &signature = signatures[index].second;
      for (const auto &[key, tensor] : isInput ? signature.inputs : signature.outputs)
        if (key == name && !add(index, tensor, /*isKey=*/true))
          return {};
    }
    if (!matches.empty())
      return matches;
  }
  for (size_t index : scope)
    if (!add(index, name, /*isKey=*/false))
      break;
  return matches;
}

NamedTensor NameLookup::find(StringRef name, StringRef role, Side side) {
  std::vector<Match> matches = findAll(name, role, side);
  return matches.empty() ? NamedTensor{name.str()} : static_cast<NamedTensor &>(matches.front());
}

} // namespace ingot
