#include "dialect/Target.h"

#include "llvm/TargetParser/Triple.h"

using namespace mlir;

namespace ingot {

FailureOr<Target> Target::of(ModuleOp module) {
  auto attribute = module->getAttrOfType<TargetAttr>(kTargetAttr);
  if (!attribute)
    return module.emitError("the module has no target; give it one with --set-target");
  return Target{.triple = attribute.getTriple().str(),
                .cpu = attribute.getCpu().str(),
                .features = attribute.getFeatures().str(),
                .device = attribute.getDevice(),
                .vectorBytes = attribute.getVectorBytes(),
                .vectorRegisters = attribute.getVectorRegisters(),
                .level1Bytes = attribute.getLevel1Bytes(),
                .level2Bytes = attribute.getLevel2Bytes(),
                .hasFma = attribute.getHasFma()};
}

void Target::attachTo(ModuleOp module) const {
  module->setAttr(kTargetAttr,
                  TargetAttr::get(module.getContext(), triple, cpu, features, device, vectorBytes,
                                  vectorRegisters, level1Bytes, level2Bytes, hasFma));
}

bool Target::has(StringRef feature) const {
  return llvm::is_contained(llvm::split(features, ','), "+" + feature.str());
}

int64_t Target::addressBits() const { return llvm::Triple(triple).getArchPointerBitWidth(); }

bool Target::isMicrocontroller() const { return llvm::Triple(triple).isArmMClass(); }

bool Target::hasThreads() const { return !isMicrocontroller() && !llvm::Triple(triple).isWasm(); }

int64_t Target::scratchBytes() const {
  // By default a WebAssembly program's whole stack is 64 KiB, and nothing guards its end.
  constexpr int64_t kUsual = 64 << 10, kWebAssembly = 16 << 10, kMicrocontroller = 512;
  if (isMicrocontroller())
    return kMicrocontroller;
  return llvm::Triple(triple).isWasm() ? kWebAssembly : kUsual;
}

} // namespace ingot
