// RUN: ingot-opt %s --split-input-file --fuse=enabled=false --outline-kernels --plan-memory | FileCheck %s

// Two products' results are live at a time, so two buffers do for any number of them.
// CHECK: ingot.arena = 512
// CHECK-LABEL: @buffers_are_reused
// CHECK-NOT: ingot.copy
!t = tensor<8x8xf32>
func.func @buffers_are_reused(%x: !t) -> !t {
  %0 = ingot.matmul %x, %x : (!t, !t) -> !t
  %1 = ingot.matmul %0, %x : (!t, !t) -> !t
  %2 = ingot.matmul %1, %x : (!t, !t) -> !t
  %3 = ingot.matmul %2, %x : (!t, !t) -> !t
  %4 = ingot.matmul %3, %x : (!t, !t) -> !t
  return %4 : !t
}

// -----

// CHECK-LABEL: @an_update_is_in_place
// CHECK-NEXT: ingot.launch @{{.*}}(%arg1, %arg0) into(%arg1)
// CHECK-NEXT: return
!t = tensor<8x8xf32>
ingot.variable @v : !t
func.func @an_update_is_in_place(%g: !t, %v: !t {ingot.variable = @v}) -> (!t {ingot.variable = @v}) {
  %0 = ingot.binary sub %v, %g : !t
  return %0 : !t
}

// CHECK-LABEL: @but_not_from_its_own_transpose
// CHECK: ingot.launch @{{.*}}(%arg0) into(%[[NEW:[0-9]+]])
// CHECK-NEXT: ingot.copy %[[NEW]] into %arg0
func.func @but_not_from_its_own_transpose(%v: !t {ingot.variable = @v}) -> (!t {ingot.variable = @v}) {
  %0 = ingot.transpose %v [1, 0] : (!t) -> !t
  return %0 : !t
}

// The update waits for the last reader of the old value.
// CHECK-LABEL: @a_later_reader_goes_first
// CHECK-NEXT: ingot.launch @{{.*}}(%arg1) into(%arg0)
// CHECK-NEXT: ingot.launch @{{.*}}(%arg1) into(%arg1)
// CHECK-NEXT: return
func.func @a_later_reader_goes_first(%v: !t {ingot.variable = @v}) -> (!t, !t {ingot.variable = @v}) {
  %0 = ingot.unary neg %v : !t
  %1 = ingot.unary exp %v : !t
  return %1, %0 : !t, !t
}

// -----

// CHECK-LABEL: @a_swap_saves_one_side
// CHECK: } do {
// CHECK-COUNT-3: ingot.copy
// CHECK-NEXT: scf.yield
!t = tensor<4xf32>
func.func @a_swap_saves_one_side(%a: !t, %b: !t, %go: tensor<i1>) -> !t {
  %0:2 = scf.while (%x = %a, %y = %b) : (!t, !t) -> (!t, !t) {
    %more = ingot.predicate %go : tensor<i1>
    scf.condition(%more) %x, %y : !t, !t
  } do {
  ^bb0(%x: !t, %y: !t):
    scf.yield %y, %x : !t, !t
  }
  return %0#0 : !t
}

// CHECK-LABEL: @a_list_grows_in_place
// CHECK: } do {
// CHECK-NEXT: ingot.launch @{{.*}}(%[[LIST:[a-z0-9]+]], {{.*}}) into(%[[LIST]])
// CHECK-NEXT: scf.yield
func.func @a_list_grows_in_place(%a: !t, %item: tensor<1xf32>, %i: tensor<i32>, %go: tensor<i1>) -> !t {
  %0 = scf.while (%list = %a) : (!t) -> !t {
    %more = ingot.predicate %go : tensor<i1>
    scf.condition(%more) %list : !t
  } do {
  ^bb0(%list: !t):
    %next = ingot.update_slice %list, %item, %i : (!t, tensor<1xf32>, tensor<i32>) -> !t
    scf.yield %next : !t
  }
  return %0 : !t
}
