"""Checks and times ingot through its command line."""

import json
import tempfile

import numpy as np

from bench.worker import run_program
from bench.workload import Workload


def selection(workload: Workload) -> list[str]:
    words = [str(workload.folder / workload.model), *workload.flags]
    for index, name in enumerate(workload.feeds):
        words += ["--input", f"{name}={workload.input_path(index)}"]
    return words


def measure(workload: Workload, program: str, flags: list[str], threads: int) -> float:
    words = [*selection(workload), *flags, "--threads", str(threads)]
    with tempfile.TemporaryDirectory() as scratch:
        output = f"{scratch}/results.npz"
        steps = ["--steps", "1"] if workload.trains else []
        run_program([program, "run", *words, *steps, "-o", output])
        with np.load(output) as results:
            workload.check([results[name] for name in workload.results])
    return float(json.loads(run_program([program, "bench", *words, "--json"]))["median_seconds"])
