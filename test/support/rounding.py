"""What docs/precision.md says that `--quantize` does to weights and activations, in NumPy."""

import numpy as np

from graphs import Array, from_bfloat16, to_bfloat16

BLOCK = 32


def to_steps(x: Array, scale: Array) -> Array:
    scale = np.maximum(scale, np.finfo(np.float32).tiny)
    return np.asarray(np.rint(x / scale) * scale)


def round_weights(form: str, weights: Array, *, multiplies: bool = True) -> Array:
    """The last axis has the channels, and a sum goes along all others."""
    if form == "float16":
        return weights.astype(np.float16).astype(np.float32)
    if form == "bfloat16":
        return from_bfloat16(to_bfloat16(weights))
    matrix = weights.reshape(-1, weights.shape[-1])
    greatest = abs(matrix).max(0)
    if form == "int8" and multiplies:
        greatest = np.maximum(greatest, abs(matrix[:-1:2] + matrix[1::2]).max(0))
    return to_steps(weights, greatest / np.float32(127))


def round_input(form: str, x: Array, axes: int | tuple[int, ...] = -1, limit: int = 127) -> Array:
    """Without calibration. `limit` is 255 for an input that cannot be negative."""
    if form != "int8":
        return x
    return to_steps(x, abs(x).max(axes, keepdims=True) * np.float32(1 / limit))


def four_bit_weights(depth: int, channels: int) -> Array:
    """Weights that `int4-weights` keeps as they are: each block has its own scale and 16 levels."""
    random = np.random.default_rng(depth * channels)
    levels = random.integers(-8, 8, (depth, channels))
    levels[::BLOCK] = -8
    scales = random.integers(8, 64, (-(-depth // BLOCK), channels)) / 1024
    scales *= random.choice([-1, 1], scales.shape)
    return np.asarray(levels * scales.repeat(BLOCK, 0)[:depth], np.float32)
