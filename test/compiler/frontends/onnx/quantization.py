# RUN: %python %s
"""Quantised ops. The scales are powers of two, so that ties are exact."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from graphs import Array, integers, normal
from onnx_models import OnnxGraph

MICROSOFT = "com.microsoft"


def levels(steps: ArrayLike, dtype: DTypeLike = np.uint8, zero: ArrayLike = 0) -> Array:
    limits = np.iinfo(np.dtype(dtype).name)
    return np.asarray(np.clip(np.rint(steps) + zero, limits.min, limits.max), dtype)


g = OnnxGraph(23)
x = g.feed(v := np.array([[0.25, 0.75, -0.25, 1e9, -1e9], [1, 2, 3, -4, 5]], np.float32), "x")
g.expect(g.QuantizeLinear(x, 0.5), levels(2 * v))
g.expect(g.QuantizeLinear(x, 0.5, output_dtype=np.int16), levels(2 * v, np.int16))
zeros = np.int8([1, -3])
by_row = levels(v / [[0.5], [2]], np.int8, zeros[:, None])
g.expect(g.QuantizeLinear(x, [0.5, 2.0], zeros, axis=0), by_row)
blocks = np.float32([[1, 2, 4], [8, 16, 32]])
spread = blocks.repeat(2, 1)[:, :5]
g.expect(g.DequantizeLinear(g.feed(by_row), blocks, block_size=2), by_row * spread)
fitted = g.DynamicQuantizeLinear(g.feed([-0.5, 3.0, 127.0]), outputs=3)
for port, value in enumerate([np.uint8([0, 7, 255]), 0.5, np.uint8(1)]):
    g.expect(fitted[port], value)
g.expect(g.DynamicQuantizeLinear(g.feed([0.0, 0.0])), np.uint8([0, 0]))

# These sums are past what float32 holds exactly.
a, b = integers(200, 256, 3, 2000, dtype=np.uint8), integers(100, 128, 2000, 2, dtype=np.int8)
rows, fed = np.uint8([0, 1, 2]), g.feed(a)
sums = (a.astype(np.int32) - rows[:, None]) @ (b.astype(np.int32) - zeros)
g.expect(g.MatMulInteger(fed, b, rows, zeros), sums)
product = g.QLinearMatMul(fed, [0.5] * 3, rows, b, [0.5, 0.25], zeros, 2.0**17, np.uint8(9))
g.expect(product, levels(sums / [2**19, 2**20], zero=9))
whole = a.astype(np.int32) @ b
gemm = g.QGemm(fed, 0.5, None, b.T.copy(), 0.25, None, np.int32([5, 7]), transB=1, domain=MICROSOFT)
g.expect(gemm, ((whole + [5, 7]) / 8).astype("f"))
floats = g.MatMulIntegerToFloat(fed, b, 0.5, [1.0, 2.0], domain=MICROSOFT)
g.expect(floats, (whole * [0.5, 1]).astype("f"))
dynamic = g.DynamicQuantizeMatMul(
    g.feed([[-0.5, 127.0]]), np.int8([[2], [3]]), 0.5, domain=MICROSOFT
)
g.expect(dynamic, [[190.0]])

# Padding stands for zero, and so is the zero point.
image, taps = integers(0, 256, 1, 2, 6, dtype=np.uint8), integers(-9, 9, 2, 2, 2, dtype=np.int8)
real = image.astype(np.int32) - 100
windows = np.lib.stride_tricks.sliding_window_view(np.pad(real, [(0, 0), (0, 0), (1, 0)]), 2, 2)
sums = np.einsum("ncpt,oct->nop", windows, taps - zeros[:, None, None])
pixels = g.feed(image), 0.5, np.uint8(100)
g.expect(g.ConvInteger(pixels[0], taps, pixels[2], zeros, pads=[1, 0]), sums)
result = 4.0, np.uint8(128)
conv = g.QLinearConv(*pixels, taps, [0.5, 0.25], zeros, *result, np.int32([8, -8]), pads=[1, 0])
g.expect(conv, levels((sums + [[8], [-8]]) / [[16], [32]], zero=128))

g.expect(g.QLinearAdd(*pixels, *pixels, *result, domain=MICROSOFT), levels(real / 4, zero=128))
joined = g.QLinearConcat(*result, *pixels, *pixels, axis=1, domain=MICROSOFT)
g.expect(joined, levels(np.tile(real, (1, 2, 1)) / 8, zero=128))
pooled = g.QLinearAveragePool(*pixels, *result, kernel_shape=[2], domain=MICROSOFT)
g.expect(pooled, levels((real[..., 1:] + real[..., :-1]) / 16, zero=128))
pooled = g.QLinearGlobalAveragePool(*pixels, *result, channels_last=1, domain=MICROSOFT)
g.expect(pooled, levels(real.mean(1, keepdims=True) / 8, zero=128))
averaged = g.QLinearReduceMean(*pixels, *result, axes=[1], keepdims=0, domain=MICROSOFT)
g.expect(averaged, levels(real.mean(1) / 8, zero=128))
logits = pixels[0], 1 / 64, np.uint8(100), 1 / 256, np.uint8(0)
for opset, axes in (13, 1), (11, (1, 2)):
    chances = np.exp(real / 64) / np.exp(real / 64).sum(axes, keepdims=True)
    g.expect(g.QLinearSoftmax(*logits, axis=1, opset=opset, domain=MICROSOFT), levels(256 * chances))
g.check()

g = OnnxGraph()
x = g.feed(normal(1, 2), "x")
fitted = g.DynamicQuantizeLinear(x, outputs=3)
result = g.Mul(g.Cast(fitted, to=np.float32), fitted[1])
g.check_error(result, "has no derivative", flags=["--grad", result, "--wrt=x"])
g.check_error(g.QuantizeLinear(x, [1.0, 2.0, 3.0]), "needs a vector of 2")
g.check_error(g.QuantizeLinear(x, [[1.0, 2.0]], block_size=2), "in the shape [1,1]")
