// The state that the functions of a module share.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_VARIABLETABLE_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_VARIABLETABLE_H

#include "compiler/frontends/Graph.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

struct Variable {
  std::string name;
  mlir::Location location;
  /// Nothing for a type that is not supported.
  std::optional<DType> dtype;
  /// May have unknown sizes until the checkpoint or the first assignment tells them.
  std::optional<Shape> shape;
  std::optional<Array> value;
  /// Reads `value` from the checkpoint; null once it has.
  WeightReader load;

  /// Whether it is state at all. One that no function may write is a constant.
  bool isMutable = false;
  bool isHidden = false;
  /// Whether it is among the weights that `step` is to train.
  bool isTrained = false;
  /// Whether a function that is already imported writes it.
  bool wasWritten = false;
  /// Whether some function takes it or gives it.
  bool isUsed = false;

  bool hasValue() const { return value || load; }
};

class VariableTable {
public:
  virtual ~VariableTable() = default;

  Variable *find(llvm::StringRef name) const { return byName.lookup(name); }
  /// There must be none of that name yet.
  Variable &add(Variable variable);
  /// Makes a mutable variable with a first value, unless there is one of that name already.
  Variable &define(llvm::StringRef name, mlir::Location location, const Array &value);
  /// A counter that users do not see.
  Variable &hidden(llvm::StringRef name, mlir::Location location);

  /// Reads a variable's saved value, if it has one that is not read yet.
  static llvm::LogicalResult load(Variable &variable);
  /// Reports that nothing gives a variable a value, and what would.
  virtual void reportUnset(const Variable &variable) const;

  /// Adds an `ingot.variable` for each that is used to the start of a module.
  void declareIn(mlir::ModuleOp module) const;

private:
  std::deque<Variable> all;
  llvm::StringMap<Variable *> byName;
};

} // namespace ingot

#endif
