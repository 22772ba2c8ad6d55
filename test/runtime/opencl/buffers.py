# RUN: rm -rf %t && %python %s %t
"""Calls on write-only buffers, which oclgrind watches, and calls that do not wait."""

import sys
from pathlib import Path

import numpy as np

from control import variable
from devices import build_program, compile_for_device
from graphs import Graph, normal
from libraries import call

folder = Path(sys.argv[1])

# A later kernel reads one fetch, and the heap of a top-k is its own result.
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32)
g.Cumsum(g.Neg(x, name="negated"), 1, name="running")
g.TopKV2(x, 2, name="order")
fetches = "--fetch", "negated", "--fetch", "running", "--fetch", "order:1"
compile_for_device(g, folder, "reread", "--feed", "x=?,2", "--schedules", "cpu", *fetches)

g = Graph()
total = variable(g, "total", np.zeros(2, np.float32))
checked = g.CheckNumerics(g.feed(normal(2), name="x"), message="bad", name="guard")
flags = "--init", g.Assign(total, checked), "--step", g.AssignAdd(total, checked)
compile_for_device(g, folder, "adder", *flags)

messages = call("oclgrind", "--check-api", build_program("buffers.c", folder, "reread", "adder"))
assert not messages, messages
