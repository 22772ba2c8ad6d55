// RUN: ingot-opt %s --set-target=cpu=x86-64-v3 --use-winograd --lower-convolutions --decompose \
// RUN:   --pack-operands=attention --fold-constants --fuse=attention \
// RUN:   --mlir-elide-resource-strings-if-larger=8 | FileCheck %s

!rows = tensor<2x40x16xf32>
!scores = tensor<2x40x40xf32>

// CHECK-LABEL: @attention
// CHECK: ingot.fusion
// CHECK-NOT: ingot.fusion
// CHECK: ingot.transpose
// CHECK-NOT: ingot.fusion
// CHECK: return
func.func @attention(%q: !rows, %k: !rows, %v: !rows) -> !rows {
  %0 = ingot.transpose %k [0, 2, 1] : (!rows) -> tensor<2x16x40xf32>
  %1 = ingot.matmul %q, %0 : (!rows, tensor<2x16x40xf32>) -> !scores
  %2 = ingot.softmax %1 : !scores
  %3 = ingot.matmul %2, %v : (!scores, !rows) -> !rows
  return %3 : !rows
}

// CHECK-LABEL: @heads_side_by_side
// CHECK: ingot.reduce max
// CHECK: %[[OUTPUT:.*]] = ingot.matmul
// CHECK-NEXT: %[[JOINED:.*]] = ingot.transpose %[[OUTPUT]] [1, 0, 2]
// CHECK-NEXT: ingot.yield %[[JOINED]]
// CHECK-NOT: ingot.fusion
// CHECK: return
func.func @heads_side_by_side(%q: !rows, %k: tensor<2x16x40xf32>, %v: !rows) -> tensor<40x2x16xf32> {
  %0 = ingot.matmul %q, %k : (!rows, tensor<2x16x40xf32>) -> !scores
  %1 = ingot.softmax %0 : !scores
  %2 = ingot.matmul %1, %v : (!scores, !rows) -> !rows
  %3 = ingot.transpose %2 [1, 0, 2] : (!rows) -> tensor<40x2x16xf32>
  return %3 : tensor<40x2x16xf32>
}

!large = tensor<1x64x64x64xf32>
!small = tensor<1x16x16x64xf32>
!filter = tensor<3x3x64x64xf32>

// The first two results are its scratch.
// CHECK-LABEL: @a_large_winograd_convolution
// CHECK: :3 = ingot.fusion
// CHECK: ingot.winograd_input
// CHECK-NOT: ingot.fusion
// CHECK: ingot.winograd_output
func.func @a_large_winograd_convolution(%a: !large) -> !large {
  %x = ingot.matmul %a, %a : (!large, !large) -> !large
  %w = ingot.constant dense<1.0> : !filter -> !filter
  %y = ingot.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
                          low = array<i64: 1, 1>, high = array<i64: 1, 1>}
      : (!large, !filter) -> !large
  return %y : !large
}

// CHECK-LABEL: @one_that_fits_the_cache
// CHECK: ingot.winograd_input
// CHECK-NEXT: ingot.yield
func.func @one_that_fits_the_cache(%a: !small, %b: tensor<1x16x64x64xf32>) -> !small {
  %x = ingot.matmul %a, %b : (!small, tensor<1x16x64x64xf32>) -> !small
  %w = ingot.constant dense<1.0> : !filter -> !filter
  %y = ingot.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
                          low = array<i64: 1, 1>, high = array<i64: 1, 1>}
      : (!small, !filter) -> !small
  return %y : !small
}
