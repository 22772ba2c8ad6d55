# RUN: %python %s
"""What every format has, for ONNX: selection, named axes, inspection, export and training."""

import json
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, refused, run, same, write
from graphs import Tensor, normal
from onnx_models import OnnxGraph, element_type, field, node_proto

enter_scratch_folder()
X, W, B = normal(64, 3), normal(3, 2), normal(2)
MEAN, VARIANCE = normal(2), np.array([4, 0.25], np.float32)


def predict(x, w=W, b=B):
    return (x @ w - MEAN) / np.sqrt(VARIANCE) + b


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, 1e-4, 1e-4)


g = OnnxGraph()
product = g.MatMul(g.feed(X, "x", ["batch size", 3]), g.constant(W, "w"), name="product")
statistics = g.constant(MEAN, "mean"), g.constant(VARIANCE, "variance")
scale, offset = g.constant(np.ones(2, np.float32), "scale"), g.constant(B, "b")
g.output(g.BatchNormalization(product, scale, offset, *statistics, epsilon=0.0, name="y"))
odd = g.Second(g.First(product, domain="vendor", name="first"), name="second")
branch = g.subgraph(lambda: [g.Third(odd)])
g.If(g.feed(True, "flag"), then_branch=branch, else_branch=branch, name="choice")
MODEL = write("model.onnx", g.serialize())

close(run(MODEL, x=X)["y"], predict(X))
close(run(MODEL, "--fetch", "y", product=X @ W)["y"], predict(X))
close(run(MODEL, "--size", "batch_size=1..100", x=X[:5])["y"], predict(X[:5]))
refused(MODEL, "--size batch_size=1..MAX")
results = run(MODEL, "--grad", "y", "--wrt", "w", "--wrt", "product", x=X)
close(results["grad:w"], X.sum(0)[:, None] / np.sqrt(VARIANCE))
close(results["grad:product"], np.ones((64, 1)) / np.sqrt(VARIANCE))

# All unsupported ops are told at once, those inside a branch too.
UNSUPPORTED = ["vendor.First", "Second", "Third"]
refused(MODEL, *UNSUPPORTED, flags=("--fetch", "choice", "--size", "batch_size=2"))
report = ingot("inspect", MODEL, "--fetch", "choice").stdout
assert all(op in report.split("Unsupported ops")[1] for op in UNSUPPORTED), report
assert json.loads(ingot("inspect", MODEL, "--json").stdout)["signatures"] == {}
ingot("export", MODEL, "-o", "model.dot")
assert "BatchNormalization" in Path("model.dot").read_text()

np.save("product.npy", X @ W)
ingot("export", MODEL, "--input", "product=product.npy", "--fetch", "y", "-o", "tail.onnx")
close(run("tail.onnx", product=X @ W)["y"], predict(X))
assert b"MatMul" not in Path("tail.onnx").read_bytes()
# Advice keeps the model's names for its axes, and knows channels that come first.
g = OnnxGraph()
g.output(g.Relu(g.feed(normal(1, 3, 2, 2), "image", [1, 3, "rows", "?"])))
assert "image=1,3,rows,width" in ingot("inspect", write("image.onnx", g.serialize())).stdout

# An inner tensor that becomes an output gets the type and the rank that ONNX asks for.
ingot("export", MODEL, "--fetch", "product", "-o", "head.onnx")
two_open_axes = field(1, element_type(np.float32)) + field(2, field(1, b"", b""))
assert field(1, "product") + field(2, field(1, two_open_axes)) in Path("head.onnx").read_bytes()

# That holds for a model that takes only some sizes.
g = OnnxGraph()
g.output(g.Relu(g.Add(g.feed(B, "x", ["length"]), g.constant(W, "w"), name="sum")))
ingot("export", write("sum.onnx", g.serialize()), "--fetch", "sum", "-o", "head.onnx")
assert field(1, "sum") + field(2, field(1, two_open_axes)) in Path("head.onnx").read_bytes()

# PyTorch stores equal parameters once. A folded one that is used twice stays one.
g = OnnxGraph()
x, w = g.feed(B, "x"), g.constant(MEAN, "a.weight")
for number, alias in enumerate(["b.weight", "onnx::Mul_7"]):
    g.body += field(1, node_proto("Identity", ["a.weight"], [alias], name=f"Identity_{number}"))
g.output(g.Sum(g.Mul(x, w), Tensor("b.weight"), Tensor("onnx::Mul_7"), name="y"))
for producer, uses in ("pytorch", 1), ("other", 2):
    g.extras = field(2, producer)
    flags = "--grad", "y", "--wrt", "a.weight"
    close(run(write("equal.onnx", g.serialize()), *flags, x=B)["grad:a.weight"], B + uses)

# Training finds other weights, leaves the statistics, and keeps the named axis.
LABELS = predict(X, normal(3, 2), normal(2)).astype(np.float32)
np.savez("data.npz", x=X, labels=LABELS)
TRAIN = "train", MODEL, "--loss", "mse", "--data", "data.npz", "--optimizer", "adam"
TRAIN += "--learning-rate", 0.05, "--batch", 16
ingot(*TRAIN, "--epochs", 300, "-o", "tuned.onnx", "-o", "whole")
tuned = run("tuned.onnx", "--size", "batch_size=1..64", "--fetch", "y", "--fetch", "mean", x=X)
np.testing.assert_allclose(tuned["y"], LABELS, atol=0.02)
same(tuned["mean"], MEAN)
same(run(MODEL, "--checkpoint", "whole", x=X)["y"], tuned["y"])

ingot(*TRAIN, "--epochs", 3, "-o", "start")
ingot(*TRAIN, "--epochs", 300, "--resume", "start", "-o", "resumed")
same(np.load("resumed.npz")["w"], np.load("whole.npz")["w"])
np.savez("other.npz", w=B)
refused(MODEL, "'w'", "float32[3,2]", flags=("--checkpoint", "other"))
np.savez("other.npz", unknown=B)
refused(MODEL, "none of", flags=("--checkpoint", "other"))

# In a branch too, what a constant is passed on to decides whether it is trained.
g = OnnxGraph()
x, w, bound, b = g.feed(X, "x"), g.constant(W.T, "w"), g.constant(B, "bound"), g.constant(B, "b")
branch = g.subgraph(lambda: [g.Min(g.MatMul(x, g.Transpose(w)), g.Identity(bound)), g.Identity(b)])
results = g.If(g.constant(True), then_branch=branch, else_branch=branch, outputs=2)
g.output(g.Add(results[0], results[1]))
flags = "--loss=mse", "--data=data.npz", "--batch=64", "--target=reference"
assert "training 'b' and 'w';" in ingot("train", write("if.onnx", g.serialize()), *flags).stderr
