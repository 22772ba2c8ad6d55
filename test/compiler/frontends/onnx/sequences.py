# RUN: %python %s
"""Sequences: as lists, at run-time sizes and positions, and growing in loops."""

import numpy as np

from graphs import Tensor, normal
from onnx_models import OnnxGraph

a, b, c = normal(2, 3), normal(4, 3), normal(1, 3)

g = OnnxGraph()
x, y, z = g.feed(a, "x"), g.feed(b), g.feed(c)
pair = g.SequenceInsert(g.SequenceInsert(g.SequenceEmpty(), x), y)
for given in (g.constant, g.feed):
    three = g.SequenceInsert(pair, z, given(-1))
    g.expect(g.SequenceLength(three), 3)
    g.expect(g.SequenceAt(three, given(1)), c)
    g.expect(g.SequenceAt(three, given(-1)), b)
    g.expect(g.ConcatFromSequence(three, axis=0), np.concatenate([a, c, b]))
    g.expect(
        g.ConcatFromSequence(g.SequenceErase(three, given(0)), axis=-2), np.concatenate([c, b])
    )
    g.expect(g.ConcatFromSequence(g.SequenceErase(three), axis=0), np.concatenate([a, c]))
    g.expect(g.SequenceAt(g.SplitToSequence(y, given([1, 0, 3])), 2), b[1:])
    g.expect(g.SequenceAt(g.SplitToSequence(y, given(3)), -1), b[3:])
    g.expect(g.SequenceLength(g.SplitToSequence(y, given(9))), 1)
    g.expect(g.SequenceAt(g.SplitToSequence(y, axis=1), given(1)), b[:, 1:2])
    body = g.subgraph(lambda each, row: [g.Mul(each, row), g.ReduceSum(each, keepdims=0)], 2)
    mapped = g.SequenceMap(three, z, body=body, outputs=2)
    g.expect(g.ConcatFromSequence(mapped, axis=0), np.concatenate([a, c, b]) * c)
    g.expect(
        g.ConcatFromSequence(mapped[1], axis=0, new_axis=1), np.array([a.sum(), c.sum(), b.sum()])
    )
g.expect(g.ConcatFromSequence(g.SplitToSequence(y, keepdims=0), axis=-1, new_axis=1), b.T)
g.check()
for position in (2, g.feed(-3)):
    g.check_error(g.SequenceAt(pair, position), "outside its sequence")
g.check_error(g.ConcatFromSequence(g.SequenceEmpty(), axis=0), "empty sequence")
g.check_error(g.SequenceAt(g.SplitToSequence(y, [1, 2]), 0), "add up to 4")
g.check_error(g.SequenceAt(g.SequenceConstruct(x, g.feed(1.0)), g.feed(0)), "one rank")
g.check_error(g.SequenceAt(x, 0), "needs a sequence")


# As PyTorch exports `for part in x.split(2): parts.append(f(part))`.
def check_appends(length: int) -> None:
    rows = normal(length, 3)
    g = OnnxGraph()
    x = g.feed(rows, "x", ["length", 3])
    parts = g.SplitToSequence(x, 2)

    def square(i: Tensor, go: Tensor, done: Tensor) -> list[Tensor]:
        part = g.SequenceAt(parts, i)
        return [g.Identity(go), g.SequenceInsert(done, g.Mul(part, part))]

    def accumulate(i: Tensor, go: Tensor, done: Tensor) -> list[Tensor]:
        return [
            g.Identity(go),
            g.SequenceInsert(done, g.Add(g.SequenceAt(done, -1), g.Gather(x, i))),
        ]

    squares = g.Loop(g.SequenceLength(parts), True, g.SequenceEmpty(), body=g.subgraph(square, 3))
    squares = g.ConcatFromSequence(squares, axis=0)
    g.expect(squares, rows * rows)
    g.expect("grad:x", 2 * rows)
    sums = g.Loop(
        g.Gather(g.Shape(x), 0), True, g.SequenceConstruct(c[0]), body=g.subgraph(accumulate, 3)
    )
    g.expect(g.ConcatFromSequence(sums, axis=0, new_axis=1), np.concatenate([c, rows]).cumsum(0))
    flags = ["--size", "length=1..7", "--grad", squares, "--wrt", "x"]
    g.check(*flags, *(["--target", "reference"] if length < 5 else []))


for length in (5, 4, 1):
    check_appends(length)

# A list that only some iterations add to, at its front, and whose elements differ in their sizes.
g = OnnxGraph()
values = np.array([1, -2, 3, -4, 5], np.float32)
x = g.feed(values, "x")


def add_prefix(i: Tensor, go: Tensor, done: Tensor) -> list[Tensor]:
    add = g.subgraph(lambda: [g.SequenceInsert(done, g.Slice(x, [0], g.Unsqueeze(i, [0])), 0)])
    keep = g.subgraph(lambda: [g.Identity(done)])
    return [go, g.If(g.Greater(g.Gather(x, i), 0.0), then_branch=add, else_branch=keep)]


prefixes = g.Loop(5, True, g.SequenceEmpty(), body=g.subgraph(add_prefix, 3))
y = g.ConcatFromSequence(prefixes, axis=0)
g.expect(g.SequenceLength(prefixes), 3)
g.expect(y, np.concatenate([values[:4], values[:2]]))
g.expect("grad:x", [2.0, 2, 1, 1, 0])
g.check("--grad", y, "--wrt", "x")
