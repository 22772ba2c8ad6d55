// RUN: ingot-opt %s --merge-products | FileCheck %s

!row = tensor<1x8xf32>
!w = tensor<8x8xf32>

// CHECK-LABEL: @unrolled_steps
// CHECK: %[[ALL:.*]] = ingot.matmul %arg0, %arg1
// CHECK-NOT: ingot.matmul
// CHECK: ingot.slice %[[ALL]] from [1, 0]
// CHECK-NOT: ingot.matmul
// CHECK: return
func.func @unrolled_steps(%x: tensor<2x8xf32>, %w: !w) -> (!row, !row) {
  %0 = ingot.slice %x from [0, 0] by [1, 1] : (tensor<2x8xf32>) -> !row
  %1 = ingot.matmul %0, %w : (!row, !w) -> !row
  %2 = ingot.slice %x from [1, 0] by [1, 1] : (tensor<2x8xf32>) -> !row
  %3 = ingot.matmul %2, %w : (!row, !w) -> !row
  return %1, %3 : !row, !row
}

// CHECK-LABEL: @steps_of_a_loop
// CHECK: %[[ALL:.*]] = ingot.matmul %arg0, %arg1
// CHECK: scf.while
// CHECK-NOT: ingot.matmul
// CHECK: ingot.dynamic_slice %[[ALL]]
func.func @steps_of_a_loop(%x: tensor<9x8xf32>, %w: !w, %h: !row, %i: tensor<i32>, %go: tensor<i1>) -> !row {
  %y = scf.while (%last = %h) : (!row) -> !row {
    %more = ingot.predicate %go : tensor<i1>
    scf.condition(%more) %last : !row
  } do {
  ^bb0(%last: !row):
    %0 = ingot.dynamic_slice %x, %i, %i : (tensor<9x8xf32>, tensor<i32>, tensor<i32>) -> !row
    %1 = ingot.matmul %0, %w : (!row, !w) -> !row
    scf.yield %1 : !row
  }
  return %y : !row
}

// CHECK-LABEL: @steps_along_an_inner_axis
// CHECK: ingot.transpose %arg0 [1, 0, 2]
// CHECK: ingot.matmul {{.*}} -> tensor<18x8xf32>
// CHECK: scf.while
// CHECK-NOT: ingot.matmul
// CHECK: ingot.dynamic_slice %{{.*}}, %arg4,
func.func @steps_along_an_inner_axis(%x: tensor<2x9x8xf32>, %w: !w, %h: tensor<2x8xf32>, %zero: tensor<i32>, %i: tensor<i32>, %go: tensor<i1>) -> tensor<2x8xf32> {
  %y = scf.while (%last = %h) : (tensor<2x8xf32>) -> tensor<2x8xf32> {
    %more = ingot.predicate %go : tensor<i1>
    scf.condition(%more) %last : tensor<2x8xf32>
  } do {
  ^bb0(%last: tensor<2x8xf32>):
    %0 = ingot.dynamic_slice %x, %zero, %i, %zero : (tensor<2x9x8xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2x1x8xf32>
    %1 = ingot.reshape %0 : (tensor<2x1x8xf32>) -> tensor<2x8xf32>
    %2 = ingot.matmul %1, %w : (tensor<2x8xf32>, !w) -> tensor<2x8xf32>
    scf.yield %2 : tensor<2x8xf32>
  }
  return %y : tensor<2x8xf32>
}
