// RUN: ingot-opt %s --assign-layouts --simplify --fold-constants | FileCheck %s

!last = tensor<1x5x16xf32>
!first = tensor<1x16x5xf32>
!scalar = tensor<f32>

// CHECK-LABEL: @a_gate_and_a_residual
// CHECK-NOT: transpose
// CHECK: ingot.reduce add %arg0 over [1]
// CHECK-NOT: transpose
// CHECK: return
func.func @a_gate_and_a_residual(%x: !last, %y: !last) -> (!last, !last) {
  %a = ingot.transpose %x [0, 2, 1] : (!last) -> !first
  %b = ingot.transpose %y [0, 2, 1] : (!last) -> !first
  %0 = ingot.reduce add %a over [2] : (!first) -> tensor<1x16x1xf32>
  %1 = ingot.broadcast %0 : (tensor<1x16x1xf32>) -> !first
  %2 = ingot.binary mul %1, %b : !first
  %3 = ingot.scan add %2 {axis = 2} : (!first) -> !first
  %4 = ingot.binary add %3, %a : !first
  %5 = ingot.transpose %2 [0, 2, 1] : (!first) -> !last
  %6 = ingot.transpose %4 [0, 2, 1] : (!first) -> !last
  return %5, %6 : !last, !last
}

// CHECK-LABEL: @joins_and_picks
// CHECK-NEXT: ingot.concat %arg0, %arg0 {axis = 2
// CHECK-NEXT: ingot.slice {{.*}} from [0, 1, 8] by [1, 2, 1]
// CHECK-NEXT: ingot.pad {{.*}} {high = array<i64: 0, 2, 0>
// CHECK-NEXT: ingot.gather {{.*}} {axis = 1
// CHECK-NEXT: return
func.func @joins_and_picks(%x: !last, %value: !scalar, %at: tensor<5xi32>) -> !last {
  %0 = ingot.transpose %x [0, 2, 1] : (!last) -> !first
  %1 = ingot.concat %0, %0 {axis = 1} : (!first, !first) -> tensor<1x32x5xf32>
  %2 = ingot.slice %1 from [0, 8, 1] by [1, 1, 2] : (tensor<1x32x5xf32>) -> tensor<1x16x2xf32>
  %3 = ingot.pad %2, %value {low = array<i64: 0, 0, 1>, high = array<i64: 0, 0, 2>, interior = array<i64: 0, 0, 0>} : (tensor<1x16x2xf32>, !scalar) -> !first
  %4 = ingot.gather %3, %at {axis = 2} : (!first, tensor<5xi32>) -> !first
  %5 = ingot.transpose %4 [0, 2, 1] : (!first) -> !last
  return %5 : !last
}

!freeLast = tensor<1x?x16xf32, #ingot.sizes<"1, n<1..64>, 16">>
!freeFirst = tensor<1x16x?xf32, #ingot.sizes<"1, 16, n<1..64>">>
!groups = tensor<1x2x?xf32, #ingot.sizes<"1, 2, 8 * n<1..64>">>

// CHECK-LABEL: @groups_of_channels_at_any_size
// CHECK-NEXT: ingot.reshape %arg0 {{.*}} -> tensor<1x?x2x8xf32
// CHECK-NEXT: ingot.reduce add {{.*}} over [1, 3]
// CHECK-NOT: transpose
// CHECK: return
func.func @groups_of_channels_at_any_size(%x: !freeLast) -> !freeLast {
  %0 = ingot.transpose %x [0, 2, 1] : (!freeLast) -> !freeFirst
  %1 = ingot.reshape %0 : (!freeFirst) -> !groups
  %2 = ingot.reduce add %1 over [2] : (!groups) -> tensor<1x2x1xf32>
  %3 = ingot.broadcast %2 : (tensor<1x2x1xf32>) -> !groups
  %4 = ingot.binary sub %1, %3 : !groups
  %5 = ingot.reshape %4 : (!groups) -> !freeFirst
  %6 = ingot.transpose %5 [0, 2, 1] : (!freeFirst) -> !freeLast
  return %6 : !freeLast
}

// CHECK-LABEL: @a_shuffle_is_one_transpose
// CHECK-NEXT: ingot.reshape %arg0 {{.*}} -> tensor<5x2x8xf32>
// CHECK-NEXT: ingot.transpose {{.*}} [0, 2, 1]
// CHECK-NEXT: ingot.reshape
// CHECK-NEXT: return
func.func @a_shuffle_is_one_transpose(%x: !last) -> !last {
  %0 = ingot.transpose %x [0, 2, 1] : (!last) -> !first
  %1 = ingot.reshape %0 : (!first) -> tensor<2x8x5xf32>
  %2 = ingot.transpose %1 [1, 0, 2] : (tensor<2x8x5xf32>) -> tensor<8x2x5xf32>
  %3 = ingot.reshape %2 : (tensor<8x2x5xf32>) -> !first
  %4 = ingot.transpose %3 [0, 2, 1] : (!first) -> !last
  return %4 : !last
}

