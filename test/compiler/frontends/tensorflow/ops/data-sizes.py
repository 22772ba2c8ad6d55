# RUN: %python %s
"""Sizes that depend on data: their room, their errors, and inputs too large for quadratic work."""

import tempfile
from pathlib import Path

import numpy as np

from graphs import Graph, integers, normal
from libraries import compile_graph

g = Graph()
x, two, back = g.feed(normal(3, 4)), g.feed(2), g.feed(-2)
entries, values = g.feed(np.int64([[0, 1], [3, 0]])), g.feed(normal(2))
window = g.Pack(back), g.Pack(g.AddV2(back, 2)), [1]
for node, text in [
    (g.Range(0, g.feed(1025), 1), "raise --max-size"),
    (g.Range(0, back, 1), "needs a delta that leads"),
    (g.Fill(g.Pack(back), 1.0), "negative size"),
    (g.Reshape(x, g.Pack(two, 5)), "cannot reshape"),
    (g.Slice(x, [2, 0], g.Pack(two, 1)), "does not fit in an axis of size 3"),
    (g.StridedSlice(x, *window), "only one of its ends"),
    (g.SplitV(x, g.Pack(two, two), 0), "cannot split"),
    (g.TopKV2(x, g.feed(5)), "needs a k from 0 to 4"),
    (g.DynamicPartition(x, g.feed([0, 2, 1]), num_partitions=2), "a partition outside [0, 2)"),
    (g.SegmentSum(x, g.feed([1, 0, 1])), "ids that ascend"),
    (g.SparseFillEmptyRows(entries, values, np.int64([3, 2]), 0.0), "outside [0, 3)"),
    (g.RaggedTensorToSparse(g.feed(np.int64([0, 3, 2])), values), "row splits that ascend"),
    (g.NonMaxSuppressionV2(x, normal(3), 2, g.feed(1.5)), "iou_threshold in [0, 1]"),
]:
    g.check_error(node, node.node, text)

# An operand that limits a size gives it its room, whatever --max-size is.
g = Graph()
x, count = g.feed(a := normal(3000)), g.feed(2500)
g.expect(g.StridedSlice(x, [0], g.Pack(count), [1]), a[:2500])
g.expect(g.Reshape(x, g.feed([-1, 2])), a.reshape(-1, 2))
g.expect(g.TopKV2(x, count), -np.sort(-a)[:2500])
g.expect(g.SegmentSum(x, g.feed(np.arange(3000, dtype=np.int32))), a)
g.expect(g.Range(0, g.Minimum(count, 2600), 1), np.arange(2500, dtype=np.int32))
g.check("--max-size", 4)

# Two counts of one mask are one size, so their difference is a fixed one.
g = Graph()
mask = g.Greater(x := g.feed(normal(9), name="x"), 0.0)
first, second = (g.Where(g.Reshape(mask, [-1])) for _ in range(2))
g.Fill(g.Sub(g.Shape(first), g.Shape(second)), 1.0, name="empty")
with tempfile.TemporaryDirectory() as folder:
    compile_graph(g, Path(folder), "twice", "--fetch", "empty")
    assert "float32[0,0]" in (Path(folder) / "twice.h").read_text()

g = Graph()
ids = integers(0, 150_000, 200_000)
found = g.UniqueWithCounts(g.feed(ids))
_, firsts, inverse, counts = np.unique(ids, True, True, True)
order = np.argsort(firsts)
g.expect(found[0], ids[firsts[order]])
g.expect(found[1], np.argsort(order)[inverse].astype(np.int32))
g.expect(found[2], counts[order].astype(np.int32))
# Equal boxes at each of 40 places, of which the best at each place stays.
place, scores = ids % 40, np.random.default_rng(0).permutation(ids.size).astype(np.float32)
boxes = (2 * place[:, None] + [0, 0, 1, 1]).astype(np.float32)
best = [np.argmax(np.where(place == each, scores, -1)) for each in range(40)]
picks = g.NonMaxSuppressionV2(g.feed(boxes), g.feed(scores), ids.size, 0.5)
g.expect(picks, np.int32(sorted(best, key=lambda index: -scores[index])))
g.check()
