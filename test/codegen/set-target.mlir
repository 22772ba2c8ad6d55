// RUN: ingot-opt %s --set-target="triple=aarch64-linux-gnu cpu=cortex-a72 device=opencl_gpu" | FileCheck %s
// RUN: not ingot-opt %s --set-target=cpu=z80 2>&1 | grep "'z80' is not a processor"
// RUN: not ingot-opt %s --pack-operands 2>&1 | grep "has no target"

// CHECK: #ingot.target<triple = "aarch64-unknown-linux-gnu", cpu = "cortex-a72", features = "+neon",
// CHECK-SAME: device = opencl_gpu, vector_bytes = 16, vector_registers = 32
module {}
