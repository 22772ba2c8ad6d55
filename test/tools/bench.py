# RUN: rm -rf %t && mkdir %t && %python %s %t
"""What `ingot bench` reports."""

import json
import sys
from pathlib import Path

import numpy as np

from graphs import Graph, normal, shape
from libraries import call, dense_layer

model = Path(sys.argv[1]) / "model.pbtxt"
BENCH = ["ingot", "bench", model, "--milliseconds", 20]

model.write_text(dense_layer(16, 32, 48)[0].text())
report = json.loads(call(*BENCH, "--fetch", "y", "--profile", "--json", "--threads", 2))
assert report["function"] == "run" and report["threads"] == 2
assert 0 < report["min_seconds"] <= report["median_seconds"]
(kernel,) = report["kernels"]
assert {"product", "y"} <= set(kernel["nodes"])
assert kernel["share"] == kernel["runs"] == 1
assert kernel["gflops"] * 1e9 * kernel["seconds"] > 0.999 * 2 * 16 * 32 * 48
assert "GFLOP/s" in call(*BENCH, "--fetch", "y", "--profile")
assert "step: median" in call(*BENCH, "--loss", "mse:y", "--optimizer", "adam")

g = Graph()
total = g.VariableV2(name="total", dtype=np.float32, shape=shape())
g.Assign(total, 0.0, name="clear")
g.AssignAdd(total, g.feed(1.0), name="add")
model.write_text(g.text())
assert "step: median" in call(*BENCH, "--init", "clear", "--step", "add")

# Operations and copied bytes are counted at the call's sizes.
g = Graph()
g.MatMul(g.Placeholder(name="x", dtype=np.float32), normal(32, 48), name="y")
model.write_text(g.text())
SIZED = ["--feed", "x=n,32", "--size", "n=1..1000", "--fetch", "y", "--fetch", "x", "--at", "n=10"]
for target in ("cpu", "opencl"):
    report = json.loads(call(*BENCH, *SIZED, "--profile", "--json", "--target", target))
    (kernel,), (copy,) = report["kernels"], report["copies"]
    assert round(kernel["gflops"] * 1e9 * kernel["seconds"]) == 2 * 10 * 32 * 48, kernel
    assert copy["bytes"] == 10 * 32 * 4 and report["sizes"] == {"n": 10}
table = call(*BENCH, *SIZED, "--profile")
assert "copy of 1280 bytes" in table and "run at n=10: median" in table, table
