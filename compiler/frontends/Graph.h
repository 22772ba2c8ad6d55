// A model's nodes and edges as its file declares them, in any format. It is for naming, counting
// and drawing: what an op computes is known only to its frontend.
//
//     GraphNode &x = graph.add({.name = "x", .op = "Input"}, NodeRole::Input);
//     x.declaredType = [](int) { return PartialType{DType::F32, Shape{-1, 784}}; };
//     graph.add({.name = "y", .op = "Tanh"}).inputs = {{&x}};

#ifndef INGOT_COMPILER_FRONTENDS_GRAPH_H
#define INGOT_COMPILER_FRONTENDS_GRAPH_H

#include "compiler/frontends/PartialType.h"
#include "dialect/Location.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <deque>
#include <functional>

namespace ingot {

struct GraphNode;

/// An output of a node.
struct GraphTensor {
  const GraphNode *node = nullptr;
  int output = 0;

  PartialType declaredType() const;
  /// The name that the file has for it, or else "node" or "node:1".
  std::string name() const;

  auto operator<=>(const GraphTensor &) const = default;
};

/// Reads a weight. It is lazy because most commands need few weights, or none.
using WeightReader = std::function<llvm::Expected<Array>()>;

/// As much of an op's meaning as selection and `ingot inspect` go by.
enum class NodeRole : uint8_t {
  Other,
  /// Must be fed, with the type that it declares.
  Input,
  /// The same, but passes its operand on when it is not fed.
  OptionalInput,
  Constant,
  Variable,
  /// Each output is the operand in its position, or the value of that variable.
  Identity,
  /// Its second operand lists its shape.
  Reshape,
  /// An operand may list the sizes of a tensor, as for a transposed convolution.
  TakesSizes,
};

/// Its strings belong to the model. Most nodes need only `inputs`, and keep the other defaults.
struct GraphNode : NodeOrigin {
  enum class Support : uint8_t {
    Supported,
    UnsupportedOp,
    /// The op is supported, but not on the types that this node has.
    UnsupportedTypes,
  };

  NodeRole role = NodeRole::Other;
  Support support = Support::Supported;
  /// The position in `Graph::nodes`, for a node that is there.
  unsigned index = 0;

  llvm::SmallVector<GraphTensor, 2> inputs;
  /// Control dependencies: nodes that run first, but give this one no value.
  llvm::SmallVector<const GraphNode *, 0> controls;
  /// Those of `Graph::innerNodes` that are in its branches or its body, at any depth.
  llvm::SmallVector<const GraphNode *, 0> inside;
  /// For a format that names tensors apart from nodes.
  llvm::SmallVector<llvm::StringRef, 0> outputNames;

  std::function<PartialType(int output)> declaredType = [](int) { return PartialType(); };
  /// The declared shape only records what some run saw, so an input or a variable may have another.
  bool shapeIsHint = false;
  /// A constant's value, or a variable's saved one if there is any.
  WeightReader read;
  /// For a variable: the name of a node that gives it a first value, if there is one.
  llvm::StringRef initializer;
  /// False for what is there to save, initialise, train or log, and so is no default fetch.
  bool mayBeResult = true;

  /// Whether a feed must agree with the declared type. For other nodes that is a guess.
  bool isInput() const { return role == NodeRole::Input || role == NodeRole::OptionalInput; }
  mlir::Location locate(mlir::MLIRContext &context) const { return nodeLocation(&context, *this); }
};

class Graph {
public:
  Graph() = default;
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;

  /// Of several nodes or tensors with one name, the first is the one that is found.
  GraphNode &add(const NodeOrigin &origin, NodeRole role = NodeRole::Other,
                 llvm::ArrayRef<llvm::StringRef> outputNames = {});
  /// Finds a tensor's own name, `node` or `node:1`, in that order.
  std::optional<GraphTensor> find(llvm::StringRef name) const;

  /// Those that a selection can name. Only `add` may add one.
  std::deque<GraphNode> nodes;
  /// The nodes inside functions, branches and loop bodies. They are only counted, so they need no
  /// edges.
  std::deque<GraphNode> innerNodes;
  int64_t numFunctions = 0;

private:
  llvm::StringMap<const GraphNode *> nodesByName;
  llvm::StringMap<GraphTensor> tensorsByName;
};

/// The number after the colon in "node:1".
std::optional<int> parseOutputNumber(llvm::StringRef text);

} // namespace ingot

#endif
