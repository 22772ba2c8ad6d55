# RUN: %python %s
"""Lists whose length, or the shape of whose elements, is known only at run time."""

import numpy as np

from control import branch, loop
from named_sizes import SizedGraph

g = SizedGraph(rows=(0, 6), columns=(1, 5))
x = g.sized_feed("x", "rows", "columns")
rows = g.StridedSlice(g.Shape(x), [0], [1], [1], shrink_axis_mask=1)
# The number of rows again, but as data, of which the compiler knows nothing.
count = g.Sum(g.Cast(g.Less(g.Sum(x, 1), 1e9), DstT=np.int32), 0)
FLOATS = {"element_dtype": np.float32}
source = g.TensorListFromTensor(x, -1, **FLOATS)
empty = g.EmptyTensorList(-1, -1, **FLOATS)


def fill(trips, write, start):
    """Calls `write(list, index, row)` in a loop, on the rows of x."""

    def step(i, items):
        return g.Add(i, 1), write(items, i, g.TensorListGetItem(source, i, -1))

    return loop(g, lambda i, _: g.Less(i, trips), step, 0, start)[1]


def stack(items):
    return g.TensorListStack(items, -1)


def push(items, _, row):
    return g.TensorListPushBack(items, row)


def positive(row):
    return g.GatherNd(row, g.Where(g.Greater(row, 0.0)))


for trips in (rows, count):
    reserved = g.TensorListReserve(-1, trips, **FLOATS)
    g.expect_of(stack(fill(trips, g.TensorListSetItem, reserved)), lambda x: x)
    g.expect_of(stack(fill(trips, push, empty)), lambda x: x)


def push_some(items, _, row):
    is_kept = g.Greater(g.Sum(row, 0), 0.0)
    return branch(g, is_kept, items, lambda r: g.TensorListPushBack(r, row), g.Identity)


g.expect_of(stack(fill(rows, push_some, empty)), lambda x: x[x.sum(1) > 0])
longer = branch(g, g.Greater(count, 2), source, lambda r: push(r, 0, g.Sum(x, 0)), g.Identity)
g.expect_of(stack(longer), lambda x: np.vstack([x, x.sum(0)]) if len(x) > 2 else x)

# Elements of different sizes.
array = g.TensorArrayV3(0, dtype=np.float32, dynamic_size=True)
flow = fill(count, lambda f, i, row: g.TensorArrayWriteV3(array, i, positive(row), f), array[1])
joined = g.TensorArrayConcatV3(array, flow)
g.expect_of(joined, lambda x: x[x > 0])
g.expect_of(joined[1], lambda x: (x > 0).sum(1))
pair = g.TensorListPushBack(g.TensorListPushBack(empty, x), g.Sum(x, 0, keep_dims=True))
g.expect_of(g.TensorListConcatV2(pair, -1, []), lambda x: np.vstack([x, x.sum(0)]))
g.expect_of(g.TensorListGetItem(g.AddN(pair, pair, N=2), 0, -1), lambda x: 2 * x)
half = g.FloorDiv(count, 2)
halves = g.TensorListSplit(x, -1, g.Pack(half, g.Sub(count, half), N=2), **FLOATS)
g.expect_of(g.TensorListGetItem(halves, 1, -1), lambda x: x[len(x) // 2 :])

# As in TensorFlow's gradient of a loop, a shape that was pushed is still a formula when popped.
shapes = g.EmptyTensorList(-1, -1, element_dtype=np.int32)
shapes = fill(3, lambda r, i, _: g.TensorListPushBack(r, g.Shape(x)), shapes)
ones = g.Fill(g.TensorListPopBack(shapes, -1)[1], 1.0)

g.expect_of("grad:x", lambda x: 2 * x * (x > 0))
g.check_at("--grad", g.Square(joined), "--wrt", "x", rows=[0, 1, 4, 6], columns=[2, 1, 3, 5])

g.oracles = {str(ones): lambda x: np.ones_like(x)}
g.check_at("--max-size", 1, rows=[3, 6], columns=[4, 5])
g.feeds["x"] = np.ones((5, 3), np.float32)
g.check_error(stack(pair), "all have the same shape")
