# RUN: rm -rf %t && %python %s %t
"""The header's own C++ class, and the one for code that was written for tfcompile."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, shape
from libraries import build, call, compile_graph

CONFIG = """
feed { id { node_name: "input" } shape { dim { size: 1 } dim { size: 2 } } name: "x" }
fetch { id { node_name: "output" } name: "sum" }
variable { node_name: "offset" name: "bias" type: DT_FLOAT readonly: true }
variable { node_name: "runs" type: DT_INT32 }
"""

folder = Path(sys.argv[1])
g = Graph()
g.Mul(g.feed([[0.0] * 3], name="x"), 2.0, name="y")
compile_graph(g, folder, "scale", "--feed", "x=?,3", "--fetch", "y")

g = Graph()
offset = g.VarHandleOp(name="offset", dtype=np.float32, shape=shape())
runs = g.VarHandleOp(name="runs", dtype=np.int32, shape=shape())
product = g.MatMul(g.Placeholder(name="input", dtype=np.float32), [[1.0, 2.0], [3.0, 4.0]])
count = g.AssignAddVariableOp(runs, 1, dtype=np.int32)
g.AddV2(product, g.ReadVariableOp(offset, dtype=np.float32), name="output", after=[count])
model, config = folder / "graph.pbtxt", folder / "config.pbtxt"
model.write_text(g.text())
config.write_text(CONFIG)
command = ["ingot", "compile", f"--graph={model}", f"--config={config}", "-o", folder]
call(*command, "--cpp_class=foo::bar::Graph", "--target_cpu=native")

source = Path(__file__).parent / "Inputs/classes.cpp"
call(build(source, folder, "scale", "graph", flags=("-std=c++20",)))

config.write_text(CONFIG.replace('"sum"', '"a sum"'))
assert "'a sum'" in call(*command, "--cpp-class=Graph", status=1)
config.write_text("feed {\n id { node_name: 3 } }")
assert "config.pbtxt:2:" in call(*command, status=1)
