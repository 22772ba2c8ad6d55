"""Graphs whose feeds have named sizes: one library, called at several sizes.

g = SizedGraph(rows=(0, 9))
x = g.sized_feed("x", "rows", 3)
g.expect_of(g.Sum(x, 0), lambda x: x.sum(0))
g.check_at(rows=[0, 4, 9])
"""

from __future__ import annotations

import inspect
import os
import shlex
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from graphs import DERIVATIVES, Array, Graph, Tensor, as_array, find_mismatch, normal, shape
from libraries import call, compile_graph


class SizedGraph(Graph):
    def __init__(self, **bounds: tuple[int, int]) -> None:
        super().__init__()
        self.bounds = bounds
        self.draws: dict[str, tuple[Sequence[int | str], Callable[..., Array]]] = {}
        self.oracles: dict[str, Callable[..., ArrayLike]] = {}

    def sized_feed(
        self, name: str, *sizes: int | str, draw: Callable[..., Array] = normal
    ) -> Tensor:
        """A placeholder. For each call, `draw` makes its value from its sizes."""
        self.draws[name] = sizes, draw
        dtype = draw(*[1] * len(sizes)).dtype
        return self.node("Placeholder", name=name, dtype=dtype, shape=shape(*[-1] * len(sizes)))

    def expect_of(self, result: Tensor | str, oracle: Callable[..., ArrayLike]) -> None:
        """The oracle's parameters are named after the feeds that it needs."""
        self.oracles[str(result)] = oracle

    def compile(self, folder: Path, flags: Sequence[object]) -> None:
        words = [*flags, "--emit", "shared"]
        if "--target" not in words:
            words += shlex.split(os.environ.get("INGOT_TEST_FLAGS", ""))
        for name, (sizes, _) in self.draws.items():
            words += ["--feed", f"{name}={','.join(map(str, sizes))}"]
        for name, (lowest, highest) in self.bounds.items():
            words += ["--size", f"{name}={lowest}..{highest}"]
        for result in self.oracles:
            words += [] if result.startswith(DERIVATIVES) else ["--fetch", result]
        compile_graph(self, folder, "model", *words)

    def find_problems(self, folder: Path, values: dict[str, int]) -> list[str]:
        feeds, words = {}, []
        for name, (sizes, draw) in self.draws.items():
            feeds[name] = draw(*(values[size] if isinstance(size, str) else size for size in sizes))
            np.save(folder / f"{name}.npy", feeds[name])
            words += ["--input", f"{name}={folder / name}.npy"]
        call("ingot", "run", folder / "libmodel.so", *words, "-o", folder / "out.npz")
        problems = []
        with np.load(folder / "out.npz") as results:
            for result, oracle in self.oracles.items():
                expected = oracle(*(feeds[name] for name in inspect.signature(oracle).parameters))
                if problem := find_mismatch(results[result], as_array(expected), 1e-4, 1e-4):
                    problems.append(f"at {values}, {result} {problem}")
        return problems

    def check_at(self, *flags: object, **values: Sequence[int]) -> None:
        """Compiles once, and calls with the first value of each size, the second, and so on."""
        assert self.oracles, "nothing is expected"
        with tempfile.TemporaryDirectory() as name:
            self.compile(Path(name), flags)
            calls = [
                dict(zip(values, each, strict=True)) for each in zip(*values.values(), strict=True)
            ]
            problems = [line for sizes in calls for line in self.find_problems(Path(name), sizes)]
        assert not problems, "\n".join(problems)
