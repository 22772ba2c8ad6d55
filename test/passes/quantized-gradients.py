# RUN: %python %s
"""A gradient through rounding is an error on every kind of path. Those beside it still work."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run
from graphs import Array, Graph, integers, normal
from onnx_models import OnnxGraph
from tflite_models import TfliteGraph, quantized

REFERENCE = ["--target", "reference"]
enter_scratch_folder()

g = OnnxGraph()
x = g.feed(a := normal(4, 32), "x")
levels = g.QuantizeLinear(x, 0.5, name="rounds")
branch = g.subgraph(lambda: [g.Transpose(levels)])
body = g.subgraph(lambda _, more, carried: [more, g.Identity(carried)], 3)
inner = g.subgraph(lambda _, more, y: [more, g.DequantizeLinear(g.QuantizeLinear(y, 0.5), 0.5)], 3)
for result in (
    g.Add(g.DequantizeLinear(levels, 0.5), x),
    g.Cast(levels, to=np.float32),
    g.Gather(normal(256), g.Cast(levels, to=np.int64)),
    g.DequantizeLinear(g.If(g.feed(True), then_branch=branch, else_branch=branch), 0.5),
    g.DequantizeLinear(g.Loop(g.feed(2), True, levels, body=body), 0.5),
):
    g.check_error(result, "'rounds'", "has no derivative", flags=["--grad", result, "--wrt=x"])
for result in (
    g.Loop(g.feed(2), True, x, body=inner),
    g.Cast(g.QuantizeLinear(x, 0.5, np.int32(0), domain="com.microsoft"), to=np.float32),
):
    g.check_error(result, "has no derivative", flags=["--jacobian", result, "--wrt=x"])

# A comparison and a plain cast have a gradient of zero, as in a model of floats.
weights = integers(-128, 128, 32, 24, dtype=np.int8)
whole = g.Cast(g.Cast(x, to=np.int8), to=np.float32)
masked = g.Where(g.Greater(levels, np.uint8(0)), g.Add(x, whole), whole)
y = g.MatMul(masked, g.DequantizeLinear(weights, 0.5))
g.expect("grad:x", np.float32((a > 0.25) * weights.sum(1) / 2))
g.check("--fetch", y, "--grad", y, "--wrt=x")

# Weights of 16 bits, and of 4 bits in blocks.
g = OnnxGraph()
halves, nibbles, scales = normal(32, 64, dtype=np.float16), integers(0, 16, 48, 64), normal(48, 2)
packed = np.uint8(nibbles[:, ::2] + 16 * nibbles[:, 1::2]).reshape(48, 2, 16)
y = g.MatMul(g.feed(a, "x"), g.Cast(halves, to=np.float32))
y = g.MatMulNBits(y, packed, scales, K=64, N=48, block_size=32, domain="com.microsoft")
slope = halves @ ((nibbles - 8) * scales.repeat(32, 1)).sum(0)
g.expect("grad:x", np.float32([slope] * 4), 1e-4, 1e-3)
g.check("--fetch", y, "--grad", y, "--wrt=x")

g = Graph()
x = g.feed(a, "x")
found = g.QuantizeV2(x, -4.0, 4.0, T=np.int8, mode="SCALED", name="rounds")
restored = g.Dequantize(found, found[1], found[2], mode="SCALED")
g.check_error(restored, "'rounds'", flags=["--grad", restored, "--wrt=x"])
y = g.Add(g.StopGradient(restored), g.FakeQuantWithMinMaxArgs(x, min=-1.0, max=254.0))
g.expect("grad:x", np.float32(a >= -1))
g.check("--fetch", y, "--grad", y, "--wrt=x", *REFERENCE)

# A model with dynamic ranges stands for one with floats between its layers.
g = TfliteGraph()
y = g.FULLY_CONNECTED(g.feed(a, "x"), g.constant(weights.T, **quantized(np.int8, 0.5)), None)
g.expect("grad:x", np.float32([weights.sum(1) / 2] * 4))
g.check("--fetch", y, "--grad", y, "--wrt=x")

# Its quantised tensors refuse a gradient, but a head after them can be trained.
g = TfliteGraph()
levels = g.QUANTIZE(g.feed(a, "x"), name="rounds", gives=[quantized(np.int8, 0.5)])
layer = g.constant(weights.T, **quantized(np.int8, 1 / 256))
body = g.DEQUANTIZE(g.FULLY_CONNECTED(levels, layer, None, gives=[quantized(np.int8, 0.125)]))
g.output(y := g.FULLY_CONNECTED(body, g.constant(start := normal(2, 24), "head"), None, name="y"))
g.check_error(y, "'rounds'", "has no derivative", flags=["--grad", y, "--wrt=x"])
np.savez("data.npz", x=a, labels=(labels := normal(4, 2)))
TRAINING = ["--loss=mse", "--data=data.npz", "--optimizer=sgd", "--learning-rate=0.1"]
TRAINING += ["--epochs=1", "--batch=4"]


def after_a_step(features: Array, head: Array) -> Array:
    """The model's result once its head has been trained."""
    head = head - 0.1 * features.T @ (features @ head - labels) * 2 / labels.size
    return np.asarray(features @ head)


ingot("train", g.save(Path()), *TRAINING, "-o", "trained.tflite")
steps = np.rint(2 * a) @ weights / 64
features = np.clip(np.trunc(steps + np.copysign(0.5, steps)), -128, 127) / 8
expected = after_a_step(features, start.T)
np.testing.assert_allclose(run("trained.tflite", x=a)["y"], expected, 1e-4, 1e-4)

# By default only the head is trained, though the body has floats too.
g = OnnxGraph()
shifted = g.Add(g.feed(a, "x"), g.constant(shift := normal(32), "shift"))
rounded = g.DequantizeLinear(g.QuantizeLinear(shifted, 0.5, np.int8(0)), 0.5)
body = g.MatMul(rounded, g.DequantizeLinear(weights, 1 / 256))
g.output(g.MatMul(body, g.constant(head := normal(24, 2), "head"), name="y"))
command = ["train", g.save(Path()), *TRAINING]
done = ingot(*command, "-o", "trained.onnx")
assert "training 'head';" in done.stderr
expected = after_a_step(np.rint(2 * (a + shift)) @ weights / 512, head)
np.testing.assert_allclose(run("trained.onnx", x=a)["y"], expected, 1e-4, 1e-4)
assert "has no derivative" in ingot(*command, "--weights=shift", status=1).stderr
