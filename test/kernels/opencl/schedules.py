# RUN: %python %s --target opencl --schedules gpu
# RUN: %python %s --target opencl --schedules cpu
# RUN: %python %s --oclgrind --target opencl --schedules gpu
"""Every schedule, at sizes that leave remainders. Under oclgrind, nothing may be reported."""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from devices import OCLGRIND_RUNNER
from graphs import Array, Graph, integers, normal, shape


def windows(x: Array, size: int) -> Array:
    """[batch, y, x, channels, size, size], with zeros around the image."""
    edge = (size // 2, size // 2)
    return sliding_window_view(np.pad(x, [(0, 0), edge, edge, (0, 0)]), (size, size), (1, 2))


def products(g: Graph) -> None:
    a, b, bias = normal(37, 21), normal(21, 45), normal(45)
    g.expect(g.Relu(g.BiasAdd(g.MatMul(g.feed(a), b), bias)), np.maximum(a @ b + bias, 0))
    a, b = normal(2, 19, 18), normal(2, 23, 19)
    both = g.BatchMatMulV2(g.feed(a), g.feed(b), adj_x=True, adj_y=True)
    g.expect(both, a.transpose(0, 2, 1) @ b.transpose(0, 2, 1))
    a, b = normal(1, 70), normal(70, 19)
    g.expect(g.MatMul(g.feed(a), b), a @ b)
    a, b = normal(3, 70), normal(19, 70)
    g.expect(g.MatMul(g.feed(b), g.feed(a), transpose_b=True), b @ a.T)
    a, b = integers(-128, 128, 25, 24, dtype=np.int8), integers(-128, 128, 24, 23, dtype=np.int8)
    wide = [g.Cast(g.feed(each), DstT=np.int32) for each in (a, b)]
    g.expect(g.MatMul(*wide), a.astype(np.int32) @ b)
    a, b = integers(-9, 9, 24, 5), integers(-9, 9, 5, 24)
    g.expect(g.MatMul(g.feed(a), g.feed(b)), a @ b)


def convolutions(g: Graph) -> None:
    same = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    image = g.feed(x := normal(1, 9, 8, 3))
    dense, depthwise = normal(3, 3, 3, 10), normal(3, 3, 3, 1)
    g.expect(g.Conv2D(image, dense, **same), np.einsum("nhwcij,ijco->nhwo", windows(x, 3), dense))
    g.expect(
        g.DepthwiseConv2dNative(image, depthwise, **same),
        np.einsum("nhwcij,ijc->nhwc", windows(x, 3), depthwise[..., 0]),
    )
    pooled = g.MaxPool(image, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
    g.expect(pooled, x[:, :8].reshape(1, 4, 2, 4, 2, 3).max((2, 4)))
    whole = g.AvgPool(
        g.feed(x := normal(1, 25, 24, 2)),
        ksize=[1, 26, 26, 1],
        strides=[1, 26, 26, 1],
        padding="SAME",
    )
    g.expect(whole, x.mean((1, 2), keepdims=True))


def reductions(g: Graph) -> None:
    rows = g.feed(x := normal(5, 150))
    powers = np.exp(x - x.max(1, keepdims=True))
    g.expect(g.Softmax(rows), powers / powers.sum(1, keepdims=True))
    g.expect(g.Sum(g.feed(x := normal(70, 19)), 0), x.sum(0))
    g.expect(g.Max(g.feed(x := normal(3, 7, 41)), [0, 2]), x.max((0, 2)))
    g.expect(g.Any(g.Greater(g.feed(x := normal(9, 600)), 3.0), 1), (x > 3).any(1))
    g.expect(g.Sum(g.feed(x := integers(-9, 9, 17001)), 0), x.sum(dtype=np.int32))


def attention(g: Graph) -> None:
    """Several tiles of the queries and of the columns, and a part of a block of keys."""
    q, k, v, bias = normal(2, 9, 18), normal(2, 37, 18), normal(2, 37, 130), normal(9, 37)
    logits = g.Add(g.BatchMatMulV2(g.feed(q), g.feed(k), adj_y=True), g.feed(bias))
    powers = np.exp(np.float64(q @ k.swapaxes(1, 2) + bias))
    mixed = np.float32(powers / powers.sum(2, keepdims=True) @ v)
    g.expect(g.Relu(g.BatchMatMulV2(g.Softmax(logits), g.feed(v))), np.maximum(mixed, 0))


def movers(g: Graph) -> None:
    rows = g.feed(x := normal(7, 11))
    g.expect(g.Cumsum(rows, 1), x.cumsum(1))
    g.expect(g.TopKV2(rows, 3)[1], np.argsort(-x)[:, :3].astype(np.int32))
    g.expect(g.ConcatV2(rows, g.Neg(rows), g.feed(y := normal(7, 2)), 1), np.hstack([x, -x, y]))
    g.expect(g.Pad(rows, [[1, 0], [2, 3]]), np.pad(x, [(1, 0), (2, 3)]))
    g.expect(g.GatherV2(rows, g.feed(picks := integers(0, 11, 20)), 1), x[:, picks])
    g.expect(g.Transpose(g.feed(planes := normal(3, 40)), [1, 0]), planes.T)
    sums = np.zeros((4, 11), np.float32)
    np.add.at(sums, segments := integers(0, 4, 7), x)
    g.expect(g.UnsortedSegmentSum(rows, g.feed(segments), 4), sums)


def updates(g: Graph) -> list[str]:
    """A variable that is replaced in place by a kernel that reads all of its row."""
    state = g.VariableV2(dtype=np.float32, shape=shape(3, 100))
    start = g.Assign(state, x := normal(3, 100))
    step = g.Assign(state, g.Sub(state, g.Mean(state, 1, keep_dims=True)))
    g.expect(state, x - x.mean(1, keepdims=True))
    return ["--init", str(start), "--step", str(step)]


graph = Graph()
for add in (products, convolutions, reductions, attention, movers):
    add(graph)
flags = updates(graph) + [word for word in sys.argv[1:] if word != "--oclgrind"]
if "--oclgrind" in sys.argv:
    messages = graph.check(*flags, "--runner", OCLGRIND_RUNNER)
    assert not messages, messages
else:
    graph.check(*flags)
