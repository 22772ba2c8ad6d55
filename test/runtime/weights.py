# RUN: rm -rf %t && %python %s %t
"""Weights in a file: from C, where the file may be wrong, and from `ingot run`."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, normal
from libraries import build, call, compile_graph, dense_layer

folder = Path(sys.argv[1])
other = dense_layer(20, 300, 50)[0]
compile_graph(other, folder, "other", "--fetch", "y", "--external-weights")
g, x, y = dense_layer(20, 300, 50)
compile_graph(g, folder, "dense", "--fetch", "y", "--external-weights")
assert (
    (folder / "libdense.a").stat().st_size
    < 300 * 50 * 4
    <= (folder / "dense.weights").stat().st_size
)
x.tofile(folder / "x")
program = build(Path(__file__).parent / "Inputs/weights.c", folder, "dense")
call(program, *(folder / name for name in ("dense.weights", "other.weights", "x", "y")))
np.testing.assert_allclose(np.fromfile(folder / "y", np.float32), y.ravel(), atol=1e-5)

compile_graph(g, folder, "dense", "--fetch", "y", "--external-weights", "--emit", "shared")
np.save(folder / "x.npy", x)
run = [
    "ingot",
    "run",
    folder / "libdense.so",
    "--input",
    f"x={folder}/x.npy",
    "-o",
    folder / "y.npz",
]
call(*run)
np.testing.assert_allclose(np.load(folder / "y.npz")["y"], y, atol=1e-5)
(folder / "dense.weights").write_bytes((folder / "dense.weights").read_bytes()[:-64])
assert "cut short" in call(*run, status=1)

# Weights that are equal, and one that ends at a line's end, on each target.
g = Graph()
a, w, b = normal(3, 64), normal(64, 64), normal(64)
x = g.feed(a)
g.expect(g.AddV2(g.MatMul(g.Tanh(g.MatMul(x, w)), w.copy()), b), np.tanh(a @ w) @ w + b, atol=1e-4)
for target in "cpu", "opencl":
    g.check("--target", target, "--external-weights")
