// RUN: ingot-opt %s --use-integers --simplify --fold-constants | FileCheck %s

!real = tensor<4x4xf32>
!bytes = tensor<4x4xi8>
!shorts = tensor<4x4xi16>

// CHECK-LABEL: @a_layer
// CHECK: %[[SUMS:.*]] = ingot.matmul {{.*}} -> tensor<4x4xi32>
// CHECK-NOT: ingot.binary max
// CHECK: ingot.quantize to_even {{.*}} within 3, 127
func.func @a_layer(%x: !bytes, %w: !bytes) -> !bytes {
  %half = ingot.constant dense<0.5> : tensor<f32> -> tensor<f32>
  %three = ingot.constant dense<3> : tensor<i8> -> tensor<i8>
  %none = ingot.constant dense<0.0> : tensor<f32> -> tensor<f32>
  %s = ingot.broadcast %half : (tensor<f32>) -> !real
  %z = ingot.broadcast %three : (tensor<i8>) -> !bytes
  %floor = ingot.broadcast %none : (tensor<f32>) -> !real
  %0 = ingot.dequantize %x, %s, %z : (!bytes, !real, !bytes) -> !real
  %1 = ingot.dequantize %w, %s, %z : (!bytes, !real, !bytes) -> !real
  %2 = ingot.matmul %0, %1 : (!real, !real) -> !real
  %3 = ingot.binary max %2, %floor : !real
  %4 = ingot.quantize to_even %3, %s, %z within -128, 127 : (!real, !real, !bytes) -> !bytes
  return %4 : !bytes
}

// CHECK-LABEL: @a_scale_along_the_sum_stays_inside
// CHECK: %[[W:.*]] = ingot.dequantize %arg1
// CHECK: ingot.matmul {{.*}}, %[[W]] {{.*}} -> tensor<4x4xf32>
// CHECK-NEXT: return
func.func @a_scale_along_the_sum_stays_inside(%x: !real, %w: !bytes, %scales: tensor<4x1xf32>, %zero: tensor<i8>) -> !real {
  %s = ingot.broadcast %scales : (tensor<4x1xf32>) -> !real
  %z = ingot.broadcast %zero : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %w, %s, %z : (!bytes, !real, !bytes) -> !real
  %1 = ingot.matmul %x, %0 : (!real, !real) -> !real
  return %1 : !real
}

// CHECK-LABEL: @sums_that_could_overflow_are_floats
// CHECK: ingot.matmul {{.*}} -> tensor<4x4xf32>
// CHECK: ingot.binary mul
func.func @sums_that_could_overflow_are_floats(%x: !shorts, %scale: tensor<f32>) -> !real {
  %zero = ingot.constant dense<0> : tensor<i8> -> tensor<i8>
  %s = ingot.broadcast %scale : (tensor<f32>) -> !real
  %z = ingot.broadcast %zero : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %z : (!shorts, !real, !bytes) -> !real
  %1 = ingot.matmul %0, %0 : (!real, !real) -> !real
  return %1 : !real
}

// CHECK-LABEL: @steps_of_17_bits_are_floats
// CHECK: ingot.matmul {{.*}} -> tensor<4x4xf32>
func.func @steps_of_17_bits_are_floats(%x: !shorts, %w: !bytes, %scale: tensor<f32>, %zero: tensor<i8>) -> !real {
  %s = ingot.broadcast %scale : (tensor<f32>) -> !real
  %z = ingot.broadcast %zero : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %z : (!shorts, !real, !bytes) -> !real
  %1 = ingot.dequantize %w, %s, %z : (!bytes, !real, !bytes) -> !real
  %2 = ingot.matmul %0, %1 : (!real, !real) -> !real
  return %2 : !real
}

// CHECK-LABEL: @levels_are_joined
// CHECK-NEXT: %[[BOTH:.*]] = ingot.concat {{.*}} -> tensor<8x4xi8>
// CHECK-NEXT: return %[[BOTH]]
func.func @levels_are_joined(%x: !bytes, %y: !bytes) -> tensor<8x4xi8> {
  %half = ingot.constant dense<0.5> : tensor<f32> -> tensor<f32>
  %three = ingot.constant dense<3> : tensor<i8> -> tensor<i8>
  %s = ingot.broadcast %half : (tensor<f32>) -> !real
  %z = ingot.broadcast %three : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %z : (!bytes, !real, !bytes) -> !real
  %1 = ingot.dequantize %y, %s, %z : (!bytes, !real, !bytes) -> !real
  %2 = ingot.concat %0, %1 {axis = 0} : (!real, !real) -> tensor<8x4xf32>
  %ss = ingot.broadcast %half : (tensor<f32>) -> tensor<8x4xf32>
  %zz = ingot.broadcast %three : (tensor<i8>) -> tensor<8x4xi8>
  %3 = ingot.quantize to_even %2, %ss, %zz within -128, 127 : (tensor<8x4xf32>, tensor<8x4xf32>, tensor<8x4xi8>) -> tensor<8x4xi8>
  return %3 : tensor<8x4xi8>
}

// CHECK-LABEL: @a_costly_function_is_a_table
// CHECK: %[[TABLE:.*]] = ingot.constant {{.*}} -> tensor<256xi8>
// CHECK: ingot.gather %[[TABLE]]
// CHECK-NEXT: return
func.func @a_costly_function_is_a_table(%x: !bytes) -> !bytes {
  %step = ingot.constant dense<0.01> : tensor<f32> -> tensor<f32>
  %three = ingot.constant dense<3> : tensor<i8> -> tensor<i8>
  %s = ingot.broadcast %step : (tensor<f32>) -> !real
  %z = ingot.broadcast %three : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %z : (!bytes, !real, !bytes) -> !real
  %1 = ingot.unary tanh %0 : !real
  %2 = ingot.quantize to_even %1, %s, %z within -128, 127 : (!real, !real, !bytes) -> !bytes
  return %2 : !bytes
}
