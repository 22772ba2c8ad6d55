"""Builds and converts the workloads, once: the work folder keeps results and refusals alike."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from bench.worker import Worker
from bench.workload import STANDARD, BenchError

# The expected results come from TensorFlow's plainest kernels.
TENSORFLOW_SETTINGS = {"TF_ENABLE_ONEDNN_OPTS": "0", "TF_CPP_MIN_LOG_LEVEL": "2"}


def public_cases(folder: Path) -> dict[str, Path]:
    """The cases below `folder` that are functions of their inputs, by name."""
    cases = {}
    for path in sorted(folder.glob("*/case.json")):
        keys = json.loads(path.read_text()).keys()
        if "inputs" in keys and keys.isdisjoint({"error", "init", "step", "checkpoint"}):
            cases[path.parent.name] = path.parent
    return cases


def refusal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.refused")


def refusal(path: Path) -> str | None:
    """Why `path` could not be made, if it could not."""
    return None if path.exists() else refusal_path(path).read_text()


def make(worker: Worker, path: Path, module: str, function: str, *arguments: object) -> None:
    if path.exists() or refusal_path(path).exists():
        return
    print(f"making {path}", file=sys.stderr)
    path.parent.mkdir(exist_ok=True)
    try:
        worker.call(module, function, *arguments)
    except BenchError as error:
        refusal_path(path).write_text(str(error))


def prepare(folders: Iterable[Path], cases: dict[str, Path], files: list[str], log: Path) -> None:
    """Makes each workload, and its conversions to `files`."""
    with closing(Worker(log, sorted(os.sched_getaffinity(0)), TENSORFLOW_SETTINGS)) as worker:
        for folder in folders:
            description = folder / "workload.json"
            if folder.name in STANDARD:
                refusal_path(description).unlink(missing_ok=True)  # A fault here: try again.
                make(worker, description, "bench.standard", "build", folder)
            else:
                make(worker, description, "bench.public", "build", folder, cases[folder.name])
            for file in files if description.exists() else []:
                make(worker, folder / file, "bench.convert", "convert", folder / file)
