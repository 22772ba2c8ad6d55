// RUN: ingot-opt %s --simplify | FileCheck %s

!scalar = tensor<f32>
!bool = tensor<i1>
!row = tensor<3xf32>
!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>
!square = tensor<3x3xf32>

// CHECK-LABEL: @empty_tensors_vanish
// CHECK-NEXT: %[[LOWEST:.*]] = ingot.constant dense<0xFF800000>
// CHECK-NEXT: %[[MAX:.*]] = ingot.broadcast %[[LOWEST]]
// CHECK-NEXT: return %[[MAX]], %arg1
func.func @empty_tensors_vanish(%e: tensor<0x3xf32>, %x: !wide) -> (tensor<1x3xf32>, !wide) {
  %0 = ingot.unary exp %e : tensor<0x3xf32>
  %1 = ingot.reduce max %0 over [0] : (tensor<0x3xf32>) -> tensor<1x3xf32>
  %2 = ingot.concat %0, %x {axis = 0} : (tensor<0x3xf32>, !wide) -> !wide
  return %1, %2 : tensor<1x3xf32>, !wide
}

// CHECK-LABEL: @views_merge
// CHECK-NEXT: ingot.slice %arg0 from [7] by [-2]
// CHECK-NEXT: ingot.reshape {{.*}} -> tensor<3x1xf32>
// CHECK-NEXT: return
func.func @views_merge(%x: tensor<10xf32>) -> tensor<3x1xf32> {
  %0 = ingot.slice %x from [1] by [2] : (tensor<10xf32>) -> tensor<5xf32>
  %1 = ingot.slice %0 from [3] by [-1] : (tensor<5xf32>) -> !row
  %2 = ingot.reshape %1 : (!row) -> tensor<1x3xf32>
  %3 = ingot.transpose %2 [1, 0] : (tensor<1x3xf32>) -> tensor<3x1xf32>
  return %3 : tensor<3x1xf32>
}

// CHECK-LABEL: @arithmetic_comes_before_a_broadcast
// CHECK-NEXT: ingot.unary exp %arg0
// CHECK-NEXT: ingot.broadcast
// CHECK-NEXT: return
func.func @arithmetic_comes_before_a_broadcast(%x: !row) -> tensor<2x2x3xf32> {
  %0 = ingot.broadcast %x : (!row) -> tensor<4x3xf32>
  %1 = ingot.reshape %0 : (tensor<4x3xf32>) -> tensor<2x2x3xf32>
  %2 = ingot.unary exp %1 : tensor<2x2x3xf32>
  return %2 : tensor<2x2x3xf32>
}

// CHECK-LABEL: @transposes_cancel_across_arithmetic
// CHECK-NEXT: ingot.unary exp %arg0
// CHECK-NEXT: return
func.func @transposes_cancel_across_arithmetic(%x: !wide) -> !wide {
  %0 = ingot.transpose %x [1, 0] : (!wide) -> !tall
  %1 = ingot.unary exp %0 : !tall
  %2 = ingot.transpose %1 [1, 0] : (!tall) -> !wide
  return %2 : !wide
}

// CHECK-LABEL: @only_exact_identities_apply
// CHECK: %[[SQUARE:.*]] = ingot.binary mul %arg0, %arg0
// CHECK-NEXT: %[[SUM:.*]] = ingot.binary add %[[SQUARE]]
// CHECK-NEXT: %[[PRODUCT:.*]] = ingot.binary mul %[[SUM]]
// CHECK-NEXT: ingot.binary sub %[[PRODUCT]], %[[PRODUCT]]
func.func @only_exact_identities_apply(%x: !row) -> !row {
  %zero = ingot.constant dense<0.> : !row -> !row
  %one = ingot.constant dense<1.> : !row -> !row
  %two = ingot.constant dense<2.> : !row -> !row
  %0 = ingot.binary mul %one, %x : !row
  %1 = ingot.binary pow %0, %two : !row
  %2 = ingot.binary add %1, %zero : !row
  %3 = ingot.binary mul %2, %zero : !row
  %4 = ingot.binary sub %3, %3 : !row
  return %4 : !row
}

// CHECK-LABEL: @a_known_slice_of_a_concat
// CHECK-NEXT: return %arg1
func.func @a_known_slice_of_a_concat(%x: !row, %y: !row) -> !row {
  %past = ingot.constant dense<9> : tensor<i32> -> tensor<i32>
  %0 = ingot.concat %x, %y {axis = 0} : (!row, !row) -> tensor<6xf32>
  %1 = ingot.dynamic_slice %0, %past : (tensor<6xf32>, tensor<i32>) -> !row
  return %1 : !row
}

// CHECK-LABEL: @a_product_takes_the_fewest_transposes
// CHECK-NEXT: %[[Y:.*]] = ingot.transpose %arg1
// CHECK-NEXT: ingot.matmul %[[Y]], %arg0
// CHECK-NEXT: return
func.func @a_product_takes_the_fewest_transposes(%x: !square, %y: !square) -> !square {
  %0 = ingot.transpose %x [1, 0] : (!square) -> !square
  %1 = ingot.matmul %0, %y : (!square, !square) -> !square
  %2 = ingot.transpose %1 [1, 0] : (!square) -> !square
  return %2 : !square
}

