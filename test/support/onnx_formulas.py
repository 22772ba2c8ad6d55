"""Checks ONNX nodes against NumPy formulas: their values, their gradients, and at run-time sizes.

    g = FormulaGraph(rows=4)
    x = g.sized("rows", 3)
    g.compare(g.Softsign(x), lambda x: x / (1 + abs(x)), x)
    g.check_values()

The formulas run in float64. The gradient of a weighted sum of all results is compared with their
difference quotient, in one random direction for each feed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from graphs import Array, Tensor, find_mismatch, normal
from onnx_models import OnnxGraph


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def softmax(x: Array, axes: int | tuple[int, ...] = -1) -> Array:
    return np.asarray(np.exp(x) / np.exp(x).sum(axes, keepdims=True))


class FormulaGraph(OnnxGraph):
    def __init__(self, opset: int = 24, dtype: DTypeLike = np.float32, **sizes: int) -> None:
        """Each of `sizes` has this value, and is compiled for anything up to twice as much."""
        super().__init__(opset, ai_onnx_preview=1)
        self.dtype, self.sizes = np.dtype(dtype), sizes
        self.formulas: list[tuple[Tensor, Callable[..., ArrayLike], Sequence[Tensor]]] = []

    def sized(self, *sizes: int | str) -> Tensor:
        """A feed of random floats."""
        shape = [self.sizes[size] if isinstance(size, str) else size for size in sizes]
        return self.feed(normal(*shape, dtype=self.dtype), sizes=sizes)

    def compare(self, result: Tensor, formula: Callable[..., ArrayLike], *feeds: Tensor) -> None:
        self.formulas.append((result, formula, feeds))

    def _values(self, feeds: dict[str, Array]) -> list[Array]:
        return [
            np.asarray(formula(*(feeds[x.node].astype(np.float64) for x in inputs)), np.float64)
            for _, formula, inputs in self.formulas
        ]

    def _size_flags(self) -> list[str]:
        return [f"--size={name}=1..{2 * size}" for name, size in self.sizes.items()]

    def check_values(self, *flags: object) -> None:
        tolerance = {2: 1e-2, 4: 1e-4, 8: 1e-6}[self.dtype.itemsize]
        for (result, _, _), value in zip(self.formulas, self._values(self.feeds), strict=True):
            self.expect(result, value.astype(self.dtype), tolerance, tolerance)
        self.check(*self._size_flags(), *flags)

    def check_gradients(self, *flags: object) -> None:
        weights = [normal(*value.shape, dtype=self.dtype) for value in self._values(self.feeds)]
        terms = [
            self.ReduceSum(self.Mul(result, weight), keepdims=0)
            for (result, _, _), weight in zip(self.formulas, weights, strict=True)
        ]
        total = self.Sum(*terms)
        names = sorted({x.node for _, _, inputs in self.formulas for x in inputs})
        words = ["--grad", total, *(f"--wrt={name}" for name in names), *self._size_flags()]
        results = self.run([total], *words, *flags)
        for name in names:
            direction, step = normal(*self.feeds[name].shape, dtype=np.float64), 1e-6
            after, before = (
                self._values(self.feeds | {name: self.feeds[name] + move * direction})
                for move in (step, -step)
            )
            change = sum(
                (w * (a - b)).sum() for w, a, b in zip(weights, after, before, strict=True)
            )
            slope = np.asarray((results[f"grad:{name}"] * direction).sum())
            problem = find_mismatch(slope, np.asarray(change / (2 * step)), 1e-3, 1e-3)
            assert not problem, f"the slope by {name} {problem}"


def check_formulas(build: Callable[[FormulaGraph], None], opset: int = 24, **sizes: int) -> None:
    """Compiles the nodes that `build` adds in float32. The interpreter does for other types, and
    for the gradients."""
    for dtype in (np.float32, np.float16, np.float64):
        build(g := FormulaGraph(opset, dtype, **sizes))
        g.check_values(*([] if dtype == np.float32 else ["--target", "reference"]))
    g.check_gradients("--target", "reference")
