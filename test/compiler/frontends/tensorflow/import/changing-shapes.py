# RUN: %python %s
"""Branches that give different shapes, and loops whose values change theirs."""

import numpy as np

from control import branch, loop
from graphs import Graph, shape
from named_sizes import SizedGraph

g = SizedGraph(rows=(0, 6))
x = g.sized_feed("x", "rows", 3)
rows = g.StridedSlice(g.Shape(x), [0], [1], [1], shrink_axis_mask=1)
# The number of rows again, but as data, of which the compiler knows nothing.
count = g.Sum(g.Cast(g.Less(g.Sum(x, 1), 1e9), DstT=np.int32), 0)
total = g.Sum(x, 0, keep_dims=True)


def repeat(trips, body, *initial):
    def step(i, *values):
        return g.Add(i, 1), *body(i, *values)

    return loop(g, lambda i, *_: g.Less(i, trips), step, 0, *initial)[1:]


def join(*parts):
    return g.ConcatV2(*parts, 0, N=len(parts))


def tail(y, start):
    return g.StridedSlice(y, [start], [0], [1], end_mask=1)


def positive(y):
    return g.GatherNd(y, g.Where(g.Greater(y, 0.0)))


def with_totals(x, times):
    return np.concatenate([x, *[x.sum(0, keepdims=True)] * times])


many = g.Greater(count, 2)
doubled = branch(g, many, x, lambda y: join(y, y), lambda y: tail(y, 1))
g.expect_of(doubled, lambda x: np.concatenate([x, x]) if len(x) > 2 else x[1:])
chosen = branch(g, many, x, positive, lambda y: g.Sum(y, 0))
g.expect_of(chosen, lambda x: x[x > 0] if len(x) > 2 else x.sum(0))

# A later conditional uses a value from inside an earlier one, whose size depends on data.
inner = positive(g.Switch(x, many)[1])
first = g.Merge(g.Sum(g.Switch(x, many)[0], [0, 1]), g.Sum(inner, 0))
sides = g.Switch(first, many)
later = g.Merge(g.Reshape(sides[0], [1]), g.Mul(inner, sides[1]))
g.expect_of(later, lambda x: x[x > 0] * x[x > 0].sum() if len(x) > 2 else x.sum()[None])


def append(_, y):
    return [join(y, total)]


thrice = repeat(3, append, x)[0]
g.expect_of(thrice, lambda x: with_totals(x, 3))
g.expect_of(repeat(rows, append, x)[0], lambda x: with_totals(x, len(x)))
g.expect_of(repeat(0, append, total)[0], lambda x: x.sum(0, keepdims=True))
unknown = repeat(count, append, x)[0]
g.expect_of(unknown, lambda x: with_totals(x, len(x)))
g.expect_of(repeat(2, lambda _, y: [g.Neg(tail(y, 1))], x)[0], lambda x: x[2:])
window = repeat(count, lambda _, y: [tail(join(y, total), -4)], x)[0]
g.expect_of(window, lambda x: with_totals(x, len(x))[-4:])
nested = repeat(3, lambda i, y: repeat(i, append, y), x)[0]
g.expect_of(nested, lambda x: with_totals(x, 3))

# The second value only changes from the second iteration on.
lagging = repeat(3, lambda i, y, _: [*append(i, y), y], x, x)[1]
g.expect_of(lagging, lambda x: with_totals(x, 2))


def continue_from_last(i, y):
    def last(y):
        return g.Neg(g.StridedSlice(y, [-1], [0], [1], shrink_axis_mask=1))

    row = branch(g, g.Greater(i, 0), y, last, lambda y: g.Add(g.Sum(y, 0), 1.0))
    return [join(y, g.Reshape(row, [1]))]


signs = repeat(count, continue_from_last, np.zeros(0, np.float32))[0]
g.expect_of(signs, lambda x: np.float32([1, -1] * 3)[: len(x)])

weight = g.Add(g.Sum(g.Square(doubled), [0, 1]), g.Sum(g.Square(thrice), [0, 1]))


def gradient(x):
    of_branch = 4 * x if len(x) > 2 else 2 * x * (np.arange(len(x)) > 0)[:, None]
    return of_branch + 2 * x + 6 * x.sum(0)


g.expect_of("grad:x", gradient)
g.check_at("--grad", weight, "--wrt", "x", rows=[0, 1, 2, 3, 6])

g.feeds["x"] = np.ones((5, 3), np.float32)
g.check_error(unknown, "'Merge", "--max-size", flags=["--max-size", 8])
g.check_error(branch(g, many, x, positive, g.Neg), "agree in type and rank")
g.check_error(repeat(count, lambda _, y: [g.Sum(y, 0)], x)[0], "rank cannot change")
# A counted loop takes the room that it needs.
assert g.run([thrice], "--max-size", 2)[str(thrice)].shape == (8, 3)

# A value that grows keeps its other axes, so the rows of a `?` batch stay independent.
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, 2))
a = g.feeds["x"] = np.arange(74, dtype=np.float32).reshape(37, 2)
g.expect(repeat(2, lambda _, y: [g.ConcatV2(y, g.Neg(x), 1, N=2)], x)[0], np.hstack([a, -a, -a]))
g.check("--feed", "x=?,2")
