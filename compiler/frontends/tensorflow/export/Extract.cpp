#include "compiler/frontends/tensorflow/export/Extract.h"

#include "compiler/frontends/tensorflow/export/Freeze.h"
#include "compiler/frontends/tensorflow/import/LookupTables.h"
#include "compiler/frontends/tensorflow/import/Variables.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace ingot {
namespace {

using Attributes = google::protobuf::Map<std::string, proto::AttrValue>;

class Extractor {
public:
  Extractor(const Source &source, const Graph &outline, const ResolvedSelection &selected)
      : source(source), outline(outline), selected(selected), kept(selected) {}
  llvm::Expected<proto::GraphDef> run();

private:
  const proto::NodeDef &defOf(const GraphNode &node) const { return *source.portOf({&node}).node; }
  /// Keeps the nodes that fill the tables which are kept, and returns them.
  std::vector<const GraphNode *> keepTableInitializers();
  /// The name nearest to `wanted` that TensorFlow accepts and that nothing has yet.
  std::string claim(StringRef wanted);
  void chooseNames();
  proto::NodeDef &add(StringRef name, StringRef op, ArrayRef<std::string> inputs);
  /// Nothing for a control edge from a node that a feed replaces.
  std::optional<std::string> rename(StringRef input) const;
  std::string nameOf(GraphTensor tensor) const;

  void addFeed(const FedTensor &feed);
  void addKey(const NamedTensor &fetch);
  void copy(const GraphNode &original);
  llvm::Error freezeVariables();
  void addInitializer(const llvm::StringSet<> &state, const llvm::StringMap<Array> &values);

