// RUN: ingot-opt %s --fuse=enabled=false --outline-kernels | FileCheck %s

// CHECK-LABEL: @equal_fusions_share_a_kernel
// CHECK-NEXT: call @k0(
// CHECK-NEXT: call @k1(
// CHECK-NEXT: call @k0(
// CHECK-COUNT-2: func.func private {{.*}} attributes {ingot.kernel}
// CHECK-NOT: func.func
func.func @equal_fusions_share_a_kernel(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ingot.unary exp %x : tensor<4xf32>
  %1 = ingot.unary log %0 : tensor<4xf32>
  %2 = ingot.unary exp %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}
