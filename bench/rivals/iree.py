"""IREE's LLVM backend for this CPU, through IREE's own command-line tools, which are C."""

import json
import os
import statistics
import tempfile
from pathlib import Path

import numpy as np

from bench.rivals import installed_file
from bench.timing import MIN_SAMPLES
from bench.worker import run_program
from bench.workload import Workload, output_name

SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def run_tool(name: str, *flags: str) -> str:
    return run_program([str(installed_file("iree._runtime_libs", name)), *flags])


def measure(workload: Workload, path: Path, threads: int, seconds: float) -> float:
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
        workload.check([np.load(file) for file in files])

    report = run_tool(
        "iree-benchmark-module",
        *flags,
        "--benchmark_format=json",
        f"--benchmark_repetitions={MIN_SAMPLES}",
        f"--benchmark_min_time={seconds / MIN_SAMPLES}s",
    )
    return statistics.median(
        float(row["real_time"]) * SECONDS_PER_UNIT[row["time_unit"]]
        for row in json.loads(report)["benchmarks"]
        if row["run_type"] == "iteration"
    )
