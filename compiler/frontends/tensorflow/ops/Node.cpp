#include "compiler/frontends/tensorflow/ops/Node.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/tensorflow/formats/GraphDefModel.h"
#include "compiler/frontends/tensorflow/ops/HarmlessAttributes.h"

using llvm::StringRef;
using llvm::Twine;

namespace ingot {

StringRef Node::op() const { return definition.op(); }

Node Node::withPart(Tensor Complex::*chosen) const {
  Node node = *this;
  node.part = chosen;
  return node;
}

Tensor Node::variable(int64_t index) {
  return checkIndex(index) ? context.readVariable(index) : invalid();
}

Tensor Node::tensorAt(int64_t index) {
  return part && context.isComplex(index) ? context.complexInput(index).*part
                                          : context.input(index);
}

using proto::AttrValue;

const AttrValue *Node::find(StringRef name) const {
  auto found = definition.attr().find(name.str());
  bool isSet =
      found != definition.attr().end() && found->second.value_case() != AttrValue::VALUE_NOT_SET;
  return isSet ? &found->second : nullptr;
}

const AttrValue *Node::find(StringRef name, bool (AttrValue::*fits)() const, StringRef kind) {
  const AttrValue *value = find(name);
  read->push_back(value);
  if (!value || (value->*fits)())
    return value;
  fail("needs " + kind + " as its attribute '" + name + "'");
  return nullptr;
}

bool Node::flag(StringRef name, bool fallback) {
  const AttrValue *value = find(name, &AttrValue::has_b, "a boolean");
  return value ? value->b() : fallback;
}

int64_t Node::intAttr(StringRef name, std::optional<int64_t> fallback) {
  if (const AttrValue *value = find(name, &AttrValue::has_i, "an integer"))
    return value->i();
  require(fallback.has_value(), "needs the attribute '" + name + "'");
  return fallback.value_or(1);
}

double Node::floatAttr(StringRef name, float fallback) {
  const AttrValue *value = find(name, &AttrValue::has_f, "a float");
  return value ? value->f() : fallback;
}

StringRef Node::stringAttr(StringRef name, StringRef fallback) {
  const AttrValue *value = find(name, &AttrValue::has_s, "a string");
  return value ? StringRef(value->s()) : fallback;
}

StringRef Node::choice(StringRef name, llvm::ArrayRef<StringRef> options) {
  return checkChoice(name, stringAttr(name, options.front()), options);
}

IntVector Node::intsAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_list, "a list");
  return value ? IntVector(value->list().i().begin(), value->list().i().end()) : IntVector();
}

llvm::SmallVector<double> Node::floatsAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_list, "a list");
  return value ? llvm::to_vector_of<double>(value->list().f()) : llvm::SmallVector<double>();
}

llvm::SmallVector<StringRef> Node::stringsAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_list, "a list");
  if (!value)
    return {};
  return {value->list().s().begin(), value->list().s().end()};
}

DType Node::typeAttr(StringRef name, std::optional<DType> fallback) {
  if (const AttrValue *value = find(name, &AttrValue::has_type, "a type")) {
    fallback = toDType(value->type());
    require(fallback.has_value(),
            "does not support " + proto::DataType_Name(value->type()) + " as its " + name);
  }
  require(fallback.has_value(), "needs the attribute '" + name + "'");
  return fallback.value_or(DType::F32);
}

std::optional<DType> Node::complexTypeAttr(StringRef name) {
  const AttrValue *value = find(name);
  if (!value)
    return std::nullopt;
  read->push_back(value);
  switch (value->has_tensor() ? value->tensor().dtype() : value->type()) {
  case proto::DT_COMPLEX64:
    return DType::F32;
  case proto::DT_COMPLEX128:
    return DType::F64;
  default:
    return std::nullopt;
  }
}

static Shape sizesOf(const proto::TensorShapeProto &shape) {
  return llvm::map_to_vector<6>(shape.dim(), [](const auto &dim) { return Dim(dim.size()); });
}

std::optional<Shape> Node::shapeAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_shape, "a shape");
  if (!value || value->shape().unknown_rank())
    return std::nullopt;
  return sizesOf(value->shape());
}

Tensor Node::tensorAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_tensor, "a tensor");
  if (!value)
    return fail("needs the attribute '" + name + "'");
  if (std::optional<Array> splat = complexTypeAttr(name) ? std::nullopt : toSplat(value->tensor()))
    return broadcast(builder.constant(*splat), sizesOf(value->tensor().tensor_shape()));
  llvm::Expected<Array> array = toArray(value->tensor());
  return array ? builder.constant(*array) : fail(llvm::toString(array.takeError()));
}

StringRef Node::functionAttr(StringRef name) {
  const AttrValue *value = find(name, &AttrValue::has_func, "a function");
  require(value != nullptr, "needs the attribute '" + name + "'");
  return value ? StringRef(value->func().name()) : "";
}

void Node::ignoreAttr(StringRef name) { read->push_back(find(name)); }

static bool isHarmless(StringRef op, StringRef name, const AttrValue &value) {
  // An underscore marks a note by one of TensorFlow's passes. An empty list is as good as none.
  if (name.starts_with("_") || value.value_case() == AttrValue::VALUE_NOT_SET ||
      (value.has_list() && value.list().ByteSizeLong() == 0))
    return true;
  return llvm::any_of(kHarmlessAttributes, [&](const HarmlessAttributes &group) {
    return llvm::is_contained(llvm::split(group.names, ' '), name) &&
           (group.ops.empty() || llvm::is_contained(llvm::split(group.ops, ' '), op));
  });
}

static void rejectAttrs(const proto::NodeDef &node, Builder &builder,
                        llvm::function_ref<bool(StringRef, const AttrValue &)> isKnown) {
  llvm::SmallVector<StringRef> names;
  for (const auto &[name, value] : node.attr())
    if (!isKnown(name, value) && !isHarmless(node.op(), name, value))
      names.push_back(name);
  if (!names.empty())
    builder.fail("has the attribute '" + printable(*llvm::min_element(names)) +
                 "', which ingot does not support; ignoring it could change the results");
}

void Node::rejectUnreadAttrs() {
  rejectAttrs(definition, builder,
              [&](StringRef, const AttrValue &value) { return llvm::is_contained(*read, &value); });
}

void rejectUnknownAttrs(const proto::NodeDef &node, Builder &builder) {
  rejectAttrs(node, builder, [](StringRef name, const AttrValue &) {
    return llvm::is_contained(llvm::split(kStructuralAttributes, ' '), name);
  });
}

} // namespace ingot
