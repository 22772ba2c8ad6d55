"""Seeded inputs for the workloads."""

from collections.abc import Callable, Sequence

import numpy as np

from bench.workload import Array

Draw = Callable[[np.random.Generator], Array]


def normal(*shape: int, dtype: type = np.float32) -> Draw:
    return lambda random: np.asarray(random.normal(size=shape), dtype)


def uniform(low: float, high: float, *shape: int, dtype: type = np.float32) -> Draw:
    return lambda random: np.asarray(random.uniform(low, high, shape), dtype)


def tokens(*shape: int) -> Draw:
    return lambda random: random.integers(30000, size=shape, dtype=np.int32)


def labels(batch: int) -> Draw:
    """Smoothed, so that the gradients do not sink into denormals as one batch is repeated."""
    return lambda random: 0.9 * np.eye(10, dtype=np.float32)[random.integers(10, size=batch)] + 0.01


def positive_definite(*shape: int) -> Draw:
    """Well conditioned, so that every method finds the same solution to many digits."""

    def draw(random: np.random.Generator) -> Array:
        root, side = random.normal(size=shape), shape[-1]
        return np.asarray(root @ root.mT / side + np.eye(side), np.float32)

    return draw


def boxes(*shape: int, extent: float = 1) -> Draw:
    """Two corners each, within a square. Their sides are up to 0.3 of its own."""

    def draw(random: np.random.Generator) -> Array:
        corner = random.uniform(0, 0.7, (*shape, 2))
        opposite = corner + random.uniform(0.05, 0.3, (*shape, 2))
        return np.asarray(extent * np.concatenate([corner, opposite], -1), np.float32)

    return draw


def distinct_scores(*shape: int) -> Draw:
    """Below 1, and mostly far below, as a detector's are. Runtimes may order equal ones freely."""

    def draw(random: np.random.Generator) -> Array:
        ranks = random.permutation(np.prod(shape)).reshape(shape) + 1
        return np.asarray((ranks / (ranks.size + 1)) ** 4, np.float32)

    return draw


def draw_all(draws: Sequence[Draw]) -> list[Array]:
    random = np.random.default_rng(0)
    return [draw(random) for draw in draws]
