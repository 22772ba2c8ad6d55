// RUN: ingot-opt %s --split-input-file --verify-diagnostics --keep-state | FileCheck %s

// CHECK: ingot.variable @"ingot/state/h/0" : tensor<4xf32> = dense<0.0{{.*}} {hidden}
// CHECK: @fixed(%arg0: tensor<4xf32> {ingot.variable = @"ingot/state/h/0"})
// CHECK-SAME: -> (tensor<4xf32> {ingot.variable = @"ingot/state/h/0"})
func.func @fixed(%h: tensor<4xf32> {ingot.state = "h"}) -> (tensor<4xf32> {ingot.state = "h"}) {
  %next = ingot.unary exp %h : tensor<4xf32>
  return %next : tensor<4xf32>
}

// -----

!old = tensor<?x8xf32, #ingot.sizes<"past<0..20>, 8">>
!all = tensor<?x8xf32, #ingot.sizes<"past<0..20> + 2, 8">>

// The variable has room for one call more, and the concatenation becomes a view of it.
// CHECK: ingot.variable @"ingot/state/old/0" : tensor<22x8xf32>
// CHECK-LABEL: @grows
// CHECK: ingot.define_size #ingot.sizes<"past<0..20>">
// CHECK: ingot.require {{.*}}capacity of 20
// CHECK-NOT: ingot.concat
// CHECK: %[[STATE:.*]] = ingot.update_slice
// CHECK: %[[ALL:.*]] = ingot.slice %[[STATE]]
// CHECK: ingot.reduce add %[[ALL]]
// CHECK: return {{.*}}, %[[STATE]],
func.func @grows(%new: tensor<2x8xf32>, %old: !old {ingot.state = "old"})
    -> (tensor<1x8xf32>, !all {ingot.state = "old"}) {
  %all = ingot.concat %old, %new {axis = 0} : (!old, tensor<2x8xf32>) -> !all
  %sum = ingot.reduce add %all over [0] : (!all) -> tensor<1x8xf32>
  return %sum, %all : tensor<1x8xf32>, !all
}

// -----

func.func @wrong_type(%h: tensor<4xf32> {ingot.state = "h"}) -> (tensor<4xi32> {ingot.state = "h"}) {
  // expected-error @below {{is int32[4], so it cannot become the state 'h', which is float32[4]}}
  %next = ingot.iota 0 : tensor<4xi32>
  return %next : tensor<4xi32>
}
