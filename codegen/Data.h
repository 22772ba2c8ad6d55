// The data of a library: what is constant, and what each instance keeps.

#ifndef INGOT_CODEGEN_DATA_H
#define INGOT_CODEGEN_DATA_H

#include "codegen/Formulas.h"
#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace llvm {
class Constant;
class GlobalVariable;
class Module;
} // namespace llvm

namespace ingot {

/// Weights, strings and formulas, each stored once.
class Constants {
public:
  explicit Constants(llvm::Module &module);

  /// Makes room for a module's weights, which would be copied several times if it grew piecemeal.
  void reserveFor(mlir::ModuleOp source);
  /// The address of a copy of the elements, which is aligned for any vector.
  llvm::Constant *weights(mlir::ElementsAttr value);
  /// The same as an offset from `allWeights`.
  size_t offsetOf(mlir::ElementsAttr value);
  llvm::Constant *allWeights() const;
  /// The address of a C string.
  llvm::Constant *string(llvm::StringRef text);
  /// The address of any other constant.
  llvm::Constant *global(const llvm::Twine &name, llvm::Constant *value);

  /// Must be called before the attributes that `weights` was given are destroyed.
  void forgetAttributes() { offsetOfAttribute.clear(); }
  /// Until this call the weights are only declared, which keeps them out of optimisation and dumps.
  void defineWeights();
  int64_t weightBytes() const { return std::ssize(bytes); }

  Formulas formulas;

private:
  size_t store(llvm::StringRef elements);

  llvm::Module &module;
  llvm::GlobalVariable *declaration;
  std::string bytes;
  llvm::DenseMap<mlir::Attribute, size_t> offsetOfAttribute;
  std::multimap<uint64_t, size_t> offsetsOfHash;
  llvm::StringMap<llvm::Constant *> strings;
};

/// The runtime's `struct Slot`.
struct Slot {
  int64_t offset, bytes, flag;
  /// Null if it starts as zeros, or unset.
  llvm::Constant *initial;
  bool startsUnset;
};

/// The layout of an instance's memory: its variables, and then the arena.
struct InstanceLayout {
  /// Makes room for a variable, unless one of that name has it.
  void add(VariableOp variable, Constants &constants);
  const Slot &slot(llvm::StringRef variable) const { return slots.find(variable.str())->second; }
  int64_t arenaOffset() const;
  int64_t totalBytes() const { return isOnDevice ? std::ssize(slots) : arenaOffset() + arenaBytes; }

  /// Sorted, so that a library's bytes do not depend on a hash.
  std::map<std::string, Slot> slots;
  int64_t variableBytes = 0, arenaBytes = 0;
  /// An OpenCL device holds the variables and the arena, and the instance only the flags.
  bool isOnDevice = false;
};

} // namespace ingot

#endif
