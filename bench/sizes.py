"""Times a library whose sizes are free beside libraries that are fixed at each size."""

import argparse
import json
import os
import resource
import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench import networks
from bench.graphs import pruned, v1, write_graph
from bench.report import duration
from bench.standard import Draw, Network, normal, tokens
from bench.worker import run_program
from bench.workload import TOLERANCE, BenchError

ROOT = Path(__file__).parent.parent
# The libraries take many short turns, so that a busy moment of the machine slows both alike.
TURNS, TURN_MILLISECONDS, COMPILE_TURNS = 31, 80, 5


@dataclass
class Model:
    network: Network
    draw: Callable[..., Draw]
    shape: list[int | str]
    bounds: str
    sizes: list[int]
    """The values to time. Every name in the shape takes each of them."""

    def names(self) -> list[str]:
        return [size for size in self.shape if isinstance(size, str)]

    def shape_at(self, value: int | None) -> list[int | None]:
        return [value if isinstance(size, str) else size for size in self.shape]


MODELS = {
    "bert_mini": Model(networks.bert_mini, tokens, [1, "length"], "1..128", [12, 50, 128]),
    "mobilenet_v2": Model(
        networks.mobilenet_v2, normal, [1, "height", "width", 3], "32..512", [160, 224]
    ),
}


def save(model: Model, folder: Path) -> None:
    """Writes the graph, and for each size an input and TensorFlow's result."""
    inputs = [model.draw(*model.shape_at(size))(np.random.default_rng(0)) for size in model.sizes]
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(inputs[0].dtype, model.shape_at(None), "x")
        y = tf.identity(model.network(networks.Layers(), x), "y")
        for size, value in zip(model.sizes, inputs, strict=True):
            np.save(folder / f"x{size}.npy", value)
            np.save(folder / f"y{size}.npy", session.run(y, {x: value}))
    write_graph(folder / "model.pb", pruned([y]))


class Library:
    """The model, compiled with `sizes` for each of its names."""

    def __init__(self, ingot: str, model: Model, folder: Path, sizes: str) -> None:
        self.ingot, self.folder, self.path = ingot, folder, f"{folder}/{sizes}/libmodel.so"
        self.flags = ["--feed", "x=" + ",".join(map(str, model.shape)), "--fetch", "y"]
        self.flags += [word for name in model.names() for word in ("--size", f"{name}={sizes}")]
        self.flags += ["--emit", "shared", "--name", "model", "-o", f"{folder}/{sizes}"]

    def compile(self) -> float:
        """Gives the processor time that it took."""
        start = self.cpu_seconds()
        run_program([self.ingot, "compile", f"{self.folder}/model.pb", *self.flags])
        return self.cpu_seconds() - start

    @staticmethod
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def call(self, command: str, size: int, *flags: str) -> str:
        feed = f"x={self.folder}/x{size}.npy"
        return run_program([self.ingot, command, self.path, "--input", feed, *flags])

    def check(self, size: int) -> None:
        self.call("run", size, "-o", f"{self.folder}/out.npz")
        want = np.load(self.folder / f"y{size}.npy")
        with np.load(self.folder / "out.npz") as results:
            error = np.abs(results["y"] - want).max()
        if not error <= TOLERANCE * np.abs(want).max():
            raise BenchError(f"{self.path} is off by {error:.3g} at a size of {size}")

    def time(self, size: int, threads: int) -> float:
        flags = f"--threads={threads}", f"--milliseconds={TURN_MILLISECONDS}", "--json"
        report = self.call("bench", size, *flags)
        return float(json.loads(report)["median_seconds"])


def median_ratio(pairs: list[tuple[float, float]]) -> str:
    return f"{statistics.median(free / fixed for fixed, free in pairs):.2f}"


def measure(ingot: str, model: Model, folder: Path, threads: int) -> Iterator[list[str]]:
    save(model, folder)
    free = Library(ingot, model, folder, model.bounds)
    for size in model.sizes:
        fixed = Library(ingot, model, folder, str(size))
        compiles = [(fixed.compile(), free.compile()) for _ in range(COMPILE_TURNS)]
        fixed.check(size)
        free.check(size)
        pairs = [(fixed.time(size, threads), free.time(size, threads)) for _ in range(TURNS)]
        yield [
            str(size),
            *(duration(statistics.median(times)) for times in zip(*pairs, strict=True)),
            median_ratio(pairs),
            median_ratio(compiles),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run sizes", description=__doc__)
    add = parser.add_argument
    add("--threads", type=int, default=1, help="(1)")
    add("--ingot", type=os.path.abspath, default=ROOT / "build/bin/ingot", help="what to time")
    options = parser.parse_args()
    print("| model | bounds | at | fixed | free | time, free to fixed | compile time, likewise |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for name, model in MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            for cells in measure(str(options.ingot), model, Path(folder), options.threads):
                print(f"| `{name}` | {model.bounds} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
