#ifndef INGOT_KERNELS_CPU_SCRATCH_H
#define INGOT_KERNELS_CPU_SCRATCH_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot::cpu {

/// Takes what `Code::scratch` gave the kernels off the stack, and gives each launch buffers for it
/// at the end of the arena. Kernels share that room, so there must be no threads.
void moveScratchToArena(mlir::ModuleOp module);

} // namespace ingot::cpu

#endif
