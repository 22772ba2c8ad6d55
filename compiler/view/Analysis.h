// What can be learnt about the selected part of a model, whether or not it compiles.

#ifndef INGOT_COMPILER_VIEW_ANALYSIS_H
#define INGOT_COMPILER_VIEW_ANALYSIS_H

#include "compiler/frontends/Model.h"

namespace ingot {

/// Its steps come in the order below, and report through the diagnostics of `context`.
class Analysis {
public:
  Analysis(const Model &model, Selection selection);

  /// Sets `selected`.
  llvm::LogicalResult select();
  /// Sets `needed` and `inputs`.
  llvm::LogicalResult trace();
  /// Imports with an open batch size set to one. Sets `module` if that succeeds, and learns types
  /// for as far as it gets. Does nothing unless `isClosed`.
  void tryImport();

  /// Whether the shape of every input is known, but for its first size.
  bool isClosed() const;
  /// The selection with its choices spelt out, and an open batch size set to one.
  Selection settled() const;
  /// With several signatures these give "KEY:NAME", and else the name as it is.
  std::string qualify(const RunFunction &function, const std::string &name) const;
  std::string qualifiedName(const FedTensor &input) const;
  bool isState(const NamedTensor &fetch) const;
  /// The type that the import found, if it got so far.
  PartialType importedType(NeededTensor tensor) const;

  const Model &model;
  Selection selection;
  mlir::MLIRContext context;

  ResolvedSelection selected;
  std::unique_ptr<NeededGraph> needed;
  /// The feeds that the user named, or else those that are needed.
  std::vector<FedTensor> inputs;
  mlir::OwningOpRef<mlir::ModuleOp> module;

private:
  OutputTypes types;
};

/// The declared type, completed from the saved value if there is one.
PartialType variableType(const GraphNode &variable);

} // namespace ingot

#endif
