// RUN: ingot-opt %s --set-target=cpu=x86-64-v3 --lengthen-runs | FileCheck %s

!pairs = tensor<64x4x2xf32>
!octets = tensor<64x4x8xf32>
!groups = tensor<1x4x1xf32>

// CHECK-LABEL: @groups_of_two_channels
// CHECK-NEXT: ingot.reduce add %arg0 over [0] {{.*}} -> tensor<1x4x2xf32>
// CHECK-NEXT: ingot.reduce add {{.*}} over [2]
// CHECK: ingot.concat
// CHECK: ingot.broadcast {{.*}} (tensor<1x4x2xf32>)
func.func @groups_of_two_channels(%x: !pairs) -> !pairs {
  %0 = ingot.reduce add %x over [0, 2] : (!pairs) -> !groups
  %1 = ingot.broadcast %0 : (!groups) -> !pairs
  return %1 : !pairs
}

// CHECK-LABEL: @groups_that_fill_a_vector
// CHECK-NEXT: ingot.reduce add %arg0 over [0, 2]
// CHECK-NEXT: ingot.broadcast
// CHECK-NEXT: return
func.func @groups_that_fill_a_vector(%x: !octets) -> !octets {
  %0 = ingot.reduce add %x over [0, 2] : (!octets) -> !groups
  %1 = ingot.broadcast %0 : (!groups) -> !octets
  return %1 : !octets
}
