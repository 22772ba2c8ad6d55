# RUN: %python %s
"""Compiling, saving and loading from Python; state, variables and training."""

import warnings
from pathlib import Path

import numpy as np

import ingot
from files import enter_scratch_folder, same, write
from graphs import Graph, normal
from package import raises

enter_scratch_folder()
x, w = normal(6, 4), normal(4, 2)
g = Graph()
product = g.MatMul(g.feed(x[:1], name="x"), g.constant(w, name="w"), name="product")
g.Mul(product, g.Placeholder(name="gain", dtype=np.float32), name="y")
past, new = (g.Placeholder(name=name, dtype=np.float32) for name in ("past", "new"))
g.Identity(g.ConcatV2(past, new, 0, name="present"), name="all")
path = Path(write("model.pbtxt", g.text()))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)


def scaled(gain, **flags):
    return ingot.compile(path, feeds={"x": (None, 4)}, constants={"gain": gain}, fetch="y", **flags)


model = scaled(np.float32([2, 3]), exact=True, no_fusion=False, cpus=None)
close(model(x)["y"], x @ w * [2, 3])
assert model(x[:0])["y"].shape == (0, 2)
close(scaled(2, target="opencl")(x)["y"], x @ w * 2)

# A path that was loaded before gives the library that is there now.
model.save("out", name="net")
assert "net_run(" in Path("out/net.h").read_text()
first = ingot.load("out/libnet.so")
later = scaled(5, name="net", external_weights=True)
path.write_text(g.text() + "\n")
later.save("out")
close(ingot.load("out/libnet.so")(x)["y"], x @ w * 5)
assert Path("out/net.weights").exists()
close(first(x)["y"], x @ w * [2, 3])
raises("has changed since it was loaded", first.copy)
raises("model.pbtxt has changed since compile()", later.save, "out", name="other")

foreign = scaled(1, triple="aarch64-linux-gnu")
raises("it can only be saved", foreign, x)
foreign.save("arm")
raises("a static library cannot be loaded", ingot.load, "arm/libmodel.a")
raises("this is no library", ingot.load, path)
raises("cannot read the file", ingot.load, "absent.so")
raises("model.pbtxt: error: there is no 'z' to fetch", ingot.compile, path, fetches=["z"])
raises("did you mean 'fetch'?", ingot.compile, path, fecth="y")
raises("the lower bound comes first", ingot.compile, path, sizes={"n": (2, 1)})
assert "'x'" in str(ingot.inspect(path)["inputs"])

# Calibration takes arrays too. Their range is that of the levels, so a greater input is clipped.
wide, pixels = Graph(), np.float32(np.arange(256).reshape(8, 32) / 255)
wide.MatMul(wide.MatMul(wide.feed(pixels[:1], "x"), (eye := np.eye(32, dtype="f"))), eye, name="z")
flags = {"quantize": "int8", "calibrate": {"x": pixels}, "keep_float": ["z"], "fetch": "z"}
rounding = ingot.compile(write("wide.pbtxt", wide.text()), **flags)
close(rounding(5 * pixels[1:2] + 0.001)["z"], np.minimum(5 * pixels[1:2], 1))

cache = ingot.compile(
    path,
    feeds={"past": ["seen"], "new": "count"},
    sizes={"seen": (0, 4), "count": "1..3"},
    states={"past": "present"},
    fetches="all",
)
same(cache(new=[1, 2])["all"], [1, 2])
same(cache.copy()(new=[7])["all"], [7])
same(cache(new=[3])["all"], [1, 2, 3])
raises("seen", cache, new=[4, 5])
cache.reset()
same(cache.run(new=[4, 5])["all"], [4, 5])

# A step at a time, and a whole run.
labels = normal(6, 2)
learner = ingot.compile(path, feeds={"x": x.shape}, loss="mse:product", split_step=True)
assert {"gradients", "update"} <= learner.functions.keys()
close(learner.step(x=x, labels=labels, learning_rate=0.1)["loss"], np.mean((x @ w - labels) ** 2))
stepped = w - 0.1 * x.T @ (x @ w - labels) / 6
close(learner.variables["w"], stepped)
with warnings.catch_warnings(record=True) as caught:
    learner.save("learner")
assert "first variables" in str(caught[0].message)
learner.variables["w"] = np.zeros_like(w)
same(learner(x)["product"], np.zeros((6, 2)))
raises("must be a float32[4,2]", learner.variables.__setitem__, "w", w.T)

data = {"x": x, "labels": labels}
flags = {"data": data, "loss": "mse:product", "target": "reference"}
history = ingot.train(path, **flags, validation=data, learning_rate=0.1, output="tuned.pb")
error = x @ stepped - labels
close(history["validation_loss"], [np.mean(error**2)])
close(ingot.evaluate("tuned.pb", **flags)["mean_absolute_error"], np.mean(abs(error)))
table = write("data.csv", "d,c,b,a,pet\n" + "".join(f"{d},{c},{b},{a},dog\n" for a, b, c, d in x))
scores = ingot.evaluate(
    "tuned.pb",
    data=table,
    columns={"x": list("abcd"), "labels": "pet"},
    classes=["dog", "cat"],
    loss="cross-entropy",
)
close(scores["accuracy"], np.mean((x @ stepped).argmax(1) == 0))
with warnings.catch_warnings(record=True) as caught:
    ingot.train(path, **flags, optimizer="rmsprop", quiet=True)
assert "keras-rmsprop" in str(caught[0].message) and caught[0].filename == __file__

ingot._command.PROGRAM = Path(write("crash", "#!/bin/sh\nkill -SEGV $$\n")).absolute()
ingot._command.PROGRAM.chmod(0o755)
raises("the compiler crashed (Segmentation fault)", ingot.compile, path)
