// RUN: ingot-opt %s --fold-scales | FileCheck %s

!row = tensor<2xf32>
!matrix = tensor<2x2xf32>
!batch = tensor<2x1x2xf32>

// CHECK-LABEL: @through_a_bias_and_a_reshape
// CHECK: %[[W:.*]] = ingot.constant dense<{{\[}}[2.000000e+00, 8.000000e+00], [6.000000e+00, 1.600000e+01]]>
// CHECK-NEXT: ingot.matmul %arg0, %[[W]]
// CHECK-NEXT: ingot.constant dense<[2.000000e+00, 1.200000e+01]>
// CHECK-NEXT: ingot.broadcast
// CHECK-NEXT: ingot.binary add
// CHECK-NEXT: ingot.reshape
// CHECK-NEXT: return
func.func @through_a_bias_and_a_reshape(%x: !matrix) -> !batch {
  %w = ingot.constant dense<[[1., 2.], [3., 4.]]> : !matrix -> !matrix
  %c = ingot.constant dense<[2., 4.]> : !row -> !row
  %flat = ingot.broadcast %c : (!row) -> !matrix
  %deep = ingot.broadcast %c : (!row) -> !batch
  %0 = ingot.matmul %x, %w : (!matrix, !matrix) -> !matrix
  %1 = ingot.binary add %0, %flat : !matrix
  %2 = ingot.reshape %1 : (!matrix) -> !batch
  %3 = ingot.binary mul %deep, %2 : !batch
  %4 = ingot.binary sub %3, %deep : !batch
  return %4 : !batch
}

// CHECK-LABEL: @weights_must_stay_finite
// CHECK: ingot.matmul
// CHECK-NEXT: ingot.binary mul
func.func @weights_must_stay_finite(%x: !matrix) -> !matrix {
  %w = ingot.constant dense<[[1., 2.], [3., 4.e30]]> : !matrix -> !matrix
  %c = ingot.constant dense<[2., 4.e30]> : !row -> !row
  %s = ingot.broadcast %c : (!row) -> !matrix
  %0 = ingot.matmul %x, %w : (!matrix, !matrix) -> !matrix
  %1 = ingot.binary mul %0, %s : !matrix
  return %1 : !matrix
}

// CHECK-LABEL: @a_scale_for_each_row_stays
// CHECK: ingot.matmul
// CHECK-NEXT: ingot.binary mul
func.func @a_scale_for_each_row_stays(%x: !matrix) -> !matrix {
  %w = ingot.constant dense<[[1., 2.], [3., 4.]]> : !matrix -> !matrix
  %c = ingot.constant dense<[[2.], [4.]]> : tensor<2x1xf32> -> tensor<2x1xf32>
  %s = ingot.broadcast %c : (tensor<2x1xf32>) -> !matrix
  %0 = ingot.matmul %x, %w : (!matrix, !matrix) -> !matrix
  %1 = ingot.binary mul %0, %s : !matrix
  return %1 : !matrix
}

!rows = tensor<?x2xf32, #ingot.sizes<"n<0..9>, 2">>

// CHECK-LABEL: @rows_at_run_time
// CHECK: ingot.constant dense<{{\[\[}}3.0{{.*}}, 1.0{{0*}}e+01], [9.0{{.*}}, 2.0{{0*}}e+01]]>
// CHECK-NOT: ingot.binary
// CHECK: %[[Y:.*]] = ingot.matmul
// CHECK: return %[[Y]]
func.func @rows_at_run_time(%x: !rows) -> !rows {
  %w = ingot.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32> -> tensor<2x2xf32>
  %scales = ingot.constant dense<[3.0, 5.0]> : tensor<2xf32> -> tensor<2xf32>
  %0 = ingot.matmul %x, %w : (!rows, tensor<2x2xf32>) -> !rows
  %1 = ingot.broadcast %scales : (tensor<2xf32>) -> !rows
  %2 = ingot.binary mul %0, %1 : !rows
  return %2 : !rows
}
