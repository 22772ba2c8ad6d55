// RUN: ingot-opt %s --pack-nibbles | FileCheck %s

!signed = tensor<2x512xi8>
!unsigned = tensor<2x512xui8>
!real = tensor<2x512xf32>

// CHECK-LABEL: @two_rows_share_a_byte
// CHECK: %[[W:.*]] = ingot.constant {{.*}} -> tensor<1x512xi8>
// CHECK: %[[HALVES:.*]] = ingot.nibbles %[[W]] {axis = 0
// CHECK: ingot.dequantize %[[HALVES]], %arg0, %arg1
func.func @two_rows_share_a_byte(%scale: !real, %zero: !signed) -> !real {
  %w = ingot.constant dense<-8> : !signed -> !signed
  %y = ingot.dequantize %w, %scale, %zero : (!signed, !real, !signed) -> !real
  return %y : !real
}

// CHECK-LABEL: @unsigned_levels_move_the_zero_point
// CHECK: ingot.constant {{.*}} -> tensor<1x512xi8>
// CHECK: %[[HALVES:.*]] = ingot.nibbles
// CHECK: ingot.constant dense<8>
// CHECK: %[[ZERO:.*]] = ingot.dequantize %arg1
// CHECK: ingot.dequantize %[[HALVES]], %arg0, %[[ZERO]]
func.func @unsigned_levels_move_the_zero_point(%scale: !real, %zero: !unsigned) -> !real {
  %w = ingot.constant dense<15> : !unsigned -> !unsigned
  %y = ingot.dequantize %w, %scale, %zero : (!unsigned, !real, !unsigned) -> !real
  return %y : !real
}

// CHECK-LABEL: @five_bits_stay
// CHECK-NOT: ingot.nibbles
func.func @five_bits_stay(%scale: !real, %zero: !signed) -> !real {
  %w = ingot.constant dense<-9> : !signed -> !signed
  %y = ingot.dequantize %w, %scale, %zero : (!signed, !real, !signed) -> !real
  return %y : !real
}

// CHECK-LABEL: @another_use_would_keep_the_bytes_too
// CHECK-NOT: ingot.nibbles
func.func @another_use_would_keep_the_bytes_too(%scale: !real, %zero: !signed) -> (!real, !signed) {
  %w = ingot.constant dense<7> : !signed -> !signed
  %y = ingot.dequantize %w, %scale, %zero : (!signed, !real, !signed) -> !real
  %z = ingot.binary add %w, %zero : !signed
  return %y, %z : !real, !signed
}

// The packed bytes: -8 and -8, and 15 - 8 twice.
// CHECK: weights: "0x{{[0-9A-F]{8}(88)+}}"
// CHECK: weights_1: "0x{{[0-9A-F]{8}(77)+}}"
