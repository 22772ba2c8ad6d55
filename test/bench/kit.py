# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %root
"""A kit is built, unpacked and run. It passes what is right, fails what is wrong, and profiles."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from graphs import Array, Graph, normal, shape


def write_case(name: str, graph: Graph, expected: list[Array], **keys: object) -> None:
    folder = Path("mine", name)
    folder.mkdir(parents=True)
    (folder / "model.pbtxt").write_text(graph.text())
    keys |= {"model": "model.pbtxt", "inputs": list(graph.feeds)}
    (folder / "case.json").write_text(json.dumps(keys))
    for file, arrays in ("inputs", graph.feeds.values()), ("expected", expected):
        np.savez(folder / file, **{str(index): array for index, array in enumerate(arrays)})


g = Graph()
feed = g.feed(x := normal(3), "x")
g.Square(feed, name="y")
g.CheckNumerics(g.Log(g.Neg(g.Abs(feed))), message="bad", name="checked")
total = g.VariableV2(dtype=np.float32, shape=shape(3), name="total")
g.Assign(total, np.zeros(3, np.float32), name="init")
g.AssignAdd(total, feed, name="add")
write_case("gradient", g, [x * x, 2 * x], fetch=["y"], grad={"of": "y", "wrt": ["x"]})
write_case("state", g, [3 * x], fetch=["total"], init=["init"], step=["add"], steps=3)
write_case("fails_to_run", g, [], fetch=["checked"], error=["checked"])
write_case("fails_to_compile", g, [], fetch=["absent"], error=["absent"])
write_case("wrong_number", g, [x * x + np.float32([0, 0.01, 0])], fetch=["y"])
write_case("wrong_success", g, [], fetch=["y"], error=["y"])

benchmarks = "conv3x3_2x5x5x3_to_4", "matmul_24x20x28"
options = ["--ingot", "ingot", "--work", Path.cwd(), "-o", Path("kit.tar.xz").resolve()]
options += ["--benchmarks", ",".join(benchmarks), Path("mine").resolve()]
subprocess.run([sys.executable, "-m", "bench.kit.build", *options], cwd=sys.argv[1], check=True)
subprocess.run(["tar", "xf", "kit.tar.xz"], check=True)


def run_kit(*words: str) -> int:
    return subprocess.run([sys.executable, "kit", "--jobs", "1", *words], check=False).returncode


assert run_kit("--seconds", "0", "--json", "all.json") == 1
results = json.loads(Path("all.json").read_text())
assert results["cases"] == 5
assert results["failures"].keys() == {"cases/mine/wrong_number", "cases/mine/wrong_success"}
assert "y differs in 1 of 3 elements" in results["failures"]["cases/mine/wrong_number"]
for name, row in zip(benchmarks, results["benchmarks"], strict=True):
    assert row["name"] == name and row["seconds"]["ingot"] > 0
    assert any("result" in kernel["name"] and kernel["seconds"] > 0 for kernel in row["kernels"])

assert run_kit("*/state") == 0
assert run_kit("*/state", "--device", "no such device") == 1
