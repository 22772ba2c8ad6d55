# RUN: %python %s
"""The steps of an unrolled loop share their kernels, and its gradient updates in place."""

import re
import tempfile
from pathlib import Path

import numpy as np

from graphs import Graph, normal
from libraries import compile_graph

ROWS, WIDTH = 160, 64


def recurrence(steps):
    """Each step replaces a row by the square of the one before, plus a row of `u`."""
    g = Graph()
    x, u = normal(ROWS, WIDTH), normal(steps, WIDTH) / 16
    x[0] /= 16
    state, inputs, y = g.feed(x, "x"), g.feed(u, "u"), x.copy()
    for step in range(steps):
        before, own = (g.Slice(whole, [step, 0], [1, WIDTH]) for whole in (state, inputs))
        state = g.TensorScatterUpdate(state, [[step + 1]], g.AddV2(g.Square(before), own))
        y[step + 1] = y[step] ** 2 + u[step]
    g.expect(g.Sum(g.Square(state), [0, 1], name="loss"), np.sum(y * y))
    seed, of_u = 2 * y, np.zeros_like(u)
    for step in reversed(range(steps)):
        of_u[step], seed[step + 1] = seed[step + 1], 0
        seed[step] += 2 * y[step] * of_u[step]
    g.expect("grad:x", seed)
    g.expect("grad:u", of_u)
    return g


graph, flags = recurrence(150), ["--grad", "loss", "--wrt", "x", "--wrt", "u"]
graph.check(*flags)
with tempfile.TemporaryDirectory() as folder:
    summary = compile_graph(graph, Path(folder), "model", *flags)
kernels, kilobytes = re.search(r"(\d+) kernels, .*, ([\d.]+) kB of arena", summary).groups()
assert int(kernels) < 25 and float(kilobytes) < 8 * ROWS * WIDTH * 4 / 1000, summary
