"""Small graphs with TensorFlow's results, which `test/oracle` makes and the tests replay."""

from __future__ import annotations

import json
import lzma
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from graphs import Array, Graph, Tensor

RECORDINGS = Path(__file__).parents[1] / "compiler/frontends/tensorflow/ops/Inputs"


@dataclass
class Case:
    """Every name in it starts with the case's own, so that many cases can share a graph."""

    name: str
    # As protobuf text, with only the nodes that the expected results depend on.
    nodes: str = ""
    functions: str = ""
    feeds: dict[str, Array] = field(default_factory=dict)
    # Each result, with its relative and its absolute tolerance.
    expected: dict[str, tuple[Array, float, float]] = field(default_factory=dict)
    # What the results called `grad:...` are the gradients of.
    loss: str | None = None
    # The `--feed` and `--size` flags of a graph whose sizes are open.
    flags: list[str] = field(default_factory=list)

    def ops(self) -> set[str]:
        return set(re.findall(r'\bop: "(\w+)"', self.nodes + self.functions))


def save(cases: Sequence[Case], path: Path) -> None:
    """Writes a line of JSON and then the elements of its arrays, all compressed with xz."""
    elements = bytearray()

    def describe(array: Array) -> dict[str, Any]:
        offset = len(elements)
        elements.extend(array.tobytes())
        return {"dtype": array.dtype.name, "shape": array.shape, "offset": offset}

    header = json.dumps([vars(case) for case in cases], default=describe)
    path.write_bytes(lzma.compress(header.encode() + b"\n" + elements))


def load(path: Path) -> list[Case]:
    header, elements = lzma.decompress(path.read_bytes()).split(b"\n", 1)

    def restore(fields: dict[str, Any]) -> Any:
        return np.ndarray(buffer=elements, **fields) if "offset" in fields else fields

    return [Case(**fields) for fields in json.loads(header, object_hook=restore)]


def merge(cases: Sequence[Case]) -> tuple[Graph, list[object]]:
    """One graph for the cases, and the flags that ask for their gradients."""
    graph = Graph()
    graph.library = "".join(case.nodes for case in cases)
    graph.library += "library {\n" + "".join(case.functions for case in cases) + "}\n"
    for case in cases:
        graph.feeds |= case.feeds
        graph.expected |= case.expected
    losses = [Tensor(case.loss) for case in cases if case.loss]
    flags: list[object] = ["--grad", graph.AddN(*losses, name="total")] if losses else []
    for name in graph.expected:
        flags += ["--wrt", name.removeprefix("grad:")] if name.startswith("grad:") else []
    return graph, flags


def find_failures(cases: Sequence[Case], flags: Sequence[str] = ()) -> list[tuple[Case, str]]:
    """The cases that fail, with the reasons. A run that fails as a whole is split until one does."""
    graph, gradient_flags = merge(cases)
    try:
        graph.check(*gradient_flags, *flags)
    except AssertionError as error:
        message = str(error)
        if len(cases) == 1:
            return [(cases[0], message)]
        if message.startswith("exit status"):
            half = len(cases) // 2
            parts = find_failures(cases[:half], flags) + find_failures(cases[half:], flags)
        else:
            lines = [(c, re.findall(rf"^(?:grad:)?{c.name}/.*", message, re.M)) for c in cases]
            parts = [(case, "\n".join(found)) for case, found in lines if found]
        return parts or [(cases[0], f"fails only with the cases after it: {message}")]
    return []
