// The machines that a library is compiled for.

#ifndef INGOT_CODEGEN_MACHINE_H
#define INGOT_CODEGEN_MACHINE_H

#include "dialect/Cpu.h"

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace ingot {

struct Processor {
  /// LLVM's name for it, which instructions are scheduled for.
  std::string name;
  /// The extensions that code may use: as LLVM spells them, and as bits of runtime/features.def.
  std::string features;
  uint64_t featureMask = 0;
  Cpu cpu;
};

struct Machine {
  /// An empty `triple` is this machine's. So is an empty `cpus` then; for another architecture it
  /// is the least that there is.
  static llvm::Expected<Machine> create(llvm::StringRef triple, llvm::ArrayRef<std::string> cpus);

  bool isHost() const;
  /// For the architecture's least processor. A function's attributes can ask for more.
  std::unique_ptr<llvm::TargetMachine> createTargetMachine() const;

  llvm::Triple triple;
  /// Best first.
  std::vector<Processor> processors;
  /// The kernels run on an OpenCL device. The one processor then only tunes those for CPU devices.
  bool usesOpenCl = false;
};

} // namespace ingot

#endif