  const Source &source;
  const Graph &outline;
  const ResolvedSelection &selected;
  Dependencies kept;
  std::map<GraphTensor, std::string> feedNames;
  DenseMap<const GraphNode *, std::string> names;
  DenseMap<const NamedTensor *, std::string> keyNames;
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

std::vector<const GraphNode *> Extractor::keepTableInitializers() {
  auto isKeptTable = [&](GraphTensor input) {
    return kept.contains(input.node) && kindOf(input.node->op) == NodeKind::Table;
  };
  DenseSet<const proto::NodeDef *> all(llvm::from_range, findTableInitializers(source));
  std::vector<const GraphNode *> initializers;
  for (const GraphNode &node : outline.nodes)
    if (all.contains(&defOf(node)) && !kept.contains(&node) &&
        llvm::any_of(node.inputs, isKeptTable))
      initializers.push_back(&node);
  for (const GraphNode *node : initializers)
    kept.add({node});
  return initializers;
}

std::string Extractor::claim(StringRef wanted) {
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

void Extractor::chooseNames() {
  // A signature's key hides a node of the same name, as it does on the command line.
  auto claimKey = [&](const NamedTensor &named) {
    if (outline.find(named.name) != named.tensor)
      keyNames[&named] = claim(named.name);
  };
  llvm::for_each(selected.feeds, claimKey);
  llvm::for_each(selected.fetches, claimKey);

  // Names that are valid already come next, so that none of them changes.
  for (bool isValid : {true, false}) {
    for (const GraphNode &node : outline.nodes)
      if (kept.contains(&node) && isValidName(node.name) == isValid)
        names[&node] = claim(node.name);
    for (const FedTensor &feed : selected.feeds)
      if (auto [node, output] = feed.tensor;
          kept.usesFeed(feed.tensor) && isValidName(node->name) == isValid)
        feedNames[feed.tensor] =
            claim(node->name.str() + (output == 0 ? "" : "_" + std::to_string(output)));
  }
}

proto::NodeDef &Extractor::add(StringRef name, StringRef op, ArrayRef<std::string> inputs) {
  proto::NodeDef &node = *graph.add_node();
  node.set_name(name.str());
  node.set_op(op.str());
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  return node;
}

std::string Extractor::nameOf(GraphTensor tensor) const {
  if (auto feed = feedNames.find(tensor); feed != feedNames.end())
    return feed->second;
  return names.lookup(tensor.node) +
         (tensor.output == 0 ? "" : ":" + std::to_string(tensor.output));
}

std::optional<std::string> Extractor::rename(StringRef input) const {
  std::optional<GraphTensor> from = outline.find(input.ltrim('^'));
  if (!from)
    return input.str();
  if (!input.starts_with("^"))
    return nameOf(*from);
  return kept.contains(from->node) ? std::optional("^" + names.lookup(from->node)) : std::nullopt;
}

/// A signature's input can then be fed by its key or by its node's name.
void Extractor::addFeed(const FedTensor &feed) {
  auto [dtype, shape, otherType, sizeNames] = feed.type();
  proto::DataType type =
      dtype ? toDataType(*dtype) : attributeOf(defOf(*feed.tensor.node), "dtype").type();
  std::string name = feedNames[feed.tensor];
  if (keyNames.contains(&feed)) {
    name = keyNames.at(&feed);
    setType(add(feedNames[feed.tensor], "Identity", name), "T", type);
  }
  proto::NodeDef &node = add(name, feed.constant ? "Const" : "Placeholder", {});
  setType(node, "dtype", type);
  if (feed.constant) {
    *(*node.mutable_attr())["value"].mutable_tensor() = toTensorProto(*feed.constant);
    return;
  }
  proto::TensorShapeProto &sizes = *(*node.mutable_attr())["shape"].mutable_shape();
  for (const Dim &size : shape.value_or(Shape()))
    sizes.add_dim()->set_size(size.isFixed() ? size.value() : -1);
  sizes.set_unknown_rank(!shape);
}

void Extractor::addKey(const NamedTensor &fetch) {
  std::optional<DType> dtype = fetch.tensor.declaredType().dtype;
  if (dtype && keyNames.contains(&fetch))
    setType(add(keyNames.at(&fetch), "Identity", nameOf(fetch.tensor)), "T", toDataType(*dtype));
}

void Extractor::copy(const GraphNode &original) {
  const proto::NodeDef &node = defOf(original);
  proto::NodeDef &result = *graph.add_node() = node;
  result.set_name(names.lookup(&original));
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
}

void Extractor::addInitializer(const llvm::StringSet<> &state,
                               const llvm::StringMap<Array> &values) {
  std::vector<std::string> variables, assignments;
  for (int index : llvm::seq(graph.node_size())) {
    proto::NodeDef &variable = *graph.mutable_node(index);
    if (!state.contains(variable.name()))
      continue;
    const Array &value = values.at(variable.name());
    proto::NodeDef &first = add(claim(variable.name() + "/first_value"), "Const", {});
    makeConstant(first, value);
    bool isHandle = variable.op() == "VarHandleOp";
    proto::NodeDef &assign =
        add(claim(variable.name() + "/restore"), isHandle ? "AssignVariableOp" : "Assign",
            {variable.name(), first.name()});
    setType(assign, isHandle ? "dtype" : "T", toDataType(value.dtype()));
    // In a session, an anonymous handle would be a new variable in every run.
    if (isHandle && !sharedNameOf(variable))
      (*variable.mutable_attr())["shared_name"].set_s(variable.name());
    variables.push_back(variable.name());
    assignments.push_back("^" + assign.name());
  }
  std::string name = claim(taken.contains("init") ? "restore" : "init");
  add(name, "NoOp", assignments);
  emitWarning(UnknownLoc::get(&source.context))
      << "state is not frozen: " << quoteAll(variables) << "; run the node '" << name
      << "' first, as with --init " << name << ", to set it to the saved values";
}

llvm::Error Extractor::freezeVariables() {
  llvm::StringMap<Array> values;
  const auto &readers = source.model.variables;
  for (const GraphNode &node : outline.nodes) {
    if (!kept.contains(&node) || node.role != NodeRole::Variable || !node.declaredType(0).dtype)
      continue;
    // Training may have given a value to a variable that had none in the outline.
    auto read = readers.find(
        readers.contains(node.name) ? node.name : sharedNameOf(defOf(node)).value_or(node.name));
    if (read != readers.end())
      if (llvm::Error error = read->second().moveInto(values[names.lookup(&node)]))
        return error;
  }
  if (llvm::StringSet<> state = freeze(graph, values); !state.empty())
    addInitializer(state, values);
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

/// Keeps the functions that the nodes call, and the rules for their gradients.
static void pruneLibrary(proto::GraphDef &graph) {
  proto::FunctionDefLibrary whole = std::move(*graph.mutable_library());
  graph.clear_library();
  llvm::StringMap<const proto::FunctionDef *> functions;
  for (const proto::FunctionDef &function : whole.function())
    functions.try_emplace(function.signature().name(), &function);
  // By function, and by the `_gradient_op_type` of a node.
  llvm::StringMap<StringRef> gradients, rules;
  for (const proto::GradientDef &gradient : whole.gradient())
    gradients[gradient.function_name()] = gradient.gradient_func();
  for (const proto::RegisteredGradient &rule : whole.registered_gradients())
    rules[rule.registered_op_type()] = rule.gradient_func();

  std::vector<StringRef> pending;
  auto visit = [&](const proto::NodeDef &node) {
    pending.emplace_back(node.op());
    pending.push_back(rules.lookup(attributeOf(node, "_gradient_op_type").s()));
    findCallees(node.attr(), pending);
  };
  llvm::for_each(graph.node(), visit);
  llvm::StringSet<> called;
  while (!pending.empty()) {
    StringRef name = pending.back();
    pending.pop_back();
    if (const auto *function = functions.lookup(name); function && called.insert(name).second) {
      llvm::for_each(function->node_def(), visit);
      pending.push_back(gradients.lookup(name));
    }
  }

  for (const proto::FunctionDef &function : whole.function())
    if (called.contains(function.signature().name()))
      *graph.mutable_library()->add_function() = function;
  for (const proto::GradientDef &gradient : whole.gradient())
    if (called.contains(gradient.function_name()))
      *graph.mutable_library()->add_gradient() = gradient;
  for (const proto::RegisteredGradient &rule : whole.registered_gradients())
    if (called.contains(rule.gradient_func()))
      *graph.mutable_library()->add_registered_gradients() = rule;
}

llvm::Expected<proto::GraphDef> Extractor::run() {
  const proto::GraphDef &whole = *source.model.graph;
  std::vector<const GraphNode *> tableInitializers = keepTableInitializers();
  chooseNames();

  for (const FedTensor &feed : selected.feeds)
    if (kept.usesFeed(feed.tensor))
      addFeed(feed);
  for (const GraphNode &node : outline.nodes)
    if (kept.contains(&node))
      copy(node);
  for (const NamedTensor &fetch : selected.fetches)
    addKey(fetch);
  if (!tableInitializers.empty())
    add(claim("init_all_tables"), "NoOp",
        llvm::map_to_vector(tableInitializers,
                            [&](const GraphNode *node) { return "^" + names.lookup(node); }));
  *graph.mutable_library() = whole.library();
  if (llvm::Error error = freezeVariables())
    return error;
  pruneLibrary(graph);
  if (whole.has_versions())
    *graph.mutable_versions() = whole.versions();
  return std::move(graph);
}

llvm::Expected<proto::GraphDef> extractGraphDef(const Source &source, const Graph &outline,
                                                const ResolvedSelection &selected) {
  return Extractor(source, outline, selected).run();
}

} // namespace ingot
