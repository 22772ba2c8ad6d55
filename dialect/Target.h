// What a module is compiled for. It is kept in the module, so a dump says all that passes need.

#ifndef INGOT_DIALECT_TARGET_H
#define INGOT_DIALECT_TARGET_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// On the module, a `TargetAttr`.
constexpr llvm::StringLiteral kTargetAttr = "ingot.target";

struct Target {
  /// The module's target. Reports an error if it has none.
  static mlir::FailureOr<Target> of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;

  bool usesOpenCl() const { return device != Device::Host; }
  /// Whether `features` has that one, which is given without its "+".
  bool has(llvm::StringRef feature) const;

  // These follow from the triple.

  /// The width of a pointer.
  int64_t addressBits() const;
  /// There is no operating system, and flash and RAM are scarcer than time.
  bool isMicrocontroller() const;
  bool hasThreads() const;
  /// The most that a kernel should keep on the stack for the sake of speed.
  int64_t scratchBytes() const;

  /// The architecture and the system, as in "x86_64-unknown-linux-gnu".
  std::string triple;
  /// LLVM's name for the processor, which instructions are scheduled for.
  std::string cpu;
  /// The extensions that code may use, as LLVM spells them: "+avx,+fma".
  std::string features;
  /// Where the kernels run. For OpenCL, the processor only tunes those for CPU devices.
  Device device = Device::Host;
  int64_t vectorBytes = 0, vectorRegisters = 0;
  /// The data caches of one core.
  int64_t level1Bytes = 0, level2Bytes = 0;
  bool hasFma = false;
};

} // namespace ingot

#endif
