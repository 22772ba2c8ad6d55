"""Graphs with run-time sizes: one library each, and TensorFlow's results for several calls of it.

Each call is an `op_cases.Case` with the same nodes and flags. `test/oracle/record_sizes.py` makes them.
"""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphs import DERIVATIVES, Graph, find_mismatch
from libraries import call, compile_graph
from op_cases import RECORDINGS, Case, merge

SIZED_RECORDINGS = RECORDINGS / "sizes"


def call_one_library(
    graph: Graph, flags: Sequence[object], calls: Sequence[Case], runner: Path | None = None
) -> list[str]:
    """Compiles the graph once, and says which results of which calls are wrong. Whatever a `runner`
    prints counts as wrong too."""
    fetches = [name for name in calls[0].expected if not name.startswith(DERIVATIVES)]
    words = [*flags, *(word for name in fetches for word in ("--fetch", name))]
    if "--target" not in words:
        words += shlex.split(os.environ.get("INGOT_TEST_FLAGS", ""))
    problems = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The interpreter makes no library.
        is_compiled = "reference" not in words
        if is_compiled:
            compile_graph(graph, folder, "model", "--emit", "shared", *words)
        for case in calls:
            graph.feeds = case.feeds
            model, *inputs = graph.write(folder)
            subject = [folder / "libmodel.so"] if is_compiled else [model, *words]
            subject += ["--runner", runner] if runner else []
            messages = call("ingot", "run", *subject, *inputs, "-o", folder / "out.npz")
            problems += [messages] if runner and messages else []
            results = np.load(folder / "out.npz")
            problems += [
                f"{case.name}: {result} {problem}"
                for result, expected in case.expected.items()
                if (problem := find_mismatch(results[result], *expected))
            ]
    return problems


def find_mismatches(calls: Sequence[Case]) -> list[str]:
    """The same for recorded calls, which hold their graph."""
    graph, gradient_flags = merge(calls[:1])
    return call_one_library(graph, [*calls[0].flags, *gradient_flags], calls)
