# RUN: %python %s
# RUN: %python %s --cpu x86-64-v3 --threads 3
# RUN: %python %s --target opencl --schedules gpu
"""The paths of the CPU schedules that only large or oddly shaped tensors take."""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphs import Graph, normal


def correlate(x, weights, stride=1):
    """A convolution with zeros around the image, in float64."""
    edges = [(size // 2, size // 2) for size in weights.shape[:2]]
    padded = np.pad(x.astype(np.float64), [(0, 0), *edges, (0, 0)])
    windows = sliding_window_view(padded, weights.shape[:2], (1, 2))[:, ::stride, ::stride]
    return np.einsum("nhwcij,ijco->nhwo", windows, weights, optimize=True).astype(np.float32)


def product(g, rows, depth, columns, constant, activation=False):
    a, b = normal(rows, depth), normal(depth, columns) / np.float32(depth**0.5)
    result = g.MatMul(g.feed(a), b if constant else g.feed(b))
    exact = a.astype(np.float64) @ b
    g.expect(
        g.Tanh(result) if activation else result,
        (np.tanh(exact) if activation else exact).astype(np.float32),
    )


def products(g):
    product(g, 401, 700, 67, constant=True, activation=True)  # Blocks of rows, staged.
    product(g, 31, 5003, 70, constant=True)  # Slices of the depth.
    product(g, 353, 130, 131, constant=False)  # Packed at run time.
    product(g, 1, 301, 203, constant=True)
    for columns in (1, 2, 3, 6, 8):  # Groups of depths in the lanes, and a partial one.
        product(g, 13, 77, columns, constant=columns % 2 == 0)
    product(g, 5, 9002, 3, constant=False)


def convolutions(g):
    same = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    # The first is large enough for its transforms to share the kernel of the products, and the
    # second to repay their launches on a GPU.
    sizes = ((2, 61, 50, 70), 67), ((2, 27, 26, 160), 170), ((1, 6, 5, 96), 96), ((1, 9, 11, 3), 5)
    for shape, out in sizes:
        x, weights = normal(*shape), normal(3, 3, shape[3], out) / np.float32(3 * shape[3] ** 0.5)
        # Winograd's method takes only what comes from a product.
        copy = g.BatchMatMulV2(g.feed(x), np.eye(shape[3], dtype=np.float32))
        for image in (g.feed(x), copy):
            g.expect(g.Relu(g.Conv2D(image, weights, **same)), np.maximum(correlate(x, weights), 0))
    for taps, stride in ((3, 1), (5, 2), (11, 1)):
        x, weights = normal(1, 7, 37, 21), normal(taps, taps, 21, 1) / np.float32(taps)
        strided = {**same, "strides": [1, stride, stride, 1]}
        dense = weights * np.eye(21, dtype=np.float32)
        g.expect(
            g.DepthwiseConv2dNative(g.feed(x), weights, **strided), correlate(x, dense, stride)
        )


def narrow_groups(g):
    """Whole groups in a vector, also a partial one, and in the fewer lanes that float64 leaves."""
    for size, channels, taps, stride in (2, 22, 3, 1), (4, 44, 3, 2), (8, 40, 3, 1), (8, 24, 11, 1):
        x, weights = normal(2, 6, 19, channels), normal(taps, taps, size, channels) / taps
        group = np.arange(channels) // size
        dense = np.tile(weights, (channels // size, 1)) * (group[:, None] == group)
        expected = correlate(x, dense, stride=1)[:, stride - 1 :: stride, ::stride]
        for dtype in np.float32, np.float64:
            y = g.Conv2D(g.feed(x), weights, strides=[1, stride, stride, 1], padding="SAME")
            g.expect(g.Cast(y, DstT=dtype), expected.astype(dtype), rtol=1e-4, atol=1e-4)
    # An infinity stays in its group.
    x, weights = np.ones((1, 1, 9, 32), np.float32), np.ones((1, 1, 4, 32), np.float32)
    x[..., 5] = np.inf
    expected = x.reshape(1, 1, 9, 8, 4).sum(-1).repeat(4, -1)
    g.expect(g.Conv2D(g.feed(x), weights, strides=[1, 1, 1, 1], padding="SAME"), expected)


def infinities_stay_in_their_rows(g):
    """The lanes that a narrow product fills with zeros must not meet a neighbour's infinity."""
    a, b = normal(4, 19), np.abs(normal(19, 2))
    a[1, 0] = np.inf
    g.expect(g.MatMul(g.feed(a), b), a @ b)


def movers(g):
    for shape, order in (
        ((37, 53), (1, 0)),
        ((2, 5, 21, 19), (0, 3, 1, 2)),
        ((18, 3, 7), (2, 1, 0)),
        ((2, 3, 5, 19), (0, 2, 3, 1)),
        ((2, 37), (1, 0)),
    ):
        g.expect(g.Transpose(g.feed(x := normal(*shape)), list(order)), x.transpose(order))
    amounts = [(0, 1), (2, 0), (3, 19), (0, 0)]
    g.expect(g.Pad(g.Neg(g.feed(x := normal(2, 3, 7, 3))), amounts), np.pad(-x, amounts))
    image = g.Transpose(g.feed(x := normal(2, 3, 4, 35)), [0, 2, 3, 1])
    g.expect(g.Pad(image, amounts), np.pad(x.transpose(0, 2, 3, 1), amounts))
    # The last vector of a row is two registers long, and the second lies wholly in the padding.
    amounts, x, y = [(2, 2), (2, 0), (0, 2)], normal(3, 13, 40), normal(7, 15, 42)
    total = g.AddV2(g.Pad(g.feed(x), amounts), g.feed(y))
    g.expect(g.Tanh(total), np.tanh(np.pad(x, amounts) + y))
    g.expect(g.Tanh(g.feed(x := normal(100_003))), np.tanh(x))


def updates_from_their_own_target(g):
    x, order = normal(4, 5), np.int32([1, 2, 3, 0])
    target = g.feed(x)
    g.expect(g.TensorScatterAdd(target, g.feed(order[:, None]), target), x + np.roll(x, 1, 0))
    front = g.Slice(target, [0, 0], [3, 5])
    g.expect(g.TensorScatterUpdate(target, g.feed(order[:3, None]), front), x[[0, 0, 1, 2]])


def reductions(g):
    for shape in ((37, 45), (3, 9001)):
        x = normal(*shape)
        powers = np.exp(x - x.max(1, keepdims=True))
        g.expect(g.Softmax(g.feed(x)), powers / powers.sum(1, keepdims=True), atol=0)
    # One running float32 total would stall long before the end.
    tenths = np.full((300_000, 3), 0.1, np.float32)
    g.expect(g.Sum(g.feed(tenths), 0), np.full(3, 30_000, np.float32), rtol=1e-5)


graph = Graph()
for add in (
    products,
    convolutions,
    narrow_groups,
    infinities_stay_in_their_rows,
    movers,
    updates_from_their_own_target,
    reductions,
):
    add(graph)
assert "uses Winograd's method" in graph.check("--remarks", *sys.argv[1:])
