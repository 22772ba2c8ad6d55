# RUN: rm -rf %t && %python %s %t
"""A call moves only its feeds and results, and waits once. Inputs/traffic.c counts."""

import sys
from pathlib import Path

import numpy as np

from control import loop
from devices import build_program, compile_for_device
from graphs import Graph, normal, shape
from libraries import call

folder = Path(sys.argv[1])

g = Graph()
x = g.feed(normal(256), name="x")
g.ZerosLike(x, name="zeros")
g.Fill([100, 100], 7.0, name="sevens")
g.RandomUniform([1000], dtype=np.float32, seed=1, seed2=2, name="noise")
g.Neg(x, name="negated")
fetches = [word for name in ("zeros", "sevens", "noise", "negated") for word in ("--fetch", name)]
compile_for_device(g, folder, "fills", *fetches)

# A step of gradient descent on |x w - target|^2 / 2, which refuses a NaN.
g = Graph()
w = g.VariableV2(name="w", dtype=np.float32, shape=shape(32, 16))
g.Assign(w, g.Fill([32, 16], 0.0), name="clear")
x = g.feed(normal(8, 32), name="x")
target = g.feed(normal(8, 16), name="target")
error = g.Sub(g.MatMul(x, w), target)
error = g.CheckNumerics(error, message="bad", name="guard")
g.AssignSub(w, g.Mul(g.MatMul(x, error, transpose_a=True), 1 / 256), name="descend")
seen = g.VariableV2(name="seen", dtype=np.float32, shape=shape(8, 16))
g.Assign(seen, target, name="keep", after=[error])
compile_for_device(g, folder, "learner", "--init", "clear", "--step", "descend", "--step", "keep")

# Variables of 48 MiB each, which do not all fit the smallest limit on a buffer.
g = Graph()
size, fills, corners = 12 << 20, [], []
for number in (1.0, 2.0, 4.0):
    large = g.VariableV2(dtype=np.float32, shape=shape(size))
    fills += ["--init", g.Assign(large, g.Fill([size], number))]
    corners.append(g.Slice(large, [size - 1], [1]))
compile_for_device(g, folder, "large", *fills, "--fetch", g.AddN(*corners))

g = Graph()
g.MatMul(g.feed(normal(1, 64), name="x"), normal(64, 64), name="y")
compile_for_device(g, folder, "layer", "--fetch", "y")

# The sum of the rows of x, in a loop with a checked index.
g = Graph()
x = g.feed(normal(100, 4), name="x")
_, total = loop(
    g,
    lambda i, _: g.Less(i, 100),
    lambda i, y: [g.Add(i, 1), g.Add(y, g.GatherV2(x, i, 0))],
    0,
    np.zeros(4, np.float32),
)
compile_for_device(g, folder, "rows", "--fetch", total)

call(build_program("traffic.c", folder, "fills", "learner", "large", "layer", "rows"))
