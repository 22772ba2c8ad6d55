// Translates tensor_stream's ops to TensorFlow's. Each node keeps its name, and the nodes that it
// needs besides are named after it.

#include "compiler/frontends/tensorflow/formats/Readers.h"
#include "compiler/frontends/tensorflow/formats/TensorStreamSyntax.h"

#include "llvm/ADT/StringSwitch.h"

#include <cmath>

namespace ingot::tensor_stream {
namespace {

using Names = std::vector<std::string>;
using OpNames = std::initializer_list<llvm::StringRef>;

/// Ops that differ from TensorFlow's in name, or in name and in what the rules below see to.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kRenamedOps[] = {
    {"", "Placeholder"},
    {"ApplyCenteredRmsProp", "ApplyCenteredRMSProp"},
    {"ApplyRmsProp", "ApplyRMSProp"},
    {"Argmax", "ArgMax"},
    {"Argmin", "ArgMin"},
    {"Conv2d", "Conv2D"},
    {"FlowDynamicStitch", "DynamicStitch"},
    {"FlowGroup", "NoOp"},
    {"Matmul", "MatMul"},
    {"Max", "Maximum"},
    {"Min", "Minimum"},
    {"Mod", "FloorMod"},
    {"Negate", "Neg"},
    {"RandomNormal", "RandomStandardNormal"},
    {"ReduceMean", "Mean"},
    {"ReduceProd", "Prod"},
    {"ReduceSum", "Sum"},
    {"SoftmaxCrossEntropyWithLogitsV2", "SoftmaxCrossEntropyWithLogits"},
    {"Stack", "Pack"},
    {"Truncate", "Reshape"},
    {"Unstack", "Unpack"},
    {"Where", "Select"},
};

class Translator {
public:
  Translator(llvm::ArrayRef<SourceNode> nodes, GraphDefModel &model);
  void translate(const SourceNode &node);

private:
  using Rule = void (Translator::*)();
  static Rule ruleFor(llvm::StringRef op);

  // Rules. Each rewrites `result`, which starts with the source's inputs and no attributes.
  void plain();
  void source();
  void group();
  void identity();
  void assign();
  void cast();
  void index();
  void select();
  void fill();
  void generate();
  void range();
  void reduce();
  void argReduce();
  void transpose();
  void variadic();
  void slice();
  void activationGradient();

  proto::NodeDef &append(llvm::StringRef name, llvm::StringRef op, const Names &inputs);
  /// Adds a helper with the attribute `T`, and returns its name.
  std::string add(llvm::StringRef op, const Names &inputs, proto::DataType type);
  std::string constant(const Array &value);
  std::string integer(int64_t value) { return constant(Array::fromInts(DType::I32, {}, value)); }
  std::string scalar(double value);
  std::string integerList(const proto::AttrValue &list);
  std::string sizesOperand();
  std::string axes(const std::string &start, const std::string &limit, int64_t step);
  std::string guarded(const std::string &value, const std::string &pivot);
  void become(llvm::StringRef op, const Names &inputs, proto::DataType type);

  /// An input that is missing is an empty name, for the importer to report.
  std::string input(int index) const {
    return index < result->input_size() ? result->input(index) : "";
  }
  const proto::AttrValue *option(const std::string &name) const;
  double number(const std::string &name, double fallback) const;
  proto::AttrValue &attribute(const std::string &name) { return (*result->mutable_attr())[name]; }
  proto::DataType typeOf(llvm::StringRef name) const;

  GraphDefModel &model;
  const SourceNode *current = nullptr;
  proto::NodeDef *result = nullptr;
  llvm::StringMap<const SourceNode *> sources;
  llvm::StringMap<proto::NodeDef *> translated;
  llvm::StringMap<proto::DataType> types;
  llvm::StringMap<int> useCounts;
  int64_t helperCount = 0;
};

} // namespace

static bool isOneOf(llvm::StringRef op, OpNames ops) { return llvm::is_contained(ops, op); }

Translator::Translator(llvm::ArrayRef<SourceNode> nodes, GraphDefModel &model) : model(model) {
  for (const SourceNode &node : nodes) {
    sources[node.def.name()] = &node;
    types[node.def.name()] = node.type;
    for (const std::string &name : node.def.input())
      ++useCounts[name];
  }
}

proto::NodeDef &Translator::append(llvm::StringRef name, llvm::StringRef op, const Names &inputs) {
  proto::NodeDef &node = *model.graph->add_node();
  node.set_name(name.str());
  node.set_op(op.str());
  node.mutable_input()->Assign(inputs.begin(), inputs.end());
  model.positions[&node] = {current->line, 1};
  return *(translated[name] = &node);
}