// CHECK-LABEL: @padded_blocks_become_a_dilated_convolution
// CHECK-NEXT: ingot.conv %arg0, %arg1 {dilations = array<i64: 2>, high = array<i64: 2>, low = array<i64: 2>
// CHECK-NEXT: return
func.func @padded_blocks_become_a_dilated_convolution(%x: tensor<1x8x3xf32>, %w: tensor<3x3x5xf32>) -> tensor<1x8x5xf32> {
  %z = ingot.constant dense<0.> : !scalar -> !scalar
  %0 = ingot.pad %x, %z {low = array<i64: 0, 2, 0>, high = array<i64: 0, 2, 0>, interior = array<i64: 0, 0, 0>} : (tensor<1x8x3xf32>, !scalar) -> tensor<1x12x3xf32>
  %1 = ingot.reshape %0 : (tensor<1x12x3xf32>) -> tensor<1x6x2x3xf32>
  %2 = ingot.transpose %1 [2, 0, 1, 3] : (tensor<1x6x2x3xf32>) -> tensor<2x1x6x3xf32>
  %3 = ingot.reshape %2 : (tensor<2x1x6x3xf32>) -> tensor<2x6x3xf32>
  %4 = ingot.conv %3, %w {strides = array<i64: 1>, dilations = array<i64: 1>, low = array<i64: 0>, high = array<i64: 0>} : (tensor<2x6x3xf32>, tensor<3x3x5xf32>) -> tensor<2x4x5xf32>
  %5 = ingot.reshape %4 : (tensor<2x4x5xf32>) -> tensor<2x1x4x5xf32>
  %6 = ingot.transpose %5 [1, 2, 0, 3] : (tensor<2x1x4x5xf32>) -> tensor<1x4x2x5xf32>
  %7 = ingot.reshape %6 : (tensor<1x4x2x5xf32>) -> tensor<1x8x5xf32>
  return %7 : tensor<1x8x5xf32>
}

// CHECK-LABEL: @a_crop_takes_back_padding
// CHECK-NEXT: ingot.conv %arg0, %arg1 {dilations = array<i64: 1>, high = array<i64: 0>, low = array<i64: 1>
// CHECK-NEXT: return
func.func @a_crop_takes_back_padding(%x: tensor<1x8x3xf32>, %w: tensor<3x3x5xf32>) -> tensor<1x4x5xf32> {
  %0 = ingot.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 1>, low = array<i64: 3>, high = array<i64: 2>} : (tensor<1x8x3xf32>, tensor<3x3x5xf32>) -> tensor<1x6x5xf32>
  %1 = ingot.slice %0 from [0, 1, 0] by [1, 1, 1] : (tensor<1x6x5xf32>) -> tensor<1x4x5xf32>
  return %1 : tensor<1x4x5xf32>
}

// CHECK-LABEL: @effects_stay_unless_they_cannot_happen
// CHECK-NEXT: ingot.check %arg0, "twice"
// CHECK-NEXT: ingot.check %arg0, "twice"
// CHECK-NEXT: return
func.func @effects_stay_unless_they_cannot_happen(%c: !bool) {
  %true = ingot.constant dense<true> : !bool -> !bool
  ingot.check %true, "passes" : !bool
  ingot.check %c, "twice" : !bool
  %p = ingot.predicate %true : !bool
  scf.if %p {
    ingot.check %c, "twice" : !bool
  } else {
    ingot.check %c, "not taken" : !bool
  }
  return
}

// CHECK-LABEL: @a_loop_keeps_only_what_changes
// CHECK-NEXT: %[[STEP:.*]] = ingot.unary exp %arg1
// CHECK-NEXT: scf.while (%[[X:.*]] = %arg0) : (tensor<f32>) -> tensor<f32>
// CHECK: scf.condition(%{{.*}}) %[[X]] :
// CHECK: ^bb0
// CHECK-NEXT: ingot.binary add %{{.*}}, %[[STEP]]
// CHECK-NEXT: ingot.reshape %arg2
func.func @a_loop_keeps_only_what_changes(%x: !scalar, %k: !scalar, %v: tensor<1xf32>) -> !scalar {
  %r:3 = scf.while (%a = %x, %b = %k, %c = %k) : (!scalar, !scalar, !scalar) -> (!scalar, !scalar, !scalar) {
    %less = ingot.compare lt %a, %b : (!scalar, !scalar) -> !bool
    %p = ingot.predicate %less : !bool
    scf.condition(%p) %a, %b, %c : !scalar, !scalar, !scalar
  } do {
  ^bb0(%a: !scalar, %unchanged: !scalar, %unused: !scalar):
    %step = ingot.unary exp %unchanged : !scalar
    %view = ingot.reshape %v : (tensor<1xf32>) -> !scalar
    %0 = ingot.binary add %a, %step : !scalar
    %1 = ingot.binary mul %0, %view : !scalar
    %2 = ingot.binary add %unused, %a : !scalar
    scf.yield %1, %unchanged, %2 : !scalar, !scalar, !scalar
  }
  return %r#0 : !scalar
}
