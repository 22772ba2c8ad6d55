# RUN: rm -rf %t && %python %s %t
"""Every candidate is right, the fastest is kept, and later instances start with it."""

import json
import os
import sys
from pathlib import Path

import numpy as np

from control import variable
from devices import build_program, compile_for_device
from graphs import Graph, normal
from libraries import call, compile_graph

folder = Path(sys.argv[1])

# The sum replaces the variable in place, so a trial that wrote there would show.
g = Graph()
total = variable(g, "total", np.zeros((70, 35), np.float32))
step = g.AssignAdd(total, g.MatMul(g.feed(normal(70, 530)), g.feed(normal(530, 35))))
flags = "--init", "total/Assign", "--step", step
compile_for_device(g, folder, "tuned", "--schedules", "gpu", *flags)
call(build_program("tuning.c", folder, "tuned"), folder / "cache")

os.environ["INGOT_CACHE_DIR"] = str(folder / "command")
tune = "ingot", "tune", "--milliseconds", 1
report = json.loads(call(*tune, folder / "tuned.pbtxt", *flags, "--schedules", "gpu", "--json"))
(kept,) = (trial for trial in report["trials"] if trial["kept"])
assert kept["seconds"] < 1.04 * min(trial["seconds"] for trial in report["trials"]), report
labels = [file.read_bytes()[16:] for file in (folder / "command").iterdir()]
assert len(report["trials"]) > 4 and kept["candidate"].encode() in labels

compile_graph(g, folder, "host", "--emit", "shared", *flags)
assert "nothing to tune" in call(*tune, folder / "libhost.so", status=1)
os.environ["INGOT_CACHE_DIR"] = ""
assert "no cache" in call(*tune, folder / "libhost.so", status=2)
