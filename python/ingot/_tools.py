"""The commands that give a report rather than a model."""

import csv
import json
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ingot._command import StrPath, run
from ingot._flags import Flags, joined


def _run(
    command: str,
    model: StrPath,
    keywords: Mapping[str, object],
    on_line: Callable[[str], object] | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        words = joined(Flags(command, Path(folder))(keywords))
        return run([command, *words, "--", os.fspath(model)], on_line)


def inspect(model: StrPath, /, **flags: object) -> dict[str, Any]:
    """What `ingot inspect --json` prints: the model's inputs, outputs, variables and ops."""
    return dict(json.loads(_run("inspect", model, flags | {"json": True})))


def evaluate(model: StrPath, /, **flags: object) -> dict[str, float]:
    """The scores of a model or a library on `data`, as `ingot evaluate --json` prints them."""
    return dict(json.loads(_run("evaluate", model, flags | {"json": True})))


def train(model: StrPath, /, *, quiet: bool = False, **flags: object) -> dict[str, list[float]]:
    """Runs `ingot train`, and gives the columns of its history, with a value for each epoch.

    `data` and `validation` are paths, or dicts of arrays.
    """
    with tempfile.TemporaryDirectory() as folder:
        history = Path(folder, "history.csv")
        flags["history"] = [history, flags.get("history")]
        _run("train", model, flags, None if quiet else sys.stdout.write)
        names, *rows = csv.reader(history.read_text().splitlines())
    return {name: [float(row[index]) for row in rows] for index, name in enumerate(names)}
