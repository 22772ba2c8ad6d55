// RUN: ingot-opt %s --add-shapes | FileCheck %s

!given = tensor<?xi32, #ingot.sizes<"n<1..9>">>
!kept = tensor<?x2xi32, #ingot.sizes<"kept<0..4>, 2">>

// Only a shape that the caller cannot work out becomes a result, right after its own.
// CHECK-LABEL: @run
// CHECK-SAME: {ingot.name = "y"}, tensor<2xi64> {ingot.is_shape, ingot.name = "y_shape"},
// CHECK-SAME: {ingot.name = "same"}) {
// CHECK: ingot.size #ingot.sizes<"kept<0..4>">
func.func @run(%x: !given {ingot.name = "x"}, %count: tensor<i64> {ingot.name = "count"})
    -> (!kept {ingot.name = "y"}, !given {ingot.name = "same"}) {
  ingot.define_size #ingot.sizes<"kept<0..4>"> = %count : tensor<i64>
  %y = ingot.iota 0 : !kept
  return %y, %x : !kept, !given
}
