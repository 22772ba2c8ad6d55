# RUN: %python %s
"""TensorArray and TensorList."""

import numpy as np

from control import branch, loop
from graphs import Graph, normal

a = normal(4, 3)
g = Graph()
x, four, two = g.feed(a), g.feed(4), g.feed(2)
FLOATS = {"element_dtype": np.float32}


def fill(count, write, start):
    """Calls `write(list, index, row)` in a loop, on the rows of x."""

    def step(i, rows):
        return g.Add(i, 1), write(rows, i, g.GatherV2(x, i, 0))

    return loop(g, lambda i, _: g.Less(i, count), step, 0, start)[1]


def stack(rows, **attributes):
    return g.TensorListStack(rows, -1, **attributes)


# The shape of the elements comes from the first write, even in a branch in a loop.
reserved = g.TensorListReserve(-1, 4, **FLOATS)
g.expect(stack(fill(four, g.TensorListSetItem, reserved)), a)


def write_third(rows, i, row):
    return branch(g, g.Equal(i, 2), rows, lambda r: g.TensorListSetItem(r, i, row), g.Identity)


g.expect(stack(fill(four, write_third, reserved)), a * np.float32([[0], [0], [1], [0]]))

rows = g.TensorListFromTensor(x, [3], **FLOATS)
g.expect(g.TensorListGetItem(rows, two, -1), a[2])
g.expect(g.TensorListGather(rows, g.feed([3, 0]), -1), a[[3, 0]])
g.expect(g.TensorListLength(rows), 4)
g.expect(g.TensorListElementShape(rows, shape_type=np.int32), [3])
g.expect(g.TensorListConcatV2(rows, -1, []), a.ravel())
g.expect(stack(g.TensorListResize(rows, 2)), a[:2])
g.expect(stack(g.TensorListSplit(x, -1, [2, 2], **FLOATS)), a.reshape(2, 2, 3))
g.expect(stack(g.TensorListScatterV2(x, [3, 2, 1, 0], -1, -1, **FLOATS)), a[::-1])
g.expect(stack(g.AddN(rows, g.ZerosLike(rows), rows, N=3)), 2 * a)
g.expect(stack(g.TensorListReserve([2], 3, **FLOATS)), np.zeros((3, 2), np.float32))
popped = g.TensorListPopBack(rows, -1)
g.expect(popped[1], a[3])
g.expect(stack(g.TensorListPushBack(popped, a[0])), a[[0, 1, 2, 0]])

# What was popped is gone when the list grows again, in whatever way.
shorter = g.TensorListPopBack(popped, -1)
gap = a * np.float32([[1], [1], [0], [1]])
g.expect(stack(g.TensorListResize(popped, 4)), a * np.float32([[1], [1], [1], [0]]))
g.expect(stack(g.TensorListResize(shorter, 5)), np.pad(a[:2], [(0, 3), (0, 0)]))
g.expect(stack(g.TensorListSetItem(shorter, 3, a[3], resize_if_index_out_of_bounds=True)), gap)
g.expect(stack(g.TensorListScatterIntoExistingList(shorter, a[3:], [3])), gap)
drained = fill(two, lambda r, i, row: g.TensorListPopBack(r, -1), rows)
g.expect(stack(g.TensorListResize(drained, 3)), np.pad(a[:2], [(0, 1), (0, 0)]))
sevens = g.TensorListPushBack(g.EmptyTensorList([], 2, element_dtype=np.int32), 7)
g.expect(g.TensorListPopBack(g.TensorListResize(sevens, 2), [])[1], 0)
zero = g.TensorListReserve([], 1, element_dtype=np.int32)
sevens = fill(1, lambda r, i, row: g.TensorListPushBack(r, 7), zero)
g.expect(g.TensorListPopBack(g.TensorListPopBack(sevens, []), [])[1], 0)


def push(rows, _, row):
    return g.TensorListPushBack(rows, row)


# A list that grows in a loop has a known length if the loop has a known number of iterations.
empty = g.EmptyTensorList(-1, -1, **FLOATS)
g.expect(stack(fill(4, push, empty)), a)
pushed = fill(four, push, empty)
g.expect(g.TensorListPopBack(pushed, -1)[1], a[3])
g.expect(stack(pushed, num_elements=4), a)
g.expect(stack(pushed), a)

for size, grows in ((4, False), (0, True)):
    array = g.TensorArrayV3(size, dtype=np.float32, dynamic_size=grows)
    flow = fill(4, lambda f, i, row: g.TensorArrayWriteV3(array, i, row, f), array[1])  # noqa: B023
    everything = g.Range(0, g.TensorArraySizeV3(array, flow), 1)
    g.expect(g.TensorArrayGatherV3(array, everything, flow), a)
flow = g.TensorArrayScatterV3(array, [1, 0, 3, 2], x, array[1])
g.expect(g.TensorArrayReadV3(array, two, flow), a[3])
g.check()

g.check_error(g.TensorListGetItem(rows, four, -1, name="get"), "'get'", "not in its list")
g.check_error(g.TensorListPopBack(empty, [3], name="pop")[1], "'pop'", "not in its list")
g.check_error(g.TensorListPopBack(pushed, -1)[1], "room", flags=["--max-iterations", 3])
bounded = fill(four, push, g.EmptyTensorList(-1, 3, **FLOATS))
g.check_error(g.TensorListLength(bounded), "is full")
g.check_error(stack(reserved), "shape of its elements")
g.check_error(stack(g.TensorListSetItem(rows, 0, x)), "float32[4,3] in a list of float32[3]")
g.check_error(g.TensorListConcatV2(rows, -1, np.int64([3, 3, 3, 2])), "all have 3 rows")
g.check_error(stack(x), "needs a list")
