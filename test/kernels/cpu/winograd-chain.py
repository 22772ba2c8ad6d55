# RUN: %python %s
"""A large Winograd convolution is one kernel, whose tasks reuse their first block's memory."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphs import normal
from named_sizes import SizedGraph

CHANNELS = 48
filters = normal(3, 3, CHANNELS, CHANNELS) / 20


def residual(x):
    padded = np.pad(x.astype(np.float64), [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = sliding_window_view(padded, (3, 3), (1, 2))
    return np.float32(x + np.einsum("nhwcij,ijco->nhwo", windows, filters, optimize=True))


g = SizedGraph(h=(1, 90), w=(1, 70))
# Winograd's method takes only what comes from a product.
image = g.BatchMatMulV2(g.sized_feed("x", 2, "h", "w", CHANNELS), np.eye(CHANNELS, dtype="f"))
result = g.AddV2(image, g.Conv2D(image, filters, strides=[1, 1, 1, 1], padding="SAME"))
g.expect_of(result, residual)
g.check_at("--cpu", "x86-64-v3", h=[1, 9, 41, 90], w=[1, 30, 67, 70])
