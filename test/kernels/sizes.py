# RUN: %python %s
# RUN: %python %s --target opencl --schedules gpu
"""Each schedule at run-time sizes: empty, short of a vector, with every remainder, and large."""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphs import integers, normal
from named_sizes import SizedGraph

FLAGS = sys.argv[1:]


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(-1, keepdims=True)


def maps_and_reductions():
    g = SizedGraph(m=(0, 300), n=(0, 3000))
    x, row = g.sized_feed("x", "m", "n"), g.sized_feed("row", "n")
    narrow = g.sized_feed("narrow", "n", 12)
    picks = g.sized_feed("picks", "n", draw=lambda n: integers(0, 12, n))
    g.expect_of(g.Tanh(g.AddV2(x, row)), lambda x, row: np.tanh(x + row))
    g.expect_of(g.Transpose(x, [1, 0]), lambda x: x.T)
    g.expect_of(g.Transpose(narrow, [1, 0]), lambda narrow: narrow.T)
    g.expect_of(g.ReverseV2(x, [0, 1]), lambda x: x[::-1, ::-1])
    g.expect_of(g.Pad(x, [[1, 0], [2, 3]]), lambda x: np.pad(x, [(1, 0), (2, 3)]))
    g.expect_of(g.Exp(g.Pad(x, [[0, 1], [1, 1]])), lambda x: np.exp(np.pad(x, [(0, 1), (1, 1)])))
    g.expect_of(g.ConcatV2(x, g.Neg(x), 1, N=2), lambda x: np.concatenate([x, -x], 1))
    g.expect_of(g.Softmax(x), softmax)
    g.expect_of(g.Sum(x, 0), lambda x: x.sum(0))
    g.expect_of(g.Sum(g.Square(x), [0, 1]), lambda x: np.float32((x.astype(float) ** 2).sum()))
    g.expect_of(g.Max(x, 1), lambda x: x.max(1, initial=-np.inf))
    g.expect_of(g.Cumsum(x, 0), lambda x: x.cumsum(0))
    g.expect_of(g.GatherV2(narrow, picks, 1), lambda narrow, picks: narrow[:, picks])
    g.expect_of(
        g.UnsortedSegmentSum(row, picks, 12),
        lambda row, picks: np.bincount(picks, row, 12).astype(np.float32),
    )
    g.check_at(*FLAGS, m=[0, 3, 1, 0, 7, 33, 300], n=[5, 0, 1, 0, 31, 130, 3000])


def products():
    g = SizedGraph(m=(0, 200), k=(0, 9000), n=(0, 70))
    a, b = g.sized_feed("a", "m", "k"), g.sized_feed("b", "k", "n", draw=lambda *s: normal(*s) / 64)
    x, weights = g.sized_feed("x", "m", 300), normal(300, 100) / 16
    q, keys = g.sized_feed("q", 3, "m", 8), g.sized_feed("keys", 3, "n", 8)
    g.expect_of(g.MatMul(a, b), lambda a, b: a @ b)
    g.expect_of(g.Relu(g.MatMul(x, weights)), lambda x: np.maximum(x @ weights, 0))
    g.expect_of(g.Tanh(g.MatMul(x, weights * 2)), lambda x: np.tanh(x @ weights * 2))
    g.expect_of(g.MatMul(x, weights[:, :3]), lambda x: x @ weights[:, :3])
    g.expect_of(
        g.BatchMatMulV2(g.Softmax(g.BatchMatMulV2(q, keys, adj_y=True)), keys),
        lambda q, keys: softmax(q @ keys.transpose(0, 2, 1)) @ keys,
    )
    g.check_at(
        *FLAGS,
        m=[0, 2, 4, 1, 11, 50, 200],
        k=[3, 0, 2, 1, 17, 4100, 9000],
        n=[2, 3, 0, 1, 31, 16, 70],
    )


def patches(x, stride, padding=0):
    """The 3x3 windows of SAME padding, as [batch, y, x, channels, 3, 3]."""
    totals = [max((-(-size // stride) - 1) * stride + 3 - size, 0) for size in x.shape[1:3]]
    amounts = [(0, 0), *((total // 2, total - total // 2) for total in totals), (0, 0)]
    padded = np.pad(x, amounts, constant_values=padding)
    return sliding_window_view(padded, (3, 3), (1, 2))[:, ::stride, ::stride]


def windows():
    g = SizedGraph(height=(1, 60), width=(1, 60))
    x = g.sized_feed("x", 2, "height", "width", 20)
    dense, each = normal(3, 3, 20, 24) / 16, normal(3, 3, 20, 1)
    for stride in 1, 2:
        same = {"strides": [1, stride, stride, 1], "padding": "SAME"}
        g.expect_of(
            g.Conv2D(x, dense, **same),
            (lambda s: lambda x: np.einsum("byxcij,ijco->byxo", patches(x, s), dense))(stride),
        )
        g.expect_of(
            g.DepthwiseConv2dNative(x, each, **same),
            (lambda s: lambda x: np.einsum("byxcij,ijc->byxc", patches(x, s), each[..., 0]))(
                stride
            ),
        )
        g.expect_of(
            g.MaxPool(x, ksize=[1, 3, 3, 1], **same),
            (lambda s: lambda x: patches(x, s, -np.inf).max((4, 5)))(stride),
        )
    g.check_at(*FLAGS, height=[1, 2, 5, 8, 60], width=[1, 11, 2, 23, 60])


maps_and_reductions()
products()
windows()
