// What compiling a model gives.

#ifndef INGOT_CODEGEN_LIBRARY_H
#define INGOT_CODEGEN_LIBRARY_H

#include "codegen/Interface.h"
#include "codegen/Machine.h"
#include "codegen/Profile.h"
#include "codegen/Weights.h"
#include "codegen/opencl/Traffic.h"

#include "llvm/ADT/StringMap.h"

namespace ingot {

struct SourcePosition {
  std::string file;
  unsigned line = 0, column = 0;
};

struct Library {
  llvm::StringRef objectBytes() const { return {object.data(), object.size()}; }
  llvm::SmallVector<llvm::StringRef> allObjects() const {
    llvm::SmallVector<llvm::StringRef> all = {objectBytes()};
    for (const llvm::SmallVector<char, 0> &bytes : kernelObjects)
      all.emplace_back(bytes.data(), bytes.size());
    return all;
  }

  std::string name;
  Machine machine;
  Interface interface;
  llvm::SmallVector<char, 0> object;
  /// The kernels of a large model, which the object then lacks.
  std::vector<llvm::SmallVector<char, 0>> kernelObjects;
  /// The contents of NAME.weights, if the object lacks them.
  std::optional<Weights> externalWeights;
  ProgramSizes sizes;
  /// What an instance takes, and a call. The latter is known only where there are no threads.
  int64_t memoryBytes = 0, stackBytes = 0;
  /// Where in the model each run-time error comes from, by its message. The object holds no paths.
  llvm::StringMap<SourcePosition> checks;
  /// Empty unless it was compiled for a profile.
  std::vector<TimedLaunch> launches;
  /// Empty unless it was compiled for OpenCL.
  std::vector<opencl::FunctionTraffic> traffic;
};

} // namespace ingot

#endif
