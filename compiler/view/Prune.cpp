#include "compiler/view/Prune.h"

#include "llvm/ADT/StringSet.h"

#include <set>

using namespace mlir;

namespace ingot {
namespace {

using Attributes = google::protobuf::Map<std::string, proto::AttrValue>;

class Pruner {
public:
  explicit Pruner(const Survey &survey);
  llvm::Expected<proto::GraphDef> run();

private:
  void mark(Port root);
  /// The name nearest to `wanted` that TensorFlow accepts and that nothing has yet.
  std::string claim(StringRef wanted);
  void chooseNames();
  proto::NodeDef &add(StringRef name, StringRef op, ArrayRef<std::string> inputs);
  /// Nothing for a control edge from a node that a feed replaces.
  std::optional<std::string> rename(StringRef input) const;
  std::string nameOf(Port port) const;

  void addFeed(const FedPort &feed);
  void addKey(const NamedPort &fetch);
  void copy(const proto::NodeDef &node);
  llvm::Error freeze(const proto::NodeDef &variable);
  bool isFrozen(const proto::NodeDef &node) const;
  void copyFunctions();

  const Survey &survey;
  bool changesVariables = false;
  std::set<Port> feeds;
  DenseSet<const proto::NodeDef *> kept;
  /// Resource variables that something other than a ReadVariableOp takes.
  DenseSet<const proto::NodeDef *> sharedHandles;
  std::map<Port, std::string> feedNames;
  DenseMap<const proto::NodeDef *, std::string> names;
  DenseMap<const NamedPort *, std::string> keyNames;
  llvm::StringSet<> taken;
  proto::GraphDef graph;
};

} // namespace

static bool isValidName(StringRef name) {
  return !name.empty() && (llvm::isAlnum(name.front()) || name.front() == '.') &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || StringRef("_./>-").contains(c); });
}

static void setType(proto::NodeDef &node, const std::string &name, proto::DataType type) {
  (*node.mutable_attr())[name].set_type(type);
}

Pruner::Pruner(const Survey &survey) : survey(survey) {
  for (const FedPort &feed : survey.cut.feeds)
    feeds.insert(feed.port);
  changesVariables =
      llvm::any_of(survey.flat->nodes, [](const FlatNode *node) { return node->writesInput(0); });
}

void Pruner::mark(Port root) {
  std::vector<Port> pending = {root};
  while (!pending.empty()) {
    Port port = pending.back();
    pending.pop_back();
    if (feeds.contains(port)) {
      feedNames.try_emplace(port);
      continue;
    }
    if (!kept.insert(port.node).second)
      continue;
    for (StringRef input : port.node->input()) {
      bool isControl = input.consume_front("^");
      std::optional<Port> from = survey.source.nodes.findPort(input);
      if (!from || (isControl && feeds.contains(*from)))
        continue;
      pending.push_back(*from);
      if (!isControl && from->node->op() == "VarHandleOp" && port.node->op() != "ReadVariableOp")
        sharedHandles.insert(from->node);
    }
  }
}

std::string Pruner::claim(StringRef wanted) {
  std::string base = wanted.str();
  std::ranges::replace_if(base, [](char c) { return !isValidName(std::string{'n', c}); }, '_');
  if (!isValidName(base))
    base.insert(0, "n");
  std::string name = base;
  // Starting from the count keeps many clashes from taking quadratic time.
  for (size_t suffix = taken.size(); !taken.insert(name).second; ++suffix)
    name = base + "_" + std::to_string(suffix);
  return name;
}

void Pruner::chooseNames() {
  // A signature's key hides a node of the same name, as it does on the command line.
  auto claimKey = [&](const NamedPort &tensor) {
    if (survey.source.nodes.findPort(tensor.name) != tensor.port)
      keyNames[&tensor] = claim(tensor.name);
  };
  llvm::for_each(survey.cut.feeds, claimKey);
  llvm::for_each(survey.cut.fetches, claimKey);

  // Names that are valid already come next, so that none of them changes.
  for (bool isValid : {true, false}) {
    for (const proto::NodeDef &node : survey.model.graph->node())
      if (kept.contains(&node) && isValidName(node.name()) == isValid)
        names[&node] = claim(node.name());
    for (const FedPort &feed : survey.cut.feeds)
      if (feedNames.contains(feed.port) && isValidName(feed.port.node->name()) == isValid)
        feedNames[feed.port] =
            claim(feed.port.node->name() +
                  (feed.port.index == 0 ? "" : "_" + std::to_string(feed.port.index)));
  }
}

proto::NodeDef &Pruner::add(StringRef name, StringRef op, ArrayRef<std::string> inputs) {
  proto::NodeDef &node = *graph.add_node();
  node.set_name(name.str());
  node.set_op(op.str());
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  return node;
}

std::string Pruner::nameOf(Port port) const {
  if (auto feed = feedNames.find(port); feed != feedNames.end())
    return feed->second;
  return names.lookup(port.node) + (port.index == 0 ? "" : ":" + std::to_string(port.index));
}

std::optional<std::string> Pruner::rename(StringRef input) const {
  std::optional<Port> from = survey.source.nodes.findPort(input.ltrim('^'));
  if (!from)
    return input.str();
  if (!input.starts_with("^"))
    return nameOf(*from);
  return kept.contains(from->node) ? std::optional("^" + names.lookup(from->node)) : std::nullopt;
}

