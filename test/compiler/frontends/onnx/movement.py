# RUN: %python %s
"""Ops that rearrange, cut, pad or index tensors."""

from functools import partial

import numpy as np

from graphs import Array, normal
from onnx_formulas import FormulaGraph, check_formulas
from onnx_models import OnnxGraph

REFERENCE = ["--target", "reference"]
LARGEST = 2**63 - 1


def rearranging(g: FormulaGraph) -> None:
    x = g.sized("n", 8, 2, 3)
    g.compare(g.Reshape(x, [0, -1, 0]), lambda x: x.reshape(3, -1, 2), x)
    g.compare(g.Reshape(x, g.feed([0, 4, -1])), lambda x: x.reshape(3, 4, -1), x)
    g.compare(g.Squeeze(g.Unsqueeze(x, [-1, 1]), [1]), lambda x: x[..., None], x)
    g.compare(g.Flatten(g.Transpose(x), axis=-1), lambda x: x.T.reshape(-1, 3), x)
    g.compare(g.Expand(x, [2, 1, 1, 2, 1]), lambda x: [x, x], x)
    g.compare(g.Tile(x, [2, 1, 1, 3]), lambda x: np.tile(x, [2, 1, 1, 3]), x)
    g.compare(g.SpaceToDepth(g.DepthToSpace(x, blocksize=2), blocksize=2), lambda x: x, x)
    g.compare(
        g.DepthToSpace(x, blocksize=2, mode="CRD"),
        lambda x: x.reshape(3, 2, 2, 2, 2, 3).transpose(0, 1, 4, 2, 5, 3).reshape(3, 2, 4, 6),
        x,
    )

    y = g.sized("n", 5)
    g.compare(g.Slice(y, [-2, 1], [LARGEST, -1]), lambda y: y[-2:, 1:-1], y)
    g.compare(g.Slice(y, [-1], [-LARGEST - 1], [0], [-2]), lambda y: y[::-2], y)
    g.compare(g.Slice(y, [-9], [-9], [0], [-1]), lambda y: y[:1], y)
    g.compare(g.Slice(y, g.feed([-4]), g.feed([99]), [1]), lambda y: y[:, 1:], y)
    g.compare(g.Split(y, num_outputs=2, outputs=2)[1], lambda y: y[2:], y)
    g.compare(g.Split(y, [1, 4], axis=-1, outputs=2)[1], lambda y: y[:, 1:], y)
    for mode in ("constant", "edge", "reflect", "wrap"):
        padded = partial(np.pad, pad_width=[(6, 6), (0, 2)], mode=mode)
        g.compare(g.Pad(y, [5, -1, 1, 2], mode=mode), lambda y, f=padded: f(y[:, 1:])[1:-5], y)
    g.compare(g.CenterCropPad(y, [6, 2]), lambda y: np.pad(y[:, 1:3], [(1, 2), (0, 0)]), y)
    g.compare(g.Trilu(y, g.feed(1), upper=0), lambda y: np.tril(y, 1), y)
    images = g.sized(1, 2, "n", 6)
    g.compare(g.Crop(images, border=[1, 0, 2, 1]), lambda x: x[..., :-1, 1:-2], images)
    g.compare(g.Crop(images, border=[3, 1, 0, 0], scale=[1, 2]), lambda x: x[..., 1:2, 3:5], images)
    g.compare(g.DynamicSlice(images, g.feed([1]), [-1], [3]), lambda x: x[..., 1:-1], images)
    flipped = g.ReverseSequence(y, [3, 1, 1, 1, 1])
    g.compare(flipped, lambda y: np.column_stack([y[::-1, 0], y[:, 1:]]), y)


