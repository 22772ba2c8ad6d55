# REQUIRES: armv7
# RUN: rm -rf %t && %python %s %t
"""32-bit ARM under qemu: libraries, the choice of a processor, and what does not fit."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph, normal
from libraries import call, compile_graph
from platforms import PLATFORMS
from portable import DENSE_SOURCE, Dense, run_integers, run_sample

folder, arm = Path(sys.argv[1]), PLATFORMS["armv7"]
TRIPLE = ("--triple", arm.triple)
run_sample("armv7", "--external-weights")
run_integers("armv7", ["vpadal.s16"], *TRIPLE)

dense = Dense(folder, *TRIPLE, "--cpu", "cortex-a15", "--cpu", "generic")
assert "vfma" in call("llvm-objdump", "-d", "--mattr=+neon,+vfp4", folder / "libdense.a")
qemu, *rest = arm.command(arm.link(DENSE_SOURCE, folder / "libdense.a"))
for cpu in "cortex-a8", "cortex-a15":
    dense.check(qemu, "-cpu", cpu, *rest)

g = Graph()
g.BroadcastTo(g.feed(1.0), np.int64([1 << 15, 1 << 15]), name="y")
assert "4097 MiB" in compile_graph(g, folder, "large", *TRIPLE, status=1)

# Positions in a view may need 64 bits, though no buffer is large.
g = Graph()
a = normal(3)
view = g.Reshape(g.BroadcastTo(g.feed(a), np.int64([1 << 32, 3])), np.int64([-1]))
places = np.int64([1, (1 << 32) + 1, (3 << 32) - 3])
g.expect(g.GatherV2(view, g.feed(places), 0), a[places % 3])
g.check("--target", "cpu", *TRIPLE, "--runner", "ingot-runner-armv7")
