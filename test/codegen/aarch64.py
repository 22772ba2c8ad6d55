# REQUIRES: aarch64-runner
# RUN: rm -rf %t && %python %s %t
"""Code for AArch64, under qemu: a sample of kernels in a shared library, and a static one."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, integers, normal
from libraries import call, compile_graph, dense_layer

TRIPLE = ("--triple", "aarch64-linux-gnu")

g = Graph()
a, w, image, taps = normal(67, 45), normal(45, 71), normal(1, 9, 9, 7), normal(3, 3, 7, 1)
x, pixels = g.feed(a), g.feed(image)
g.expect(g.Relu(g.MatMul(x, w)), np.maximum(a @ w, 0))
g.expect(g.Softmax(x), np.exp(a) / np.exp(a).sum(1, keepdims=True))
g.expect(g.Cast(x, DstT=np.float16), a.astype(np.float16))
g.expect(g.Expm1(x), np.expm1(a))
g.expect(g.GatherV2(x, g.feed(rows := integers(0, 67, 5)), 0), a[rows])
windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (1, 2))
depthwise = g.DepthwiseConv2dNative(pixels, taps, strides=[1, 1, 1, 1], padding="VALID")
g.expect(depthwise, np.einsum("nhwcij,ijc->nhwc", windows, taps[..., 0]))
g.check("--target", "cpu", *TRIPLE, "--threads", 2, "--runner", "ingot-runner-aarch64")

folder = Path(sys.argv[1])
g, a, y = dense_layer(20, 30, 50)
compile_graph(g, folder, "dense", "--fetch", "y", *TRIPLE, "--cpu", "cortex-a72")
assert "fmla" in call("llvm-objdump", "-d", folder / "libdense.a")
a.tofile(folder / "x")
sources = [Path(__file__).parent / "Inputs/dense.c", "-I", folder, folder / "libdense.a", "-lm"]
program = folder / "dense"
call("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static", *sources, "-o", program)
call("qemu-aarch64", program, folder / "x", folder / "y")
np.testing.assert_allclose(np.fromfile(folder / "y", np.float32), y.ravel(), atol=1e-5)
