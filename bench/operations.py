"""Single products and convolutions, which libraries of kernels can be compared on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bench.workload import Array

Shape = tuple[int, ...]

FEEDS, RESULT = ("a", "b"), "result"


@dataclass(frozen=True)
class Product:
    rows: int
    depth: int
    columns: int

    @property
    def shapes(self) -> tuple[Shape, Shape, Shape]:
        """Of the operands and the result."""
        return (self.rows, self.depth), (self.depth, self.columns), (self.rows, self.columns)

    def node(self) -> str:
        return 'op: "MatMul"'

    def compute(self, lhs: Array, rhs: Array) -> Array:
        return np.asarray(lhs @ rhs)


@dataclass(frozen=True)
class Convolution:
    """Of square NHWC images with an HWIO filter, padded to keep their size."""

    batch: int
    side: int
    window: int
    channels: int
    filters: int

    @property
    def depth(self) -> int:
        return self.window**2 * self.channels

    @property
    def shapes(self) -> tuple[Shape, Shape, Shape]:
        pixels = self.batch, self.side, self.side
        weights = self.window, self.window, self.channels, self.filters
        return (*pixels, self.channels), weights, (*pixels, self.filters)

    def node(self) -> str:
        return (
            'op: "Conv2D" attr { key: "padding" value { s: "SAME" } } '
            'attr { key: "strides" value { list { i: [1, 1, 1, 1] } } }'
        )

    def compute(self, images: Array, weights: Array) -> Array:
        edge = self.window // 2, self.window // 2
        padded = np.pad(images, [(0, 0), edge, edge, (0, 0)])
        windows = sliding_window_view(padded, self.window, 1)
        windows = sliding_window_view(windows, self.window, 2)
        return np.tensordot(windows, weights, ([4, 5, 3], [0, 1, 2]))


Operation = Product | Convolution


def graph_text(operation: Operation) -> str:
    """A GraphDef that computes `RESULT` from `FEEDS`."""
    dtype = 'attr { key: "dtype" value { type: DT_FLOAT } }'
    feeds = "".join(f'node {{ name: "{name}" op: "Placeholder" {dtype} }}\n' for name in FEEDS)
    inputs = " ".join(f'input: "{name}"' for name in FEEDS)
    return f'{feeds}node {{ name: "{RESULT}" {inputs} {operation.node()} }}\n'


def flops(operation: Operation) -> int:
    return 2 * math.prod(operation.shapes[-1]) * operation.depth


def draw_operands(operation: Operation) -> list[Array]:
    random = np.random.default_rng(0)
    return [random.standard_normal(shape, np.float32) for shape in operation.shapes[:-1]]
