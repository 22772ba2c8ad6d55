// A TensorFlow node, as an entry in the op table sees it.
//
// Errors are sticky, as in the builder: an accessor reports what is wrong, in words that continue a
// sentence about the node, and returns something harmless. An entry has to stop early only before
// it indexes or allocates by what it was given.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_NODE_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_NODE_H

#include "compiler/frontends/tensorflow/import/NodeContext.h"

#include <memory>

namespace ingot {

namespace proto {
class AttrValue;
class NodeDef;
} // namespace proto

class Node {
public:
  Node(const proto::NodeDef &definition, Builder &builder, NodeContext &context)
      : builder(builder), context(context), definition(definition) {}

  Builder &builder;
  NodeContext &context;

  llvm::StringRef op() const;
  /// The same node with one part of each complex input in place of that input.
  Node withPart(Tensor Complex::*part) const;

  bool failed() const { return builder.failed(); }
  Tensor fail(const llvm::Twine &message) { return builder.fail(message); }
  /// Reports `message` unless `condition` holds. True if there has been no error at all.
  bool require(bool condition, const llvm::Twine &message);
  /// The same for sizes. What only a call can tell is checked there.
  bool require(const Condition &condition, const llvm::Twine &message);
  /// What to return after an error.
  Tensor invalid() { return builder.wrap(mlir::Value()); }

  // Inputs. `what` names one in messages, as in "needs its shape at compile time".

  int64_t numInputs() { return context.numInputs(); }
  Tensor input(int64_t index);
  /// An input that must have this many axes.
  Tensor input(int64_t index, int64_t rank, llvm::StringRef what);
  /// An input that must have this shape.
  Tensor shaped(int64_t index, Dims shape, llvm::StringRef what);
  /// An input that must have one element, as a scalar.
  Tensor scalar(int64_t index, llvm::StringRef what);
  /// The inputs from `first` up to `last`, of which there must be at least one.
  Tensors inputs(int64_t first, int64_t last);
  /// The value of the variable that an input is a reference or a handle to.
  Tensor variable(int64_t index);

  /// An input whose elements must be known at compile time.
  Array constant(int64_t index, llvm::StringRef what);
  /// The elements of a constant input of integers.
  IntVector integers(int64_t index, llvm::StringRef what);
  /// Likewise, but exactly `count` of them. After an error they are ones.
  IntVector integers(int64_t index, int64_t count, llvm::StringRef what);
  int64_t integer(int64_t index, llvm::StringRef what) { return integers(index, 1, what)[0]; }

  /// The elements of a small input of integers, if they follow from constants and shapes.
  std::optional<Shape> findSizes(int64_t index);
  /// The same, but an element that depends on data becomes a new size, which must not be negative.
  Shape sizes(int64_t index, llvm::StringRef what);
  /// Likewise, but exactly `count` of them. After an error they are ones.
  Shape sizes(int64_t index, int64_t count, llvm::StringRef what);
  Dim size(int64_t index, llvm::StringRef what) { return sizes(index, 1, what)[0]; }
  /// Sizes that make a valid shape.
  Shape shape(int64_t index, llvm::StringRef what = "shape");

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
  bool hasInput(int64_t index);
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