std::string Translator::add(llvm::StringRef op, const Names &inputs, proto::DataType type) {
  std::string name;
  do
    name = current->def.name() + "/" + op.str() + "_" + std::to_string(helperCount++);
  while (sources.contains(name));
  (*append(name, op, inputs).mutable_attr())["T"].set_type(type);
  return name;
}

std::string Translator::constant(const Array &value) {
  std::string name = add("Const", {}, proto::DT_INVALID);
  auto &attributes = *translated[name]->mutable_attr();
  attributes.clear();
  attributes["dtype"].set_type(toDataType(value.dtype()));
  *attributes["value"].mutable_tensor() = toTensorProto(value);
  return name;
}

std::string Translator::scalar(double value) {
  DType dtype = toDType(current->type).value_or(DType::F32);
  return constant(isFloat(dtype) ? Array::fromDoubles(dtype, {}, value)
                                 : Array::fromInts(dtype, {}, std::llround(value)));
}

/// From a list, a shape or one integer.
std::string Translator::integerList(const proto::AttrValue &list) {
  IntVector values(list.list().i().begin(), list.list().i().end());
  if (list.has_shape())
    values = toInts(list.shape()).value_or(IntVector());
  else if (list.has_i())
    values = {list.i()};
  return constant(Array::fromInts(DType::I32, {std::ssize(values)}, values));
}

/// A shape may be an option, a scalar, or a list of floats, as an empty one always is.
std::string Translator::sizesOperand() {
  if (const proto::AttrValue *shape = option("shape"); shape && result->input().empty())
    return integerList(*shape);
  std::string sizes = add("Cast", {input(0)}, proto::DT_INT32);
  auto &attributes = *translated[sizes]->mutable_attr();
  attributes.clear();
  attributes["SrcT"].set_type(typeOf(input(0)));
  attributes["DstT"].set_type(proto::DT_INT32);
  return add("Reshape", {sizes, constant(Array::fromInts(DType::I32, {1}, {-1}))}, proto::DT_INT32);
}

std::string Translator::axes(const std::string &start, const std::string &limit, int64_t step) {
  std::string name = add("Range", {start, limit, integer(step)}, proto::DT_INT32);
  translated[name]->clear_attr();
  return name;
}

void Translator::become(llvm::StringRef op, const Names &inputs, proto::DataType type) {
  result->set_op(op.str());
  result->mutable_input()->Assign(inputs.begin(), inputs.end());
  attribute("T").set_type(type);
  types[result->name()] = type;
}

const proto::AttrValue *Translator::option(const std::string &name) const {
  auto found = current->def.attr().find(name);
  return found == current->def.attr().end() ? nullptr : &found->second;
}

double Translator::number(const std::string &name, double fallback) const {
  const proto::AttrValue *value = option(name);
  return !value ? fallback : value->has_i() ? static_cast<double>(value->i()) : value->f();
}

proto::DataType Translator::typeOf(llvm::StringRef name) const {
  auto found = types.find(name);
  return found == types.end() ? current->type : found->second;
}

/// TensorFlow's `T` is the type of the operands, where tensor_stream's is that of the result.
void Translator::plain() {
  for (const char *name : {"transpose_a", "transpose_b", "use_nesterov", "out_type", "strides",
                           "num", "exclusive", "reverse"})
    if (const proto::AttrValue *value = option(name))
      attribute(name) = *value;
  llvm::StringRef op = result->op();
  if (const proto::AttrValue *axis = option("axis"); axis && isOneOf(op, {"Pack", "Unpack"}))
    attribute("axis") = *axis;
  else if (axis && op == "Squeeze")
    *attribute("squeeze_dims").mutable_list() = axis->list();
  if (const proto::AttrValue *axis = option("axis"); axis && axis->has_i() && op == "Squeeze")
    attribute("squeeze_dims").mutable_list()->add_i(axis->i());
  if (op.starts_with("Logical"))
    return;
  proto::DataType type = typeOf(input(isOneOf(op, {"Select", "Concat", "Fill"}) ? 1 : 0));
  attribute(op == "Gather" ? "Tparams" : "T").set_type(type);
  if (op == "Gather")
    attribute("Tindices").set_type(typeOf(input(1)));
  if (!isOneOf(op, {"Shape", "Size", "Rank"}) && current->type != proto::DT_BOOL)
    types[result->name()] = type;
}

void Translator::source() {
  attribute("dtype").set_type(current->type);
  if (result->op() == "Const") {
    if (const proto::AttrValue *value = option("value"))
      attribute("value") = *value;
    return;
  }
  // A variable's shape is written empty whatever it is.
  const proto::AttrValue *shape = option("shape");
  if (shape && shape->has_shape() &&
      (result->op() == "Placeholder" || shape->shape().dim_size() > 0))
    attribute("shape") = *shape;
  else
    attribute("shape").mutable_shape()->set_unknown_rank(true);
}

