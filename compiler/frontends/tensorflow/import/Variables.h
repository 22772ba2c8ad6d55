// Which nodes of a TensorFlow graph are one variable, and which write it.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_VARIABLES_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_VARIABLES_H

#include "compiler/frontends/import/VariableTable.h"
#include "compiler/frontends/tensorflow/import/FlatGraph.h"

namespace ingot {

/// Nodes with the same `shared_name` are one variable. Nothing if the node shares with none.
std::optional<llvm::StringRef> sharedNameOf(const proto::NodeDef &node);
/// False if the model marks a variable, or a constant that was one, as not trainable.
bool isTrainable(const proto::NodeDef &node);

class Variables final : public VariableTable {
public:
  explicit Variables(const Source &source) : source(source) {}

  /// The variable of a node of the kind `Variable`.
  Variable &of(const FlatNode &node);
  /// Turns a Const node into a variable wherever it is used. Null after an error.
  Variable *unfreeze(const FlatNode &node);
  Variable *findUnfrozen(const FlatNode &node) const { return unfrozen.lookup(node.def); }

  /// Finds out which variables the nodes of a graph may write, and makes those mutable. This must
  /// be done for all graphs before any is imported.
  void findWrites(const FlatGraph &graph);
  llvm::ArrayRef<Variable *> writtenBy(const FlatNode &node) const;

  void reportUnset(const Variable &variable) const override;

  /// The nodes whose variables are state whatever the graph does, with a shape for those that
  /// declare none.
  llvm::StringMap<std::optional<Shape>> setByCaller;

private:
  const Source &source;
  llvm::DenseMap<const proto::NodeDef *, Variable *> unfrozen;
  llvm::DenseMap<const FlatNode *, llvm::SmallVector<Variable *, 1>> writes;
};

} // namespace ingot

#endif
