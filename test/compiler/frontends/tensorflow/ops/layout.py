# RUN: %python %s
"""Shapes, layout, slicing, joining and padding."""

import numpy as np

from graphs import Graph, normal

g = Graph()
x = g.feed(a := normal(4, 5, 6))
g.expect(g.Shape(x), [4, 5, 6])
g.expect(g.BroadcastGradientArgs([2, 1, 3], [4, 3])[1], [0])
g.expect(g.Reshape(x, g.Pack(-1, g.Rank(x))), a.reshape(-1, 3))
g.expect(g.Squeeze(g.ExpandDims(g.Transpose(x, [2, 0, 1]), -2)), a.transpose(2, 0, 1))
g.expect(g.Tile(x, [2, 1, 3]), np.tile(a, [2, 1, 3]))

image = g.feed(b := normal(2, 4, 6, 3))
cells = b.reshape(2, 2, 2, 3, 2, 3)
deep = g.SpaceToDepth(image, block_size=2)
g.expect(deep, cells.transpose(0, 1, 3, 2, 4, 5).reshape(2, 2, 3, 12))
g.expect(g.DepthToSpace(deep, block_size=2), b)
batched = g.SpaceToBatchND(image, [2, 2], [[0, 0], [0, 0]])
g.expect(batched, cells.transpose(2, 4, 0, 1, 3, 5).reshape(8, 2, 3, 3))
g.expect(g.BatchToSpace(batched, [[1, 0], [0, 2]], block_size=2), b[:, 1:, :4])

g.expect(g.Slice(x, [1, 0, 2], [2, -1, 3]), a[1:3, :, 2:5])
g.expect(g.Slice(x, g.feed([1, 2, 0]), [2, 2, 6]), a[1:3, 2:4])
spec, masks = ([-1, 0, 1], [0, 0, 99], [-2, 1, 3]), {"end_mask": 1, "ellipsis_mask": 2}
g.expect(part := g.StridedSlice(x, *spec, **masks), a[::-2, ..., 1::3])
spread = np.zeros_like(a)
spread[::-2, ..., 1::3] = a[::-2, ..., 1::3]
g.expect(g.StridedSliceGrad([4, 5, 6], *spec, part, **masks), spread)
g.expect(g.TensorStridedSliceUpdate(x, *spec, 0.0, **masks), a - spread)
g.expect(
    g.StridedSlice(x, [0, -2], [0, 0], [1, 1], new_axis_mask=1, shrink_axis_mask=2), a[None, -2]
)

# A range that starts at run time has a known length if its end is a constant further on.
i = g.feed(1)
begin, end = g.Pack(1, g.Mul(i, 2)), g.Pack(3, g.Mul(g.Add(i, 1), 2))
g.expect(g.StridedSlice(x, begin, end, [1, 1]), a[1:3, 2:4])
g.expect(g.StridedSlice(x, g.Pack(g.Neg(i)), [0], [1], shrink_axis_mask=1), a[-1])

g.expect(g.Split(2, x, num_split=3)[1], a[..., 2:4])
g.expect(g.SplitV(x, [1, -1, 1], -2)[1], a[:, 1:4])
g.expect(g.Unpack(x, axis=1, num=5)[4], a[:, 4])
g.expect(g.Concat(1, x, g.Neg(x)), np.concatenate([a, -a], 1))
g.expect(g.Pack(x, g.Neg(x), axis=-1), np.stack([a, -a], -1))
pairs = [[0, 0], [2, 1], [0, 3]]
g.expect(g.PadV2(x, pairs, 9.0), np.pad(a, pairs, constant_values=9))
for mode in ("reflect", "symmetric"):
    g.expect(g.MirrorPad(x, pairs, mode=mode.upper()), np.pad(a, pairs, mode))
g.expect(g.ReverseV2(x, [0, -1]), a[::-1, :, ::-1])
g.expect(g.Roll(x, g.Pack(-7, i), [1, 2]), np.roll(a, (-7, 1), (1, 2)))
rows = g.feed([[1, 2, 3], [4, 5, 6]])
g.expect(g.ReverseSequence(rows, g.feed([2, 3]), seq_dim=1), [[2, 1, 3], [6, 5, 4]])
g.check()

g.check_error(g.StridedSlice(x, [0], [4], g.Pack(i)), "strides", "compile time")
g.check_error(g.Slice(x, g.Pack(i, 0, 0), [4, 1, 1], name="cut"), "cut", "outside [0, 1)")
