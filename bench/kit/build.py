"""Builds a kit: compiled cases and benchmarks, and a runner that needs only NumPy and OpenCL."""

import argparse
import dataclasses
import json
import os
import platform
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench import operations
from bench.ingot import selection
from bench.kit import cases, launches, library, measure
from bench.operations import Convolution, Operation, Product
from bench.prepare import TENSORFLOW_SETTINGS
from bench.worker import Worker, run_program, summarize
from bench.workload import STANDARD, BenchError, Workload

ROOT = Path(__file__).resolve().parents[2]
# Nearly any machine with a GPU has these. The CPU family's tiles, and packed weights, follow them.
HOST_CPUS = {"x86_64": "x86-64-v3", "aarch64": "generic"}
# Enough for repeats that lie a layer's weights apart, and several times as fast as the default.
XZ_PRESET = 2
# Cases with sizes that are given at run time.
UNSUPPORTED_KEYS = {"calls", "feed", "size"}

BENCHMARKS = (
    "matmul_1024x1024x1024",
    "matmul_4096x4096x4096",
    "matmul_128x1024x256",
    "matmul_1x4096x4096",
    "conv3x3_1x14x14x256_to_256",
    "conv3x3_32x56x56x64_to_64",
    "conv1x1_32x28x28x512_to_128",
    "mobilenet_v2",
    "resnet50",
    "bert_mini",
    "lstm",
    "train_cnn",
)


def parse_operation(name: str) -> Operation:
    if match := re.fullmatch(r"matmul_(\d+)x(\d+)x(\d+)", name):
        return Product(*map(int, match.groups()))
    if match := re.fullmatch(r"conv(\d*[13579])x\1_(\d+)x(\d+)x\3x(\d+)_to_(\d+)", name):
        window, batch, side, channels, filters = map(int, match.groups())
        return Convolution(batch, side, window, channels, filters)
    raise BenchError(f"'{name}' is no workload, and not like {BENCHMARKS[2]} or {BENCHMARKS[4]}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run kit", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", type=Path, metavar="DIR", help="a folder with cases below it")
    add("-o", "--output", type=Path, default=Path("kit.tar.xz"), help="the archive (kit.tar.xz)")
    add("--benchmarks", default=",".join(BENCHMARKS), metavar="LIST", help="default: %(default)s")
    add("--flags", default="--schedules gpu", help="for `ingot compile` (%(default)s)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases at once (the cores)")
    add("--ingot", default=str(ROOT / "build/bin/ingot"), help="the compiler")
    add("--work", type=Path, default=ROOT / "bench/work", help="where the models are kept")
    return parser.parse_args()


def copy_files(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


class Builder:
    """Fills the folder `kit`."""

    def __init__(self, options: argparse.Namespace, kit: Path) -> None:
        self.options, self.kit = options, kit

    def compile(self, words: Sequence[str], folder: Path) -> None:
        flags = ["--target", "opencl", "--cpu", HOST_CPUS[platform.machine()]]
        flags += ["--emit", "shared", "--name", library.NAME, *shlex.split(self.options.flags)]
        with tempfile.TemporaryDirectory() as scratch:
            run_program([self.options.ingot, "compile", *words, *flags, "-o", scratch])
            copy_files([Path(scratch) / library.FILE], folder)

    def add_runner(self) -> None:
        for package in "bench", "bench/kit", "bench/rivals":
            copy_files((ROOT / package).glob("*.py"), self.kit / package)
        (self.kit / "__main__.py").write_text("from bench.kit.run import main\n\nmain()\n")
        source, hook = ROOT / "bench/kit/launches.c", self.kit / "bench/kit" / launches.HOOK
        flags = ["-O2", "-shared", "-fPIC", "-Wl,--no-as-needed", "-lOpenCL"]
        run_program([os.environ.get("CC", "cc"), str(source), *flags, "-o", str(hook)])

    def add_case(self, source: Path, name: Path) -> None:
        """A case that the compiler rightly refuses says nothing of a device, and is left out."""
        case, folder = cases.Case(source), self.kit / "cases" / name
        if UNSUPPORTED_KEYS & case.keys.keys():
            print(f"left out {name}: its sizes are not fixed", file=sys.stderr)
            return
        try:
            with tempfile.TemporaryDirectory() as scratch:
                self.compile(case.selection(Path(scratch)), folder)
        except BenchError as error:
            if not case.accepts_error(str(error)):
                print(f"left out {name}: {summarize(str(error))}", file=sys.stderr)
            return
        copy_files((source / file for file in cases.FILES if (source / file).exists()), folder)

    def add_cases(self, root: Path) -> None:
        sources = sorted(path.parent for path in root.rglob("case.json"))
        if not sources:
            raise BenchError(f"there is no case.json below {root}")
        names = [source.relative_to(root.parent) for source in sources]
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.add_case, sources, names))

    def add_operation(self, operation: Operation, folder: Path) -> None:
        with tempfile.NamedTemporaryFile("w") as model:
            print(operations.graph_text(operation), file=model, flush=True)
            words = [model.name, "--fetch", operations.RESULT]
            for name, shape in zip(operations.FEEDS, operation.shapes, strict=False):
                words += ["--feed", f"{name}={','.join(map(str, shape))}"]
            self.compile(words, folder)
        fields = {"kind": type(operation).__name__, **dataclasses.asdict(operation)}
        (folder / measure.OPERATION_FILE).write_text(json.dumps(fields) + "\n")

    def add_network(self, worker: Worker, source: Path, folder: Path) -> None:
        if not (source / "workload.json").exists():
            source.mkdir(exist_ok=True)
            worker.call("bench.kit.networks", "build", source)
        self.compile(selection(Workload.load(source)), folder)
        copy_files((file for file in source.iterdir() if file.suffix != ".pb"), folder)

    def add_benchmarks(self, names: Iterable[str]) -> None:
        work = self.options.work.resolve() / "kit"
        work.mkdir(parents=True, exist_ok=True)
        cpus = sorted(os.sched_getaffinity(0))
        with closing(Worker(work / "prepare.log", cpus, TENSORFLOW_SETTINGS)) as worker:
            for name in names:
                folder = self.kit / "benchmarks" / name
                if name in STANDARD:
                    self.add_network(worker, work / name, folder)
                else:
                    self.add_operation(parse_operation(name), folder)


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        builder = Builder(options, Path(scratch))
        builder.add_runner()
        builder.add_benchmarks(filter(None, options.benchmarks.split(",")))
        for root in options.cases:
            builder.add_cases(root.resolve())
        with tarfile.open(options.output, "w:xz", preset=XZ_PRESET) as archive:
            archive.add(builder.kit, "kit")
        count = len(list(builder.kit.glob("cases/**/case.json")))
    print(f"{options.output}: {count} cases, {options.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
