// The OpenCL C 1.2 of one family of schedules. A program is the prelude and one variant of each
// kernel, which the runtime chooses for its device.

#ifndef INGOT_CODEGEN_OPENCL_SOURCE_H
#define INGOT_CODEGEN_OPENCL_SOURCE_H

#include "codegen/opencl/Printer.h"

#include "mlir/IR/SymbolTable.h"

namespace ingot::opencl {

struct VariantSource {
  /// Over the stages.
  int64_t most(int64_t StageSource::*need) const;

  std::string label, text;
  std::vector<StageSource> stages;
};

struct KernelSource {
  /// Whether any variant reads that operand.
  bool reads(size_t operand) const;

  KernelOperands operands;
  /// In the order of `kVariantsAttr`.
  std::vector<VariantSource> variants;
  size_t candidateCount = 1;
};

class Source {
public:
  /// Adds the kernel `symbol` under `name`.
  mlir::LogicalResult add(mlir::SymbolTable &symbols, llvm::StringRef symbol,
                          const std::string &name, const KernelOperands &operands);
  /// Adds a kernel that takes a condition, the failure word, and a number to set it to.
  void addCheck();
  /// Adds a guarded kernel that takes a source, a target, the failure word, and the count of bytes.
  void addGuardedCopy(const Dim &bytes);

  std::string prelude() const;
  /// The program with each kernel's default.
  std::string text() const;
  /// Over all the stages.
  int64_t most(int64_t StageSource::*need) const;
  bool usesDoubles() const { return hasDoubles; }

  /// In the order that they were added.
  std::vector<KernelSource> kernels;

private:
  /// One that the prelude defines, and that reads its first operand.
  void addBuiltIn(const char *definition, StageSource stage);

  Helpers helpers;
  bool hasDoubles = false;
};

} // namespace ingot::opencl

#endif
