# RUN: rm -rf %t && %python %s %t
# RUN: cat %t/*gpu.cl | FileCheck %s --check-prefixes=CHECK,GPU
# RUN: cat %t/*cpu.cl | FileCheck %s --check-prefixes=CHECK,CPU
# RUN: FileCheck %s --check-prefix=PROFILE < %t/profile
"""The source names each kernel's nodes, whatever characters they have, and so does a profile."""

# CHECK-NOT: cl_khr_fp64
# CHECK: // dense/product
# CHECK-NEXT: // dense/act__
# GPU-NEXT: kernel __attribute__((reqd_work_group_size(64, 1, 1)))
# CPU-NEXT: kernel __attribute__((reqd_work_group_size(1, 1, 1)))
# CHECK-NEXT: void k0_dense_product(
# CHECK-NEXT: const global float *restrict in0, ulong in0_at,
# GPU: local float
# GPU: barrier(CLK_LOCAL_MEM_FENCE);
# CPU: vload{{4|8|16}}(0, &in1[
# CHECK-NOT: kernel
# PROFILE: k0 product, act

import sys
from pathlib import Path

from graphs import Graph, normal
from libraries import call, compile_graph

folder = Path(sys.argv[1])
g = Graph()
product = g.MatMul(g.feed(normal(32, 16)), normal(16, 32), name="dense/product")
g.Relu(product, name="dense/act\\\\?")
compile_graph(g, folder, "dense", "--target", "opencl", "--dump-ir", folder)
flags = "--target", "opencl", "--profile", "--milliseconds", 1
(folder / "profile").write_text(call("ingot", "bench", folder / "dense.pbtxt", *flags))
