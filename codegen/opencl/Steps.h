// Turns planned functions into the steps that the OpenCL runtime follows, and their kernels into
// source.

#ifndef INGOT_CODEGEN_OPENCL_STEPS_H
#define INGOT_CODEGEN_OPENCL_STEPS_H

#include "codegen/Data.h"
#include "codegen/opencl/Source.h"
#include "codegen/opencl/Traffic.h"
#include "runtime/opencl/plan.h"

#include "llvm/ADT/MapVector.h"

namespace ingot::opencl {

/// Copies of one planned module, with the kernels of each family of schedules. One may be null.
struct Families {
  mlir::ModuleOp gpu, cpu;
};

/// A routine that lacks its function's number and its staging.
struct RoutineDraft {
  Routine routine;
  /// What each feed and fetch has at a call's sizes.
  std::vector<Formula> usedBytes;
  /// The numbers of those that a kernel reads.
  std::set<uint64_t> readArguments;
};

/// The runtime's `Plan` in the making.
struct Script {
  size_t kernelCount() const { return std::max(gpu.kernels.size(), cpu.kernels.size()); }

  Source gpu, cpu;
  std::vector<Step> steps;
  std::vector<Place> places;
  /// By the name of their function.
  std::map<std::string, std::vector<RoutineDraft>> routines;
  llvm::MapVector<std::string, uint32_t, std::map<std::string, unsigned>> messages;
  uint32_t predicateCount = 0;
  /// Of the longest size table.
  size_t sizeCount = 0;
  /// With the family for GPUs, if there is one.
  std::vector<FunctionTraffic> traffic;
};

/// Adds the functions of `host`, which is one of `families`, as the forms for that many `rows`.
mlir::LogicalResult addFunctions(Script &script, Constants &constants,
                                 const InstanceLayout &storage, mlir::ModuleOp host,
                                 Families families, int64_t rows);

} // namespace ingot::opencl

#endif
