// RUN: ingot-opt %s --set-target=cpu=x86-64-v4 --pack-operands | FileCheck %s
// RUN: ingot-opt %s --set-target=cpu=x86-64-v3 --pack-operands | FileCheck %s --check-prefix=AVX2

// CHECK-LABEL: @weights_become_panels
// CHECK: ingot.packed_matmul {{.*}} tensor<{{2x32x64|4x32x32}}xf32>) -> tensor<60x128xf32>
// AVX2: ingot.packed_matmul {{.*}} tensor<8x32x16xf32>) -> tensor<60x128xf32>
func.func @weights_become_panels(%x: tensor<60x32xf32>) -> tensor<60x128xf32> {
  %w = ingot.constant dense<1.0> : tensor<32x128xf32> -> tensor<32x128xf32>
  %y = ingot.matmul %x, %w : (tensor<60x32xf32>, tensor<32x128xf32>) -> tensor<60x128xf32>
  return %y : tensor<60x128xf32>
}

// CHECK-LABEL: @one_panel_of_bytes_has_no_spare_columns
// CHECK: ingot.packed_matmul {{.*}} tensor<1x8x40xi8>) -> tensor<1x10xi32>
// AVX2: ingot.packed_matmul {{.*}} tensor<1x8x40xi8>) -> tensor<1x10xi32>
func.func @one_panel_of_bytes_has_no_spare_columns(%x: tensor<1x32xui8>) -> tensor<1x10xi32> {
  %w = ingot.constant dense<1> : tensor<32x10xi8> -> tensor<32x10xi8>
  %one = ingot.constant dense<1> : tensor<i32> -> tensor<i32>
  %zero = ingot.constant dense<0> : tensor<i32> -> tensor<i32>
  %s = ingot.broadcast %one : (tensor<i32>) -> tensor<1x32xi32>
  %z = ingot.broadcast %zero : (tensor<i32>) -> tensor<1x32xi32>
  %0 = ingot.dequantize %x, %s, %z : (tensor<1x32xui8>, tensor<1x32xi32>, tensor<1x32xi32>) -> tensor<1x32xi32>
  %ws = ingot.broadcast %one : (tensor<i32>) -> tensor<32x10xi32>
  %wz = ingot.broadcast %zero : (tensor<i32>) -> tensor<32x10xi32>
  %1 = ingot.dequantize %w, %ws, %wz : (tensor<32x10xi8>, tensor<32x10xi32>, tensor<32x10xi32>) -> tensor<32x10xi32>
  %y = ingot.matmul %0, %1 : (tensor<1x32xi32>, tensor<32x10xi32>) -> tensor<1x10xi32>
  return %y : tensor<1x10xi32>
}

// CHECK-LABEL: @few_rows_do_not_repay_a_copy
// CHECK-NEXT: ingot.matmul
func.func @few_rows_do_not_repay_a_copy(%x: tensor<4x512xf32>, %w: tensor<512x512xf32>) -> tensor<4x512xf32> {
  %y = ingot.matmul %x, %w : (tensor<4x512xf32>, tensor<512x512xf32>) -> tensor<4x512xf32>
  return %y : tensor<4x512xf32>
}

// CHECK-LABEL: @a_row_times_a_transpose_is_a_reduction
// CHECK: ingot.reduce add
func.func @a_row_times_a_transpose_is_a_reduction(%x: tensor<1x512xf32>, %w: tensor<9x512xf32>) -> tensor<1x9xf32> {
  %t = ingot.transpose %w [1, 0] : (tensor<9x512xf32>) -> tensor<512x9xf32>
  %y = ingot.matmul %x, %t : (tensor<1x512xf32>, tensor<512x9xf32>) -> tensor<1x9xf32>
  return %y : tensor<1x9xf32>
}

// CHECK-LABEL: @packing_leaves_the_loop
// CHECK: ingot.reshape {{.*}} -> tensor<64x1x64xf32>
// CHECK: scf.while
// CHECK: ingot.packed_matmul
func.func @packing_leaves_the_loop(%x: tensor<6x64xf32>, %w: tensor<64x64xf32>, %go: tensor<i1>) -> tensor<6x64xf32> {
  %y = scf.while (%h = %x) : (tensor<6x64xf32>) -> tensor<6x64xf32> {
    %more = ingot.predicate %go : tensor<i1>
    scf.condition(%more) %h : tensor<6x64xf32>
  } do {
  ^bb0(%h: tensor<6x64xf32>):
    %t = ingot.transpose %w [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
    %next = ingot.matmul %h, %t : (tensor<6x64xf32>, tensor<64x64xf32>) -> tensor<6x64xf32>
    scf.yield %next : tensor<6x64xf32>
  }
  return %y : tensor<6x64xf32>
}
