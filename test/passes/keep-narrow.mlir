// RUN: ingot-opt %s --keep-narrow --fold-constants | FileCheck %s

!real = tensor<2x2xf32>
!bytes = tensor<2x2xi8>

// CHECK-LABEL: @half_weights_are_not_folded
// CHECK: %[[W:.*]] = ingot.constant {{.*}} -> tensor<2x2xbf16>
// CHECK: %[[WIDE:.*]] = ingot.dequantize %[[W]]
// CHECK: ingot.matmul %arg0, %[[WIDE]]
func.func @half_weights_are_not_folded(%x: !real) -> !real {
  %w = ingot.constant dense<[[1., 2.], [3., 4.]]> : tensor<2x2xbf16> -> tensor<2x2xbf16>
  %0 = ingot.cast %w : (tensor<2x2xbf16>) -> !real
  %1 = ingot.matmul %x, %0 : (!real, !real) -> !real
  return %1 : !real
}

// CHECK-LABEL: @takes_a_scale_and_a_zero_point
// CHECK-DAG: %[[SCALE:.*]] = ingot.broadcast %arg2
// CHECK-DAG: %[[ZERO:.*]] = ingot.broadcast %arg3
// CHECK: %[[WIDE:.*]] = ingot.dequantize %arg1, %[[SCALE]], %[[ZERO]]
// CHECK-NEXT: ingot.transpose %[[WIDE]]
func.func @takes_a_scale_and_a_zero_point(%x: !real, %w: !bytes, %scale: tensor<2xf32>, %zero: tensor<i8>) -> !real {
  %0 = ingot.cast %w : (!bytes) -> !real
  %1 = ingot.cast %zero : (tensor<i8>) -> tensor<f32>
  %2 = ingot.broadcast %1 : (tensor<f32>) -> !real
  %3 = ingot.binary sub %0, %2 : !real
  %4 = ingot.broadcast %scale : (tensor<2xf32>) -> !real
  %5 = ingot.binary mul %4, %3 : !real
  %6 = ingot.transpose %5 [1, 0] : (!real) -> !real
  %7 = ingot.matmul %x, %6 : (!real, !real) -> !real
  return %7 : !real
}

// CHECK-LABEL: @blocks_that_a_gather_spreads
// CHECK-NOT: ingot.gather
// CHECK: %[[WIDE:.*]] = ingot.dequantize %arg1
// CHECK: ingot.matmul %arg0, %[[WIDE]]
func.func @blocks_that_a_gather_spreads(%x: tensor<2x3xf32>, %w: tensor<3x2xi8>) -> !real {
  %blocks = ingot.constant dense<[0, 0, 1]> : tensor<3xi32> -> tensor<3xi32>
  %scales = ingot.constant dense<[[1., 2.], [3., 4.]]> : !real -> !real
  %zeros = ingot.constant dense<[[1, 2], [3, 4]]> : !bytes -> !bytes
  %s = ingot.gather %scales, %blocks {axis = 0} : (!real, tensor<3xi32>) -> tensor<3x2xf32>
  %z = ingot.gather %zeros, %blocks {axis = 0} : (!bytes, tensor<3xi32>) -> tensor<3x2xi8>
  %0 = ingot.cast %w : (tensor<3x2xi8>) -> tensor<3x2xf32>
  %1 = ingot.cast %z : (tensor<3x2xi8>) -> tensor<3x2xf32>
  %2 = ingot.binary sub %0, %1 : tensor<3x2xf32>
  %3 = ingot.binary mul %s, %2 : tensor<3x2xf32>
  %4 = ingot.matmul %x, %3 : (tensor<2x3xf32>, tensor<3x2xf32>) -> !real
  return %4 : !real
}

// CHECK-LABEL: @both_operands_of_an_integer_product
// CHECK-COUNT-2: ingot.dequantize {{.*}} -> tensor<2x2xi32>
func.func @both_operands_of_an_integer_product(%x: !bytes, %w: tensor<2x2xui8>) -> tensor<2x2xi32> {
  %0 = ingot.cast %x : (!bytes) -> tensor<2x2xi32>
  %1 = ingot.cast %w : (tensor<2x2xui8>) -> tensor<2x2xi32>
  %2 = ingot.matmul %0, %1 : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %2 : tensor<2x2xi32>
}

// CHECK-LABEL: @a_table
// CHECK: %[[WIDE:.*]] = ingot.dequantize
// CHECK-NEXT: ingot.gather %[[WIDE]]
func.func @a_table(%table: !bytes, %ids: tensor<2xi32>) -> !real {
  %0 = ingot.cast %table : (!bytes) -> !real
  %1 = ingot.gather %0, %ids {axis = 0} : (!real, tensor<2xi32>) -> !real
  return %1 : !real
}

// CHECK-LABEL: @a_bias_is_folded
// CHECK-NEXT: ingot.constant {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: ingot.binary add
func.func @a_bias_is_folded(%x: !real) -> !real {
  %b = ingot.constant dense<[[1, 2], [3, 4]]> : !bytes -> !bytes
  %0 = ingot.cast %b : (!bytes) -> !real
  %1 = ingot.binary add %x, %0 : !real
  return %1 : !real
}
