"""Checks ingot's OpenCL target on a device, and times it beside CLBlast, cuBLAS and cuDNN."""

import argparse
import dataclasses
import fnmatch
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench.kit.library import FILE
from bench.kit.measure import RIVALS, Measurement
from bench.report import INGOT, duration
from bench.worker import Worker
from bench.workload import BenchError

KIT = Path(__file__).resolve().parents[2]
MEASURE = "bench.kit.measure"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], metavar="PATTERN", help="what to run: 'cases/ops/*'")
    add("--device", default="", help="a part of the device's name (the first GPU, if there is one)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases at once (the cores)")
    add("--seconds", type=float, default=0.3, help="how long to time each runtime (0.3)")
    add("--kernels", type=int, default=0, metavar="N", help="show each benchmark's N slowest")
    add("--json", type=Path, metavar="FILE", help="write all results here too")
    add("--log", type=Path, default=Path("kit.log"), help="for messages in full (kit.log)")
    return parser.parse_args()


class Runner:
    def __init__(self, options: argparse.Namespace, cache: str) -> None:
        self.options = options
        self.settings = {"INGOT_CACHE_DIR": cache}

    def worker(self) -> Worker:
        return Worker(self.options.log, sorted(os.sched_getaffinity(0)), self.settings)

    def select(self, part: str) -> list[Path]:
        folders = (library.parent for library in sorted((KIT / part).rglob(FILE)))
        patterns = self.options.patterns
        return [f for f in folders if any(fnmatch.fnmatch(name_of(f), p) for p in patterns)]

    def find_failures(self, module: str, function: str, folders: Sequence[Path]) -> dict[str, str]:
        """Calls a function on each folder. Drivers compile slowly, so many processes share them."""
        waiting = iter(folders)
        failures = {}

        def work() -> None:
            with closing(self.worker()) as worker:
                for folder in waiting:
                    try:
                        worker.call(module, function, self.options.device, folder)
                    except BenchError as error:
                        failures[name_of(folder)] = str(error)
                        print(f"FAIL {name_of(folder)}: {error}", flush=True)
                        worker.close()  # A fault on a GPU leaves its context unusable.

        with ThreadPoolExecutor(self.options.jobs) as pool:
            for job in [pool.submit(work) for _ in range(self.options.jobs)]:
                job.result()
        return failures

    def measure(self, folders: Sequence[Path]) -> Iterator[Measurement]:
        """Builds the programs together, and then times them one at a time."""
        failures = self.find_failures(MEASURE, "build_program", folders)
        with closing(self.worker()) as worker:
            for folder in folders:
                try:
                    if name_of(folder) in failures:
                        raise BenchError(failures[name_of(folder)])
                    arguments = self.options.device, folder, self.options.seconds
                    yield worker.call(MEASURE, "measure", *arguments)
                except BenchError as error:
                    yield Measurement(folder.name, failures={INGOT: str(error)})
                    worker.close()


def name_of(folder: Path) -> str:
    return str(folder.relative_to(KIT))


def table_row(row: Measurement) -> str:
    times = [duration(row.seconds[n]) if n in row.seconds else "-" for n in (INGOT, *RIVALS)]
    details = ["-"] * 3
    if INGOT in row.seconds:
        details = [
            f"{row.flops / row.seconds[INGOT] * 1e-9:,.0f}",
            str(sum(kernel.launches for kernel in row.kernels)),
            duration(sum(kernel.seconds for kernel in row.kernels)),
        ]
    return f"| {' | '.join([f'`{row.name}`', *times, *details])} |"


def print_benchmarks(measurements: Iterator[Measurement], kernel_count: int) -> list[Measurement]:
    columns = ["benchmark", INGOT, *RIVALS, "ingot's GFLOP/s", "launches", "in kernels"]
    print(f"\n| {' | '.join(columns)} |\n| --- |{' ---: |' * (len(columns) - 1)}")
    rows = []
    for row in measurements:
        print(table_row(row), flush=True)
        rows.append(row)

    reasons: dict[str, list[str]] = {}
    for row in rows:
        for runtime, reason in row.failures.items():
            reasons.setdefault(f"{runtime}: {reason}", []).append(row.name)
    for reason, names in reasons.items():
        print(f"\nNo time from {reason} ({', '.join(names)})")

    for row in rows if kernel_count else []:
        print(f"\n{row.name}")
        for kernel in row.kernels[:kernel_count]:
            launches = f"{kernel.launches} x {kernel.items} items"
            print(f"  {duration(kernel.seconds):>8} {launches:>22}  {kernel.name}")
    return rows


def run(runner: Runner) -> bool:
    options = runner.options
    cases, benchmarks = runner.select("cases"), runner.select("benchmarks")
    if not cases and not benchmarks:
        raise BenchError(f"nothing in the kit matches {' '.join(options.patterns)}")
    with closing(runner.worker()) as worker:
        device = worker.call(MEASURE, "describe_device", options.device)
    print(device, flush=True)

    failures = runner.find_failures("bench.kit.cases", "check", cases)
    if cases:
        print(f"{len(cases) - len(failures)} cases passed, {len(failures)} failed", flush=True)
    rows = print_benchmarks(runner.measure(benchmarks), options.kernels) if benchmarks else []
    if options.json:
        results = {"device": device, "cases": len(cases), "failures": failures, "benchmarks": rows}
        options.json.write_text(json.dumps(results, default=dataclasses.asdict, indent=1) + "\n")
    return not failures and all(INGOT in row.seconds for row in rows)


def main() -> None:
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory() as cache:
            sys.exit(0 if run(Runner(options, cache)) else 1)
    except BenchError as error:
        sys.exit(f"error: {error}")
