# RUN: %python %s
"""Ops that index each row of a batch by itself take a '?', and Squeeze minds a size that may be 1."""

import numpy as np

from graphs import Graph, integers, normal
from named_sizes import SizedGraph

ROWS = 37
g = Graph()
a, p, ids = normal(ROWS, 5, 2), integers(0, 5, ROWS), integers(0, 6, ROWS, 4)
x, picks, values = g.feed(a, "x"), g.feed(p, "picks"), g.feed(ids, "ids")
batch = g.StridedSlice(g.Shape(x), [0], [1], [1], shrink_axis_mask=1)
pairs = g.Pack(g.Range(0, batch, 1), picks, axis=1)
g.expect(g.GatherNd(x, pairs), a[np.arange(ROWS), p])
doubled = a.copy()
doubled[np.arange(ROWS), p] *= 2
g.expect(g.TensorScatterAdd(x, pairs, g.GatherNd(x, pairs)), doubled)
turned = [np.concatenate([row[:n][::-1], row[n:]]) for row, n in zip(a, p, strict=True)]
g.expect(g.ReverseSequence(x, picks, seq_dim=1), np.stack(turned))
counts = (ids[..., None] == np.arange(5)).sum(1).astype(np.float32)
g.expect(g.DenseBincount(values, 5, np.float32([])), counts)
# As tf.math.bincount spells a minlength that equals its maxlength.
bins = g.Minimum(5, g.Maximum(5, g.AddV2(g.Max(values, [0, 1]), 1)))
g.expect(g.DenseBincount(values, bins, np.float32([]), binary_output=True), np.sign(counts))
# No two boxes overlap, so the best three scores above the threshold stay.
apart = np.float32(2 * np.arange(5)[:, None, None] + [0, 0, 1, 1])
boxes = g.feed(np.broadcast_to(apart, (ROWS, 5, 1, 4)).copy(), "boxes")
found = g.CombinedNonMaxSuppression(boxes, x, 3, 3, 0.5, 0.6)
best = -np.sort(-a.reshape(ROWS, -1))[:, :3]
g.expect(found[1], np.where(best > 0.6, best, np.float32(0)))
g.expect(found[3], (best > 0.6).sum(1).astype(np.int32))
g.check(*(f"--feed={feed}" for feed in ["x=?,5,2", "picks=?", "ids=?,4", "boxes=?,5,1,4"]))

g = SizedGraph(rows=(1, 4))
x = g.sized_feed("x", "rows", 1, 3)
g.expect_of(g.Reshape(g.Neg(g.Squeeze(x)), [-1]), lambda x: -x.ravel())
g.check_at(rows=[1, 4])

flags = ["--feed", "x=rows,1,3", "--size", "rows=1..4"]
for rows in (2, 1):
    g = Graph()
    running = g.Cumsum(g.Squeeze(g.feed(a := normal(rows, 1, 3), "x")), 0)
    g.nodes[0] = g.nodes[0].replace(f"size: {rows} ", "size: -1 ", 1)
    if rows == 1:
        g.check_error(running, "Squeeze", "where rows is 1", flags=flags)
    else:
        g.expect(running, a[:, 0].cumsum(0))
        g.check(*flags)

# A result cannot lose an axis in just one call either.
g = Graph()
squeezed = g.Neg(g.Squeeze(g.feed(normal(1, 1, 3), "x")))
g.nodes[0] = g.nodes[0].replace("size: 1 ", "size: -1 ", 1)
g.check_error(squeezed, "Squeeze", "where rows is 1", flags=flags)

g = Graph()
x = g.feed(np.float32([-1, 2, -3]), "x")
picked = g.GatherV2(x, g.Squeeze(g.Where(g.Greater(x, 0.0), name="positive")), 0)
g.check_error(picked, "where <size from 'positive'> is 1")
