# RUN: %python %s
"""--calibrate: the ranges, the report, each command that takes it, and data that cannot serve."""

import json
import re
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, write
from graphs import Graph, normal
from instances import Instance
from onnx_models import OnnxGraph
from rounding import round_input, round_weights

enter_scratch_folder()


def relative(found, exact):
    return np.sqrt(np.square(found - exact).sum() / np.square(exact).sum())


def percent(report, pattern):
    return float(re.search(pattern.replace("#", r"([\d.e-]+)%"), report)[1]) / 100


# The outliers of `second` meet only zeros, and so leave its other weights few levels.
x, w, v = normal(64, 32), normal(32, 24), normal(24, 8)
w[:, 0], v[0] = 0, 40
g = Graph()
g.MatMul(g.Relu(g.MatMul(g.feed(x[:1], "x"), w, name="first")), v, name="second")
model = write("model.pbtxt", g.text())
np.savez("data.npz", x=x)
compiling = ["compile", model, "--fetch=second", "--calibrate=data.npz"]

report = ingot(*compiling, "--quantize=int8-weights").stderr
hidden = np.maximum(x @ round_weights("int8-weights", w), 0)
exact, found = np.maximum(x @ w, 0) @ v, hidden @ round_weights("int8-weights", v)
assert "int8-weights against float32, on 64 examples" in report
for pattern, wanted in [
    ("second: error #", relative(found, exact)),
    ("same argmax in #", np.mean(found.argmax(1) == exact.argmax(1))),
    ("result:\n +#  second\n", relative(found, hidden @ v)),
    ("#  first\n", relative(x @ round_weights("int8-weights", w), x @ w)),
]:
    np.testing.assert_allclose(percent(report, pattern), wanted, 0.05, err_msg=report)
largest = float(re.search(r"largest difference ([\d.]+)", report)[1])
np.testing.assert_allclose(largest, abs(found - exact).max(), 0.01)
advice = re.search(r"add (--keep-float second)\n", report)[1].split()
report = ingot(*compiling, "--quantize=int8-weights", *advice).stderr
np.testing.assert_allclose(percent(report, "second: error #"), relative(hidden @ v, exact), 0.05)

# Pixels from 0 to 4 get steps of 4/255, whatever a call brings. Greater values are clipped.
pixels = np.float32(np.random.default_rng(0).integers(0, 256, (64, 32)) * 4 / 255)
np.savez("pixels.npz", x=pixels)
np.save("pixels.npy", pixels)
header = ",".join(f"p{index}" for index in range(32))
np.savetxt("pixels.csv", np.c_[pixels, x[:, 0]], delimiter=",", header=f"{header},y", comments="")
step, fresh = np.float32(4 / 255), 2 * x[:5]
wanted = np.clip(np.rint(fresh / step), 0, 255) * step @ round_weights("int8", w)
g.feeds["x"] = fresh
g.expect("first", wanted)
int8 = ["--feed=x=n,32", "--size=n=1..5", "--quantize=int8"]
for flags in [
    ["--calibrate=pixels.npz"],
    ["--calibrate=x=pixels.npy", "--target=reference"],
    ["--calibrate=pixels.csv", "--labels=y", "--target=opencl"],
    ["--calibrate=pixels.csv", "--column=x=p*", "--exact"],
]:
    assert "1 of 1 layers have a calibrated range" in g.check(*int8, *flags)
# The columns that a model was trained on are found by their names.
layout = {"version": 1, "feeds": {"x": header.split(",")}, "labels": ["y"], "classes": []}
write("model.pbtxt.columns.json", json.dumps(layout))
backwards = ",".join(["y", *reversed(header.split(","))])
table = np.c_[pixels, x[:, 0]][:, ::-1]
np.savetxt("backwards.csv", table, delimiter=",", header=backwards, comments="")
reports = [
    ingot("compile", model, "--fetch=first", "--quantize=int8", "--calibrate", file).stderr
    for file in ("pixels.npz", "backwards.csv")
]
assert reports[0] in reports[1], reports
flags = ["--fetch=first", "--quantize=int8", "--calibrate=pixels.npz"]
for rows in "?,32", "n,32 --size n=1..5":
    Instance(model, f"--feed x={rows} {' '.join(flags)}").expect("run", 5, fresh, gives=wanted)
