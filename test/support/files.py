"""Runs ingot on files that a test writes into the current folder, a temporary one."""

from __future__ import annotations

import atexit
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from graphs import Array


def enter_scratch_folder() -> None:
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    os.chdir(folder.name)


def write(path: str, contents: str | bytes) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def ingot(*words: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    command = ["ingot", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, f"{command}: exit status {done.returncode}\n{done.stderr}"
    return done


def run(model: object, *flags: object, **inputs: Array) -> dict[str, Array]:
    """The results, from the interpreter: these tests are about files, not about code."""
    for name, value in inputs.items():
        np.save(f"{name}.npy", value)
        flags += ("--input", f"{name}={name}.npy")
    ingot("run", model, *flags, "--target", "reference", "-o", "results.npz")
    return dict(np.load("results.npz"))


def refused(model: object, *texts: str, flags: tuple[object, ...] = ()) -> None:
    """Expects that running a model fails, with each of the texts in the message."""
    message = ingot("run", model, *flags, "--target", "reference", status=1).stderr
    for text in texts:
        assert text in message, f"no '{text}' in:\n{message}"


def weight_bytes(summary: str) -> float:
    """From the last line of `ingot compile`, for a size from 1 kB to 1 MB."""
    return 1000 * float(summary.partition(" kB of weights")[0].split()[-1])


def same(actual: Array, expected: object, dtype: object = np.float32) -> None:
    np.testing.assert_array_equal(actual, np.asarray(expected, dtype), strict=True)
