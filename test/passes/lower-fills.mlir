// RUN: ingot-opt %s --lower-fills | FileCheck %s

// CHECK-LABEL: @fill_broadcasts_its_scalar
// CHECK-NEXT: ingot.broadcast %arg0 : (tensor<f32>) -> tensor<2x3xf32>
func.func @fill_broadcasts_its_scalar(%x: tensor<f32>) -> tensor<2x3xf32> {
  %0 = ingot.fill %x : (tensor<f32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @likes_forget_their_operands
// CHECK-NEXT: %[[ZERO:.*]] = ingot.constant dense<0> : tensor<i32>
// CHECK-NEXT: ingot.broadcast %[[ZERO]]
// CHECK-NEXT: %[[ONE:.*]] = ingot.constant dense<1> : tensor<i32>
// CHECK-NEXT: ingot.broadcast %[[ONE]]
// CHECK-NEXT: return
func.func @likes_forget_their_operands(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = ingot.zeros_like %x : tensor<4xi32>
  %1 = ingot.ones_like %x : tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}
