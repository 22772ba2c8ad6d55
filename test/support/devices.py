"""Builds C programs that use models compiled for OpenCL, and the graphs that several tests need."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from graphs import Graph
from libraries import build, compile_graph

INPUTS = Path(__file__).parent.parent / "runtime/opencl/Inputs"
# It exits with 0 whatever it finds, so it must print nothing.
OCLGRIND_RUNNER = Path(__file__).with_name("oclgrind-runner.sh")


def compile_for_device(graph: Graph, folder: Path, name: str, *flags: object) -> None:
    compile_graph(graph, folder, name, "--target", "opencl", *flags)


def build_program(source: str, folder: Path, *names: str, spies: bool = True) -> Path:
    """With `spies`, the program's OpenCL calls go through spy.c."""
    spy = (str(INPUTS / "spy.c"),) if spies else ()
    return build(INPUTS / source, folder, *names, flags=(*spy, "-Wl,--no-as-needed", "-lOpenCL"))


def compile_averages(folder: Path, name: str, *flags: object, dtype: type = np.float32) -> None:
    """y[batch, 2] is the mean of each row of x[batch, 512], times the weights 1 and 2."""
    g = Graph()
    x = g.Placeholder(name="x", dtype=dtype)
    g.Mul(g.Mean(x, 1, keep_dims=True), np.array([1, 2], dtype), name="y")
    compile_for_device(g, folder, name, "--fetch", "y", *flags)
