# RUN: %python %s
"""Convolutions that share a kernel, in which blocks of a large image reuse one piece of memory."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from files import enter_scratch_folder, ingot
from graphs import Graph, normal
from named_sizes import SizedGraph

# The sizes are large for this processor's cache.
CPU = "--cpu", "x86-64-v3"
enter_scratch_folder()


def windows_of(x, taps, stride=1, dilation=1, padding=0.0):
    """With TensorFlow's SAME padding."""
    span = (taps - 1) * dilation + 1
    missing = [max((-(-size // stride) - 1) * stride + span - size, 0) for size in x.shape[1:3]]
    edges = [(0, 0), *((each // 2, each - each // 2) for each in missing), (0, 0)]
    all_windows = sliding_window_view(
        np.pad(x.astype(np.float64), edges, constant_values=padding), (span, span), (1, 2)
    )
    return all_windows[:, ::stride, ::stride, :, ::dilation, ::dilation]


def winograd():
    filters = normal(3, 3, 48, 48) / 20
    g = SizedGraph(h=(1, 90), w=(1, 70))
    # Winograd's method takes only what comes from a product.
    image = g.BatchMatMulV2(g.sized_feed("x", 2, "h", "w", 48), np.eye(48, dtype="f"))
    g.expect_of(
        g.AddV2(image, g.Conv2D(image, filters, strides=[1, 1, 1, 1], padding="SAME")),
        lambda x: np.float32(
            x + np.einsum("nhwcij,ijco->nhwo", windows_of(x, 3), filters, optimize=True)
        ),
    )
    g.check_at(*CPU, h=[1, 9, 41, 90], w=[1, 30, 67, 70])


def bottleneck(g, image, taps, stride, dilation=1, pools=False):
    """Gives the result, and how to compute it."""
    up, filters, down = normal(1, 1, 5, 43) / 2, normal(taps, taps, 43, 1) / 3, normal(1, 1, 43, 5)
    plain = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    window = {**plain, "strides": [1, stride, stride, 1]}
    wide = g.Tanh(g.Conv2D(image, up, **plain))
    if pools:
        wide = g.MaxPool(wide, ksize=[1, taps, taps, 1], **window)
    else:
        wide = g.DepthwiseConv2dNative(
            wide, filters, dilations=[1, dilation, dilation, 1], **window
        )
    result = g.Conv2D(g.Relu(wide), down / 8, **plain)

    def compute(x):
        seen = windows_of(np.tanh(x @ up[0, 0]), taps, stride, dilation, -np.inf if pools else 0)
        y = seen.max((-1, -2)) if pools else np.einsum("nhwcij,ijc->nhwc", seen, filters[..., 0])
        return np.float32(np.maximum(y, 0) @ down[0, 0] / 8 + (x if stride == 1 else 0))

    return g.AddV2(result, image) if stride == 1 else result, compute


def bands():
    for form in (3, 1), (3, 2), (5, 2), (3, 1, 2), (2, 2, 1, True), (3, 2, 1, True), (1, 3):
        g, x = Graph(), normal(3, 401, 29, 5)
        result, compute = bottleneck(g, g.feed(x), *form)
        g.expect(result, compute(x))
        g.check(*CPU, "--threads", 3)
        model, *inputs = g.write(Path())
        summary = ingot("compile", model, *inputs, "--fetch", result, *CPU).stdout
        # Dilated windows overlap so far that the first product is not worth computing in bands.
        assert f": {2 if form == (3, 1, 2) else 1} kernel" in summary, (form, summary)

    g = SizedGraph(n=(0, 4))
    g.expect_of(*bottleneck(g, g.sized_feed("x", "n", 200, 31, 5), 3, 2))
    g.check_at(*CPU, n=[1, 0, 4])


winograd()
bands()
