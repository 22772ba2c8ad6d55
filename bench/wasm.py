"""Times WebAssembly under Node beside native code for AVX2, and checks both results."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import ingot, timing
from bench.kit.library import FILE, NAME
from bench.prepare import prepare
from bench.report import duration, ratio
from bench.suites import named
from bench.turns import Entry, Referee
from bench.worker import run_program
from bench.workload import STANDARD, Array, BenchError, Workload

HERE = Path(__file__).parent
INFERENCES = [name for name in STANDARD if not name.startswith("train_")]


@dataclass
class Node:
    """An instance in a process that runs wasm.mjs."""

    process: "subprocess.Popen[str]"
    results: Sequence[Array] = ()

    def ask(self, request: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            raise BenchError("Node has ended")
        return float(reply)

    def turn(self, clock: str) -> float:
        return self.ask(f"{clock} {timing.TURN_SECONDS}")


@contextmanager
def load(workload: Workload, path: Path, _threads: int) -> Iterator[Node]:
    # An engine first compiles a function in haste, and again once it has run for a while.
    warming_seconds = 1
    for index, value in enumerate(workload.inputs()):
        value.tofile(path.with_name(f"input_{index}"))
    command = ["node", str(HERE / "wasm.mjs"), str(path), NAME]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        node = Node(run)
        node.ask(f"cpu {warming_seconds}")
        node.results = [
            np.fromfile(path.with_name(f"output_{index}"), want.dtype)
            for index, want in enumerate(workload.expected())
        ]
        yield node


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run wasm", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", default=["mobilenet_v2"], metavar="NAME")
    add("--turns", type=int, default=21, help="for each of the two (21)")
    add("--clock", choices=timing.CLOCKS, default="wall", help="cpu suits a busy machine")
    add("--ingot", default=str(HERE.parent / "build/bin/ingot"), help="the program to time")
    add("--work", type=Path, default=HERE / "work", help="where the models are kept")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(INFERENCES):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if options.turns < 1:
        parser.error("--turns must be at least 1")
    return options


def measure_row(referee: Referee, workload: Workload, program: str, scratch: Path) -> list[str]:
    command = [program, "compile", *ingot.selection(workload), "--emit", "shared", "--name", NAME]
    for flags in ["--triple", "wasm32-wasip1"], ["--cpu", "x86-64-v3"]:
        run_program([*command, *flags, "-o", str(scratch)])
    web = Entry("WebAssembly", "", "bench.wasm", workload, scratch / f"{NAME}.wasm", 1)
    native = Entry("AVX2", "", ingot.__name__, workload, scratch / FILE, 1)
    referee.time([web, native], [])
    if failure := web.failure or native.failure:
        raise BenchError(failure)
    cost = statistics.median(a / b for a, b in zip(web.times, native.times, strict=True))
    return [workload.folder.name, duration(web.seconds), duration(native.seconds), ratio(cost)]


def main() -> None:
    options = parse_options()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    prepare(work, named("standard", options.workloads))
    print(f"Node {run_program(['node', '--version'])}")
    print("| workload | WebAssembly | AVX2 | WebAssembly / AVX2 |")
    print("| --- | ---: | ---: | ---: |")
    with closing(Referee(work / "wasm.log", 1, options.clock, options.turns)) as referee:
        for name in options.workloads:
            with tempfile.TemporaryDirectory() as scratch:
                row = measure_row(referee, Workload.load(work / name), options.ingot, Path(scratch))
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
