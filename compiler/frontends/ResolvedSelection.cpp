#include "compiler/frontends/ResolvedSelection.h"

#include "compiler/frontends/FeedResolver.h"
#include "compiler/frontends/Wording.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;

namespace ingot {
namespace {

using Side = NameLookup::Side;
/// The fetches of each selected signature.
using FetchLists = std::vector<std::vector<NamedTensor>>;

class Resolver {
public:
  Resolver(MLIRContext &context, const Model &model, const Selection &selection)
      : context(context), model(model), selection(selection), names(context, model, selection) {}

  FailureOr<ResolvedSelection> find();

private:
  std::vector<NamedTensor> lookUpAll(ArrayRef<std::string> list, StringRef role, Side side);
  /// With `keepsQualifier`, a fetch is named as it was written.
  FetchLists lookUpFetches(ArrayRef<std::string> list, bool keepsQualifier);
  std::vector<NamedTensor> findSinks() const;
  std::vector<NamedTensor> findDefaultFetches(size_t signature, ArrayRef<NamedTensor> states);
  void findFetches();
  void findDerivatives();
  void checkCombination();

  MLIRContext &context;
  const Model &model;
  const Selection &selection;
  NameLookup names;
  ResolvedSelection selected;
};

std::vector<NamedTensor> Resolver::lookUpAll(ArrayRef<std::string> list, StringRef role,
                                             Side side) {
  std::vector<NamedTensor> tensors;
  for (const std::string &name : list)
    tensors.push_back(names.find(name, role, side));
  return tensors;
}

FetchLists Resolver::lookUpFetches(ArrayRef<std::string> list, bool keepsQualifier) {
  FetchLists fetches(names.signatures.size());
  for (const std::string &name : list) {
    for (const NameLookup::Match &match : names.findAll(name, "fetch", Side::Outputs)) {
      if (names.hasSeveral() && !match.isKey && !match.isQualified) {
        names.fail() << "'" << name << "' is no key of a signature; say which one computes it, as "
                     << "in '" << names.signatures.front().first << ":" << name << "'";
        break;
      }
      fetches[match.signature].push_back({keepsQualifier ? name : match.name, match.tensor});
    }
  }
  return fetches;
}

std::vector<NamedTensor> Resolver::findSinks() const {
  DenseSet<const GraphNode *> used;
  for (const GraphNode &node : model.graph.nodes) {
    for (GraphTensor input : node.inputs)
      used.insert(input.node);
    used.insert_range(node.controls);
  }
  using enum NodeRole;
  std::vector<NamedTensor> sinks;
  for (const GraphNode &node : model.graph.nodes)
    if (!used.contains(&node) && node.mayBeResult &&
        !llvm::is_contained({Input, OptionalInput, Constant, Variable}, node.role))
      sinks.push_back({GraphTensor{&node}.name(), {&node}});
  return sinks;
}

std::vector<NamedTensor> Resolver::findDefaultFetches(size_t index, ArrayRef<NamedTensor> states) {
  if (names.lacksSignature()) {
    names.fail() << "the model has the signatures " << names.listSignatures()
                 << "; choose one with --signature";
    return {};
  }
  const auto &[key, signature] = names.signatures[index];
  std::vector<NamedTensor> fetches;
  for (const std::string &output : llvm::make_first_range(signature.outputs))
    fetches.push_back(
        names.find(names.hasSeveral() ? key + ":" + output : output, "fetch", Side::Outputs));
  if (signature.outputs.empty() && !names.hasSeveral())
    fetches = findSinks();
  llvm::erase_if(fetches, [&](const NamedTensor &fetch) {
    return containsBy(states, fetch.tensor, &NamedTensor::tensor);
  });
  if (fetches.empty() && states.empty())
    names.fail() << "nothing in the graph looks like a result; name one with --fetch";
  // Several signatures are asked for as they are.
  if (fetches.empty() || names.hasSeveral())
    return fetches;
  std::string list = quoteAll(llvm::map_to_vector(fetches, std::mem_fn(&NamedTensor::name)));
  emitNote(context, "fetching " + list +
                        (signature.outputs.empty() ? ", which nothing else in the graph uses"
                         : key.empty()             ? ", as the model declares"
                                                   : " of the signature '" + key + "'") +
                        "; choose others with --fetch");
  return fetches;
}

/// The results that are state come last in each function.
void Resolver::findFetches() {
  FetchLists listed = lookUpFetches(selection.fetches, /*keepsQualifier=*/false);
  FetchLists states =
      lookUpFetches(llvm::map_to_vector(selected.states, std::mem_fn(&StatePair::fetch)),
                    /*keepsQualifier=*/true);
  bool asksForOthers =
      !selected.runTensors().empty() || !selected.init.empty() || !selected.step.empty();
  bool hasDefaults = selection.training ? !selected.loss : names.hasSeveral() || !asksForOthers;
  for (auto [index, fetches] : llvm::enumerate(listed)) {
    if (fetches.empty() && selected.loss)
      fetches = {*selected.loss};
    else if (fetches.empty() && hasDefaults && !names.hasFailed)
      fetches = findDefaultFetches(index, states[index]);
    for (const NamedTensor &state : states[index]) {
      StringRef name = state.name;
      selection.takeQualifier(name);
      llvm::erase_if(fetches, [&](const NamedTensor &fetch) { return fetch.name == name; });
    }
    llvm::append_range(fetches, states[index]);
    llvm::append_range(selected.fetches, fetches);
    if (names.hasSeveral())
      selected.signatures.push_back({names.signatures[index].first, fetches});
  }
  if (selection.training && !selected.loss && !names.hasFailed)
    selected.loss = selected.fetches.front();
}

void Resolver::findDerivatives() {
  selected.wrt = lookUpAll(selection.wrt, "differentiate by", Side::Inputs);
  auto lookUpOf = [&](const std::string &name) -> std::optional<NamedTensor> {
    return name.empty() ? std::nullopt
                        : std::optional(names.find(name, "differentiate", Side::Outputs));
  };
  selected.gradientOf = lookUpOf(selection.gradientOf);
  selected.jacobianOf = lookUpOf(selection.jacobianOf);
  selected.hessianOf = lookUpOf(selection.hessianOf);
  selected.rowJacobianOf = lookUpOf(selection.rowJacobianOf);
  selected.rowHessianOf = lookUpOf(selection.rowHessianOf);
}

void Resolver::checkCombination() {
  if (names.hasSeveral() && (selection.training || !selection.wrt.empty()))
    names.fail() << "derivatives and training need a single --signature";
  for (auto [key, nodes] : {std::pair{"init", &selection.init}, {"step", &selection.step}})
    if (names.hasSeveral() && !nodes->empty() && llvm::is_contained(selection.signatures, key))
      names.fail() << "the signature '" << key << "' and --" << key << " would both be NAME_"
                   << key;
  if (selection.training && !selection.states.empty())
    names.fail() << "--state does not go with --loss: the examples of a step are independent";
}

FailureOr<ResolvedSelection> Resolver::find() {
  checkCombination();
  if (names.hasFailed)
    return failure();
  resolveFeeds(context, model, selection, names, selected);
  selected.training = selection.training;
  selected.variables = selection.variables;
  selected.ignoresCustomGradients = selection.ignoresCustomGradients;
  selected.maxIterations = selection.maxIterations;
  selected.maxSize = selection.maxSize;
  selected.init = lookUpAll(selection.init, "run as --init", Side::Inputs);
  selected.step = lookUpAll(selection.step, "run as --step", Side::Inputs);
  findDerivatives();
  if (selection.training && !selection.training->tensor.empty())
    selected.loss = names.find(selection.training->tensor, "train on", Side::Outputs);
  findFetches();
  return names.hasFailed ? FailureOr<ResolvedSelection>() : std::move(selected);
}

} // namespace

std::vector<RunFunction> ResolvedSelection::runFunctions() const {
  return signatures.empty() ? std::vector<RunFunction>{{"run", fetches}} : signatures;
}

std::vector<NamedTensor> ResolvedSelection::runTensors(const RunFunction &function) const {
  std::vector<NamedTensor> tensors = function.fetches;
  for (const std::optional<NamedTensor> &of :
       {gradientOf, jacobianOf, hessianOf, rowJacobianOf, rowHessianOf})
    if (of)
      tensors.push_back(*of);
  llvm::append_range(tensors, wrt);
  return tensors;
}

FailureOr<ResolvedSelection> resolveSelection(MLIRContext &context, const Model &model,
                                              const Selection &selection) {
  return Resolver(context, model, selection).find();
}

} // namespace ingot
