// One function of the module while it is built, with the SSA value that each variable has at each
// point in it.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_FUNCTIONBUILDER_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_FUNCTIONBUILDER_H

#include "compiler/frontends/ResolvedSelection.h"
#include "compiler/frontends/import/VariableTable.h"
#include "dialect/EntryPoint.h"

#include "llvm/ADT/MapVector.h"

namespace ingot {

/// Makes a builder fail without a word, after an error that is reported in another place.
Tensor abandon(Builder &builder);

/// The tensors that `selected` takes derivatives of, in the order of its `runTensors`.
std::vector<std::pair<Role, NamedTensor>> derivativesOf(const ResolvedSelection &selected);

/// The reaching definitions of variables in a function, in a branch, or in a part of a loop.
struct Definitions {
  /// Gives a variable's value from before this region.
  std::function<Tensor(Variable &)> inherit;
  const Definitions *parent = nullptr;
  llvm::MapVector<Variable *, Tensor> written;

  Tensor read(Variable &variable) const {
    Tensor value = written.lookup(&variable);
    return value ? value : inherit(variable);
  }
};

class FunctionBuilder : public EntryPoint {
public:
  FunctionBuilder(mlir::ModuleOp module, llvm::StringRef name, VariableTable &variables);

  Tensor read(Variable &variable) const { return state->read(variable); }
  void write(Variable &variable, Tensor value);
  /// Whether the variable has a value here, if the functions are called in the intended order.
  bool isSet(Variable &variable) const;
  /// Makes the variable's value at the start of the function one that derivatives can be taken by.
  /// Must come before any read.
  Tensor watch(Variable &variable);

  /// The position of a node's random stream, a `ui64` scalar that starts at zero and moves on by
  /// `advance` each time the node runs.
  Tensor advanceStream(llvm::StringRef node, const Dim &advance);
  /// The seed in the instance's options, a `ui64` scalar, for nodes that have none of their own.
  Tensor instanceSeed();

  /// Returns the results and the variables that were written.
  llvm::LogicalResult finish();

  VariableTable &variables;
  /// Those of the innermost region.
  Definitions *state = &outermost;

private:
  Tensor valueAtEntry(Variable &variable);

  Definitions outermost;
  llvm::DenseMap<Variable *, Tensor> entryValues;
};

} // namespace ingot

#endif
