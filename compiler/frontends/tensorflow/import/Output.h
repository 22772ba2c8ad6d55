// What can flow along an edge of a graph. Only tensors are left by the time the import is done.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_OUTPUT_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_OUTPUT_H

#include "compiler/formulas/Room.h"
#include "compiler/frontends/tensorflow/import/NodeContext.h"

#include <functional>
#include <variant>

namespace ingot {

namespace proto {
class NodeDef;
class TensorProto;
} // namespace proto

struct Variable;

/// The output of a node that is only there for its effects.
struct Nothing {};

/// An empty Optional. TensorFlow 2 gives one in place of each value that only the other branch of a
/// conditional keeps for its gradient. An Optional that is not empty is just its value.
struct Absent {};

struct Strings {
  const proto::TensorProto *constant;
};

/// The decimal texts of integers, which can only be hashed.
struct Decimals {
  Tensor integers;
};

/// A string that shows tensors, and can only be printed.
struct Text {
  std::string pattern;
  Tensors tensors;
  /// How many elements of each to show.
  int64_t limit;
};

/// Stands for a variable. A reference, unlike a resource handle, is read by any op that needs a
/// tensor.
struct Reference {
  Variable *variable;
  bool isHandle;
};

struct TableHandle {
  const proto::NodeDef *node;
  /// The same for all nodes that stand for one lookup table.
  std::string name;
};

/// A TensorList, or the flow of a TensorArray: a tensor with one more axis than its elements.
struct List {
  DType dtype;
  /// How many elements there is room for.
  Dim capacity = 0;
  /// What the graph declares, with negative sizes where it does not know.
  std::optional<Shape> elementShape;
  /// Whether a write past the end makes the list longer.
  bool grows = false;
  /// A loop carries the list, so its capacity cannot change.
  bool isCarried = false;
  /// In a loop, a pop may give what was there from the start, or what an earlier iteration pushed.
  bool mayPopUnseen = false;
  /// Null until the shape of the elements is known, which may be at the first write. Those past
  /// `length` are zeros, so they are right when the list grows.
  Tensor elements;
  /// The axes along which the elements may differ, a bit for each. Each element then lies in the
  /// first corner of its row, which has room for the largest.
  uint32_t raggedAxes = 0;
  /// If there are such axes, an int32 `[capacity, rank]`: one more than each size of each element,
  /// and zeros for an element that was never written.
  Tensor sizes;
  /// Gives `elements`, for elements of a shape, in a loop that started without them.
  std::function<Tensor(Dims)> carryElements;
  /// An int32 scalar; null for a list that is always full.
  Tensor length;
  /// What every element is known to be, if it is a few integers. TensorFlow's gradient of a loop
  /// pushes the same shape or size in each iteration, and needs it as a formula when it pops it.
  KnownElements repeated;
};

using Output = std::variant<Nothing, Absent, Tensor, Complex, Strings, Decimals, Text, Reference,
                            TableHandle, List>;
using Outputs = llvm::SmallVector<Output, 1>;

/// "float32[2,3]", "a list" and so on.
std::string describe(const Output &output);

/// The tensors that an output is made of.
llvm::SmallVector<Tensor *, 2> partsOf(Output &output);

/// Whether two outputs differ in no more than the elements of their parts.
bool haveSameType(Output &one, Output &other);
/// The same, but their sizes may differ too.
bool haveSameKind(Output &one, Output &other);

} // namespace ingot

#endif
