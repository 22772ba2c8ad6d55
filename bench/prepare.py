"""Builds and converts the workloads, once: the work folder keeps results and refusals alike."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

from bench.suites import Recipe
from bench.worker import Worker
from bench.workload import DESCRIPTION, PURE_GRAPH, BenchError

# The expected results come from TensorFlow's plainest kernels. Its categorical samples depend on
# the number of threads.
TENSORFLOW_SETTINGS = {
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}


def refusal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.refused")


def refusal(path: Path) -> str | None:
    """Why `path` could not be made, if that was tried."""
    return refusal_path(path).read_text() if refusal_path(path).exists() else None


def make(worker: Worker, path: Path, module: str, function: str, *arguments: object) -> None:
    if path.exists() or refusal(path) is not None:
        return
    print(f"making {path}", file=sys.stderr)
    path.parent.mkdir(exist_ok=True)
    try:
        worker.call(module, function, *arguments)
    except BenchError as error:
        refusal_path(path).write_text(str(error))


def prepare(work: Path, recipes: Mapping[str, Recipe], files: Iterable[str] = ()) -> None:
    """Makes each workload, and converts those that have a pure graph to `files`."""
    cpus = sorted(os.sched_getaffinity(0))
    with closing(Worker(work / "prepare.log", cpus, TENSORFLOW_SETTINGS)) as worker:
        for name, recipe in recipes.items():
            folder = work / name
            refusal_path(folder / DESCRIPTION).unlink(missing_ok=True)  # A download may work now.
            make(worker, folder / DESCRIPTION, recipe.module, "build", folder, *recipe.arguments)
            if (folder / DESCRIPTION).exists() and (folder / PURE_GRAPH).exists():
                for file in files:
                    make(worker, folder / file, "bench.convert", "convert", folder / file)
