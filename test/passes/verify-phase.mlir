// Each function passes the phase before the one that rules it out.

// RUN: split-file %s %t
// RUN: ingot-opt %t/request.mlir --verify-phase=phase=imported
// RUN: not ingot-opt %t/request.mlir --verify-phase=phase=differentiated 2>&1 | grep "asks for a derivative"
// RUN: ingot-opt %t/composite.mlir --verify-phase=phase=differentiated
// RUN: not ingot-opt %t/composite.mlir --verify-phase=phase=decomposed 2>&1 | grep "is a composite"
// RUN: ingot-opt %t/half.mlir --verify-phase=phase=optimized
// RUN: not ingot-opt %t/half.mlir --verify-phase=phase=lowered 2>&1 | grep "narrow float"
// RUN: ingot-opt %t/half.mlir --widen-sums --verify-phase=phase=lowered
// RUN: not ingot-opt %t/half.mlir --widen-sums --verify-phase=phase=fused 2>&1 | grep "outside any fusion"
// RUN: not ingot-opt %t/epilogue.mlir --verify-phase=phase=optimized 2>&1 | grep "says how the graph runs"
// RUN: not ingot-opt %t/epilogue.mlir --verify-phase=phase=fused 2>&1 | grep "has an epilogue"
// RUN: not ingot-opt %t/epilogue.mlir --verify-phase=phase=planned 2>&1 | grep "still gives a tensor"
// RUN: not ingot-opt %t/scope.mlir --verify-phase=phase=imported 2>&1 | grep "'scf.if' op uses a size that is neither given nor defined"

//--- scope.mlir
!kept = tensor<?xi32, #ingot.sizes<"n<0..4>">>
func.func @f(%count: tensor<i64>, %flag: tensor<i1>) -> !kept {
  %p = ingot.predicate %flag : tensor<i1>
  %y = scf.if %p -> !kept {
    ingot.define_size #ingot.sizes<"n<0..4>"> = %count : tensor<i64>
    %a = ingot.iota 0 : !kept
    scf.yield %a : !kept
  } else {
    ingot.define_size #ingot.sizes<"n<0..4>"> = %count : tensor<i64>
    %b = ingot.iota 0 : !kept
    scf.yield %b : !kept
  }
  return %y : !kept
}

//--- request.mlir
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %y = ingot.gradient %x by %x : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

//--- composite.mlir
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = ingot.softmax %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- half.mlir
func.func @f(%x: tensor<4xf16>) -> tensor<1xf16> {
  %y = ingot.reduce add %x over [0] : (tensor<4xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

//--- epilogue.mlir
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = ingot.fusion(%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %b = ingot.scan add %a {axis = 0} : (tensor<4xf32>) -> tensor<4xf32>
    %c = ingot.unary neg %b : tensor<4xf32>
    ingot.yield %c : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}
