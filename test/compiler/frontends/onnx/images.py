# RUN: %python %s
"""Resizing, sampling, and non-maximum suppression."""

import numpy as np
from numpy.typing import ArrayLike

from graphs import Array
from onnx_formulas import FormulaGraph, check_formulas
from onnx_models import OnnxGraph


def floats(*values: ArrayLike) -> Array:
    return np.array(values, np.float32)


def filtered(x: Array, positions: ArrayLike, width: float = 1, *, is_cubic: bool = False) -> Array:
    """Along the last axis, whose ends repeat."""
    sources = np.arange(-9, x.shape[-1] + 9)
    d = abs(sources - np.reshape(positions, (-1, 1))) / width
    cubic = np.where(d < 1, 1.25 * d**3 - 2.25 * d**2 + 1, -0.75 * (d - 1) * (d - 2) ** 2 * (d < 2))
    weights = cubic if is_cubic else np.maximum(1 - d, 0)
    return np.asarray(x.take(sources, -1, mode="clip") @ (weights.T / weights.sum(1)))


def centres(count: int, scale: float) -> Array:
    return (np.arange(count) + 0.5) / scale - 0.5


def resizing(g: FormulaGraph) -> None:
    x = g.sized("n", 3, 2, "width")
    g.compare(g.Resize(x, None, floats(1, 1, 2, 3)), lambda x: x.repeat(2, 2).repeat(3, 3), x)
    for scale, attributes, formula in [
        (1.5, {"nearest_mode": "ceil"}, lambda x: x[..., [0, 1, 2, 2, 3, 4, 4, 5, 5]]),
        (1.7, {"mode": "linear"}, lambda x: filtered(x, centres(10, 1.7))),
        (2, {"mode": "cubic"}, lambda x: filtered(x, centres(12, 2), is_cubic=True)),
        (0.4, {"mode": "linear", "antialias": 1}, lambda x: filtered(x, centres(2, 0.4), 2.5)),
    ]:
        g.compare(g.Resize(x, None, floats(scale), axes=[3], **attributes), formula, x)
    corners = {"mode": "linear", "coordinate_transformation_mode": "align_corners", "axes": [-1]}
    g.compare(
        g.Resize(x, None, None, [4], **corners), lambda x: filtered(x, np.linspace(0, 5, 4)), x
    )
    g.compare(
        g.Resize(x, None, None, [3], mode="cubic", antialias=1, axes=[3]),
        lambda x: filtered(x, centres(3, 0.5), 2, is_cubic=True),
        x,
    )


def sampling(g: FormulaGraph) -> None:
    x, grid = g.sized(1, 3, "width"), g.sized(1, 5, 1)
    g.compare(
        g.GridSample(x, grid, padding_mode="border"),
        lambda x, grid: filtered(x, 3 * grid + 2.5),
        x,
        grid,
    )
    g.compare(
        g.GridSample(x, grid, mode="cubic"),
        lambda x, grid: filtered(
            np.pad(x, [(0, 0), (0, 0), (20, 20)]), 3 * grid + 22.5, is_cubic=True
        ),
        x,
        grid,
    )
    g.compare(
        g.GridSample(x, grid, padding_mode="reflection", align_corners=1),
        lambda x, grid: filtered(
            np.pad(x, [(0, 0), (0, 0), (20, 20)], "reflect"), 2.5 * grid + 22.5
        ),
        x,
        grid,
    )

    image, identity = g.sized(1, 3, 4, 6), np.eye(2, 3, dtype=g.dtype)[None]
    g.compare(g.GridSample(image, g.AffineGrid(identity, [1, 3, 4, 6])), lambda x: x, image)
    # These bins are two by three whole pixels.
    box, bins = np.array([[0, 0, 6, 4]], g.dtype), (1, 3, 2, 2, 2, 3)
    g.compare(
        g.RoiAlign(image, g.feed(box), [0], output_height=2, output_width=2),
        lambda x: x.reshape(bins).mean((3, 5)),
        image,
    )
    g.compare(
        g.MaxRoiPool(image, np.array([[0, 0, 0, 5, 3]], g.dtype), pooled_shape=[2, 2]),
        lambda x: x.reshape(bins).max((3, 5)),
        image,
    )


check_formulas(resizing, n=2, width=6)
check_formulas(sampling, width=6)

g, reference = OnnxGraph(), ["--target", "reference"]
boxes = g.feed(floats([[0, 0, 2, 2], [0, 0, 2, 3], [5, 5, 6, 6]]))
scores = g.feed(floats([[0.5, 0.9, 0.7], [0.1, 0.1, 0.1], [0.8, 0.3, 0.2]]))
g.expect(
    g.NonMaxSuppression(boxes, scores, [2**62], floats(0.5), floats(0.25)),
    [[0, 0, 1], [0, 0, 2], [0, 2, 0]],
)
g.expect(g.NonMaxSuppression(boxes, scores), np.zeros((0, 3), np.int64))
row = g.feed(floats(10, 20))
crop = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
g.expect(
    g.Resize(row, g.feed(floats(0.5, 1.5)), None, [3], extrapolation_value=7.0, **crop),
    floats(15, 20, 7),
)
g.expect(g.Resize(row, None, g.feed(floats(2))), floats(10, 10, 20, 20))
g.check(*reference)
g.check_error(g.Resize(row, None, floats(-1)), "needs scales that are positive")
g.check_error(g.Resize(row, None, floats(2), [4]), "either scales or sizes")

g = OnnxGraph(9)
g.expect(g.Upsample(g.feed(floats(10, 20)), floats(2), mode="linear"), floats(10, 15, 20, 20))
g.check(*reference)
