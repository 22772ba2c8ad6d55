# RUN: rm -rf %t && %python %s %t
"""What the code around the kernels does at run-time sizes, and the limits on their bounds."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, normal, shape
from libraries import compile_graph
from named_sizes import SizedGraph

folder = Path(sys.argv[1])

# A copy, and kernels that are shared among threads only when they are large.
g = SizedGraph(n=(0, 3000))
x = g.sized_feed("x", "n", 64)
g.expect_of(x, lambda x: x)
g.expect_of(g.Tanh(x), lambda x: np.tanh(x))
g.check_at(n=[0, 1, 3000])
g.check_at("--target", "opencl", "--schedules", "gpu", n=[0, 1, 3000])
for rows in (1, 3000):
    g = Graph()
    g.expect(g.Tanh(g.feed(a := normal(rows, 64), name="x")), np.tanh(a))
    g.nodes[0] = g.nodes[0].replace(f"size: {rows} ", "size: -1 ")
    g.check("--feed", "x=n,64", "--size", "n=1..3000", "--threads", 3)

# Print shows what there is at this call.
for target in ("cpu", "opencl"):
    for values, shown in (([], "[]"), ([1, 2], "[1 2]"), ([1, 2, 3, 4], "[1 2 3...]")):
        g = Graph()
        x = g.Placeholder(name="x", dtype=np.int32)
        g.feeds["x"] = np.int32(values)
        g.expect(g.Print(x, x, message="x is "), np.int32(values))
        printed = g.check("--feed", "x=n", "--size", "n=0..9", "--target", target)
        assert f"x is {shown}" in printed, printed

# Memory is counted at the bounds, and the message says which to lower.
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32)
g.MatMul(x, x, transpose_b=True, name="y")
LARGE = ["--feed", "x=n,k", "--size", "n=1..200000", "--size", "k=1..4", "--fetch", "y"]
message = compile_graph(g, folder, "large", *LARGE, status=1)
assert "'y' would take 149 GiB" in message and message.endswith("--size n\n"), message

# State that starts as zeros takes no room in the library.
g = Graph()
total = g.Placeholder(name="total", dtype=np.float32, shape=shape(1 << 20))
g.Max(g.AddV2(total, g.feed(1.0, name="x"), name="more"), 0, name="y")
compile_graph(g, folder, "zeros", "--state", "total=more", "--fetch", "y")
assert (folder / "libzeros.a").stat().st_size < 100_000
