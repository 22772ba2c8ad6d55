// The data of a library: what is constant, and what each instance keeps.

#ifndef INGOT_CODEGEN_DATA_H
#define INGOT_CODEGEN_DATA_H

#include "codegen/Formulas.h"
#include "codegen/Weights.h"
#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace ingot {

/// Weights, strings and formulas, each stored once.
class Constants {
public:
  Constants(llvm::Module &module, bool holdsWeights) : holdsWeights(holdsWeights), module(module) {}

  /// Where the elements are among the weights.
  size_t offsetOf(mlir::ElementsAttr value);
  /// The address of the weights; null unless the library holds them. This is asked for once.
  llvm::Constant *declareWeights();
  /// The address of a C string.
  llvm::Constant *string(llvm::StringRef text);
  /// The address of any other constant.
  llvm::Constant *global(const llvm::Twine &name, llvm::Constant *value);

  /// Must be called before the attributes that `offsetOf` was given are destroyed.
  void forgetAttributes() { offsetOfAttribute.clear(); }
  /// LLVM would hold three copies of the weights, so it never sees them. It only leaves room for
  /// them in the object, and the second call fills that.
  void reserveWeights();
  void fillInWeights(llvm::MutableArrayRef<char> object);

  /// If not, they go to a file.
  const bool holdsWeights;
  Weights weights;
  Formulas formulas;

private:
  llvm::Module &module;
  llvm::DenseMap<mlir::Attribute, size_t> offsetOfAttribute;
  llvm::StringMap<llvm::Constant *> strings;
};

/// The runtime's `struct Slot`.
struct Slot {
  int64_t offset, bytes, flag;
  /// An offset among the weights, unless it starts as zeros, or unset.
  std::optional<size_t> initial;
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
