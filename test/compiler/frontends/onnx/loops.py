# RUN: %python %s
"""Loop and Scan."""

import numpy as np

from graphs import Array, Tensor, normal
from onnx_models import OnnxGraph

a, w = normal(5, 3), normal(3, 3) / np.float32(2)
zero = np.zeros(3, np.float32)


def recur(rows: Array) -> Array:
    states = [zero]
    for row in rows:
        states.append(np.tanh(states[-1] @ w + row))
    return np.array(states[1:], np.float32).reshape(-1, 3)


# Loops that run up to a size, with gradients.
def check_counted(length: int) -> None:
    g = OnnxGraph()
    x = g.feed(a[:length], "x", ["length", 3])
    count = g.Gather(g.Shape(x), 0)

    def cell(i: Tensor, go: Tensor, h: Tensor) -> list[Tensor]:
        h = g.Tanh(g.Add(g.MatMul(h, w), g.Gather(x, i)))
        return [g.Identity(go), h, g.Identity(h)]

    def prefix_sum(i: Tensor, go: Tensor) -> list[Tensor]:
        prefix = g.Slice(x, [0], g.Unsqueeze(g.Add(i, 1), [0]))
        return [g.Identity(go), g.ReduceSum(prefix, [0], keepdims=0)]

    def running(total: Tensor, row: Tensor, other: Tensor) -> list[Tensor]:
        total = g.Add(total, row)
        return [total, g.Identity(total), g.Mul(row, other)]

    states = g.Loop(count, True, zero, body=g.subgraph(cell, 3), outputs=2)[1]
    g.expect(states, recur(a[:length]))
    sums = g.Loop(count, None, body=g.subgraph(prefix_sum, 2))
    g.expect(sums, a[:length].cumsum(0))
    scanned = g.Scan(
        zero,
        x,
        g.Transpose(x),
        body=g.subgraph(running, 3),
        num_scan_inputs=2,
        scan_input_axes=[0, -1],
        scan_input_directions=[1, 0],
        scan_output_axes=[1, 0],
        scan_output_directions=[1, 0],
        outputs=3,
    )
    g.expect(scanned, a[:length].sum(0))
    g.expect(scanned[1], a[:length][::-1].cumsum(0)[::-1].T)
    g.expect(scanned[2], a[:length][::-1] * a[:length])
    uses = np.arange(length, 0, -1, dtype=np.float32)[:, None]
    g.expect("grad:x", uses + 2 * a[:length][::-1])
    flags = ["--size", "length=0..9", "--grad", g.Add(sums, scanned[2]), "--wrt", "x"]
    g.check(*flags, *(["--target", "reference"] if length < 5 else []))


for length in (5, 1, 0):
    check_counted(length)

# Loops that end by their data, with a value that grows and one that stays a constant.
g = OnnxGraph()
x = g.feed(np.array([1, 2], np.float32))


def double(_: Tensor, __: Tensor, y: Tensor, history: Tensor, shape: Tensor) -> list[Tensor]:
    y = g.Add(y, y)
    history = g.Concat(history, g.Reshape(y, shape), axis=0)
    return [g.Less(g.ReduceSum(y, keepdims=0), 40.0), y, history, g.Identity(shape), g.Neg(y)]


powers = np.array([[2, 4], [4, 8], [8, 16], [16, 32]], np.float32)
empty = np.zeros((0, 2), np.float32)
for limit, trips in ((None, 4), (2**63 - 1, 4), (3, 3), (g.feed(2), 2)):
    y = g.Loop(limit, True, x, empty, [1, 2], body=g.subgraph(double, 5), outputs=4)
    g.expect(y, powers[trips - 1])
    g.expect(y[1], powers[:trips])
    g.expect(y[3], -powers[:trips])
g.expect(
    g.Loop(None, g.feed(False), x, empty, [1, 2], body=g.subgraph(double, 5), outputs=4)[3], empty
)
g.check()
endless = g.Loop(None, True, x, empty, [1, 2], body=g.subgraph(double, 5), outputs=4)
g.check_error(endless[3], "--max-size", flags=["--max-size", 3])
body = g.subgraph(lambda _, go, y: [go, g.Unsqueeze(y, [0])], 3)
g.check_error(g.Loop(2, True, x, body=body), "a type or a rank cannot change")
g.check_error(g.Loop(2, True, x, x, body=body), "too few outputs")
body = g.subgraph(lambda i, go: [go, g.Slice(x, [0], g.Unsqueeze(i, [0]))], 2)
g.check_error(g.Loop(2, True, body=body), "shapes agree")

# Each row of a batch has its own state.
g = OnnxGraph()
b = normal(4, 5, 3)
x = g.feed(b, "x")
body = g.subgraph(lambda h, row: [h := g.Tanh(g.Add(g.MatMul(h, w), row)), g.Identity(h)], 2)
start = g.Mul(g.Gather(x, 0, axis=1), 0.0)
y = g.Scan(
    start, x, body=body, num_scan_inputs=1, scan_input_axes=[1], scan_output_axes=[1], outputs=2
)
g.expect(y[1], np.array([recur(rows) for rows in b]))
g.check("--feed", "x=?,5,3")

g = OnnxGraph(opset=8)
lengths = [5, 2, 3, 1]
body = g.subgraph(lambda total, row: [total := g.Add(total, row), g.Identity(total)], 2)
y = g.Scan(
    g.feed(lengths), 0 * b[:, 0], g.feed(b), body=body, num_scan_inputs=1, directions=[1], outputs=2
)
totals = [rows[:length][::-1].cumsum(0) for rows, length in zip(b, lengths, strict=True)]
g.expect(y, np.array([each[-1] for each in totals]))
g.expect(y[1], np.array([np.pad(each, [(0, 5 - len(each)), (0, 0)]) for each in totals]))
g.check()
