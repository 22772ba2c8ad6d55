// RUN: ingot-opt %s --lower-kernels | FileCheck %s

// A variable may have the name of a function of libm.
// CHECK: ingot.variable @erfcf
ingot.variable @erfcf : tensor<f32>

// CHECK: func.func @run
// CHECK: ingot.launch @kernel
func.func @run(%x: memref<4xf32>, %y: memref<4xf32>) {
  ingot.launch @kernel(%x) into (%y) : (memref<4xf32>) -> memref<4xf32>
  return
}

// CHECK: module
// CHECK: llvm.func @kernel(%{{.*}}: !llvm.ptr {llvm.noalias}, %{{.*}}: !llvm.ptr, %{{.*}}: i64, %{{.*}}: i64)
// CHECK-SAME: ingot.tasks = 1
// CHECK: llvm.load {{.*}}alignment = 4
// CHECK: llvm.intr.sqrt
// CHECK-COUNT-4: llvm.call @erfcf
// CHECK-NOT: fastmath<fast>
func.func private @kernel(%x: memref<4xf32> {llvm.noalias}, %y: memref<4xf32>, %begin: index,
                          %end: index) attributes {ingot.kernel, ingot.tasks = 1} {
  %0 = vector.load %x[%begin] : memref<4xf32>, vector<4xf32>
  %1 = math.sqrt %0 : vector<4xf32>
  %2 = math.erfc %1 : vector<4xf32>
  vector.store %2, %y[%begin] : memref<4xf32>, vector<4xf32>
  return
}
