# RUN: %python %s
"""What a call from Python takes, refuses and gives."""

import array
import os
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np

import ingot
from files import enter_scratch_folder, same, write
from graphs import Graph, from_bfloat16, integers, normal, to_bfloat16
from package import raises

enter_scratch_folder()
table = normal(10, 3)
g = Graph()
ids, gain = (g.Placeholder(name=n, dtype=t) for n, t in [("ids", np.int32), ("gain", np.float32)])
y = g.Mul(g.GatherV2(table, ids, 0, name="lookup"), g.ExpandDims(gain, -1), name="y")
g.Where(g.Greater(ids, 4), name="large")
g.Sum(y, [0, 1, 2], name="total")
model = ingot.compile(
    write("model.pbtxt", g.text()),
    feeds={"ids": ("n", "length"), "gain": ("n", "length")},
    sizes={"n": (1, 4), "length": (1, 100_000)},
    fetches=["y", "large"],
    grad="total",
    wrt="gain",
)
assert model.inputs["ids"] == ingot.Tensor("ids", np.dtype("int32"), ("n", "length"))
assert list(model.outputs) == ["y", "large", "grad:gain"] and model.sizes["n"] == (1, 4)


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def check(results, a, b):
    assert list(results) == list(model.outputs)
    same(results["y"], table[a] * b[..., None])
    same(results["large"], np.argwhere(a > 4), np.int64)
    np.testing.assert_allclose(results["grad:gain"], table[a].sum(-1), atol=1e-6)


for shape in (1, 1), (4, 7), (2, 3):
    a, b = integers(0, 10, *shape), normal(*shape)
    check(model(gain=b, ids=a), a, b)
misaligned = np.frombuffer(b"?" + b.tobytes(), np.float32, offset=1).reshape(b.shape)
cast = memoryview(array.array("f", b.flat)).cast("B").cast("f", b.shape)
for other in OnlyDLPack(b), cast, np.asfortranarray(b), b.astype(">f4"), misaligned, b.tolist():
    check(model(a, gain=other), a, b)
check(model(a.tolist(), b), a, b)

raises("'ids' is given a int64[2,3], but must be a int32[n,length]", model, a.astype(int), b)
for dtype in np.uint32, np.float32, np.int16, bool, object:
    raises("astype('int32')", model, a.astype(dtype), b)
raises("astype('int32')", model, OnlyDLPack(a.astype(int)), b)
raises("'ids' takes int32, which cannot hold 0.5", model, [[0.5]], [[1]])
raises("which cannot hold 4294967296", model, [[2**32]], [[1]])
raises("must be a float32[n,length]", model, a, b[0])
raises("length is 3 in 'ids'", model, a, b[:, :2])
raises("'n' is outside 1..4", model, integers(0, 10, 5, 1), normal(5, 1))
raises("'gain' has no value", model, a)
raises("'gian' is no input", model, a, gian=b)
raises("'ids' is given twice", model, a, ids=a)
raises("too many", model, a, b, b)
raises("'lookup'", model, a + 10, b)

g = Graph()
g.Neg(g.feed(narrow := to_bfloat16(normal(2, 3)), name="x"), name="y")
negate = ingot.compile(write("narrow.pbtxt", g.text()), fetch="y")
for given in narrow, np.asfortranarray(narrow):
    same(from_bfloat16(negate(given)["y"]), -from_bfloat16(narrow))
raises("bfloat16", negate, narrow.view(np.uint16))

# A call keeps no reference, and copies no input.
a, b = integers(0, 4, 4, 100_000), normal(4, 100_000)
count = sys.getrefcount(a)
total = ingot.compile("model.pbtxt", inputs={"ids": a, "gain": b}, fetch="total", threads=2)
tracemalloc.start()
for _ in range(20):
    total(a, OnlyDLPack(b))
assert tracemalloc.get_traced_memory()[1] < 10_000 and sys.getrefcount(a) == count
tracemalloc.stop()

# Threads may share an instance. With this interval, only a call lets the main one run.
sys.setswitchinterval(100)
expected, results = total(a, b)["total"], []
worker = threading.Thread(target=lambda: [results.append(total(a, b)) for _ in range(50)])
worker.start()
assert len(results) < 50
mine = [total(a, -b)["total"] for _ in range(20)]
worker.join()
assert all(own["total"] == expected for own in results) and all(own == -expected for own in mine)

if (child := os.fork()) == 0:
    raises("fork", total, a, b)
    os._exit(0 if total.copy()(a, b)["total"] == expected else 1)
assert os.waitpid(child, 0)[1] == 0
assert "libLLVM" not in Path("/proc/self/maps").read_text()
