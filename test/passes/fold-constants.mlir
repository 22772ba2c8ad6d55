// RUN: ingot-opt %s --fold-constants | FileCheck %s

// CHECK-LABEL: @only_the_last_value_is_stored
// CHECK-NEXT: ingot.constant dense<{{\[}}[10, 30], [40, 80]]>
// CHECK-NEXT: return
func.func @only_the_last_value_is_stored() -> tensor<2x2xi32> {
  %w = ingot.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> -> tensor<2x2xi32>
  %s = ingot.constant dense<[10, 20]> : tensor<2xi32> -> tensor<2xi32>
  %0 = ingot.broadcast %s : (tensor<2xi32>) -> tensor<2x2xi32>
  %1 = ingot.binary mul %w, %0 : tensor<2x2xi32>
  %2 = ingot.transpose %1 [1, 0] : (tensor<2x2xi32>) -> tensor<2x2xi32>
  return %2 : tensor<2x2xi32>
}

// CHECK-LABEL: @generators_are_not_stored
// CHECK: ingot.iota
// CHECK: ingot.broadcast
// CHECK: ingot.binary mul
// CHECK: ingot.constant dense<9900>
// CHECK-NEXT: return
func.func @generators_are_not_stored() -> (tensor<100xi32>, tensor<1xi32>) {
  %i = ingot.iota 0 : tensor<100xi32>
  %c = ingot.constant dense<2> : tensor<i32> -> tensor<i32>
  %0 = ingot.broadcast %c : (tensor<i32>) -> tensor<100xi32>
  %1 = ingot.binary mul %i, %0 : tensor<100xi32>
  %2 = ingot.reduce add %1 over [0] : (tensor<100xi32>) -> tensor<1xi32>
  return %1, %2 : tensor<100xi32>, tensor<1xi32>
}

// CHECK-LABEL: @work_is_bounded
// CHECK: ingot.reduce
func.func @work_is_bounded() -> tensor<1xi64> {
  %i = ingot.iota 0 : tensor<10000000000xi64>
  %0 = ingot.reduce add %i over [0] : (tensor<10000000000xi64>) -> tensor<1xi64>
  return %0 : tensor<1xi64>
}

// CHECK-LABEL: @weights_are_padded_once_even_in_a_branch
// CHECK: scf.if
// CHECK-NEXT: %[[PADDED:.*]] = ingot.constant dense_resource<{{.*}}> : tensor<8x16xf32>
// CHECK-NEXT: ingot.print "", %[[PADDED]], %[[PADDED]]
func.func @weights_are_padded_once_even_in_a_branch(%p: i1) {
  %w = ingot.constant dense<[[1.], [2.], [3.], [4.], [5.], [6.], [7.], [8.]]> : tensor<8x1xf32> -> tensor<8x1xf32>
  %z = ingot.constant dense<0.> : tensor<f32> -> tensor<f32>
  scf.if %p {
    %0 = ingot.pad %w, %z {low = array<i64: 0, 0>, high = array<i64: 0, 15>, interior = array<i64: 0, 0>} : (tensor<8x1xf32>, tensor<f32>) -> tensor<8x16xf32>
    %1 = ingot.pad %w, %z {low = array<i64: 0, 0>, high = array<i64: 0, 15>, interior = array<i64: 0, 0>} : (tensor<8x1xf32>, tensor<f32>) -> tensor<8x16xf32>
    ingot.print "", %0, %1 : tensor<8x16xf32>, tensor<8x16xf32> {limit = 1}
  }
  return
}

// The scales' broadcast and the sum are each too much work for the few numbers that they hold.
// CHECK-LABEL: @large_weights_pay_for_their_scales
// CHECK-NEXT: ingot.constant dense<7500000>
// CHECK-NEXT: return
func.func @large_weights_pay_for_their_scales() -> tensor<2x1xi32> {
  %w = ingot.constant dense<1> : tensor<5000x1000xi32> -> tensor<5000x1000xi32>
  %s = ingot.constant dense<3> : tensor<1000xi32> -> tensor<1000xi32>
  %0 = ingot.broadcast %s : (tensor<1000xi32>) -> tensor<5000x1000xi32>
  %1 = ingot.binary mul %w, %0 : tensor<5000x1000xi32>
  %2 = ingot.reshape %1 : (tensor<5000x1000xi32>) -> tensor<2x2500000xi32>
  %3 = ingot.reduce add %2 over [1] : (tensor<2x2500000xi32>) -> tensor<2x1xi32>
  return %3 : tensor<2x1xi32>
}
