// A compiled model that is ready to be called, with its variables.

#ifndef INGOT_COMPILER_RUN_INSTANCE_H
#define INGOT_COMPILER_RUN_INSTANCE_H

#include "codegen/Interface.h"

#include "llvm/Support/Error.h"

namespace ingot {

using Arrays = llvm::SmallVector<Array>;

class Instance {
public:
  explicit Instance(Interface interface) : interface(std::move(interface)) {}
  virtual ~Instance() = default;

  /// Calls one of `interface.functions` `times` times, at least once, and gives its last outputs.
  /// The inputs are those that the function lists, in order, and their shapes give the call's
  /// sizes. There is an array for each of its outputs, in the shape that it has at that call.
  virtual llvm::Expected<Arrays> call(const FunctionInfo &function, llvm::ArrayRef<Array> inputs,
                                      int64_t times = 1) = 0;

  /// These take one of `interface.variables`.
  virtual llvm::Expected<Array> read(const TensorInfo &variable) = 0;
  virtual llvm::Error write(const TensorInfo &variable, const Array &value) = 0;

  const Interface interface;
};

/// How an instance runs.
struct RunOptions {
  int64_t threads = 1;
  /// For random ops that have no seed of their own.
  int64_t seed = 0;
  /// A number from `ingot devices`.
  int64_t device = 0;
  /// A program to start in place of ingot-runner, such as one for another architecture.
  std::string runner;
};

} // namespace ingot

#endif
