// A TensorFlow node, as an entry in the op table sees it.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_NODE_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_NODE_H

#include "compiler/frontends/import/NodeInputs.h"
#include "compiler/frontends/tensorflow/import/NodeContext.h"

#include <memory>

namespace ingot {

namespace proto {
class AttrValue;
class NodeDef;
} // namespace proto

class Node final : public NodeInputs {
public:
  Node(const proto::NodeDef &definition, Builder &builder, NodeContext &context)
      : NodeInputs(builder, context.sizeFinder()), context(context), definition(definition) {}

  NodeContext &context;

  llvm::StringRef op() const;
  /// The same node with one part of each complex input in place of that input.
  Node withPart(Tensor Complex::*part) const;

  int64_t numInputs() override { return context.numInputs(); }
  /// The value of the variable that an input is a reference or a handle to.
  Tensor variable(int64_t index);

  // Attributes. One without a fallback must be there. An attribute that the entry does not read is
  // an error, unless HarmlessAttributes.h lists it.

  /// Does not count as reading it.
  bool has(llvm::StringRef name) const { return find(name) != nullptr; }
  bool flag(llvm::StringRef name, bool fallback = false);
  int64_t intAttr(llvm::StringRef name, std::optional<int64_t> fallback = std::nullopt);
  double floatAttr(llvm::StringRef name, float fallback);
  llvm::StringRef stringAttr(llvm::StringRef name, llvm::StringRef fallback = "");
  /// A string that must be one of `options`. The first is the fallback.
  llvm::StringRef choice(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> options);
  /// A list that is left out is empty.
  IntVector intsAttr(llvm::StringRef name);
  llvm::SmallVector<double> floatsAttr(llvm::StringRef name);
  llvm::SmallVector<llvm::StringRef> stringsAttr(llvm::StringRef name);
  DType typeAttr(llvm::StringRef name, std::optional<DType> fallback = std::nullopt);
  /// The type of the parts, if the attribute is a complex type.
  std::optional<DType> complexTypeAttr(llvm::StringRef name);
  /// A size that is unknown is negative. Nothing if the rank is unknown.
  std::optional<Shape> shapeAttr(llvm::StringRef name);
  /// A tensor that repeats one element is a broadcast scalar. A complex one has a last axis of two.
  Tensor tensorAttr(llvm::StringRef name);
  /// The name of the function that an attribute refers to.
  llvm::StringRef functionAttr(llvm::StringRef name);
  /// Counts an attribute as read, where the entry knows that it makes no difference.
  void ignoreAttr(llvm::StringRef name);
  /// Reports an attribute that has not been read and is not harmless.
  void rejectUnreadAttrs();

private:
  Tensor tensorAt(int64_t index) override;
  const proto::AttrValue *find(llvm::StringRef name) const;
  /// The attribute, if it is there and `fits` holds for it; an error if it is of another kind.
  const proto::AttrValue *find(llvm::StringRef name, bool (proto::AttrValue::*fits)() const,
                               llvm::StringRef kind);

  const proto::NodeDef &definition;
  Tensor Complex::*part = nullptr;
  /// Shared with the copies that `withPart` makes.
  std::shared_ptr<llvm::SmallVector<const proto::AttrValue *>> read =
      std::make_shared<llvm::SmallVector<const proto::AttrValue *>>();
};

} // namespace ingot

#endif
