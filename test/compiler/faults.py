# RUN: rm -rf %t && %python %s %t %if sanitizers %{ sanitizers %}
"""The same bytes each time; and after a fault a clear error, earlier outputs and no stray files."""

import os
import sys
from pathlib import Path

import numpy as np

from graphs import Graph
from libraries import call, compile_graph, dense_layer

folder = Path(sys.argv[1])
scratch = folder / "scratch"
scratch.mkdir(parents=True)
os.environ["TMPDIR"] = str(scratch)
g, _, _ = dense_layer(3, 40, 50)


def outputs(place: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in place.iterdir()}


for place in ("one", "another"):
    for kind in ("static", "shared"):
        compile_graph(g, folder / place, "dense", "--fetch", "y", "--emit", kind)
before = outputs(folder / "one")
assert before == outputs(folder / "another") and len(before) == 4

assert "absent" in compile_graph(g, folder / "one", "dense", "--fetch", "absent", status=1)
assert outputs(folder / "one") == before

run = ["ingot", "run", *g.write(folder), "--fetch", "y"]
crash = folder / "crash"
crash.write_text("#!/bin/sh\nulimit -c 0\nkill -SEGV $$\n")
crash.chmod(0o755)
assert "crashed (Segmentation fault)" in call(*run, "--runner", crash, status=1)
assert "cannot start" in call(*run, "--runner", folder / "absent", status=1)
assert "TMPDIR" in call("env", f"TMPDIR={folder / 'absent'}", *run, status=1)
assert "standard output" in call("sh", "-c", '"$@" > /dev/full', "sh", *run, status=1)
assert not outputs(scratch)

compile_graph(g, folder / "100%", "dense", "--fetch", "y")
assert outputs(folder / "100%")["libdense.a"] == before["libdense.a"]

g = Graph()
huge = g.BroadcastTo(g.feed(1.0), np.int64([1 << 17, 1 << 18]), name="huge")
g.check_error(huge, "'huge' would take 128 GiB")

g = Graph()
g.BroadcastTo(g.feed(1.0), np.int64([1 << 17, 1 << 16]), name="large")
limited = ["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", "ingot", "run", *g.write(folder)]
if "sanitizers" not in sys.argv:  # They reserve terabytes of addresses.
    assert "out of memory" in call(*limited, "--target", "reference", status=1)
