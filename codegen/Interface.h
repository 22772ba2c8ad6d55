// What the callers of a compiled model see of it: functions, their arguments, and variables.

#ifndef INGOT_CODEGEN_INTERFACE_H
#define INGOT_CODEGEN_INTERFACE_H

#include "dialect/Array.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace ingot {

/// The sizes that one call gives.
struct CallSizes {
  int64_t batch = 1;
  SizeValues named;
};

struct TensorInfo {
  std::string name;
  DType dtype = DType::F32;
  /// A first size of -1 is the batch size that a call gives.
  Shape shape;
  /// It holds the shape of the result before it, which a call's sizes do not tell.
  bool isShape = false;

  bool isBatched() const { return !shape.empty() && shape.front() == -1; }
  Shape shapeFor(int64_t batch) const;
  Dim bytesFor(int64_t batch) const { return product(shapeFor(batch)) * bytesOf(dtype); }
};

struct FunctionInfo {
  std::string name;
  std::vector<TensorInfo> inputs, outputs;
  /// The named sizes that a call gives, in the order that the C function takes them.
  Shape sizes;

  /// The inputs and then the outputs, as the C function takes them.
  std::vector<TensorInfo> arguments() const;
  bool isBatched() const;

  /// Whether the formulas follow from `sizes`, and so depend neither on data nor on state.
  bool tells(Dims formulas) const;
  /// The shape that a caller makes room for. Only where a size depends on data or on state is it
  /// not the argument's own. A batch stays -1.
  Shape roomFor(const TensorInfo &argument) const;
  /// That shape at one call's sizes.
  IntVector roomFor(const TensorInfo &argument, const CallSizes &call) const;
  /// The sizes that these values of `inputs` have, or why the function cannot take them.
  llvm::Expected<CallSizes> sizesOf(llvm::ArrayRef<Array> values) const;
};

struct Interface {
  /// Reads a module from before or after memory planning.
  static Interface of(mlir::ModuleOp module);

  /// Null if there is none of that name.
  const FunctionInfo *findFunction(llvm::StringRef name) const;
  const TensorInfo *findVariable(llvm::StringRef name) const;

  std::vector<FunctionInfo> functions;
  /// Hidden variables are left out.
  std::vector<TensorInfo> variables;
};

struct ProgramSizes {
  int64_t kernels = 0, arenaBytes = 0, variableBytes = 0, weightBytes = 0;
};

} // namespace ingot

#endif
