"""The standard workloads, with weights that an archive can compress."""

from pathlib import Path

import numpy as np

from bench.standard import RECIPES
from bench.workload import Array

# Primes, so that a layer's inputs and weights do not repeat in step, and so that a kernel that is
# off by a tile still gets another result.
OUTPUT_PERIOD, INPUT_PERIOD = 37, 31


def repeating(weight: Array) -> Array:
    """A corner of `weight`, over and over. Folding, packing and Winograd keep such repeats."""
    for axis, size in enumerate(weight.shape):
        period = OUTPUT_PERIOD if axis == weight.ndim - 1 else INPUT_PERIOD
        weight = weight.take(np.arange(size) % period, axis)
    return weight


def build(folder: Path) -> None:
    RECIPES[folder.name].build(folder, repeating)
