# RUN: rm -rf %t && %python %s %t
"""Graphs that use the size of a `?` batch, or the numbers of its rows, as data."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from control import branch, function, loop
from graphs import Graph, Tensor, integers, normal, shape
from libraries import compile_graph

folder = Path(sys.argv[1])
FEEDS = ["--feed", "x=?,6", "--feed", "picks=?"]


class Batch(Graph):
    def __init__(self) -> None:
        super().__init__()
        self.x = self.Placeholder(name="x", dtype=np.float32)
        self.picks = self.Placeholder(name="picks", dtype=np.int32)
        self.count = self.GatherV2(self.Shape(self.x), 0, 0)
        self.rows = self.Range(0, self.count, 1)

    def real(self, value: Tensor) -> Tensor:
        return self.Cast(value, DstT=np.float32)

    def flat(self, offsets: Tensor, stride: int = 6) -> Tensor:
        """Elements of `x` at `stride * row + offsets`."""
        indices = self.AddV2(self.Mul(self.rows, stride), offsets)
        return self.GatherV2(self.Reshape(self.x, [-1]), indices, 0)

    def clamped(self, low: int, high: int) -> Tensor:
        return self.Minimum(self.Maximum(self.picks, low), high)

    def row(self, index: Tensor) -> Tensor:
        return self.GatherV2(self.x, index, 0)

    def map(
        self,
        make: Callable[[Tensor, Tensor], Tensor],
        place: Callable[[Tensor], Tensor] = lambda i: i,
        carry: Callable[[Tensor, Tensor], Tensor] = lambda i, total: total,
        start: int = 0,
    ) -> Tensor:
        """A loop that writes `make(i, total)` to row `place(i)`, where `total` is carried."""

        def body(i: Tensor, total: Tensor, items: Tensor) -> Sequence[Tensor]:
            written = self.TensorListSetItem(items, place(i), make(i, total))
            return [self.AddV2(i, 1), carry(i, total), written]

        empty = self.TensorListReserve([6], self.count, element_dtype=np.float32)
        *_, full = loop(self, lambda i, *_: self.Less(i, self.count), body, start, 0.0, empty)
        return self.TensorListStack(full, [6], element_dtype=np.float32)


# 39 rows take a piece of every size.
g = Batch()
a, picks = g.feeds["x"], g.feeds["picks"] = normal(39, 6), integers(0, 6, 39)
own = a[np.arange(39), picks]
g.expect(g.GatherNd(g.x, g.Pack(g.rows, g.picks, axis=1)), own)
g.expect(g.GatherNd(g.x, g.Transpose(g.Pack(g.rows, g.picks), [1, 0])), own)
g.expect(g.flat(g.clamped(0, 5)), own)
g.expect(g.GatherV2(g.x, g.rows, 0), a)
by_time = g.AddV2(g.Mul(g.clamped(0, 5), g.count), g.rows)
g.expect(g.GatherV2(g.Reshape(g.Transpose(g.x, [1, 0]), [-1]), by_time, 0), own)
g.expect(g.Sub(g.AddV2(g.picks, g.rows), g.rows), picks)
g.expect(g.Mul(g.x, g.real(g.FloorDiv(g.Size(g.x), g.count))), a * 6)
g.expect(g.Mul(g.x, g.RealDiv(g.real(g.Size(g.x)), g.real(g.count))), a * 6)
g.expect(g.Mul(g.x, g.GatherV2(g.real(g.Shape(g.x)), 1, 0)), a * 6)
g.expect(g.row(g.SelectV2(g.Greater(g.count, 1), g.rows, 0)), a)
g.expect(g.Mul(g.x, g.Mean(g.OnesLike(g.x), 0)), a)
g.expect(g.map(lambda i, _: g.row(g.Reshape(g.Slice(g.rows, g.Pack(i), [1]), []))), a)
are_small = g.All(g.Less(g.picks, 6), 0)
passes = function(g, lambda f, holds: f.Identity(holds))
fails = function(g, lambda f, holds: f.Identity(holds, after=[f.Assert(holds, holds)]))
guard = g.If(are_small, are_small, then_branch=passes, else_branch=fails)
g.expect(g.Identity(g.x, after=[guard]), a)
turned = [np.concatenate([row[:n][::-1], row[n:]]) for row, n in zip(a, picks, strict=True)]
g.expect(g.ReverseSequence(g.x, g.picks, seq_dim=1), np.array(turned))
ids, no_weights = g.Cast(g.Abs(g.x), DstT=np.int32), np.zeros(0, np.int32)
counts = [np.bincount(row, minlength=9)[:2] for row in np.abs(a).astype(np.int32)]
g.expect(g.DenseBincount(ids, 2, no_weights), np.array(counts, np.int32))
mapped = g.map(lambda i, _: g.Tanh(g.Sub(g.row(i), g.Max(g.row(i), 0))))
g.expect(mapped, t := np.tanh(a - a.max(1, keepdims=True)))
slopes = 1 - t * t
g.expect("grad:x", slopes - (a == a.max(1, keepdims=True)) * slopes.sum(1, keepdims=True))
g.check(*FEEDS, "--grad", mapped, "--wrt", "x")

# Named sizes go with `?`.
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, -1))
g.feeds["x"], g.feeds["picks"] = a, picks
lengths = g.Placeholder(name="picks", dtype=np.int32)
g.expect(g.ReverseSequence(x, lengths, seq_dim=1), np.array(turned))
g.expect(g.Mean(x, 1), a.mean(1))
g.check("--feed", "x=?,n", "--feed", "picks=?", "--size", "n=0..9")


def last(g: Batch, i: Tensor) -> Tensor:
    return g.Sub(g.Sub(g.count, 1), i)


def checked(g: Batch, condition: Tensor) -> Tensor:
    return g.Identity(g.x, after=[g.Assert(condition, g.picks)])


MIXERS: dict[str, Callable[[Batch], Tensor]] = {
    "unbounded offsets": lambda g: g.flat(g.picks),
    "one past the row": lambda g: g.flat(g.clamped(0, 6)),
    "one before the row": lambda g: g.flat(g.clamped(-1, 4)),
    "a wrong stride": lambda g: g.flat(g.clamped(0, 4), stride=5),
    "the row as a column": lambda g: g.flat(g.FloorMod(g.rows, 6)),
    "the count as a column": lambda g: g.flat(g.FloorMod(g.count, 6)),
    "coordinates swapped": lambda g: g.GatherNd(g.x, g.Pack(g.picks, g.rows, axis=1)),
    "rows by data": lambda g: g.row(g.picks),
    "pairs of rows": lambda g: g.row(g.Mul(g.FloorDiv(g.rows, 2), 2)),
    "the first thousands": lambda g: g.row(g.Minimum(g.rows, 100000)),
    "a narrow row number": lambda g: g.row(g.Cast(g.Cast(g.rows, DstT=np.uint8), DstT=np.int32)),
    "a rounded row number": lambda g: g.row(g.Cast(g.Cast(g.rows, DstT=np.float16), DstT=np.int32)),
    "its own or the first": lambda g: g.row(g.SelectV2(g.Greater(g.picks, 0), g.rows, 0)),
    "its own among many": lambda g: g.row(g.SelectV2(g.Greater(g.count, 2), g.rows, 0)),
    "a column by the count": lambda g: g.flat(g.SelectV2(g.Greater(g.count, 1), 1, 0)),
    "a column by the row": lambda g: g.flat(g.SelectV2(g.Less(g.rows, 5000), 0, 1)),
    "data against the row": lambda g: g.Less(g.picks, g.rows),
    "data against the count": lambda g: g.Minimum(g.picks, g.count),
    "one count": lambda g: g.SelectV2(g.Equal(g.count, 33), g.x, 0.0),
    "a narrow count": lambda g: g.SelectV2(
        g.Greater(g.Cast(g.count, DstT=np.int8), np.int8(0)), g.x, 0.0
    ),
    "a sum of ones": lambda g: g.Mul(g.x, g.Sum(g.OnesLike(g.x), 0)),
    "the last row's number": lambda g: g.AddV2(g.picks, g.Max(g.rows, 0)),
    "a branch on the count": lambda g: branch(g, g.Greater(g.count, 1), g.x, g.Tanh, g.Exp),
    "a check of the count": lambda g: checked(g, g.Less(g.count, 64)),
    "a check against the count": lambda g: checked(g, g.All(g.Less(g.picks, g.count), 0)),
    "a check of any row": lambda g: checked(g, g.Any(g.Less(g.picks, 3), 0)),
    "rows that are selected": lambda g: g.Where(g.Less(g.picks, 3)),
    "a map that reads backwards": lambda g: g.map(lambda i, _: g.row(last(g, i))),
    "a map that writes backwards": lambda g: g.map(lambda i, _: g.row(i), lambda i: last(g, i)),
    "a map that writes one row": lambda g: g.map(lambda i, _: g.row(i), lambda i: g.Mul(i, 0)),
    "a map that skips a row": lambda g: g.map(lambda i, _: g.row(i), start=1),
    "a map of its counter": lambda g: g.map(lambda i, _: g.Mul(g.row(i), g.real(i))),
    "a map with a running sum": lambda g: g.map(
        lambda i, total: g.AddV2(g.row(i), total),
        carry=lambda i, total: g.AddV2(total, g.Sum(g.row(i), 0)),
    ),
    "a map that counts in floats": lambda g: g.map(
        lambda i, total: g.AddV2(g.row(i), total), carry=lambda i, total: g.AddV2(total, 1.0)
    ),
    "a loop on all rows for each": lambda g: loop(
        g, lambda i, x: g.Less(i, g.count), lambda i, x: [g.AddV2(i, 1), g.Tanh(x)], 0, g.x
    )[1],
}
for name, make in MIXERS.items():
    g = Batch()
    print(name)
    message = compile_graph(g, folder, "rows", *FEEDS, "--fetch", make(g), status=1)
    assert "mixes the rows of the batch" in message and "--size batch=1..N" in message, message
