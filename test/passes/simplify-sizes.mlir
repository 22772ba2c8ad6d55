// RUN: ingot-opt %s --simplify | FileCheck %s

#n = #ingot.sizes<"n<0..9>">
#kept = #ingot.sizes<"kept<0..4>">
!int = tensor<i32>
!bool = tensor<i1>
!list = tensor<?xf32, #n>

// CHECK-LABEL: @shape_arithmetic_is_a_formula
// CHECK-NEXT: ingot.size #ingot.sizes<"3 * n<0..9>"> -> tensor<f32>
// CHECK-NEXT: return
func.func @shape_arithmetic_is_a_formula(%x: !list) -> tensor<f32> {
  %0 = ingot.size #n -> !int
  %1 = ingot.constant dense<3> : !int -> !int
  %2 = ingot.binary mul %0, %1 : !int
  %3 = ingot.cast %2 : (!int) -> tensor<f32>
  return %3 : tensor<f32>
}

// CHECK-LABEL: @checks_of_sizes_are_one_requirement
// CHECK-NEXT: ingot.require {{.*}}, "first"
// CHECK-NEXT: return
func.func @checks_of_sizes_are_one_requirement(%x: !list) {
  %0 = ingot.size #n -> !int
  %1 = ingot.constant dense<3> : !int -> !int
  %2 = ingot.compare gt %0, %1 : (!int, !int) -> !bool
  ingot.check %2, "first" : !bool
  ingot.check %2, "second" : !bool
  return
}

// An infinity times a count of zero would be a NaN.
// CHECK-LABEL: @no_copies_sum_to_zero
// CHECK: %[[TOTAL:.*]] = ingot.select
// CHECK-NEXT: return %[[TOTAL]]
func.func @no_copies_sum_to_zero(%x: !list, %one: tensor<f32>) -> tensor<1xf32> {
  %0 = ingot.broadcast %one : (tensor<f32>) -> !list
  %1 = ingot.reduce add %0 over [0] : (!list) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @a_block_that_may_not_fit_is_no_view
// CHECK: ingot.dynamic_slice
func.func @a_block_that_may_not_fit_is_no_view(%x: !list) -> tensor<2xf32> {
  %0 = ingot.constant dense<1> : !int -> !int
  %1 = ingot.dynamic_slice %x, %0 : (!list, !int) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @an_unused_size_is_dead
// CHECK-NEXT: return
func.func @an_unused_size_is_dead(%count: tensor<i64>) {
  ingot.define_size #kept = %count : tensor<i64>
  %0 = ingot.iota 0 : tensor<?xi32, #kept>
  return
}

// CHECK-LABEL: @nothing_leaves_the_scope_of_its_size
// CHECK: scf.while
// CHECK: ingot.define_size
// CHECK-NEXT: ingot.iota
// CHECK-NEXT: ingot.reduce
func.func @nothing_leaves_the_scope_of_its_size(%start: tensor<1xi64>, %end: tensor<1xi64>)
    -> tensor<1xi64> {
  %last = scf.while (%i = %start) : (tensor<1xi64>) -> tensor<1xi64> {
    %more = ingot.compare lt %i, %end : (tensor<1xi64>, tensor<1xi64>) -> tensor<1xi1>
    %p = ingot.predicate %more : tensor<1xi1>
    scf.condition(%p) %i : tensor<1xi64>
  } do {
  ^bb0(%i: tensor<1xi64>):
    ingot.define_size #kept = %i : tensor<1xi64>
    %0 = ingot.iota 0 : tensor<?xi64, #kept>
    %1 = ingot.reduce add %0 over [0] : (tensor<?xi64, #kept>) -> tensor<1xi64>
    scf.yield %1 : tensor<1xi64>
  }
  return %last : tensor<1xi64>
}
