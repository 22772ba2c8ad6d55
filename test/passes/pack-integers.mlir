// DEFINE: %{pack} = --pack-integers --simplify --fold-constants
// RUN: ingot-opt %s --set-target=cpu=cascadelake %{pack} | FileCheck %s --check-prefixes=CHECK,VNNI
// RUN: ingot-opt %s --set-target=cpu=x86-64-v3 %{pack} | FileCheck %s --check-prefixes=CHECK,AVX2

!bytes = tensor<2x2xi8>
!sums = tensor<2x2xi32>

// Signed levels become unsigned, the depth is padded, and the zero point times the columns' sums
// is subtracted: (3 + 128) * [4, 6].
// CHECK-LABEL: @bytes_are_multiplied_as_they_are
// CHECK-DAG: ingot.pad {{.*}} -> tensor<2x4xui8>
// CHECK-DAG: ingot.constant dense<{{\[+}}1, 2], [3, 4], [0, 0], [0, 0]]> : tensor<4x2xi8>
// CHECK-DAG: ingot.constant dense<{{\[+}}524, 786]
// CHECK: ingot.binary sub
func.func @bytes_are_multiplied_as_they_are(%x: !bytes) -> !sums {
  %w = ingot.constant dense<[[1, 2], [3, 4]]> : !bytes -> !bytes
  %unit = ingot.constant dense<1> : tensor<i32> -> tensor<i32>
  %three = ingot.constant dense<3> : tensor<i8> -> tensor<i8>
  %none = ingot.constant dense<0> : tensor<i8> -> tensor<i8>
  %s = ingot.broadcast %unit : (tensor<i32>) -> !sums
  %y = ingot.broadcast %three : (tensor<i8>) -> !bytes
  %z = ingot.broadcast %none : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %y : (!bytes, !sums, !bytes) -> !sums
  %1 = ingot.dequantize %w, %s, %z : (!bytes, !sums, !bytes) -> !sums
  %2 = ingot.matmul %0, %1 : (!sums, !sums) -> !sums
  return %2 : !sums
}

// 255 * (127 + 127) does not fit the 16 bits in which AVX2 adds a pair.
// CHECK-LABEL: @pairs_that_could_saturate
// VNNI: ingot.dequantize {{.*}} : (tensor<2x4xui8>, {{.*}} -> tensor<2x4xi32>
// AVX2: ingot.dequantize {{.*}} : (tensor<2x2xi16>, {{.*}} -> tensor<2x2xi32>
func.func @pairs_that_could_saturate(%x: !bytes) -> !sums {
  %w = ingot.constant dense<[[127, 2], [127, 4]]> : !bytes -> !bytes
  %unit = ingot.constant dense<1> : tensor<i32> -> tensor<i32>
  %none = ingot.constant dense<0> : tensor<i8> -> tensor<i8>
  %s = ingot.broadcast %unit : (tensor<i32>) -> !sums
  %z = ingot.broadcast %none : (tensor<i8>) -> !bytes
  %0 = ingot.dequantize %x, %s, %z : (!bytes, !sums, !bytes) -> !sums
  %1 = ingot.dequantize %w, %s, %z : (!bytes, !sums, !bytes) -> !sums
  %2 = ingot.matmul %0, %1 : (!sums, !sums) -> !sums
  return %2 : !sums
}
