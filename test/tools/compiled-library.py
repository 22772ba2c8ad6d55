# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""`ingot run` and `ingot bench` on a library that `ingot compile` wrote."""

import json
import shutil
from pathlib import Path

import numpy as np

from graphs import Graph, normal, shape
from libraries import STRICT, call, compile_graph

HERE = Path()
SHARED = ["--emit", "shared"]


def run(library: str, *flags: object, status: int = 0, **inputs: np.ndarray) -> str:
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
        flags += ("--input", f"{name}={name}.npy")
    return call("ingot", "run", library, "-o", "out.npz", *flags, status=status)


def results(library: str, *flags: object, **inputs: np.ndarray) -> dict[str, list]:
    run(library, *flags, **inputs)
    return {name: value.tolist() for name, value in np.load("out.npz").items()}


def bench(*words: object) -> dict:
    return json.loads(call("ingot", "bench", *words, "--milliseconds", 5, "--json"))


# The inputs give the sizes, and a result comes in its own shape.
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32)
g.Where(g.Greater(x, g.Placeholder(name="y", dtype=np.float32)), name="found")
FOUND = ["--feed", "x=n", "--feed", "y=n", "--size", "n=0..9", "--fetch", "found"]
x, y = np.float32([1, -1, 1]), np.zeros(3, np.float32)
for target in ("opencl", "cpu"):
    compile_graph(g, HERE, "find", *FOUND, *SHARED, "--target", target)
    assert results("libfind.so", x=x, y=y) == {"found": [[0], [2]]}
    assert results("libfind.so", x=x[:0], y=y[:0]) == {"found": []}
assert results("find.pbtxt", *FOUND, "--target", "reference", x=x, y=y) == {"found": [[0], [2]]}

# It is told by its content.
shutil.copy("libfind.so", "renamed.pb")
assert results("renamed.pb", x=x, y=y) == {"found": [[0], [2]]}
Path("cut.so").write_bytes(Path("libfind.so").read_bytes()[:900])
assert "cannot read the library" in run("cut.so", status=1)
call("cc", "-shared", "-xc", "/dev/null", "-o", "other.so")
assert "no library that 'ingot compile' wrote" in run("other.so", status=1)
compile_graph(g, HERE, "find", *FOUND)
assert "--emit shared" in run("libfind.a", status=1)

assert "compiled for 0..9" in run("libfind.so", status=1, x=normal(10), y=normal(10))
assert "makes the size 'n' 3" in run("libfind.so", status=1, x=x, y=y[:2])
assert "must be a float32[n]" in run("libfind.so", status=1, x=x, y=np.zeros(3))
assert "--input y=" in run("libfind.so", status=1, x=x)
assert "no feed 'z'; the library has x, y" in run("libfind.so", status=1, x=x, y=y, z=y)
assert "--fetch needs a model" in run("libfind.so", "--fetch", "x", status=2)

assert bench("libfind.so")["sizes"] == {"n": 9}
assert bench("libfind.so", "--at", "n=2")["sizes"] == {"n": 2}
assert bench("libfind.so", "--input", "x=x.npy")["sizes"] == {"n": 3}
for flags, text in (
    (["--at", "n=10"], "0..9"),
    (["--at", "m=1"], "no function takes"),
    (["--at", "n=2", "--input", "x=x.npy"], "makes that size 3"),
):
    assert text in call("ingot", "bench", "libfind.so", *flags, status=1)

# Signatures, of which two have names that C and C++ have other uses for.
g = Graph()
seen = g.Placeholder(name="seen", dtype=np.float32, shape=shape())
for key, size in (("reset", 1), ("delete", 2)):
    feed = g.Placeholder(name=f"{key}_x", dtype=np.float32, shape=shape(size))
    g.Neg(feed, name=f"{key}_y")
signatures = "".join(
    f'signature_def {{ key: "{key}" value {{ inputs {{ key: "x" value {{ name: "{key}_x" }} }} '
    f'outputs {{ key: "y" value {{ name: "{key}_y" }} }} }} }}'
    for key in ("reset", "delete")
)
Path("saved").mkdir()
Path("saved/saved_model.pbtxt").write_text(
    f"meta_graphs {{ graph_def {{ {g.text()} }} {signatures} }}"
)
call("ingot", "compile", "saved", "--signature=reset", "--signature=delete", *SHARED)
assert results("libsaved.so", "--signature=delete", x=x[:2]) == {"y": [-1, 1]}
both = results("libsaved.so", **{"reset:x": x[:1], "x": x[:2]})
assert both == {"reset:y": [-1], "delete:y": [-1, 1]}, both
assert bench("libsaved.so")["function"] == "delete"
assert "the library has reset, delete" in run("libsaved.so", "--signature=run", status=1)
Path("use.cpp").write_text("""#include "saved.h"
static_assert(saved_instance::x_count == 1 && saved_instance::delete_x_count == 2);
auto *own = saved_reset;
auto *signature = saved_reset_signature;
""")
call("c++", "-std=c++20", *STRICT, "-fsyntax-only", "use.cpp")

# State lasts from call to call, and `bench` starts it again when it is full.
g = Graph()
seen = g.Placeholder(name="seen", dtype=np.float32, shape=shape(-1))
g.Sum(g.ConcatV2(seen, g.feed([0.0], name="x"), 0, name="longer"), 0, name="total")
STATE = ["--feed", "x", "--feed", "seen=past", "--size", "past=0..4", "--state", "seen=longer"]
compile_graph(g, HERE, "stream", *STATE, "--fetch", "total", *SHARED)
assert results("libstream.so", "--calls", 4, x=x[:1]) == {"total": 4}
assert "capacity" in run("libstream.so", "--calls", 5, status=1, x=x[:1])
assert bench("libstream.so")["samples"] >= 5
report = bench("stream.pbtxt", *STATE, "--fetch", "total", "--profile")
assert all(kernel["runs"] == 1 for kernel in report["kernels"]), report
