"""Graphs whose feeds have named sizes: one library, called at several sizes.

g = SizedGraph(rows=(0, 9))
x = g.sized_feed("x", "rows", 3)
g.expect_of(g.Sum(x, 0), lambda x: x.sum(0))
g.check_at(rows=[0, 4, 9])
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from graphs import Array, Graph, Tensor, as_array, normal, shape
from op_cases import Case
from sized_cases import call_one_library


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

    def draw_call(self, values: dict[str, int]) -> Case:
        case = Case(f"at {values}")
        for name, (sizes, draw) in self.draws.items():
            case.feeds[name] = draw(*(values[s] if isinstance(s, str) else s for s in sizes))
        for result, oracle in self.oracles.items():
            expected = oracle(*(case.feeds[name] for name in inspect.signature(oracle).parameters))
            case.expected[result] = as_array(expected), 1e-4, 1e-4
        return case

    def check_at(self, *flags: object, runner: Path | None = None, **values: Sequence[int]) -> None:
        """Compiles once, and calls with the first value of each size, the second, and so on."""
        assert self.oracles, "nothing is expected"
        words = list(flags)
        for name, (sizes, _) in self.draws.items():
            words += ["--feed", f"{name}={','.join(map(str, sizes))}"]
        for name, (lowest, highest) in self.bounds.items():
            words += ["--size", f"{name}={lowest}..{highest}"]
        calls = [
            self.draw_call(dict(zip(values, each, strict=True)))
            for each in zip(*values.values(), strict=True)
        ]
        problems = call_one_library(self, words, calls, runner)
        assert not problems, "\n".join(problems)
