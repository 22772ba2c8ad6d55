// RUN: ingot-opt %s --fuse | FileCheck %s
// RUN: ingot-opt %s --fuse=enabled=false | FileCheck %s --check-prefix=OFF
// RUN: ingot-opt %s --fuse=remarks --verify-diagnostics -o /dev/null

!m = tensor<4x8xf32>
!w = tensor<8x8xf32>
!r = tensor<4x1xf32>

// CHECK-LABEL: @bias_and_activation_follow_the_product
// CHECK: ingot.fusion
// CHECK: ingot.matmul
// CHECK-NOT: ingot.fusion
// CHECK: ingot.unary tanh
// CHECK-NEXT: ingot.yield
// OFF-LABEL: @bias_and_activation_follow_the_product
// OFF-COUNT-3: ingot.fusion
// OFF: return
func.func @bias_and_activation_follow_the_product(%x: !m, %w: !w, %b: tensor<8xf32>) -> !m {
  // expected-remark @+1 {{fused with}}
  %0 = ingot.matmul %x, %w : (!m, !w) -> !m
  %1 = ingot.broadcast %b : (tensor<8xf32>) -> !m
  %2 = ingot.binary add %0, %1 : !m
  %3 = ingot.unary tanh %2 : !m
  return %3 : !m
}

// CHECK-LABEL: @an_input_needed_elsewhere_unfuses_the_activation
// CHECK: ingot.matmul
// CHECK-NEXT: ingot.yield
// CHECK: ingot.fusion
// CHECK: ingot.unary erf
func.func @an_input_needed_elsewhere_unfuses_the_activation(%x: !m, %w: !w) -> (!m, !m) {
  // expected-remark @+1 {{activation not fused: the input of ingot.unary is also needed by a result}}
  %0 = ingot.matmul %x, %w : (!m, !w) -> !m
  %1 = ingot.unary erf %0 : !m
  return %0, %1 : !m, !m
}

// CHECK-LABEL: @a_product_does_not_recompute_its_operand
// CHECK: ingot.unary exp
// CHECK-NEXT: ingot.yield
// CHECK: ingot.fusion
// CHECK: ingot.transpose
// CHECK-NEXT: ingot.matmul
func.func @a_product_does_not_recompute_its_operand(%x: !w) -> !w {
  %0 = ingot.unary exp %x : !w
  %1 = ingot.transpose %0 [1, 0] : (!w) -> !w
  %2 = ingot.matmul %1, %x : (!w, !w) -> !w
  return %2 : !w
}

// CHECK-LABEL: @softmax_is_one_kernel
// CHECK: ingot.fusion
// CHECK-NOT: ingot.fusion
// CHECK: return
func.func @softmax_is_one_kernel(%x: !m) -> !m {
  %0 = ingot.reduce max %x over [1] : (!m) -> !r
  %1 = ingot.broadcast %0 : (!r) -> !m
  %2 = ingot.binary sub %x, %1 : !m
  %3 = ingot.unary exp %2 : !m
  %4 = ingot.reduce add %3 over [1] : (!m) -> !r
  %5 = ingot.broadcast %4 : (!r) -> !m
  %6 = ingot.binary div %3, %5 : !m
  return %6 : !m
}

// CHECK-LABEL: @a_shared_value_is_a_second_result
// CHECK: :2 = ingot.fusion
// CHECK-NOT: ingot.fusion
// CHECK: return
func.func @a_shared_value_is_a_second_result(%v: !m, %g: !m) -> (!m, !m) {
  %0 = ingot.binary add %v, %g : !m
  %1 = ingot.binary sub %v, %0 : !m
  return %0, %1 : !m, !m
}

// CHECK-LABEL: @a_fill_is_never_in_memory
// CHECK-NEXT: ingot.fusion(%arg0) :
// CHECK: ingot.fusion(%arg1) :
// CHECK-NOT: ingot.fusion
// CHECK: return
func.func @a_fill_is_never_in_memory(%x: !m, %y: !m) -> (!m, !m) {
  %0 = ingot.constant dense<2.0> : tensor<f32> -> tensor<f32>
  %1 = ingot.broadcast %0 : (tensor<f32>) -> !m
  %2 = ingot.binary mul %x, %1 : !m
  %3 = ingot.binary add %y, %1 : !m
  return %2, %3 : !m, !m
}

// CHECK-LABEL: @a_window_does_not_read_through_a_transpose
// CHECK: ingot.transpose
// CHECK-NEXT: ingot.yield
// CHECK: ingot.pool
func.func @a_window_does_not_read_through_a_transpose(%x: tensor<1x16x5xf32>) -> tensor<1x3x16xf32> {
  %0 = ingot.transpose %x [0, 2, 1] : (tensor<1x16x5xf32>) -> tensor<1x5x16xf32>
  %1 = ingot.pool max %0 {sizes = array<i64: 3>, strides = array<i64: 1>, low = array<i64: 0>, high = array<i64: 0>} : (tensor<1x5x16xf32>) -> tensor<1x3x16xf32>
  return %1 : tensor<1x3x16xf32>
}
