# RUN: %python %s
# RUN: env INGOT_TEST_FLAGS="--target opencl" %python %s
"""With --state, a result becomes a feed of the next call."""

import re
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, refused, run, write
from graphs import Graph, normal
from instances import Instance

enter_scratch_folder()


def placeholders(g, *names):
    return [g.Placeholder(name=name, dtype=np.float32) for name in names]


def save(g):
    return write("model.pbtxt", g.text())


def softmax(z):
    return np.exp(z) / np.exp(z).sum(-1, keepdims=True)


def attend(g, query, keys, values, name=None):
    return g.BatchMatMulV2(g.Softmax(g.BatchMatMulV2(query, keys, adj_y=True)), values, name=name)


def attention(query, keys, values):
    return softmax(query @ keys.swapaxes(-1, -2)) @ values


# State of a fixed shape starts as zeros. One piece takes what the other was.
g = Graph()
x, h, before = placeholders(g, "x", "in_h", "in_before")
w = normal(5, 5)
g.Tanh(g.AddV2(x, g.MatMul(h, w)), name="out_h")
g.Identity(h, name="out_before")
g.Sub(h, before, name="change")
flags = "--feed x=2,5 --feed in_h=2,5 --feed in_before=2,5 --state in_*=out_*"
cell = Instance(save(g), flags)
for _ in range(2):
    now = earlier = np.zeros((2, 5))
    for a in normal(4, 2, 5):
        cell.expect("run", a, gives=now - earlier)
        now, earlier = np.tanh(a + now @ w), now
    cell.call("reset")

# A cache grows up to its capacity. A call that would pass that changes nothing.
g = Graph()
new, keys, values = placeholders(g, "new", "past_k", "past_v")
keys = g.ConcatV2(keys, new, 1, name="present_k")
attend(g, new, keys, g.ConcatV2(values, g.Tanh(new), 1, name="present_v"), name="y")
CACHE = (
    "--feed new=2,length,8 --feed past_k=2,past,8 --feed past_v=2,past,8 "
    "--size past=0..20 --size length=1..9 --state past_*=present_*"
)
decoder = Instance(save(g), CACHE)
for lengths in ((9, 1, 1, 4, 9, 5, 1), (1, 2)):
    seen = np.zeros((2, 0, 8))
    for length in lengths:
        a = normal(2, length, 8)
        if seen.shape[1] + length > 20:
            message = decoder.attempt("run", length, a, np.empty_like(a))
            assert "capacity of 20" in message and "--size past=" in message, message
            continue
        seen = np.concatenate([seen, a], 1)
        decoder.expect("run", length, a, gives=attention(a, seen, np.tanh(seen)))
    decoder.call("reset")
header = Path(f"{decoder.name}.h").read_text()
assert not re.search(r"int64_t past|\*past_k|\*present_k", header), header

# The interpreter keeps state too, and a gradient passes the append.
results = run("model.pbtxt", *CACHE.split(), "--grad=present_v", "--wrt=new", "--fetch=y", new=a)
np.testing.assert_allclose(results["y"], attention(a, a, np.tanh(a)), rtol=1e-4, atol=1e-5)
np.testing.assert_allclose(results["grad:new"], 1 - np.tanh(a) ** 2, rtol=1e-4, atol=1e-5)

# Keys and values in one tensor, with the keys transposed while they grow, and a batch.
g = Graph()
new, past = placeholders(g, "new", "past")
halves = g.Unpack(past, num=2, axis=0)
swap = [0, 2, 1]
keys = g.Transpose(g.ConcatV2(g.Transpose(halves[0], swap), g.Transpose(new, swap), 2), swap)
values = g.ConcatV2(halves[1], g.Tanh(new), 1)
g.Pack(keys, values, axis=0, name="present")
attend(g, new, keys, values, name="y")
flags = "--feed new=n,length,8 --feed past=2,n,past,8 --state past=present"
decoder = Instance(save(g), flags + " --size n=1..3 --size length=1..4 --size past=1..9")
for n in (2, 3):
    seen = np.zeros((n, 0, 8))
    for length in (4, 1, 3):
        a = normal(n, length, 8)
        seen = np.concatenate([seen, a], 1)
        decoder.expect("run", n, length, a, gives=attention(a, seen, np.tanh(seen)))
    assert "the size 'n'" in decoder.attempt("run", 1, 1, a, np.empty_like(a))
    decoder.call("reset")

