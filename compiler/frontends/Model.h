// A model in any format: all that the compiler knows of a frontend once a file is read.
//
// A frontend fills in the data members and implements `import`. With that alone its models can be
// selected from, inspected, drawn, compiled and run:
//
//     Selection --resolveSelection--> ResolvedSelection --import--> module
//     (names as typed)                (tensors of `graph`) \--trace--> NeededGraph
//
// The other virtual functions have defaults. docs/frontends.md has a checklist.

#ifndef INGOT_COMPILER_FRONTENDS_MODEL_H
#define INGOT_COMPILER_FRONTENDS_MODEL_H

#include "compiler/frontends/Checkpointer.h"
#include "compiler/frontends/NeededGraph.h"
#include "compiler/frontends/Signature.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot {

/// The types of the outputs of nodes, by name. An output that is not a real tensor has a null type.
using OutputTypes = llvm::StringMap<llvm::SmallVector<mlir::RankedTensorType, 1>>;

class Model {
public:
  virtual ~Model() = default;

  /// Gives a module with an `ingot.variable` for each piece of state, the `runFunctions`, and
  /// `init` and `step` if selected. Each takes the feeds that it needs and that are not constant,
  /// with the types that `findFeedType` gives, and then variables. It returns its fetches, its
  /// requests for derivatives or a loss (see dialect/EntryPoint.h), and then the variables that it
  /// sets. The module may outlive the model.
  ///
  /// Null after reporting errors to the context. `types`, if given, gets those of the nodes that
  /// were imported, even if a later one fails.
  virtual mlir::OwningOpRef<mlir::ModuleOp> import(mlir::MLIRContext &context,
                                                   const ResolvedSelection &selected,
                                                   OutputTypes *types) const = 0;

  /// The nodes that `import` would import, whether or not they are supported. A format with
  /// functions overrides this to inline them. Null after reporting an error to the context.
  virtual std::unique_ptr<NeededGraph> trace(mlir::MLIRContext &context,
                                             const ResolvedSelection &selected) const;

  /// The selected part as a file of the model's own format, with its weights in it. `extension` is
  /// in lower case, and may be another frontend's. Warnings go to the context.
  virtual llvm::Expected<std::string> serialize(mlir::MLIRContext &context,
                                                const ResolvedSelection &selected,
                                                llvm::StringRef extension) const;

  /// From now on `serialize` writes the values that training `selected` has given. They come under
  /// the names of the module's variables.
  virtual llvm::LogicalResult setWeights(mlir::MLIRContext &context,
                                         const ResolvedSelection &selected,
                                         const llvm::StringMap<Array> &trained);

  /// Null for a format that has no checkpoints. Reads every weight that the model still has on
  /// disk, since a save may replace those files. The model must outlive the result.
  virtual std::unique_ptr<Checkpointer> makeCheckpointer() { return nullptr; }

  /// The file that holds the graph, for messages.
  std::string path;
  /// The format in words, such as "SavedModel".
  std::string format;
  /// Where the variables' values come from, if that is not `path`.
  std::string checkpoint;
  Graph graph;
  /// A model that has none is fed at its inputs, and fetched where nothing uses a node.
  std::map<std::string, Signature> signatures;
};

/// Resolves the selection, imports it, and marks its sizes and state. Null after reporting errors
/// to the context.
mlir::OwningOpRef<mlir::ModuleOp> importModel(mlir::MLIRContext &context, const Model &model,
                                              const Selection &selection,
                                              OutputTypes *types = nullptr);

} // namespace ingot

#endif
