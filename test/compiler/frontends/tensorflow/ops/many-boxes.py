# RUN: %python %s
# RUN: %python %s --target opencl --schedules gpu
"""Suppression whose picks lie in several shortlists, with equal scores across their ends."""

import sys

import numpy as np

from graphs import Graph, integers


def draw_boxes(*shape):
    """Whole numbers keep the overlaps exact. They are so crowded that most boxes are dropped."""
    corner = integers(0, 40, *shape, 2)
    return np.float32(np.concatenate([corner, corner + integers(8, 30, *shape, 2)], -1))


def overlap(a, b):
    shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


def suppress(boxes, scores, limit, per_class):
    """The picks among `[boxes, classes]` scores, as pairs."""
    picks = []
    for place in np.argsort(-scores, axis=None, kind="stable"):
        box, kind = np.unravel_index(place, scores.shape)
        rivals = [boxes[other] for other, its_kind in picks if its_kind == kind]
        is_apart = all(overlap(boxes[box], rival) <= 0.25 for rival in rivals)
        if scores[box, kind] > 2 and len(picks) < limit and len(rivals) < per_class and is_apart:
            picks.append((box, kind))
    return tuple(np.int32(picks).reshape(-1, 2).T)


g = Graph()
boxes, scores = draw_boxes(1500), np.float32(integers(0, 40, 1500))
for limit in (30, 300):
    expected = suppress(boxes, scores[:, None], limit, limit)[0]
    g.expect(g.NonMaxSuppressionV3(g.feed(boxes), g.feed(scores), limit, 0.25, 2.0), expected)
g.check(*sys.argv[1:])

# The first image's best class is full at once, the second has few boxes, and the third none.
g = Graph()
boxes, scores = draw_boxes(3, 400), np.float32(integers(0, 40, 3, 400, 3))
scores[0, :, 1] += 100
scores[1, 9:] = scores[2] = 0
found = g.CombinedNonMaxSuppression(
    g.feed(boxes[:, :, None], "boxes"),
    g.feed(scores, "scores"),
    20,
    50,
    0.25,
    2.0,
    clip_boxes=False,
)
best, kinds = np.zeros((2, 3, 50), np.float32)
for image in range(3):
    box, kind = suppress(boxes[image], scores[image], 50, 20)
    best[image, : len(box)], kinds[image, : len(box)] = scores[image, box, kind], kind
g.expect(found[1], best)
g.expect(found[2], kinds)
g.check(*sys.argv[1:])
g.check("--feed=boxes=?,400,1,4", "--feed=scores=?,400,3", *sys.argv[1:])
