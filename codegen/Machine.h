// The machines that a library is compiled for.

#ifndef INGOT_CODEGEN_MACHINE_H
#define INGOT_CODEGEN_MACHINE_H

#include "codegen/Platform.h"
#include "dialect/Target.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace ingot {

/// Targets that differ only in their processors, of which a library picks one when it starts.
struct Machine {
  /// An empty `triple` is this machine's. So is an empty `cpus` then; for another platform it
  /// is the least that there is.
  static llvm::Expected<Machine> create(llvm::StringRef triple, llvm::ArrayRef<std::string> cpus,
                                        Device device);

  llvm::Triple triple() const { return llvm::Triple(targets.front().triple); }
  bool usesOpenCl() const { return targets.front().usesOpenCl(); }
  bool isHost() const;
  /// For what any of the processors can run. A function's attributes can ask for more.
  std::unique_ptr<llvm::TargetMachine> createTargetMachine() const;

  const Platform *platform = nullptr;
  /// Best first.
  std::vector<Target> targets;
};

/// The target's extensions, as bits of runtime/features.def.
uint64_t featureMaskOf(const Target &target);

} // namespace ingot

#endif
