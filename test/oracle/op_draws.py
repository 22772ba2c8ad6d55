"""What the kinds of case that `random_ops.py` draws are made from.

A kind is a function that builds a few ops and returns their results.
"""

import numpy as np
import tensorflow as tf

ops = tf.raw_ops
KINDS = []
FLOATS = ["float32"] * 4 + ["float64", "float16"]
NUMBERS = [*FLOATS, "int32", "int32", "int64", "int8", "uint8", "int16"]


def kind(function):
    KINDS.append(function)
    return function


class Draw:
    """Random choices, and the feeds that they made."""

    def __init__(self, rng):
        self.rng = rng
        self.feeds = {}
        # The same results by ops that TensorFlow can run on a CPU, if it cannot run the case's own.
        self.twin = None
        self.differentiable = True
        self.tolerance = 0

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def flag(self):
        return bool(self.int(0, 1))

    def pick(self, options):
        options = options.split() if isinstance(options, str) else options
        return options[self.int(0, len(options) - 1)]

    def op(self, names):
        return getattr(ops, self.pick(names))

    def shape(self, least=0, most=4, empty=False):
        """Small sizes, with one that straddles a vector's width and now and then an empty one."""
        sizes = self.ints(self.int(least, most), 1, 5)
        if sizes and self.flag():
            sizes[self.int(0, len(sizes) - 1)] = self.pick([8, 15, 16, 17, 33, 67])
        if sizes and empty and self.int(0, 9) == 0:
            sizes[self.int(0, len(sizes) - 1)] = 0
        return sizes

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def partner(self, shape):
        """A shape that broadcasts to `shape`."""
        return [self.pick([n, n, 1]) for n in shape[self.pick([0, self.int(0, len(shape))]) :]]

    def feed(self, value, dtype=None):
        value = np.asarray(value, dtype)
        tensor = tf.compat.v1.placeholder(value.dtype, value.shape, name="x")
        self.feeds[tensor] = value
        return tensor

    def either(self, value, dtype="int32"):
        """A constant or a feed."""
        return self.feed(value, dtype) if self.flag() else tf.constant(np.asarray(value, dtype))

    def tensor(self, shape, dtype="float32", low=None, high=None):
        if dtype == "bool":
            return self.feed(self.rng.integers(0, 2, shape), dtype)
        if "int" in dtype:
            return self.feed(
                self.rng.integers(low or (0 if "u" in dtype else -9), 10, shape), dtype
            )
        if low is None:
            return self.feed(self.rng.standard_normal(shape), dtype)
        return self.feed(self.rng.uniform(low, high, shape), dtype)

    def weights(self, shape, dtype="float32"):
        return self.either(self.rng.standard_normal(shape), dtype)

    def indices(self, shape, limit):
        return self.either(self.rng.integers(0, limit, shape), self.pick("int32 int64"))

    def complex(self, shape):
        return tf.complex(self.tensor(shape), self.tensor(shape))

    def in_any_format(self, build, x):
        """Calls `build(x, format, arrange)`, where `arrange` lays out per-axis attributes."""
        rank = x.shape.rank
        letters = "DHW"[5 - rank :]
        plain = build(x, f"N{letters}C", lambda space, rest=1: [rest, *space, rest])
        if self.int(0, 2):
            return plain
        self.twin = plain
        x = tf.transpose(x, [0, rank - 1, *range(1, rank - 1)])
        y = build(x, f"NC{letters}", lambda space, rest=1: [rest, rest, *space])
        return tf.transpose(y, [0, *range(2, rank), 1])
