// A model whose nodes are listed in an order in which they can run, with each branch and loop body
// inside one node. Its frontend says only how one node is built: feeds, constants, results,
// derivatives and training are the same for all such formats.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_ORDEREDMODEL_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_ORDEREDMODEL_H

#include "compiler/frontends/Model.h"
#include "compiler/frontends/import/OrderedNode.h"

namespace ingot {

class OrderedModel : public Model {
public:
  mlir::OwningOpRef<mlir::ModuleOp> import(mlir::MLIRContext &context,
                                           const ResolvedSelection &selected,
                                           OutputTypes *types) const final;
  llvm::LogicalResult setWeights(mlir::MLIRContext &context, const ResolvedSelection &selected,
                                 const llvm::StringMap<Array> &trained) final;
  std::unique_ptr<Checkpointer> makeCheckpointer() final;

  /// Gives the constants the values that a checkpoint has under their names. An empty prefix is
  /// none.
  llvm::Error loadCheckpoint(llvm::StringRef prefix);

  /// The outputs of a supported node that is no input and has no `read`, given the values of
  /// `node.inputs`. The builder is at the node's location, and an error leaves it failed.
  virtual EdgeValues importNode(const GraphNode &node, llvm::ArrayRef<EdgeValue> inputs,
                                FunctionContext &context) const = 0;

  /// What a constant is to a node that takes it.
  enum class Use : uint8_t {
    Weights,
    /// A statistic, a bound or a size, which is trained only if the user names it.
    Other,
    /// The node only converts or rearranges it, so what takes the node's result decides.
    PassedOn,
    /// The node rounds it to quantised levels, so no gradient reaches it or what it is made from.
    Rounded,
  };
  /// `input` is a position in `user.inputs`. The user may be among those `inside` a node. Those are
  /// in order too, and have edges to each other and to the constants around them; others are null.
  virtual Use useOf(const GraphNode &user, size_t input) const = 0;

  /// The nodes that a function with these results runs for their effects on variables.
  virtual std::vector<NamedTensor> effectsOf(const ResolvedSelection &,
                                             llvm::ArrayRef<NamedTensor>) const {
    return {};
  }

  /// The sizes that an input's open axes have if the user gives none. Empty if there are no such.
  virtual Shape defaultShapeOf(GraphTensor) const { return {}; }

protected:
  /// The values that a checkpoint or training has given constants, by the names of their tensors.
  llvm::StringMap<Array> newWeights;
};

} // namespace ingot

#endif
