# RUN: %python %s
"""Each form of --quantize gives what NumPy gives with rounded weights, for each kind of layer."""

import re
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from files import enter_scratch_folder, ingot, weight_bytes
from graphs import Graph, integers, normal
from onnx_models import OnnxGraph
from rounding import BLOCK, four_bit_weights, round_input, round_weights
from tflite_models import TfliteGraph

FORMS = {"float16": 2, "bfloat16": 2, "int8-weights": 1, "int4-weights": 0.625, "int8": 1}
"""With the bytes that a weight takes."""
enter_scratch_folder()


def weights_for(form, *shape, multiplies=True):
    """The model's, and what they become. A sum that is shorter than a block has 8 bits."""
    if form == "int4-weights" and np.prod(shape[:-1]) >= BLOCK:
        return [four_bit_weights(np.prod(shape[:-1]), shape[-1]).reshape(shape)] * 2
    weights = normal(*shape) * 10 ** np.linspace(-2, 0, shape[-1], dtype=np.float32)
    return weights, round_weights(form, weights, multiplies=multiplies)


def patches(image):
    return sliding_window_view(np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)]), (3, 3), (1, 2))


def layers(form):
    g = Graph()
    x, image = g.feed(a := normal(5, 71)), g.feed(b := normal(2, 6, 7, 16))
    w, r = weights_for(form, 71, 37)
    g.expect(g.MatMul(x, w), round_input(form, a) @ r)
    g.expect(g.MatMul(g.Relu(x), w), round_input(form, np.maximum(a, 0), limit=255) @ r)
    g.expect(g.MatMul(w.T, x, transpose_b=True), (round_input(form, a) @ r).T)

    stacked, rounded = map(
        np.stack, zip(*(weights_for(form, 71, 8) for _ in range(3)), strict=True)
    )
    g.expect(g.BatchMatMulV2(x, stacked), round_input(form, a) @ rounded)
    g.expect(g.MatMul(x, g.GatherV2(stacked, g.feed(2), 0)), round_input(form, a) @ rounded[2])

    window = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    w, r = weights_for(form, 3, 3, 16, 12)
    wanted = np.einsum("nyxchw,hwco->nyxo", patches(round_input(form, b, (1, 2, 3))), r)
    g.expect(g.Conv2D(image, w, **window), wanted)
    w, r = weights_for(form, 3, 3, 16, multiplies=False)
    wanted = np.einsum("nyxchw,hwc->nyxc", patches(b), r)
    g.expect(g.DepthwiseConv2dNative(image, w[..., None], **window), wanted)

    w, r = weights_for(form, 40, 50, multiplies=False)
    g.expect(g.GatherV2(w.T, g.feed(ids := integers(0, 50, 2, 9)), 0), r.T[ids])

    # Too few weights to matter, and a product of two activations.
    g.expect(g.MatMul(x, w := normal(71, 1)), a @ w)
    g.expect(g.MatMul(x, x, transpose_b=True), a @ a.T)
    return g


for form, size in FORMS.items():
    g = layers(form)
    g.check("--quantize", form)
    g.check("--quantize", form, "--target", "reference")
    if form in ("int4-weights", "int8"):
        g.check("--quantize", form, "--target", "opencl", "--schedules", "gpu")

    g = OnnxGraph()
    w, r = weights_for(form, 512, 256)
    g.expect(y := g.Gemm(g.feed(a := normal(3, 512)), w.T, transB=1), round_input(form, a) @ r)
    g.output(y)
    g.check("--quantize", form)
    summary = ingot("compile", g.save(Path()), "--quantize", form).stdout
    # The last panel is padded.
    assert 0.999 * size < weight_bytes(summary) / w.size < 1.15 * size, summary

    g = TfliteGraph()
    w, r = weights_for(form, 64, 24)
    y = g.FULLY_CONNECTED(g.feed(a := normal(3, 64)), w.T, bias := normal(24))
    g.expect(y, round_input(form, a) @ r + bias)
    g.check("--quantize", form)

# Four bits: the search for a block's scale beats taking it from the greatest weight.
g = Graph()
y = g.MatMul(g.feed(np.eye(4 * BLOCK, dtype=np.float32)), w := normal(4 * BLOCK, 64))
blocks, found = (
    m.reshape(4, BLOCK, 64) for m in (w, g.run([y], "--quantize=int4-weights")[str(y)])
)
assert max(len(set(column)) for block in found for column in block.T) <= 16
scale = np.take_along_axis(blocks, abs(blocks).argmax(1)[:, None], 1) / -8
plain = np.clip(np.rint(blocks / scale), -8, 7) * scale
assert np.square(found - blocks).sum() < 0.95 * np.square(plain - blocks).sum()

# A row of zeros stays so, and a NaN or an infinity stays in its own row.
g = Graph()
a = normal(4, 32)
a[0], a[1, 3], a[2, 5] = 0, np.nan, np.inf
w = normal(32, 8) * (np.arange(8) > 0).astype(np.float32)
y = g.MatMul(g.feed(a), w)
result = g.run([y], "--quantize=int8")[str(y)]
assert not result[0].any()
assert not np.isfinite(result[1:3]).any()
np.testing.assert_allclose(result[3], round_input("int8", a[3]) @ round_weights("int8", w), 1e-4)

# Weights that the form cannot hold stay as they are.
for form, factor, reason in [
    ("float16", 1e5, "too large for float16"),
    ("float16", 1e-7, "too small for float16"),
    ("int8", np.float32([np.inf] + 7 * [1]), "an infinity"),
]:
    g = Graph()
    w = abs(normal(32, 8)) * np.float32(factor)
    g.expect(g.MatMul(g.feed(a := abs(normal(2, 32))), w, name="odd"), a @ w, 1e-5, 0)
    assert re.search(
        f"warning: 'odd'.* keeps its weights in float.*{reason}", g.check("--quantize", form)
    )

g = Graph()
g.expect(g.Relu(g.feed(a)), np.maximum(a, 0))
assert "warning: --quantize changes nothing" in g.check("--quantize=int8")
