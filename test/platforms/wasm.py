# REQUIRES: node
# RUN: rm -rf %t && %python %s %t
"""WebAssembly under Node: the kernels, and the module that users import."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, shape
from libraries import call, compile_graph
from portable import run_integers, run_sample

run_sample("wasm")
run_integers("wasm", ["i32x4.dot_i16x8_s"], "--triple", "wasm32-wasip1")

folder = Path(sys.argv[1])
WASM = ("--triple", "wasm32-wasip1", "--emit", "shared")

g = Graph()
x = g.Placeholder(name="in/x", dtype=np.float32, shape=shape(-1, 2))
g.MatMul(x, np.float32([[1, 2, 3], [10, 20, 30]]), name="y")
compile_graph(g, folder, "rows", "--feed", "in/x=?,2", "--external-weights", *WASM)

g = Graph()
values = g.Placeholder(name="values", dtype=np.int64, shape=shape(-1))
total = g.VariableV2(name="total", dtype=np.int64, shape=shape())
g.AssignAdd(total, g.Sum(values, 0), name="add")
g.Where(g.Greater(values, total), name="above")
flags = ["--feed", "values=length", "--size", "length=1..4", "--step", "add", "--fetch", "above"]
compile_graph(g, folder, "tally", *flags, *WASM)

call("node", Path(__file__).parent / "Inputs/module.mjs", folder)
types = (folder / "tally.d.ts").read_text()
assert "values: BigInt64Array;" in types and "length: number;" in types, types