void Translator::group() {
  for (std::string &name : *result->mutable_input())
    name.insert(0, "^");
}

void Translator::identity() {
  plain();
  for (int index = 1; index < result->input_size(); ++index)
    result->mutable_input(index)->insert(0, "^");
}

void Translator::assign() {
  plain();
  if (result->op() == "Assign") // The first value gives the variable its shape.
    attribute("validate_shape").set_b(false);
  if (result->input_size() == 1)
    attribute(kDefectAttribute)
        .set_s("does not say which variable it sets, because this version of tensor_stream leaves "
               "that out; give the variables' values with --checkpoint instead");
}

void Translator::cast() {
  attribute("SrcT").set_type(typeOf(input(0)));
  attribute("DstT").set_type(current->type);
}

/// Picks one of an op's outputs, or else a row of a tensor.
void Translator::index() {
  const proto::NodeDef *from = translated.lookup(input(0));
  const SourceNode *position = sources.lookup(input(1));
  bool hasOutputs =
      from && (isOneOf(from->op(), {"BroadcastGradientArgs", "ShapeN", "Unpack", "Split"}) ||
               llvm::StringRef(from->op()).ends_with("CrossEntropyWithLogits"));
  if (hasOutputs && position && position->def.attr().contains("value")) {
    auto port = llvm::expectedToOptional(toArray(position->def.attr().at("value").tensor()));
    if (port && port->size() == 1 && isInteger(port->dtype())) {
      std::string suffix = port->intAt(0) == 0 ? "" : ":" + std::to_string(port->intAt(0));
      return become("Identity", {input(0) + suffix}, current->type);
    }
  }
  result->set_op("Gather");
  plain();
}

/// Makes `value` exist only where `pivot` does. Of the nodes that nothing else needs, those that
/// change state or can fail wait for the pivot too; the others stay free to be fetched.
std::string Translator::guarded(const std::string &value, const std::string &pivot) {
  Names pending = {value};
  while (!pending.empty()) {
    std::string name = std::move(pending.back());
    pending.pop_back();
    proto::NodeDef *node = translated.lookup(name);
    if (!node || !sources.contains(name) || --useCounts[name] != 0)
      continue;
    llvm::StringRef op = node->op();
    if (op.starts_with("Assign") || op.starts_with("Apply") ||
        isOneOf(op, {"CheckNumerics", "Fill", "Print"}))
      node->add_input("^" + pivot);
    llvm::append_range(pending, sources[name]->def.input());
  }
  return add("Identity", {value, "^" + pivot}, typeOf(value));
}

/// `Case` takes a vector of predicates, the default, and a value for each predicate.
void Translator::select() {
  std::string otherwise;
  Names chosen;
  for (int branch = 0; branch + 2 < result->input_size(); ++branch) {
    std::string test = add("Gather", {input(0), integer(branch)}, proto::DT_BOOL);
    auto &attributes = *translated[test]->mutable_attr();
    attributes.clear();
    attributes["Tparams"].set_type(proto::DT_BOOL);
    attributes["Tindices"].set_type(proto::DT_INT32);
    if (!otherwise.empty())
      translated[test]->add_input("^" + otherwise);
    std::string fork = add("Switch", {test, test}, proto::DT_BOOL);
    chosen.push_back(guarded(input(branch + 2), add("Identity", {fork + ":1"}, proto::DT_BOOL)));
    otherwise = add("Identity", {fork}, proto::DT_BOOL);
  }
  proto::DataType type = typeOf(input(1));
  std::string merged = chosen.empty() ? input(1) : guarded(input(1), otherwise);
  for (const std::string &value : llvm::reverse(chosen)) {
    merged = add("Merge", {merged, value}, type);
    (*translated[merged]->mutable_attr())["N"].set_i(2);
  }
  become("Identity", {merged}, type);
}

void Translator::fill() {
  become("Fill", {sizesOperand(), scalar(result->op() == "Ones" ? 1 : 0)}, current->type);
}

/// The random ops scale and shift their numbers themselves.
void Translator::generate() {
  bool isUniform = result->op() == "RandomUniform";
  double shift = number(isUniform ? "minval" : "mean", 0);
  double scale = isUniform ? number("maxval", 1) - shift : number("stddev", 1);
  std::string numbers = add(result->op(), {sizesOperand()}, proto::DT_INT32);
  auto &attributes = *translated[numbers]->mutable_attr();
  attributes["dtype"].set_type(current->type);
  if (const proto::AttrValue *seed = option("seed"))
    attributes["seed"].set_i(seed->i());
  become("Add", {add("Mul", {numbers, scalar(scale)}, current->type), scalar(shift)},
         current->type);
}

void Translator::range() { attribute("Tidx").set_type(types[result->name()] = typeOf(input(0))); }

