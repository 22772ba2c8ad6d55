// An op that works as well on tensors in any order, as long as they are all in the same one.
//
// Such an op is a loop nest, and each of its tensors has a size for each loop, or one. A layout
// splits and reorders the loops, which gives each tensor its order and its shape in memory.

#ifndef INGOT_PASSES_LAYOUT_NODE_H
#define INGOT_PASSES_LAYOUT_NODE_H

#include "passes/layout/Order.h"

namespace ingot::layout {

/// An operand or a result.
struct Port {
  /// Null for a result.
  mlir::OpOperand *use;
  mlir::Value value;
  /// As it is written.
  mlir::Type type;
  /// By loop.
  Shape sizes;
  /// The loop of each of the tensor's axes.
  IntVector loops;
};

struct Layout {
  /// From the outermost loop inwards.
  Factors nest;
  /// By port.
  llvm::SmallVector<Order, 3> orders;

  bool operator==(const Layout &other) const { return orders == other.orders; }
};

class Node {
public:
  /// The node of a tensor op, or of the value that a conditional or a loop carries to `result`.
  /// Nothing for an op that needs row-major tensors.
  static std::optional<Node> of(mlir::OpResult result);

  mlir::Operation *getOp() const { return op; }
  /// The first is a result.
  llvm::ArrayRef<Port> getPorts() const { return ports; }
  /// Whether the order of that port says where every loop goes.
  bool hasAllLoops(size_t port) const;

  /// The layout that the op has as it is written. Its result is row-major.
  Layout original() const;
  /// The layout that comes closest to having `order` at a port.
  std::optional<Layout> follow(size_t port, const Order &order) const;
  /// The cost of the op's own loads and stores, beyond that of whole vectors.
  int64_t costOf(const Layout &layout) const;

  /// The type of a port's tensor in memory.
  mlir::Type typeOf(size_t port, const Layout &layout) const;
  /// Fits the op to operands and results that have those types. A transpose or a reshape then has
  /// nothing left to do, and is erased.
  void rewrite(const Layout &layout) const;

private:
  explicit Node(mlir::Operation *op) : op(op) {}

  bool describe(mlir::OpResult result);
  void addResult(mlir::Value result, Dims sizes);
  void addOperand(mlir::OpOperand &use, Dims sizes);
  /// The result and the first `count` operands, with a loop for each axis.
  void addAligned(unsigned count);
  void addCarried(mlir::OpResult result);
  void addIndexed(int64_t axis, mlir::Value indices);
  void addContraction(Dims result, Dims lhs, Dims rhs);
  void keepResizedAxes();

  Layout complete(Factors nest) const;

  mlir::Operation *op;
  llvm::SmallVector<Port, 3> ports;
  /// The loops that cannot be split, since the op does something to positions along them.
  IntVector whole;
};

/// What it costs for each element to be copied or read in runs of this length.
int64_t costOfRuns(const Dim &length);
/// The count of elements that costs are based on.
int64_t weightOf(const Dim &size);

} // namespace ingot::layout

#endif