done = ingot("bench", model, *flags, "--milliseconds=1", "--json")
assert "int8 against float32" in done.stderr
assert json.loads(done.stdout)["weight_bytes"] < w.nbytes / 2
np.savez("scored.npz", x=fresh, labels=wanted)
done = ingot("evaluate", model, *flags, "--data=scored.npz", "--loss=mse", "--json")
assert json.loads(done.stdout)["mean_absolute_error"] < 1e-4

# One range cannot serve rows of very different sizes, so each call scales them.
np.savez("spiky.npz", x=x * np.float32([1000] + 63 * [1])[:, None])
g.expect("first", round_input("int8", fresh) @ round_weights("int8", w))
assert "0 of 1 layers have" in g.check(*int8, "--calibrate=spiky.npz")

# Convolutions through a pool and a residual sum; a loop; state that fills up.
g = OnnxGraph()
images = abs(normal(24, 4, 12, 12))
image, past = g.feed(images[:1], "image"), g.feed(np.float32([]), "past", ["seen"])
pooled = g.Relu(g.Conv(image, normal(16, 4, 3, 3) / 6))
pooled = g.MaxPool(pooled, kernel_shape=[2, 2], strides=[2, 2])
inner = g.Relu(g.Conv(pooled, normal(16, 1, 3, 3) / 3, group=16, pads=[1] * 4))
features = g.Flatten(g.Add(g.Conv(inner, normal(16, 16, 1, 1) / 4), pooled))
cell = g.constant(normal(32, 32) / 6)
body = g.subgraph(lambda _, more, carried: [more, g.Tanh(g.MatMul(carried, cell))], 3)
y = g.Loop(3, True, g.MatMul(features, normal(400, 32) / 20), body=body, name="y")
g.output(y, g.Concat(past, g.Reshape(y, [-1]), axis=0, name="present"))
np.savez("images.npz", image=images)
flags = "--state past=present --size seen=0..128"
floats = Instance(path := g.save(Path()), flags)
flags += " --quantize int8 --calibrate images.npz"
report, integers = ingot("compile", path, *flags.split()).stderr, Instance(path, flags)
assert "5 of 5 layers have" in report, report
results = np.zeros((2, 24, 32), np.float32)
for instance, rows in zip((floats, integers), results, strict=True):
    for one, row in zip(images, rows, strict=True):
        instance.call("reset")
        instance.call("run", one, row)
assert 0.002 < relative(results[1], results[0]) < 0.05
np.testing.assert_allclose(percent(report, "y: error #"), relative(results[1], results[0]), 0.05)

holed = x.copy()
holed[3, 7] = np.nan
before = Path("libmodel.a").read_bytes()
for arrays, message in [
    ({"x": holed}, "is not a finite number"),
    ({"x": 0 * x}, "every value is zero"),
    ({"x": x[:1]}, "one example cannot show the ranges"),
    ({"x": x[:0]}, "needs a row for each example"),
    ({"x": x[:, :30]}, "has the shape [1,32], but its data is [64,30]"),
    ({"a": x, "b": x}, "there is no array for the feed 'x'"),
]:
    np.savez("bad.npz", **arrays)
    text = ingot("compile", model, "--quantize=int8", "--calibrate=bad.npz", status=1).stderr
    assert "bad.npz: error: " in text, text
    assert message in text, text
for file in "absent.npz", write("broken.npz", Path("data.npz").read_bytes()[:500]):
    text = ingot("compile", model, "--quantize=int8", "--calibrate", file, status=1).stderr
    assert f"{file}: error: " in text, text
assert Path("libmodel.a").read_bytes() == before
assert "requires --quantize" in ingot(*compiling, status=2).stderr
assert "once it is trained" in ingot(*compiling, "--quantize=int8", "--loss=mse", status=2).stderr
