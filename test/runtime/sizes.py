# RUN: rm -rf %t && %python %s %t
"""Sizes, results that depend on data, and state, as C and C++ programs see them on each target."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, shape
from libraries import build, call, compile_graph

INPUTS = Path(__file__).parent / "Inputs"


def compile_models(folder: Path, *flags: str) -> None:
    # `pairs` needs an even count of elements.
    g = Graph()
    x = g.Placeholder(name="x", dtype=np.float32)
    g.Sum(g.Reshape(x, [-1, 2], name="paired"), 1, name="pairs")
    flat = g.Reshape(x, [-1])
    g.GatherV2(flat, g.Squeeze(g.Where(g.Greater(flat, 0.0)), squeeze_dims=[1]), 0, name="kept")
    sizes = ["--feed", "x=rows,columns", "--size", "columns=1..5", "--size", "rows=0..8"]
    compile_graph(g, folder, "grid", *sizes, "--fetch", "pairs", "--fetch", "kept", *flags)

    g = Graph()
    g.Cumsum(g.Placeholder(name="x", dtype=np.int32), 1, name="sums")
    sizes = ["--feed", "x=?,length", "--size", "length=0..6"]
    compile_graph(g, folder, "rows", *sizes, "--fetch", "sums", *flags)

    g = Graph()
    seen = g.Placeholder(name="seen", dtype=np.float32, shape=shape(-1))
    longer = g.ConcatV2(seen, g.Placeholder(name="x", dtype=np.float32), 0, name="longer")
    g.Sum(longer, 0, name="total")
    g.RandomUniform([2], dtype=np.float32, name="noise")
    sizes = ["--feed", "x=n", "--feed", "seen=past", "--size", "n=1..3", "--size", "past=0..4"]
    fetches = ["--fetch", "total", "--fetch", "noise", "--state", "seen=longer"]
    compile_graph(g, folder, "stream", *sizes, *fetches, *flags)


MODELS = ("grid", "rows", "stream")
cpu, device = Path(sys.argv[1]) / "cpu", Path(sys.argv[1]) / "opencl"
compile_models(cpu)
call(build(INPUTS / "sizes.c", cpu, *MODELS))
call(build(INPUTS / "sizes.cpp", cpu, *MODELS, flags=("-std=c++20", "-Wshadow", "-Wconversion")))

header = (cpu / "grid.h").read_text()
for text in ("from 1 to 5", '"x": float32[rows,columns]', '"kept": float32[<= '):
    assert text in header, header

compile_models(device, "--target", "opencl")
opencl = ("-DOPENCL", "-Wl,--no-as-needed", "-lOpenCL")
call(build(INPUTS / "sizes.c", device, *MODELS, flags=opencl))