/// A signature's input can then be fed by its key or by its node's name.
void Pruner::addFeed(const FedPort &feed) {
  Port port = feed.port;
  auto [dtype, shape, otherType] = survey.feedType(feed);
  proto::DataType type = dtype ? toDataType(*dtype) : attributeOf(*port.node, "dtype").type();
  std::string name = feedNames[port];
  if (keyNames.contains(&feed)) {
    name = keyNames.at(&feed);
    setType(add(feedNames[port], "Identity", name), "T", type);
  }
  proto::NodeDef &node = add(name, "Placeholder", {});
  setType(node, "dtype", type);
  proto::TensorShapeProto &sizes = *(*node.mutable_attr())["shape"].mutable_shape();
  sizes = toShapeProto(shape.value_or(Shape()));
  sizes.set_unknown_rank(!shape);
}

void Pruner::addKey(const NamedPort &fetch) {
  std::optional<DType> dtype = declaredDType(fetch.port);
  if (dtype && keyNames.contains(&fetch))
    setType(add(keyNames.at(&fetch), "Identity", nameOf(fetch.port)), "T", toDataType(*dtype));
}

bool Pruner::isFrozen(const proto::NodeDef &node) const {
  return !changesVariables && isVariable(node) && survey.model.variables.contains(node.name());
}

void Pruner::copy(const proto::NodeDef &node) {
  proto::NodeDef &result = *graph.add_node() = node;
  result.set_name(names.lookup(&node));
  result.clear_input();
  for (const std::string &input : node.input())
    if (std::optional<std::string> name = rename(input))
      result.add_input(*name);
  // This ties a node to the device of another, which may be gone.
  result.mutable_attr()->erase("_class");
  // Newer versions of TensorFlow require this, and have no default for it.
  if (node.op() == "_FusedConv2D" && !node.attr().contains("TArgs"))
    for (const std::string &input : llvm::drop_begin(node.input(), std::min(2, node.input_size())))
      if (!input.starts_with("^"))
        (*result.mutable_attr())["TArgs"].mutable_list()->add_type(attributeOf(node, "T").type());

  if (node.op() != "ReadVariableOp" || node.input().empty())
    return;
  std::optional<Port> handle = survey.source.nodes.findPort(node.input(0));
  if (handle && isFrozen(*handle->node) && !sharedHandles.contains(handle->node)) {
    result.set_op("Identity");
    result.clear_attr();
    setType(result, "T", attributeOf(node, "dtype").type());
  }
}

llvm::Error Pruner::freeze(const proto::NodeDef &variable) {
  llvm::Expected<Array> value = survey.model.variables.find(variable.name())->second();
  if (!value)
    return value.takeError();
  std::string name = names.lookup(&variable);
  bool keepsHandle = sharedHandles.contains(&variable);
  proto::NodeDef &constant = add(keepsHandle ? claim(name + "/value") : name, "Const", {});
  setType(constant, "dtype", toDataType(value->dtype()));
  *(*constant.mutable_attr())["value"].mutable_tensor() = toTensorProto(*value);
  if (!keepsHandle)
    return llvm::Error::success();

  // Functions take a handle, so the variable stays, and is set before they get it.
  proto::NodeDef &handle = add(claim(name + "/handle"), variable.op(), {});
  *handle.mutable_attr() = variable.attr();
  handle.mutable_attr()->erase("_class");
  (*handle.mutable_attr())["shared_name"].set_s(handle.name());
  proto::NodeDef &assign =
      add(claim(name + "/assign"), "AssignVariableOp", {handle.name(), constant.name()});
  setType(assign, "dtype", toDataType(value->dtype()));
  setType(add(name, "Identity", {handle.name(), "^" + assign.name()}), "T", proto::DT_RESOURCE);
  return llvm::Error::success();
}

static void findCallees(const Attributes &attributes, std::vector<StringRef> &callees) {
  auto visit = [&](const proto::NameAttrList &function) {
    callees.emplace_back(function.name());
    findCallees(function.attr(), callees);
  };
  for (const auto &[name, value] : attributes) {
    if (value.has_func())
      visit(value.func());
    llvm::for_each(value.list().func(), visit);
  }
}

void Pruner::copyFunctions() {
  std::vector<StringRef> pending;
  auto visit = [&](const proto::NodeDef &node) {
    pending.emplace_back(node.op());
    findCallees(node.attr(), pending);
  };
  llvm::for_each(graph.node(), visit);
  DenseSet<const proto::FunctionDef *> called;
  while (!pending.empty()) {
    const proto::FunctionDef *function = survey.source.findFunction(pending.back());
    pending.pop_back();
    if (function && called.insert(function).second)
      llvm::for_each(function->node_def(), visit);
  }
  for (const proto::FunctionDef &function : survey.model.graph->library().function())
    if (called.contains(&function))
      *graph.mutable_library()->add_function() = function;
}

llvm::Expected<proto::GraphDef> Pruner::run() {
  const proto::GraphDef &whole = *survey.model.graph;
  for (const std::vector<NamedPort> &roots :
       {survey.cut.runTensors(), survey.cut.init, survey.cut.step})
    for (const NamedPort &root : roots)
      mark(root.port);

  chooseNames();

  for (const FedPort &feed : survey.cut.feeds)
    if (feedNames.contains(feed.port))
      addFeed(feed);
  for (const proto::NodeDef &node : whole.node()) {
    if (!kept.contains(&node))
      continue;
    if (!isFrozen(node))
      copy(node);
    else if (llvm::Error error = freeze(node))
      return error;
  }
  for (const NamedPort &fetch : survey.cut.fetches)
    addKey(fetch);
  copyFunctions();
  if (whole.has_versions())
    *graph.mutable_versions() = whole.versions();
  if (changesVariables && !survey.model.variables.empty())
    survey.source.emitNote("the selection changes variables, so their values stay in '" +
                           survey.model.checkpoint + "'");
  return std::move(graph);
}

llvm::Expected<proto::GraphDef> prune(const Survey &survey) { return Pruner(survey).run(); }

} // namespace ingot
