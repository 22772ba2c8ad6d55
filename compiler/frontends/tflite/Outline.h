// A file as the `Graph` that selection, inspection and pictures work on. The subgraphs that users
// call lie side by side in it.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_OUTLINE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_OUTLINE_H

#include "compiler/frontends/Model.h"
#include "compiler/frontends/tflite/VariableUses.h"

namespace ingot::tflite {

class Outline {
public:
  /// Fills in the model's graph and signatures.
  Outline(const File &file, Model &model);

  /// What a node of the graph stands for: an operator, or else an input, a constant or state.
  struct Definition {
    const Subgraph *subgraph = nullptr;
    const FileNode *node = nullptr;
    const FileTensor *source = nullptr;
    VariableUses uses{};
    /// The float constants in its loop or its branches. The graph has them as further inputs, so
    /// that they can be trained like any others.
    FileTensors captures{};
  };
  const Definition &definitionOf(const GraphNode &node) const { return definitions[node.index]; }

  /// The nodes that write variables and must run for these tensors. For an output of a subgraph,
  /// that is all of the subgraph's, as far as the feeds allow. For an inner tensor it is those that
  /// write what is read.
  std::vector<NamedTensor> findWriters(const ResolvedSelection &selected,
                                       llvm::ArrayRef<NamedTensor> results) const;

private:
  NodeOrigin originOf(const FileTensor &source) const;
  GraphTensor findOrAdd(const FileTensor &tensor);
  void addNode(const Subgraph &subgraph, const FileNode &definition);
  llvm::ArrayRef<const GraphNode *> nodesInside(const Subgraph &subgraph);

  const File &file;
  Graph &graph;
  std::vector<Definition> definitions;
  llvm::DenseMap<const FileTensor *, GraphTensor> tensors;
  /// The CALL_ONCE nodes of each entry.
  llvm::DenseMap<const Subgraph *, llvm::SmallVector<const GraphNode *, 0>> initializers;
  std::map<const Subgraph *, std::vector<const GraphNode *>> innerNodes;
};

} // namespace ingot::tflite

#endif