!halfLast = tensor<1x5x8xf32>
!halfFirst = tensor<1x8x5xf32>

// CHECK-LABEL: @a_split_after_a_shuffle
// CHECK: ingot.transpose {{.*}} [0, 2, 1] : (tensor<5x2x8xf32>)
// CHECK-NOT: transpose
// CHECK: return
func.func @a_split_after_a_shuffle(%x: !last) -> (!halfLast, !halfLast) {
  %0 = ingot.transpose %x [0, 2, 1] : (!last) -> !first
  %1 = ingot.reshape %0 : (!first) -> tensor<2x8x5xf32>
  %2 = ingot.transpose %1 [1, 0, 2] : (tensor<2x8x5xf32>) -> tensor<8x2x5xf32>
  %3 = ingot.reshape %2 : (tensor<8x2x5xf32>) -> !first
  %4 = ingot.slice %3 from [0, 0, 0] by [1, 1, 1] : (!first) -> !halfFirst
  %5 = ingot.slice %3 from [0, 8, 0] by [1, 1, 1] : (!first) -> !halfFirst
  %6 = ingot.transpose %4 [0, 2, 1] : (!halfFirst) -> !halfLast
  %7 = ingot.transpose %5 [0, 2, 1] : (!halfFirst) -> !halfLast
  return %6, %7 : !halfLast, !halfLast
}

// CHECK-LABEL: @weights_take_the_transpose_of_a_flattening
// CHECK-NOT: transpose
// CHECK: ingot.constant dense<{{\[}}[0], [2], [4], [1], [3], [5]]>
// CHECK-NOT: transpose
// CHECK: return
func.func @weights_take_the_transpose_of_a_flattening(%x: tensor<2x3xi32>) -> tensor<1x1xi32> {
  %w = ingot.constant dense<[[0], [1], [2], [3], [4], [5]]> : tensor<6x1xi32> -> tensor<6x1xi32>
  %0 = ingot.transpose %x [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %1 = ingot.reshape %0 : (tensor<3x2xi32>) -> tensor<1x6xi32>
  %2 = ingot.matmul %1, %w : (tensor<1x6xi32>, tensor<6x1xi32>) -> tensor<1x1xi32>
  return %2 : tensor<1x1xi32>
}

// CHECK-LABEL: @loops_and_branches_carry_any_order
// CHECK: ingot.transpose
// CHECK: scf.while
// CHECK-NOT: transpose
// CHECK: return
func.func @loops_and_branches_carry_any_order(%x: !first, %c: tensor<i1>) -> !last {
  %0 = scf.while (%y = %x) : (!first) -> !first {
    %p = ingot.predicate %c : tensor<i1>
    scf.condition(%p) %y : !first
  } do {
  ^bb0(%y: !first):
    %p = ingot.predicate %c : tensor<i1>
    %next = scf.if %p -> !first {
      %1 = ingot.transpose %y [0, 2, 1] : (!first) -> !last
      %2 = ingot.pool max %1 {sizes = array<i64: 2>, strides = array<i64: 1>, low = array<i64: 0>, high = array<i64: 1>} : (!last) -> !last
      %3 = ingot.transpose %2 [0, 2, 1] : (!last) -> !first
      scf.yield %3 : !first
    } else {
      scf.yield %y : !first
    }
    scf.yield %next : !first
  }
  %4 = ingot.transpose %0 [0, 2, 1] : (!first) -> !last
  return %4 : !last
}

!heads = tensor<4x5x8xf32>

// CHECK-LABEL: @attention_has_nothing_to_gain
// CHECK-NEXT: ingot.transpose %arg0 [1, 0, 2]
// CHECK-NEXT: ingot.transpose %arg1 [1, 2, 0]
// CHECK-NEXT: ingot.matmul
// CHECK-NEXT: return
func.func @attention_has_nothing_to_gain(%q: tensor<5x4x8xf32>, %k: tensor<5x4x8xf32>) -> tensor<4x5x5xf32> {
  %0 = ingot.transpose %q [1, 0, 2] : (tensor<5x4x8xf32>) -> !heads
  %1 = ingot.transpose %k [1, 2, 0] : (tensor<5x4x8xf32>) -> tensor<4x8x5xf32>
  %2 = ingot.matmul %0, %1 : (!heads, tensor<4x8x5xf32>) -> tensor<4x5x5xf32>
  return %2 : tensor<4x5x5xf32>
}

// CHECK-LABEL: @one_transpose_does_not_become_two
// CHECK-NEXT: ingot.transpose %arg0
// CHECK-NEXT: ingot.binary add
// CHECK-NEXT: return
func.func @one_transpose_does_not_become_two(%x: !last, %y: !first) -> !first {
  %0 = ingot.transpose %x [0, 2, 1] : (!last) -> !first
  %1 = ingot.binary add %0, %y : !first
  return %1 : !first
}
