# RUN: %python %s
# RUN: %python %s --oclgrind
# RUN: env GROUP_LIMIT=32 %python %s --oclgrind
# RUN: env GROUP_LIMIT=8 %python %s --oclgrind
"""The schedules that take several launches, and their variants for small work-groups.

Schedules are chosen at the bounds, so with large bounds even a small call takes every stage.
"""

import sys

import numpy as np

from devices import OCLGRIND_RUNNER
from graphs import Array, integers
from named_sizes import SizedGraph

# Oclgrind's search for races takes some hundred bytes for each byte of a buffer.
g = SizedGraph(n=(0, 40_000 if "--oclgrind" in sys.argv else 1 << 20), rows=(1, 64))


def whole(*sizes: int) -> Array:
    """Their sums are exact in any order, and they have many ties."""
    return integers(-3, 4, *sizes, dtype=np.float32)


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(initial=-np.inf))
    return powers / powers.sum()


a, b = g.sized_feed("a", "n", 5, draw=whole), g.sized_feed("b", "n", 9, draw=whole)
x = g.sized_feed("x", "n", draw=whole)
g.expect_of(g.Relu(g.MatMul(a, b, transpose_a=True)), lambda a, b: np.maximum(a.T @ b, 0))
g.expect_of(g.MatMul(g.Reshape(x, [1, -1]), b), lambda x, b: x[None] @ b)
g.expect_of(g.Sum(b, 0), lambda b: b.sum(0))
g.expect_of(g.Softmax(x), softmax)
g.expect_of(g.Cumsum(x, 0), lambda x: x.cumsum())
g.expect_of(g.Cumsum(a, 0), lambda a: a.cumsum(0))

# One query, as in decoding, has a form of its own.
q = g.sized_feed("q", "rows", 5)
padded_a, padded_b = (g.Pad(each, [[1, 0], [0, 0]]) for each in (a, b))
g.expect_of(
    g.MatMul(g.Softmax(g.MatMul(q, padded_a, transpose_b=True)), padded_b),
    lambda q, a, b: np.float32([softmax(np.append(0, a @ row))[1:] @ b for row in q]),
)


def with_nans(count: int) -> Array:
    keys = whole(count)
    return np.where(keys == 3, np.float32(np.nan), keys)


def ranked(keys: Array) -> Array:
    return np.argsort(-np.nan_to_num(keys, nan=9), kind="stable").astype(np.int32)


keys = g.sized_feed("keys", "n", draw=with_nans)
g.expect_of(g.TopKV2(keys, g.Size(keys))[1], ranked)
g.expect_of(g.TopKV2(keys, g.Minimum(g.Size(keys), 3))[1], lambda keys: ranked(keys)[:3])


def mostly_twos(count: int) -> Array:
    """One segment is longer than the others, and some indices are dropped."""
    return np.minimum(integers(-1, 9, count), 2)


def segment_sums(a: Array, ids: Array) -> Array:
    return np.stack([a[ids == segment].sum(0) for segment in range(4)])


def last_updates(x: Array, ids: Array) -> Array:
    return np.float32([[7, *x[np.maximum(ids, 0) == place]][-1] for place in range(4)])


ids = g.sized_feed("ids", "n", draw=mostly_twos)
g.expect_of(g.UnsortedSegmentSum(a, ids, 4), segment_sums)
places = g.Reshape(g.Maximum(ids, 0), [-1, 1])
g.expect_of(g.TensorScatterUpdate(np.full(4, 7, np.float32), places, x), last_updates)

flags = "--target", "opencl", "--schedules", "gpu"
if "--oclgrind" in sys.argv:
    g.check_at(*flags, runner=OCLGRIND_RUNNER, n=[270, 40], rows=[1, 3])
else:
    # So has one row of a large product.
    tokens, w = g.sized_feed("tokens", "rows", 2048, draw=whole), whole(2048, 32)
    g.expect_of(g.MatMul(tokens, w), lambda tokens: tokens @ w)
    g.check_at(*flags, n=[0, 1, 70001], rows=[1, 2, 64])

    # Several blocks of keys in one work-group, in a number that only the call knows.
    g = SizedGraph(m=(1, 9), n=(1, 99))
    q, k = g.sized_feed("q", "m", 8), g.sized_feed("k", "n", 8)
    g.expect_of(
        g.MatMul(g.Softmax(g.MatMul(q, k, transpose_b=True)), k),
        lambda q, k: np.float32([softmax(k @ row) @ k for row in q]),
    )
    g.check_at(*flags, m=[1, 9, 2], n=[70, 99, 1])
