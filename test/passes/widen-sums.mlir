// RUN: ingot-opt %s --widen-sums | FileCheck %s

// CHECK-LABEL: @half_product
// CHECK: %[[SUM:.*]] = ingot.matmul {{.*}} -> tensor<2x2xf32>
// CHECK: ingot.cast %[[SUM]] {{.*}} -> tensor<2x2xf16>
func.func @half_product(%x: tensor<2x2xf16>) -> tensor<2x2xf16> {
  %y = ingot.matmul %x, %x : (tensor<2x2xf16>, tensor<2x2xf16>) -> tensor<2x2xf16>
  return %y : tensor<2x2xf16>
}

// CHECK-LABEL: @half_addition_stays
// CHECK-NOT: ingot.cast
func.func @half_addition_stays(%x: tensor<2xf16>) -> tensor<2xf16> {
  %y = ingot.binary add %x, %x : tensor<2xf16>
  return %y : tensor<2xf16>
}
