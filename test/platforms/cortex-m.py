# REQUIRES: cortex-m
# RUN: rm -rf %t && %python %s %t
"""Microcontrollers under qemu: the kernels, and firmware that keeps to the header's constants."""

import sys
from pathlib import Path

from graphs import Graph, normal
from libraries import call, compile_graph
from platforms import PLATFORMS
from portable import imports_of, run_integers, run_sample

g = Graph()
features = g.Conv2D(
    g.feed(normal(1, 12, 12, 8)), normal(3, 3, 8, 16), strides=[1] * 4, padding="SAME"
)
scores = g.MatMul(g.Reshape(g.Tanh(features), [-1, 16]), normal(16, 10))
g.Softmax(g.Sin(g.Mul(scores, 1e20)), name="y")

for name, instruction, dots in [
    ("cortex-m4", "vfma.f32\ts", ["smlad"]),
    ("cortex-m55", "vfma.f32\tq", ["vmlava.s8", "vmlava.s16"]),
]:
    folder, board = Path(sys.argv[1], name), PLATFORMS[name]
    run_sample(name, prints=False)
    run_integers(name, dots, "--triple", board.triple)

    compile_graph(g, folder, "net", "--fetch", "y", "--triple", board.triple, "--cpu", name)
    library = folder / "libnet.a"
    assert instruction in call("llvm-objdump", "-d", library)
    calls = {name for name in imports_of(library) if not name.startswith("__aeabi_")}
    assert calls == {"sinf"}, calls
    source = Path(__file__).parent / "Inputs/firmware.c"
    call(*board.command(board.link(source, library, "-Wl,--fatal-warnings")))
    flags = ["--fetch", "y", "--triple", board.triple, "--runner", f"ingot-runner-{name}"]
    assert "clock" in call("ingot", "bench", folder / "net.pbtxt", *flags, "--profile", status=1)
