# RUN: rm -rf %t && %python %s %t
"""Two models in one C program: memory, threads, variables, errors and calls by index."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, shape
from libraries import build, call, compile_graph, dense_layer

folder = Path(sys.argv[1])
dense, x, y = dense_layer(200, 150, 130)
compile_graph(dense, folder, "dense", "--fetch", "y")
x.tofile(folder / "x")
y.tofile(folder / "y")

g = Graph()
total = g.VariableV2(name="total", dtype=np.float32, shape=shape(2))
g.Assign(total, [0.0, 0.0], name="clear")
g.AssignAdd(total, g.feed([0.0, 0.0], name="amount"), name="add")
g.GatherV2(total, g.feed(0, name="index"), 0, name="picked")
compile_graph(g, folder, "tally", "--init", "clear", "--step", "add", "--fetch", "picked")

wrapped = "malloc", "posix_memalign", "pthread_create", "sched_getaffinity", "open"
wraps = tuple(f"-Wl,--wrap={name}" for name in wrapped)
program = build(Path(__file__).parent / "Inputs/embedding.c", folder, "dense", "tally", flags=wraps)
call(program, folder / "x", folder / "y")

exported = call("llvm-nm", "--extern-only", "--defined-only", "-j", folder / "libdense.a").split()
assert all(symbol.startswith("dense") for symbol in exported), exported