# A window slides, and its rows change places, as in a beam search. The result's shape is given back.
g = Graph()
new, old = placeholders(g, "new", "old")
joined = g.ConcatV2(g.GatherV2(old, [1, 0], 0), new, 1)
g.StridedSlice(joined, [0, -6], [0, 0], [1, 1], begin_mask=1, end_mask=3, name="kept")
g.Neg(joined, name="y")
flags = "--feed new=2,length --feed old=2,past --size length=0..4 --size past=0..6"
window = Instance(save(g), flags + " --state old=kept --fetch y")
seen = np.zeros((2, 0), np.float32)
for length in (0, 3, 2, 4, 0, 1):
    a, y, sizes = normal(2, length), np.zeros(20, np.float32), np.zeros(2, np.int64)
    window.call("run", length, a, y, sizes)
    seen = np.concatenate([seen[::-1], a], 1)
    np.testing.assert_array_equal(y[: sizes.prod()].reshape(sizes), -seen, strict=True)
    seen = seen[:, -6:]

# A call that fails after it has changed some state leaves the instance to be reset.
g = Graph()
x, total, found = placeholders(g, "x", "in_total", "in_found")
sums = g.AddV2(total, x, name="out_total")
picked = g.GatherNd(x, g.Where(g.Greater(g.Cumsum(sums, 0), 0.0)))
g.Sum(g.ConcatV2(found, picked, 0, name="out_found"), 0, name="y")
flags = "--feed x=3 --feed in_total=3 --feed in_found=n --size n=0..4 --state in_*=out_*"
collector = Instance(save(g), flags)
for _ in range(2):
    a, y = np.float32([1, 2, 3]), np.empty((), np.float32)
    collector.expect("run", a, gives=np.asarray(6))
    collector.expect("run", np.float32([-2, -2, 1]), gives=np.asarray(7))
    assert "capacity of 4" in collector.attempt("run", a, y)
    assert "reset that first" in collector.attempt("run", -9 * a, y)
    collector.call("reset")

# The same in place, with no growth to hide behind.
g = Graph()
x, old = placeholders(g, "x", "old")
g.ConcatV2(g.ReverseV2(old, [0]), x, 0, name="longer")
g.Sum(g.Mul(old, g.Cumsum(g.OnesLike(old), 0)), 0, name="y")
mirror = Instance(save(g), "--feed x=40 --feed old=n --size n=0..200 --state old=longer --fetch y")
seen = np.zeros(0)
for a in normal(5, 40) / 40:
    mirror.expect("run", a, gives=np.asarray(seen @ np.arange(1, len(seen) + 1)))
    seen = np.concatenate([seen[::-1], a])


def refuse(flags, *texts):
    refused("model.pbtxt", *texts, flags=("--fetch=y", *flags.split()))


refuse("--feed x=2 --feed old=8 --state old=longer", "is float32[10]", "--feed old=past --size")
refuse("--feed x=2 --feed old=n --size n=0..9 --state old=old", "'n' never grows")
refuse("--feed x=2 --feed old=? --state old=longer", "'?'")
refuse("--feed x=2 --feed old=2 --state x=y", "nothing that is fetched needs 'x'")
refuse("--feed old=2 --state q*=y*", "no input matches 'q*'")
refuse("--feed x=n --feed old=n --size n=1..9 --state old=longer", "must start at zero")
refuse("--feed x=2 --feed old=2 --state old=x --state old=old", "two results")
np.save("old.npy", normal(2))
for text in ("old=longer", "o*=longer*"):
    flags = ("--state", text, "--input=old=old.npy")
    assert "starts as zeros" in ingot("run", "model.pbtxt", *flags, status=2).stderr
for text in ("old", "old=", "o*=longer", "**=**"):
    assert "--state" in ingot("run", "model.pbtxt", "--state", text, status=2).stderr
