// RUN: ingot-opt %s --differentiate --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @an_activation_is_differentiated_from_its_output
// CHECK: %[[PRODUCT:.*]] = ingot.matmul %arg0, %arg1
// CHECK-NEXT: %[[OUTPUT:.*]] = ingot.activation relu %[[PRODUCT]]
// CHECK-NOT: %[[PRODUCT]]{{[ ,]}}
// CHECK: ingot.compare gt %[[OUTPUT]]
// CHECK-NOT: %[[PRODUCT]]{{[ ,]}}
// CHECK: ingot.matmul
// CHECK-NEXT: return
!matrix = tensor<2x2xf32>
func.func @an_activation_is_differentiated_from_its_output(%x: !matrix, %w: !matrix) -> !matrix {
  %0 = ingot.matmul %x, %w : (!matrix, !matrix) -> !matrix
  %1 = ingot.activation relu %0 : !matrix
  %2 = ingot.gradient %1 by %x : (!matrix, !matrix) -> !matrix
  return %2 : !matrix
}

// -----

// CHECK-LABEL: @a_counted_loop_tapes_only_what_changes
// CHECK: scf.while {{.*}} -> (tensor<i32>, tensor<2xf32>, tensor<i32>, tensor<3x2xf32>) {
// CHECK-NOT: ingot.check
!int = tensor<i32>
!pair = tensor<2xf32>
func.func @a_counted_loop_tapes_only_what_changes(%x: !pair, %w: !pair) -> !pair {
  %one = ingot.constant dense<1> : !int -> !int
  %limit = ingot.constant dense<8> : !int -> !int
  %r:3 = scf.while (%i = %one, %a = %x, %b = %w) : (!int, !pair, !pair) -> (!int, !pair, !pair) {
    %less = ingot.compare lt %i, %limit : (!int, !int) -> tensor<i1>
    %p = ingot.predicate %less : tensor<i1>
    scf.condition(%p) %i, %a, %b : !int, !pair, !pair
  } do {
  ^bb0(%i: !int, %a: !pair, %b: !pair):
    %twice = ingot.binary add %i, %i : !int
    %0 = ingot.binary mul %a, %b : !pair
    scf.yield %twice, %0, %b : !int, !pair, !pair
  }
  %g = ingot.gradient %r#1 by %w : (!pair, !pair) -> !pair
  return %g : !pair
}

// -----

// The loop leaves %w as it is, but its first result does not follow from its second.
// CHECK-LABEL: @a_result_of_a_loop_is_not_its_input
// CHECK: %[[ZERO:.*]] = ingot.constant dense<0.0
// CHECK: %[[ZEROS:.*]] = ingot.broadcast %[[ZERO]]
// CHECK: return %[[ZEROS]]
!pair = tensor<2xf32>
func.func @a_result_of_a_loop_is_not_its_input(%more: tensor<i1>, %x: !pair, %w: !pair) -> !pair {
  %r:2 = scf.while (%a = %x, %b = %w) : (!pair, !pair) -> (!pair, !pair) {
    %p = ingot.predicate %more : tensor<i1>
    scf.condition(%p) %a, %b : !pair, !pair
  } do {
  ^bb0(%a: !pair, %b: !pair):
    %0 = ingot.binary mul %a, %b : !pair
    scf.yield %0, %b : !pair, !pair
  }
  %g = ingot.gradient %r#0 by %r#1 : (!pair, !pair) -> !pair
  return %g : !pair
}

// -----

!pair = tensor<2xf32>
func.func @a_missing_rule_matters_only_on_the_path(%x: !pair, %y: !pair) -> !pair {
  // expected-error @below {{has no derivative: there is no rule for 'ingot.scan min'}}
  %1 = ingot.scan min %x {axis = 0} : (!pair) -> !pair
  %2 = ingot.scan max %y {axis = 0} : (!pair) -> !pair
  %3 = ingot.binary mul %1, %2 : !pair
  %4 = ingot.gradient %3 by %x : (!pair, !pair) -> !pair
  return %4 : !pair
}

// -----

// CHECK-LABEL: @a_custom_rule_takes_the_place_of_the_derivative
// CHECK-NOT: ingot.unary cos
// CHECK: %[[SCALED:.*]] = ingot.binary mul %{{.*}}, %arg1
// CHECK-NEXT: return %[[SCALED]]
!pair = tensor<2xf32>
func.func @a_custom_rule_takes_the_place_of_the_derivative(%x: !pair, %scale: !pair) -> !pair {
  %0 = ingot.unary sin %x : !pair
  %1 = ingot.custom_gradient (%0) by (%x) with (%scale) : (!pair, !pair, !pair) -> !pair {
  ^bb0(%seed: !pair, %factor: !pair):
    %scaled = ingot.binary mul %seed, %factor : !pair
    ingot.yield %scaled : !pair
  }
  %2 = ingot.gradient %1 by %x : (!pair, !pair) -> !pair
  return %2 : !pair
}

// -----

!pair = tensor<2xf32>
func.func @a_refusal_concerns_only_its_inputs(%x: !pair, %y: !pair) -> !pair {
  // expected-error @below {{depends on x}}
  %0 = ingot.no_derivative %y by (%x), "depends on x" : (!pair, !pair) -> !pair
  %1 = ingot.no_derivative %0 by (%y), "depends on y" : (!pair, !pair) -> !pair
  %2 = ingot.gradient %1 by %x : (!pair, !pair) -> !pair
  return %2 : !pair
}

// -----

// CHECK-LABEL: @a_rule_vanishes_even_if_no_gradient_is_asked_for
// CHECK-NEXT: return %arg0
func.func @a_rule_vanishes_even_if_no_gradient_is_asked_for(%x: tensor<f32>) -> tensor<f32> {
  %0 = ingot.custom_gradient (%x) by () with () : (tensor<f32>) -> tensor<f32> {
  ^bb0(%seed: tensor<f32>):
    ingot.yield
  }
  return %0 : tensor<f32>
}
