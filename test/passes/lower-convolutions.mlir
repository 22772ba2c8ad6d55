// RUN: ingot-opt %s --lower-convolutions | FileCheck %s

// CHECK-LABEL: @dense
// CHECK: ingot.pad {{.*}} -> tensor<1x10x10x4xf32>
// CHECK: ingot.windows {{.*}} -> tensor<1x8x8x3x3x4xf32>
// CHECK: ingot.matmul {{.*}} (tensor<64x36xf32>, tensor<36x16xf32>)
func.func @dense(%x: tensor<1x8x8x4xf32>, %w: tensor<3x3x4x16xf32>) -> tensor<1x8x8x16xf32> {
  %y = ingot.conv %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>,
                          low = array<i64: 1, 1>, high = array<i64: 1, 1>}
      : (tensor<1x8x8x4xf32>, tensor<3x3x4x16xf32>) -> tensor<1x8x8x16xf32>
  return %y : tensor<1x8x8x16xf32>
}

// CHECK-LABEL: @groups_are_a_batch
// CHECK: ingot.matmul {{.*}} (tensor<2x6x6xf32>, tensor<2x6x5xf32>)
func.func @groups_are_a_batch(%x: tensor<1x8x4xf32>, %w: tensor<3x2x10xf32>) -> tensor<1x6x10xf32> {
  %y = ingot.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>,
                          low = array<i64: 0>, high = array<i64: 0>}
      : (tensor<1x8x4xf32>, tensor<3x2x10xf32>) -> tensor<1x6x10xf32>
  return %y : tensor<1x6x10xf32>
}

// CHECK-LABEL: @depthwise_with_a_multiplier
// CHECK: ingot.conv {{.*}} (tensor<1x8x8xf32>, tensor<3x1x8xf32>)
func.func @depthwise_with_a_multiplier(%x: tensor<1x8x4xf32>, %w: tensor<3x1x8xf32>) -> tensor<1x6x8xf32> {
  %y = ingot.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>,
                          low = array<i64: 0>, high = array<i64: 0>}
      : (tensor<1x8x4xf32>, tensor<3x1x8xf32>) -> tensor<1x6x8xf32>
  return %y : tensor<1x6x8xf32>
}
