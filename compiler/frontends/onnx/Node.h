// An ONNX node, as an entry in the op table sees it. Errors are sticky, as `NodeInputs` explains.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_NODE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_NODE_H

#include "compiler/frontends/import/OrderedNode.h"

namespace ingot::onnx {

namespace proto {
class AttributeProto;
class GraphProto;
class NodeProto;
} // namespace proto

class Scope;

/// The graph in an attribute: a branch, or the body of a loop.
class Subgraph {
public:
  Subgraph(const proto::GraphProto &definition, const Scope &outer)
      : definition(definition), outer(outer) {}

  int64_t numInputs() const;
  int64_t numOutputs() const;
  PartialType declaredInputType(int64_t index) const;
  /// Builds the graph where the builder is, and gives its outputs. After an error they are invalid
  /// tensors.
  EdgeValues build(llvm::ArrayRef<EdgeValue> inputs) const;

private:
  const proto::GraphProto &definition;
  const Scope &outer;
};

class Node final : public OrderedNode {
public:
  Node(const proto::NodeProto &definition, const Scope &scope, EdgeValues inputs);

  /// Without its domain.
  llvm::StringRef op() const;
  /// No other node of the model has it.
  llvm::StringRef name() const;
  /// The version of the op's domain that the model imports.
  int64_t opset() const;

  /// The bits of an input's elements, if they are fewer than eight. Such a tensor is held as bytes.
  std::optional<int64_t> packedBits(int64_t input) const;

  /// With those that are left out. An entry may give more, or stop after the last that is wanted.
  int64_t numOutputs() const;
  bool wantsOutput(int64_t index) const;
  /// The feed that `--state` makes of an output in the next call, if this node reads it.
  EdgeValue stateBefore(int64_t output) const;

  // Attributes. One without a fallback must be there. One that the entry does not read is an error.

  /// Does not count as reading it.
  bool has(llvm::StringRef name) const { return find(name) != nullptr; }
  bool flag(llvm::StringRef name, bool fallback = false) { return intAttr(name, fallback) != 0; }
  int64_t intAttr(llvm::StringRef name, std::optional<int64_t> fallback = std::nullopt);
  double floatAttr(llvm::StringRef name, std::optional<float> fallback = std::nullopt);
  llvm::StringRef stringAttr(llvm::StringRef name, llvm::StringRef fallback = "");
  /// A string that must be one of `options`. The first is the fallback.
  llvm::StringRef choice(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> options);
  /// A list that is left out is empty.
  IntVector intsAttr(llvm::StringRef name);
  llvm::SmallVector<double> floatsAttr(llvm::StringRef name);
  llvm::SmallVector<llvm::StringRef> stringsAttr(llvm::StringRef name);
  /// An integer that is the number of one of ONNX's element types.
  DType typeAttr(llvm::StringRef name, std::optional<DType> fallback = std::nullopt);
  /// A dense or a sparse tensor.
  Array tensorAttr(llvm::StringRef name);
  Subgraph graphAttr(llvm::StringRef name);
  /// Counts an attribute as read, where the entry knows that it makes no difference.
  void ignoreAttr(llvm::StringRef name) { read.push_back(find(name)); }
  /// Reports an attribute that has not been read.
  void rejectUnreadAttrs();

private:
  const proto::AttributeProto *find(llvm::StringRef name) const;
  /// The attribute, if it is there and of one of `types`; an error if it is of another.
  const proto::AttributeProto *find(llvm::StringRef name, std::initializer_list<int> types,
                                    llvm::StringRef kind, bool isRequired = false);

  const proto::NodeProto &definition;
  const Scope &scope;
  llvm::SmallVector<const proto::AttributeProto *> read;
};

} // namespace ingot::onnx

#endif
