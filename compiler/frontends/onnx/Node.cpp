#include "compiler/frontends/onnx/Node.h"

#include "compiler/frontends/onnx/Scope.h"
#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/Tensors.h"
#include "compiler/frontends/onnx/Types.h"

using llvm::StringRef;

namespace ingot::onnx {

using Attribute = proto::AttributeProto;

Node::Node(const proto::NodeProto &definition, const Scope &scope, EdgeValues inputs)
    : OrderedNode(scope.context, std::move(inputs)), definition(definition), scope(scope) {}

StringRef Node::op() const { return definition.op_type(); }

StringRef Node::name() const { return definition.name(); }

int64_t Node::opset() const { return scope.file.opsets.lookup(normalDomain(definition.domain())); }

std::optional<int64_t> Node::packedBits(int64_t input) const {
  int64_t bits = input < definition.input_size()
                     ? scope.file.packedBits.lookup(definition.input(static_cast<int>(input)))
                     : 0;
  return bits == 0 ? std::nullopt : std::optional(bits);
}

int64_t Node::numOutputs() const { return definition.output_size(); }

bool Node::wantsOutput(int64_t index) const {
  return index < numOutputs() && !definition.output(static_cast<int>(index)).empty();
}

EdgeValue Node::stateBefore(int64_t output) const {
  const ResolvedSelection &selected = context.selected;
  auto tensorName = [](const auto &all, const std::string &name) {
    auto found = std::ranges::find(all, name, &NamedTensor::name);
    return found == all.end() ? std::string() : found->tensor.name();
  };
  for (const StatePair &state : selected.states)
    if (wantsOutput(output) &&
        tensorName(selected.fetches, state.fetch) == definition.output(static_cast<int>(output)))
      return scope.lookUp(tensorName(selected.feeds, state.feed));
  return Omitted();
}

const Attribute *Node::find(StringRef name) const {
  auto found = std::ranges::find(definition.attribute(), name, &Attribute::name);
  return found == definition.attribute().end() ? nullptr : &*found;
}

const Attribute *Node::find(StringRef name, std::initializer_list<int> types, StringRef kind,
                            bool isRequired) {
  const Attribute *attribute = find(name);
  read.push_back(attribute);
  if (attribute && llvm::is_contained(types, attribute->type()))
    return attribute;
  if (attribute || isRequired)
    fail("needs " + kind + " as its attribute '" + name + "'");
  return nullptr;
}

int64_t Node::intAttr(StringRef name, std::optional<int64_t> fallback) {
  const Attribute *attribute = find(name, {Attribute::INT}, "an integer", !fallback);
  return attribute ? attribute->i() : fallback.value_or(1);
}

double Node::floatAttr(StringRef name, std::optional<float> fallback) {
  const Attribute *attribute = find(name, {Attribute::FLOAT}, "a float", !fallback);
  return attribute ? attribute->f() : fallback.value_or(1);
}

StringRef Node::stringAttr(StringRef name, StringRef fallback) {
  const Attribute *attribute = find(name, {Attribute::STRING}, "a string");
  return attribute ? StringRef(attribute->s()) : fallback;
}

StringRef Node::choice(StringRef name, llvm::ArrayRef<StringRef> options) {
  return checkChoice(name, stringAttr(name, options.front()), options);
}

IntVector Node::intsAttr(StringRef name) {
  const Attribute *attribute = find(name, {Attribute::INTS}, "a list of integers");
  return attribute ? IntVector(attribute->ints().begin(), attribute->ints().end()) : IntVector();
}

llvm::SmallVector<double> Node::floatsAttr(StringRef name) {
  const Attribute *attribute = find(name, {Attribute::FLOATS}, "a list of floats");
  return attribute ? llvm::to_vector_of<double>(attribute->floats()) : llvm::SmallVector<double>();
}

llvm::SmallVector<StringRef> Node::stringsAttr(StringRef name) {
  const Attribute *attribute = find(name, {Attribute::STRINGS}, "a list of strings");
  return attribute ? llvm::to_vector_of<StringRef>(attribute->strings())
                   : llvm::SmallVector<StringRef>();
}

DType Node::typeAttr(StringRef name, std::optional<DType> fallback) {
  const Attribute *attribute = find(name, {Attribute::INT}, "a type", !fallback);
  if (attribute) {
    fallback = toDType(attribute->i());
    require(fallback.has_value(), "does not support the type " + nameOfElementType(attribute->i()));
  }
  return fallback.value_or(DType::F32);
}

Array Node::tensorAttr(StringRef name) {
  const Attribute *attribute =
      find(name, {Attribute::TENSOR, Attribute::SPARSE_TENSOR}, "a tensor", /*isRequired=*/true);
  if (!attribute)
    return {};
  llvm::Expected<Array> array = attribute->type() == Attribute::TENSOR
                                    ? toArray(attribute->t(), scope.file.path)
                                    : toArray(attribute->sparse_tensor(), scope.file.path);
  if (array)
    return *array;
  fail("cannot read its attribute '" + name + "': " + llvm::toString(array.takeError()));
  return {};
}

Subgraph Node::graphAttr(StringRef name) {
  const Attribute *attribute = find(name, {Attribute::GRAPH}, "a graph", /*isRequired=*/true);
  return {attribute ? attribute->g() : proto::GraphProto::default_instance(), scope};
}

void Node::rejectUnreadAttrs() {
  // ONNX leaves names that start with two underscores to tools.
  for (const Attribute &attribute : definition.attribute())
    if (!llvm::is_contained(read, &attribute) && !attribute.name().starts_with("__"))
      fail("has the attribute '" + attribute.name() + "', which is not supported");
}

} // namespace ingot::onnx