void Translator::reduce() {
  plain();
  if (const proto::AttrValue *keep = option("keepdims"))
    attribute("keep_dims") = *keep;
  if (result->input_size() != 1)
    return;
  const proto::AttrValue *axis = option("axis");
  result->add_input(axis ? integerList(*axis)
                         : axes(integer(0), add("Rank", {input(0)}, typeOf(input(0))), 1));
}

void Translator::argReduce() {
  plain();
  const proto::AttrValue *type = option("output_type"), *axis = option("axis");
  attribute("output_type").set_type(types[result->name()] = type ? type->type() : proto::DT_INT32);
  if (result->input_size() == 1)
    result->add_input(integer(axis ? axis->i() : 0));
}

void Translator::transpose() {
  plain();
  if (result->input_size() != 1)
    return;
  if (const proto::AttrValue *order = option("perm"))
    return result->add_input(integerList(*order));
  std::string rank = add("Rank", {input(0)}, typeOf(input(0)));
  result->add_input(axes(add("Sub", {rank, integer(1)}, proto::DT_INT32), integer(-1), -1));
}

void Translator::variadic() {
  plain();
  int count = result->input_size();
  if (result->op() == "DynamicStitch") {
    attribute("T").set_type(types[result->name()] = typeOf(input(std::max(count - 1, 0))));
    count /= 2;
  }
  attribute("N").set_i(result->op() == "Concat" ? count - 1 : count);
}

void Translator::slice() {
  plain();
  attribute("Index").set_type(proto::DT_INT32);
  if (const proto::AttrValue *size = option("size"); size && result->input_size() == 2)
    result->add_input(integerList(*size));
}

/// These take the activation's input, where TensorFlow's take its output. TanhGrad has no seed.
void Translator::activationGradient() {
  proto::DataType type = typeOf(input(0));
  std::string op = result->op();
  std::string output = add(llvm::StringRef(op).drop_back(4), {input(0)}, type);
  std::string seed = result->input_size() > 1 ? input(1) : add("OnesLike", {input(0)}, type);
  if (op != "SoftmaxGrad")
    return become(op, {output, seed}, type);
  std::string mean = add("Sum", {add("Mul", {seed, output}, type), integer(-1)}, type);
  (*translated[mean]->mutable_attr())["keep_dims"].set_b(true);
  become("Mul", {add("Sub", {seed, mean}, type), output}, type);
}

Translator::Rule Translator::ruleFor(llvm::StringRef op) {
  return llvm::StringSwitch<Rule>(op)
      .Cases({"Const", "Placeholder", "VariableV2"}, &Translator::source)
      .Case("NoOp", &Translator::group)
      .Case("Identity", &Translator::identity)
      .Cases({"Assign", "AssignAdd", "AssignSub"}, &Translator::assign)
      .Case("Cast", &Translator::cast)
      .Case("Index", &Translator::index)
      .Case("Case", &Translator::select)
      .Cases({"Zeros", "Ones"}, &Translator::fill)
      .Cases({"RandomUniform", "RandomStandardNormal", "TruncatedNormal"}, &Translator::generate)
      .Case("Range", &Translator::range)
      .Cases({"Sum", "Mean", "Prod"}, &Translator::reduce)
      .Cases({"ArgMax", "ArgMin"}, &Translator::argReduce)
      .Case("Transpose", &Translator::transpose)
      .Cases({"AddN", "Concat", "DynamicStitch", "Pack", "ShapeN"}, &Translator::variadic)
      .Case("Slice", &Translator::slice)
      .Cases({"SigmoidGrad", "SoftmaxGrad", "TanhGrad"}, &Translator::activationGradient)
      .Default(&Translator::plain);
}

void Translator::translate(const SourceNode &node) {
  llvm::StringRef op = node.def.op();
  const auto *renamed =
      llvm::find_if(kRenamedOps, [&](const auto &names) { return names.first == op; });
  if (renamed != std::end(kRenamedOps))
    op = renamed->second;
  current = &node;
  helperCount = 0;
  result = &append(node.def.name(), op, {node.def.input().begin(), node.def.input().end()});
  (this->*ruleFor(op))();
}

} // namespace ingot::tensor_stream

llvm::Error ingot::readTensorStream(llvm::StringRef text, GraphDefModel &model) {
  // The version that tensor_stream claims: one in which an empty shape is a scalar's.
  constexpr int kProducer = 26;
  auto nodes = tensor_stream::parseNodes(text, model.path);
  if (!nodes)
    return nodes.takeError();
  model.format = "tensor_stream text";
  model.graph->mutable_versions()->set_producer(kProducer);
  tensor_stream::Translator translator(*nodes, model);
  for (const tensor_stream::SourceNode &node : *nodes)
    translator.translate(node);
  return llvm::Error::success();
}
