// RUN: ingot-opt %s --fuse --outline-kernels --plan-memory --generate-gpu-kernels --split-input-file | FileCheck %s

// An element a work-item, rounded up to a count with good divisors. That needs no other variant.
// CHECK-LABEL: @map
// CHECK: func.func private @k0.groups64.candidate0.stage0{{.*}} ingot.index_type = i32, ingot.kernel, ingot.tasks = 128 :
// CHECK: gpu.global_id
// CHECK: scf.if
// CHECK: math.exp
// CHECK: func.func private @k0({{.*}} ingot.variants = [{label = "groups of 64", stages = [@k0.groups64.candidate0.stage0]}]
func.func @map(%x: tensor<100xf32>) -> tensor<100xf32> {
  %y = ingot.unary exp %x : tensor<100xf32>
  return %y : tensor<100xf32>
}

// -----

// Strips pass through local memory to a block of 8 by 4 sums, and the epilogue exists once.
// CHECK-LABEL: @product
// CHECK: func.func private @k0.groups64.candidate0.stage0{{.*}} ingot.group_size = 64
// CHECK: memref.alloca() {{.*}} memref<2048xf32, 3>
// CHECK: %{{.*}}:32 = scf.for
// CHECK: gpu.barrier
// CHECK-COUNT-32: math.fma
// CHECK: gpu.barrier
// CHECK: math.tanh
// CHECK-NOT: math.tanh
// CHECK: func.func private @k0.groups64.candidate1.stage0
// CHECK: func.func private @k0.groups32.candidate0.stage0{{.*}} ingot.group_size = 32
// CHECK: func.func private @k0.groups1.candidate0.stage0
// CHECK-NOT: gpu.barrier
func.func @product(%x: tensor<1024x64xf32>, %w: tensor<64x512xf32>) -> tensor<1024x512xf32> {
  %0 = ingot.matmul %x, %w : (tensor<1024x64xf32>, tensor<64x512xf32>) -> tensor<1024x512xf32>
  %1 = ingot.unary tanh %0 : tensor<1024x512xf32>
  return %1 : tensor<1024x512xf32>
}

// -----

// A group sums a long row, through a tree of two levels.
// CHECK-LABEL: @rows
// CHECK: func.func private {{.*}} ingot.tasks = 640 :
// CHECK-COUNT-2: gpu.barrier
// CHECK-NOT: gpu.barrier
// CHECK: func.func private @k0.groups32
func.func @rows(%x: tensor<10x1000xf32>) -> tensor<10x1xf32> {
  %y = ingot.reduce add %x over [1] : (tensor<10x1000xf32>) -> tensor<10x1xf32>
  return %y : tensor<10x1xf32>
}

// -----

// With many columns, each work-item sums one alone.
// CHECK-LABEL: @columns
// CHECK-NOT: gpu.barrier
func.func @columns(%x: tensor<100x16384xf32>) -> tensor<1x16384xf32> {
  %y = ingot.reduce add %x over [0] : (tensor<100x16384xf32>) -> tensor<1x16384xf32>
  return %y : tensor<1x16384xf32>
}

// -----

// One long sum is split, and its parts pass through the workspace.
// CHECK-LABEL: @total
// CHECK: func.func private @k0.groups64.candidate0.stage0{{.*}} ingot.tasks = 16384 :
// CHECK: memref.view {{.*}} to memref<256xf32>
// CHECK: func.func private @k0.groups64.candidate0.stage1
// CHECK: memref.view {{.*}} to memref<256xf32>
func.func @total(%x: tensor<1000000xf32>) -> tensor<1xf32> {
  %y = ingot.reduce add %x over [0] : (tensor<1000000xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}