def indexing(g: FormulaGraph) -> None:
    x, updates = g.sized("n", 4, 2), g.sized("n", 2, 1)
    g.compare(g.Gather(x, -1), lambda x: x[-1], x)
    g.compare(g.Gather(x, [[3], [-3]], axis=1), lambda x: x[:, [[3], [1]]], x)
    g.compare(g.Gather(x, g.feed([-1, 0, -1])), lambda x: x[[-1, 0, -1]], x)
    places = np.array([[[0], [-1]], [[2], [2]], [[-3], [0]]])
    fed, rows = g.feed(places, sizes=["n", 2, 1]), np.arange(3)[:, None]
    g.compare(
        g.GatherElements(x, fed, axis=1), lambda x: np.take_along_axis(x[..., :1], places, 1), x
    )
    g.compare(g.GatherND(x, fed, batch_dims=1), lambda x: x[rows, places[..., 0]], x)

    def added(x: Array, updates: Array) -> Array:
        np.add.at(x, (rows, places[..., 0], 0), updates[..., 0])
        return x

    def replaced(x: Array, updates: Array) -> Array:
        x[[-1, 0], [1, -2]] = updates[:2, :, 0]
        return x

    def appended(x: Array, updates: Array) -> Array:
        x[rows, (np.array([[0], [3], [6]]) + [0, 1]) % 4] = updates
        return x

    g.compare(g.ScatterElements(x, fed, updates, axis=1, reduction="add"), added, x, updates)
    pair = g.Reshape(g.Slice(updates, [0], [2]), [2, 2])
    g.compare(g.ScatterND(x, g.feed([[-1, 1], [0, -2]]), pair), replaced, x, updates)
    steps, starts = g.Tile(updates, [1, 1, 2]), g.feed([0, 3, 6], sizes=["n"])
    g.compare(g.TensorScatter(x, steps, starts, mode="circular"), appended, x, updates)
    ids = g.Expand(g.feed([[2], [0], [2]], sizes=["n", 1]), g.Shape(flat := g.Flatten(x)))
    g.compare(g.GatherElements(flat, ids), lambda x: x[[2, 0, 2]].reshape(3, 8), x)
    summed = g.ScatterElements(flat, ids, flat, reduction="add")
    g.compare(summed, lambda x: [[1, 1, 0], [0, 1, 0], [1, 0, 2]] @ x.reshape(3, 8), x)
    g.compare(g.Compress(x, g.feed([False, True, True]), axis=1), lambda x: x[:, 1:3], x)


check_formulas(rearranging, n=3)
check_formulas(indexing, n=3)

g = OnnxGraph()
ids = g.feed([[2, 0], [-1, 2]])
g.expect(g.NonZero(ids), [[0, 1, 1], [0, 0, 1]])
for result, values in enumerate([[-1, 0, 2], [2, 1, 0], [2, 1, 0, 2], [1, 1, 2]]):
    g.expect(g.Unique(ids, outputs=4)[result], values)
g.expect(g.Unique(ids, sorted=0), [2, 0, -1])
g.expect(g.Unique(ids, axis=1), [[0, 2], [2, -1]])
g.expect(g.OneHot(g.feed([-1, 0, 3]), 3.0, [5, 7], axis=0), [[5, 7, 5], [5, 5, 5], [7, 5, 5]])
g.expect(g.EyeLike(ids, k=1, dtype=np.float32), [[0.0, 1], [0, 0]])
g.expect(g.Range(g.feed(5), g.feed(0), g.feed(-2)), [5, 3, 1])
g.expect(g.Range(0, g.feed(-3), 1), np.zeros(0, np.int64))
g.expect(g.Reshape(g.feed(np.zeros((3, 0), "f")), [0, 2], allowzero=1), np.zeros((0, 2), "f"))
g.check(*REFERENCE)

# Before opsets 10 to 13, these were attributes.
g = OnnxGraph(9)
x = g.feed(v := normal(2, 1, 4))
g.expect(g.Slice(x, starts=[1], ends=[9], axes=[2]), v[..., 1:])
g.expect(g.Pad(x, pads=[0, 0, 1, 0, 0, 0], value=2.0), np.insert(v, 0, 2, 2))
g.expect(g.Split(x, split=[3, 1], axis=2, outputs=2), v[..., :3])
g.expect(g.Unsqueeze(g.Squeeze(x), axes=[0]), v.reshape(1, 2, 4))
g.check(*REFERENCE)

g = OnnxGraph()
x = g.feed(normal(2, 3))
for result, message in [
    (g.Gather(x, g.feed([-3])), "an index outside an axis of size 2"),
    (g.Gather(x, 3, axis=1), "has the index 3"),
    (g.GatherND(x, g.feed([[0, -4]])), "an index outside [2,3]"),
    (g.GatherElements(x, [[0, 0, 0, 0]]), "cannot index [2,3] by [1,4]"),
    (g.ScatterElements(x, g.feed([[2]]), [[1.0]]), "an index outside"),
    (g.TensorScatter(x, x, g.feed([0, 1]), axis=1), "writes outside its cache"),
    (g.Reshape(x, [-1, -1]), "cannot reshape"),
    (g.Unsqueeze(x, [0, -4]), "an axis twice"),
    (g.Slice(x, [0], [1], [0], [0]), "a stride of zero"),
    (g.Split(x, axis=1, outputs=2), "into 2 equal parts"),
    (g.Pad(x, [1, 1]), "two pads for each of 2 axes"),
    (g.Expand(x, [2, 2]), "cannot broadcast"),
]:
    g.check_error(result, result.node, message, flags=REFERENCE)
