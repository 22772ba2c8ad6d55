"""Draws quantised tensors whose levels and zero points are often the ends of their type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx_network_draws import Array, Dice, Fed

BYTES = (np.int8, np.uint8)
# Around the groups that dot instructions take, and the lanes of vectors.
DEPTHS = (1, 2, 3, 5, 9, 16, 31, 64, 67, 130, 515)
WIDTHS = (1, 3, 7, 16, 17, 33, 70)


@dataclass
class Quantized:
    levels: Fed
    scale: Array
    zero: Array

    def steps(self) -> Array:
        return self.levels.value - self.zero.mean()

    def fed(self) -> tuple[Fed, Array, Array]:
        return self.levels, self.scale, self.zero

    def constant(self) -> tuple[Array, Array, Array]:
        return self.levels.value, self.scale, self.zero


def levels(d: Dice, sizes: Sequence[int], dtype: Any) -> Fed:
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if d.number(0, 2) > 0:
        return d.indices(low, high, *sizes, dtype=dtype)
    return Fed(np.asarray(d.random.choice([low, high, high], sizes), dtype), sizes)


def scales(d: Dice, sizes: Sequence[int] = (), around: float = 0.02) -> Array:
    return np.asarray(d.random.uniform(0.5, 2, sizes) * around, np.float32)


def middle(dtype: Any, sizes: Sequence[int] = ()) -> Array:
    return np.full(sizes, (np.iinfo(dtype).min + np.iinfo(dtype).max + 1) // 2, dtype)


def quantized(d: Dice, sizes: Sequence[int], dtype: Any, each: Sequence[int] = ()) -> Quantized:
    """`each` is the shape of the scales and the zero points. The real numbers stay below 10."""
    zero = d.pick(levels(d, each, dtype).value, middle(dtype, each))
    return Quantized(levels(d, sizes, dtype), scales(d, each, 5 / 256**zero.itemsize), zero)


def scale_of_sums(x: Quantized, weights: Quantized, terms: int) -> Array:
    """One at which most sums of so many products fit the levels of `x`."""
    a, b = x.steps(), weights.steps()
    typical = terms * abs(a.mean() * b.mean()) + np.sqrt(terms * (a * a).mean() * (b * b).mean())
    step = x.scale.mean() * weights.scale.mean()
    return np.asarray(step * (1 + 4 * typical / 256**x.zero.itemsize), np.float32)
