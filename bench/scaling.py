"""Shows how the cost of compiling a gradient grows with the graph, and checks the gradient."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parent.parent
WIDTH = 8
GROWTH = 10
# Rounding errors add up over thousands of links.
TOLERANCE = 1e-2
FLOAT = 'attr { key: "dtype" value { type: 1 } }'

Array = NDArray[np.float64]


class Graph:
    """A text graph, built from the feed `x`, with each node's value and its Jacobian by `x`."""

    def __init__(self) -> None:
        self.nodes = [f'node {{ name: "x" op: "Placeholder" {FLOAT} }}']
        self.values: dict[str, Array] = {"x": np.linspace(-1, 1, WIDTH)}
        self.jacobians: dict[str, Array] = {"x": np.eye(WIDTH)}

    def add(self, op: str, body: str) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(f'node {{ name: "{name}" op: "{op}" {body} }}')
        return name

    def constant(self, value: Array) -> str:
        shape = " ".join(f"dim {{ size: {size} }}" for size in value.shape)
        tensor = f"dtype: 1 tensor_shape {{ {shape} }} float_val: {value.ravel().tolist()}"
        attribute = f'attr {{ key: "value" value {{ tensor {{ {tensor} }} }} }}'
        return self.add("Const", f"{FLOAT} {attribute}")

    def op(self, op: str, inputs: list[str], value: Array, jacobian: Array) -> str:
        operands = " ".join(f'input: "{name}"' for name in inputs)
        name = self.add(op, f'{operands} attr {{ key: "T" value {{ type: 1 }} }}')
        self.values[name], self.jacobians[name] = value, jacobian
        return name

    def tanh(self, x: str) -> str:
        y = np.tanh(self.values[x])
        return self.op("Tanh", [x], y, self.jacobians[x] * (1 - y * y))

    def mean(self, a: str, b: str) -> str:
        value, jacobian = self.values[a] + self.values[b], self.jacobians[a] + self.jacobians[b]
        total = self.op("AddV2", [a, b], value, jacobian)
        return self.op("Mul", [total, self.constant(np.array(0.5))], value / 2, jacobian / 2)

    def rotate(self, x: str) -> str:
        matrix = np.linalg.qr(np.random.default_rng(len(self.nodes)).normal(size=(WIDTH, WIDTH))).Q
        inputs = [x, self.constant(matrix)]
        return self.op("MatMul", inputs, self.values[x] @ matrix, self.jacobians[x] @ matrix)


Link = Callable[[Graph, str], str]
LINKS: dict[str, Link] = {
    "chain": Graph.tanh,
    "diamonds": lambda graph, x: graph.mean(graph.tanh(x), x),
    "layers": lambda graph, x: graph.tanh(graph.rotate(x)),
}


def measure(ingot: str, link: Link, count: int, folder: Path) -> tuple[float, float]:
    """The CPU seconds and the mebibytes that `ingot run --grad` takes on `count` links."""
    graph, last = Graph(), "x"
    for _ in range(count):
        last = link(graph, last)
    (folder / "model.pbtxt").write_text("\n".join(graph.nodes))
    np.save(folder / "x.npy", graph.values["x"].astype(np.float32)[None])

    flags = ["--input", "x=x.npy", "--fetch", last, "--grad", last, "--wrt", "x", "-o", "out.npz"]
    process = subprocess.Popen([ingot, "run", "model.pbtxt", *flags], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"error: ingot failed on {count} links")
    with np.load(folder / "out.npz") as results:
        gradient = results[results.files[-1]]
    expected = graph.jacobians[last].sum(axis=1)
    if not np.abs(gradient - expected).max() <= TOLERANCE * np.abs(expected).max():
        sys.exit(f"error: the gradient of {count} links is {gradient}, not {expected}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run scaling", description=__doc__)
    add = parser.add_argument
    add("--links", type=int, default=1000, help="the size of the smaller graphs (1000)")
    add("--ingot", type=os.path.abspath, default=ROOT / "build/bin/ingot", help="what to time")
    options = parser.parse_args()
    counts = options.links, options.links * GROWTH
    print(f"| graph | {counts[0]:,} links | {counts[1]:,} links | growth in time | in memory |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name, link in LINKS.items():
            costs = [measure(options.ingot, link, count, Path(folder)) for count in counts]
            cells = [f"{seconds:.1f} s, {memory:.0f} MiB" for seconds, memory in costs]
            cells += [f"{large / small:.1f}" for small, large in zip(*costs, strict=True)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
