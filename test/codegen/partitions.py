# RUN: %python %s
"""A large model is compiled in several objects, whose bytes do not depend on the cores."""

import os
import tempfile
from pathlib import Path

import numpy as np

from graphs import Graph, normal
from libraries import call, compile_graph

g = Graph()
for length in range(100, 160):
    # Every kernel calls the runtime's own conversion of float16 on the least processor.
    x = normal(length, dtype=np.float16)
    g.expect(g.Asinh(g.Tan(g.Tanh(g.feed(x)))), np.arcsinh(np.tan(np.tanh(x))), 4e-3, 1e-3)
g.check("--cpu", "x86-64")

flags = [word for fetch in g.expected for word in ("--fetch", fetch)]
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    compile_graph(g, folder, "dll", *flags, "--triple", "x86_64-windows-gnu", "--emit", "shared")
    archives = []
    for cores in os.sched_getaffinity(0), {min(os.sched_getaffinity(0))}:
        os.sched_setaffinity(0, cores)
        compile_graph(g, folder, "model", *flags)
        archives.append((folder / "libmodel.a").read_bytes())
    assert archives[0] == archives[1]
    assert call("ar", "t", folder / "libmodel.a").split()[:2] == ["model.o", "model.1.o"]
    source = folder / "main.c"
    source.write_text('#include "model.h"\nint main(void) { return !model_interface(); }\n')
    call("cc", source, folder / "libmodel.a", "-lm", "-lpthread", "-o", folder / "main")
    call(folder / "main")
