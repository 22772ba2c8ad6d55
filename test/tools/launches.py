# RUN: %python %s
"""`ingot launches`, and by its report that long sums are spread out and loops are not waited for."""

import json
from pathlib import Path

import numpy as np

from control import loop
from files import enter_scratch_folder, ingot
from graphs import Graph, Tensor, normal, shape

enter_scratch_folder()


def steps_of(g: Graph, fetch: Tensor, *flags: object) -> list[dict]:
    report = ingot("launches", g.save(Path()), "--fetch", fetch, "--json", *flags).stdout
    (function,) = json.loads(report)["functions"]
    return function["steps"]


def feed(*sizes: int, dtype: type = np.float32) -> Tensor:
    return g.Placeholder(dtype=dtype, shape=shape(*sizes))


def attention(queries: int, keys: int) -> Tensor:
    scores = g.BatchMatMulV2(feed(4, queries, 64), feed(4, keys, 64), adj_y=True)
    return g.BatchMatMulV2(g.Softmax(scores), feed(4, keys, 64))


g = Graph()
image, seed = feed(32, 224, 224, 3), feed(32, 112, 112, 32)
for result in (
    g.Conv2DBackpropFilter(image, [3, 3, 3, 32], seed, strides=[1, 2, 2, 1], padding="SAME"),
    g.Sum(feed(32, 56, 56, 128), [0, 1, 2]),
    g.UnsortedSegmentSum(feed(65536, 256), feed(65536, dtype=np.int32), 100),
    g.Cumsum(feed(1 << 24), 0),
    g.TopKV2(feed(1, 1 << 20), 10)[1],
    g.MatMul(feed(1, 8192), feed(8192, 1024)),
    attention(128, 128),
    attention(1, 32768),
):
    launches = [step for step in steps_of(g, result) if step["kind"] == "launch"]
    assert len(launches) > 1 and max(each["chain"] for each in launches) <= 4096, launches
    assert max(launches, key=lambda each: each["operations"])["items"] >= 16384, launches

# A recurrent cell that keeps each step's state: a product, the gates, and the write.
g = Graph()
frames = g.TensorListFromTensor(feed(100, 8, 32), [8, 32], element_dtype=np.float32)
empty = g.TensorListReserve([8, 16], 100, element_dtype=np.float32)
inward, onward = normal(32, 32), normal(16, 32)


def step(i: Tensor, state: Tensor, states: Tensor) -> list[Tensor]:
    frame = g.TensorListGetItem(frames, i, [8, 32], element_dtype=np.float32)
    gates = g.Add(g.MatMul(frame, inward), g.MatMul(state, onward))
    halves = g.Split(1, gates, num_split=2)
    state = g.Mul(g.Sigmoid(halves[0]), g.Tanh(halves[1]))
    return [g.Add(i, 1), state, g.TensorListSetItem(states, i, state)]


states = loop(g, lambda i, *_: g.Less(i, 100), step, 0, feed(8, 16), empty)[2]
steps = steps_of(g, g.TensorListStack(states, [8, 16], element_dtype=np.float32))
assert [each["loops"] for each in steps if each["kind"] == "wait"] == [0], steps
repeated = [each for each in steps if each["loops"]]
assert len(repeated) == 3 and all(each["items"] > 1 for each in repeated), steps

# Sizes are at their highest, or as given.
g = Graph()
y = g.Neg(g.Placeholder(name="x", dtype=np.float32), name="y")
sized = "--feed", "x=n", "--size", "n=1..640"
assert steps_of(g, y, *sized)[0]["items"] == 640
assert steps_of(g, y, *sized, "--at", "n=100")[0]["items"] == 128
table = ingot("launches", "model.pbtxt", *sized).stdout.splitlines()
assert table[2].split() == ["640", "640", "1", "k0", "y"], table
assert table[-1] == "launches 1, copies 0, waits 1", table
assert "640" in ingot("launches", "model.pbtxt", *sized, "--at", "n=641", status=1).stderr
assert "GPUs" in ingot("launches", "model.pbtxt", *sized, "--target", "cpu", status=2).stderr
