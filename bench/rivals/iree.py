"""IREE's LLVM backend for this CPU, through IREE's own command-line tools, which are C."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.rivals import installed_file
from bench.timing import TURN_SECONDS
from bench.worker import run_program
from bench.workload import Array, Workload, output_name

SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def run_tool(name: str, *flags: str) -> str:
    return run_program([str(installed_file("iree._runtime_libs", name)), *flags])


@dataclass
class Module:
    """Each turn is a run of the benchmark tool, which does not time the loading."""

    results: list[Array]
    flags: list[str]

    def turn(self, clock: str) -> float:
        flags = [f"--benchmark_min_warmup_time={TURN_SECONDS / 2}", "--benchmark_format=json"]
        flags += [f"--benchmark_min_time={TURN_SECONDS}s"]
        row = json.loads(run_tool("iree-benchmark-module", *self.flags, *flags))["benchmarks"][0]
        time = row["cpu_time" if clock == "cpu" else "real_time"]
        return float(time) * SECONDS_PER_UNIT[row["time_unit"]]


@contextmanager
def load(workload: Workload, path: Path, threads: int) -> Iterator[Module]:
    flags = [f"--module={path}", "--function=main"]
    flags += [f"--input=@{workload.input_path(index)}" for index in range(workload.input_count)]
    if threads == 1:
        flags += ["--device=local-sync"]
    else:
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))))
        flags += ["--device=local-task", f"--task_topology_cpu_ids={cpus}"]

    with tempfile.TemporaryDirectory() as scratch:
        files = [f"{scratch}/{output_name(index)}.npy" for index in range(len(workload.results))]
        run_tool("iree-run-module", *flags, *(f"--output=@{file}" for file in files))
        yield Module([np.load(file) for file in files], flags)
