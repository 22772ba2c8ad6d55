# RUN: %python %s
"""Convolutions and pools."""

import numpy as np

from graphs import Array
from onnx_formulas import FormulaGraph, check_formulas
from onnx_models import OnnxGraph


def taps(
    x: Array, size: int, pads: tuple[int, int], stride: int = 1, dilation: int = 1, fill: float = 0
) -> Array:
    """The windows along the last axis."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [pads], constant_values=fill)
    every = np.lib.stride_tricks.sliding_window_view(padded, (size - 1) * dilation + 1, -1)
    return every[..., ::stride, ::dilation]


def grouped(x: Array, w: Array) -> Array:
    """Windows of `[batch, channels, positions, taps]` times a filter in two groups."""
    x, w = x.reshape(len(x), 2, -1, *x.shape[2:]), w.reshape(2, -1, *w.shape[1:])
    return np.asarray(np.einsum("ngcpt,goct->ngop", x, w)).reshape(len(x), -1, x.shape[3])


def spread(x: Array, w: Array) -> Array:
    """A transposed convolution with a stride of two, and two zeros after it."""
    y = np.zeros((len(x), w.shape[1], 2 * x.shape[2] + w.shape[2]))
    for at in range(x.shape[2]):
        y[..., 2 * at : 2 * at + w.shape[2]] += np.einsum("nc,cot->not", x[..., at], w)
    return y


def windows(g: FormulaGraph) -> None:
    x, w, b = g.sized("n", 4, "length"), g.sized(4, 2, 3), g.sized(4)
    g.compare(
        g.Conv(x, w, b, group=2, pads=[2, 1], dilations=[2]),
        lambda x, w, b: grouped(taps(x, 3, (2, 1), 1, 2), w) + b[:, None],
        x,
        w,
        b,
    )
    g.compare(
        g.Conv(x, w, group=2, strides=[2], auto_pad="SAME_LOWER"),
        lambda x, w: grouped(taps(x, 3, (1, 0), 2), w),
        x,
        w,
    )
    g.compare(
        g.ConvTranspose(x, w, strides=[2], pads=[1, 0], output_padding=[1]),
        lambda x, w: spread(x, w)[..., 1:-1],
        x,
        w,
    )
    g.compare(
        g.ConvTranspose(x, w, strides=[2], auto_pad="SAME_UPPER"),
        lambda x, w: spread(x, w)[..., :16],
        x,
        w,
    )
    # Half a pixel on, each tap is the mean of two.
    offsets = np.full((2, 3, 6), 0.5, g.dtype)
    g.compare(
        g.DeformConv(x, w, offsets, group=2),
        lambda x, w: grouped(taps(taps(x, 2, (0, 1)).mean(-1), 3, (0, 0)), w),
        x,
        w,
    )
    causal = g.CausalConvWithState(x, v := g.sized(4, 1, 3), outputs=2)
    g.compare(causal, lambda x, v: (taps(x, 3, (2, 0)) * v).sum(-1), x, v)
    g.compare(causal[1], lambda x: x[..., -2:], x)

    partial = {"kernel_shape": [3], "strides": [2], "pads": [1, 1], "ceil_mode": 1}
    g.compare(g.MaxPool(x, **partial), lambda x: taps(x, 3, (1, 2), 2, fill=-np.inf).max(-1), x)
    g.compare(
        g.AveragePool(x, **partial), lambda x: taps(x, 3, (1, 2), 2).sum(-1) / [2, 3, 3, 3, 1], x
    )
    g.compare(
        g.AveragePool(x, count_include_pad=1, **partial),
        lambda x: taps(x, 3, (1, 2), 2).sum(-1) / [3, 3, 3, 3, 2],
        x,
    )
    # A third window would start in the padding.
    g.compare(g.MaxPool(x, kernel_shape=[1], strides=[4], ceil_mode=1), lambda x: x[..., ::4], x)
    dilated = {"kernel_shape": [2], "dilations": [3]}
    g.compare(g.MaxPool(x, **dilated), lambda x: np.maximum(x[..., :-3], x[..., 3:]), x)
    g.compare(g.LpPool(x, **dilated), lambda x: np.hypot(x[..., :-3], x[..., 3:]), x)
    pairs = {"kernel_shape": [2], "strides": [2]}
    pooled = g.MaxPool(x, outputs=2, **pairs)
    g.compare(
        g.MaxUnpool(pooled, pooled[1], **pairs),
        lambda x: x * (x == taps(x, 2, (0, 0), 2).max(-1).repeat(2, -1)),
        x,
    )


check_formulas(windows, opset=27, n=2, length=8)

g, reference = OnnxGraph(), ["--target", "reference"]
# The padding is as low as these pixels are, but has no index.
dark = g.feed(np.zeros((1, 1, 2, 3), np.uint8))
for order, places in enumerate([[[0, 0, 1], [0, 0, 1]], [[0, 0, 2], [0, 0, 2]]]):
    found = g.MaxPool(dark, kernel_shape=[2, 2], pads=[1, 1, 0, 0], storage_order=order, outputs=2)
    g.expect(found[1], [[places]])
g.expect(g.Col2Im(g.feed([[[1.0, 2.0], [3.0, 4.0]]]), [3], [2]), [[[1.0, 5.0, 4.0]]])
g.check(*reference)

g = OnnxGraph()
rows = g.feed([[[1.0, 5.0, 3.0]], [[4.0, 6.0, 2.0]]], "rows", sizes=["batch", 1, 3])
g.expect(g.MaxPool(rows, kernel_shape=[2], dilations=[2]), [[[3.0]], [[4.0]]])
g.check("--feed", "rows=?,1,3")

g = OnnxGraph()
x, w = g.feed(np.ones((1, 4, 5), "f")), np.ones((2, 2, 3), "f")
g.check_error(g.Conv(x, w), "needs 2 channels for its filter, not 4")
g.check_error(g.Conv(x, w, group=2, strides=[0]), "positive window size, stride")
g.check_error(g.Conv(x, w, group=2, pads=[1]), "needs 2 numbers")
g.check_error(g.MaxPool(x, kernel_shape=[2, 2]), "cannot slide a window of [2,2] over [5]")
