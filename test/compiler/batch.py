# RUN: rm -rf %t && %python %s %t
"""A batch size that is given at run time."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from graphs import Graph, Tensor, integers, normal
from libraries import compile_graph

folder = Path(sys.argv[1])
w, table = normal(6, 20), normal(9, 4)

# 39 rows take a piece of every size.
for rows in (0, 1, 39):
    g = Graph()
    a, picks = normal(rows, 2, 6), integers(0, 9, rows)
    x = g.Placeholder(name="x", dtype=np.float32)
    g.feeds["x"] = a
    g.feeds["picks"] = picks
    hidden = g.Tanh(g.MatMul(g.Reshape(g.Transpose(x, [1, 0, 2]), [-1, 6]), w))
    y = g.Sum(g.Reshape(hidden, [2, -1, 20]), 0, name="y")
    g.expect(y, np.tanh(a @ w).sum(1))
    g.expect(g.GatherV2(table, g.Placeholder(name="picks", dtype=np.int32), 0), table[picks])
    g.expect("grad:x", (1 - np.tanh(a @ w) ** 2) @ w.T)
    g.expect(g.TopKV2(x, 3), -np.sort(-a)[..., :3])
    own = g.GatherV2(x, g.FloorMod(Tensor("picks"), 2), 1, batch_dims=1)
    g.expect(own, a[np.arange(rows), picks % 2])
    flags = ["--feed", "x=?,2,6", "--feed", "picks=?", "--grad", "y", "--wrt", "x"]
    g.check("--target", "cpu", *flags)


def compile_batched(make: Callable[[Graph, Tensor], Tensor], status: int) -> str:
    g = Graph()
    result = make(g, g.Placeholder(name="x", dtype=np.float32))
    return compile_graph(g, folder, "rows", "--feed", "x=?,6", "--fetch", result, status=status)


def count(g: Graph, x: Tensor) -> Tensor:
    return g.GatherV2(g.Shape(x), 0, 0)


MIXERS: list[Callable[[Graph, Tensor], Tensor]] = [
    lambda g, x: g.Sub(x, g.Mean(x, 0, name="mixer")),
    lambda g, x: g.MatMul(x, x, transpose_b=True, name="mixer"),
    lambda g, x: g.Cumsum(x, 0, name="mixer"),
    lambda g, x: g.ReverseV2(x, [0], name="mixer"),
    lambda g, x: g.Slice(x, [0, 0], [1, 6], name="mixer"),
    lambda g, x: g.ConcatV2(x, x, 0, name="mixer"),
    lambda g, x: g.Reshape(g.Transpose(x, [1, 0]), [-1, 6], name="mixer"),
    lambda g, x: g.Transpose(x, [1, 0], name="mixer"),
    lambda g, x: g.Mul(x, g.Cast(g.Size(x, name="mixer"), DstT=np.float32)),
    lambda g, x: g.SelectV2(g.Greater(g.Size(x, name="mixer"), 600), x, 0.0),
    lambda g, x: g.Transpose(g.TopKV2(g.Transpose(x, [1, 0]), 1, name="mixer"), [1, 0]),
    lambda g, x: g.Range(0, count(g, x), 1, name="mixer"),
]
for make in MIXERS:
    message = compile_batched(make, status=1)
    assert "'mixer'" in message and "run time" in message, message

# A size that is taken from a shape need not be the batch size.
compile_batched(lambda g, x: g.Mul(x, g.Cast(g.GatherV2(g.Shape(x), 1, 0), DstT=np.float32)), 0)

# The pieces share one copy of the weights.
weights = normal(6, 2688)
summary = compile_batched(lambda g, x: g.MatMul(x, weights), status=0)
assert f"{weights.nbytes / 1000:.1f} kB of weights" in summary, summary
