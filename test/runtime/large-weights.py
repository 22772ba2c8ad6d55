# REQUIRES: x86_64
# UNSUPPORTED: sanitizers
# RUN: rm -rf %t && %python %s %t
"""Large weights are in the compiler's memory about once, and may lie far from a program's code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from graphs import Tensor, normal
from libraries import build, call
from onnx_models import OnnxGraph, element_type, field
from portable import DENSE_SOURCE

folder = Path(sys.argv[1])
folder.mkdir(parents=True)


def external(g: OnnxGraph, first_rows: np.ndarray, rows: int, name: str) -> Tensor:
    """A matrix that goes on with zeros, in a sparse file."""
    with (folder / name).open("wb") as file:
        file.write(first_rows.tobytes())
        file.truncate(rows * first_rows[0].nbytes)
    head = field(1, rows, first_rows.shape[1]) + field(2, element_type(np.float32)) + field(8, name)
    g.body += field(5, head + field(13, field(1, "location") + field(2, name)) + field(14, 1))
    return Tensor(name)


def peak_of_compiling(g: OnnxGraph, *flags: object) -> int:
    command = ["ingot", "compile", g.save(folder), "--name", "dense", "-o", folder, *flags]
    _, status, usage = os.wait4(subprocess.Popen([*map(str, command)]).pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


def lookups(rows: int) -> tuple[OnnxGraph, np.ndarray]:
    """The sum of a row from each of four tables, and those tables' first rows."""
    g, tables = OnnxGraph(), normal(4, 8, 50)
    chosen = g.ArgMax(g.feed(x, "x", ["batch", 30]), axis=1, keepdims=0)
    found = [g.Gather(external(g, w, rows, f"w{i}"), chosen) for i, w in enumerate(tables)]
    g.output(g.Sum(*found, name="y"))
    return g, tables.sum(0)[x.argmax(1)]


x = normal(20, 30) + np.float32(10) * (np.arange(30) < 8)
ROWS = 180_000
WEIGHT_BYTES = 4 * ROWS * 50 * 4
most = peak_of_compiling(lookups(100)[0], "--feed", "x=20,30") + WEIGHT_BYTES * 3 // 2
g, y = lookups(ROWS)

# Each piece of a batch is compiled with the weights anew.
assert peak_of_compiling(g, "--feed", "x=?,30", "--external-weights", "--emit", "shared") < most
assert (folder / "dense.weights").stat().st_size < WEIGHT_BYTES * 1.01
np.save(folder / "x.npy", x)
call("ingot", "run", folder / "libdense.so", "--input", f"x={folder}/x.npy", "-o", folder / "y.npz")
np.testing.assert_allclose(np.load(folder / "y.npz")["y"], y, atol=1e-5)

# The weights go where other models' would push them: past the reach of a 32-bit offset.
assert peak_of_compiling(g, "--feed", "x=20,30") < most
program = build(DENSE_SOURCE, folder, "dense", flags=("-Wl,--section-start=.lrodata=0x100000000",))
assert "000000010000" in call("llvm-nm", program).split(" ingot.weights")[0].splitlines()[-1]
x.tofile(folder / "x")
call(program, folder / "x", folder / "y")
np.testing.assert_allclose(np.fromfile(folder / "y", np.float32), y.ravel(), atol=1e-5)
for large in program, folder / "libdense.a", folder / "dense.weights":
    large.unlink()
