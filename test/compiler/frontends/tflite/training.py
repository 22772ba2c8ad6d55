# RUN: %python %s
"""`ingot train` saves a TFLite model as a copy with new weights."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run
from graphs import normal
from tflite_models import TfliteGraph

enter_scratch_folder()
x, labels, first, second = normal(8, 2), normal(8, 2), normal(2, 2), normal(2, 2)
np.savez("data.npz", x=x, labels=labels)

# One step of gradient descent, from biases of zero.
hidden = x @ first.T
seed = 2 * (hidden @ second.T - labels) / labels.size
inner = seed @ second
hidden, weights = (
    x @ (first - 0.1 * inner.T @ x).T - 0.1 * inner.sum(0),
    second - 0.1 * seed.T @ hidden,
)
expected = hidden @ weights.T - 0.1 * seed.sum(0)

for shares_buffer in (False, True):
    g = TfliteGraph()
    y = g.feed(x[:1], "x", shape_signature=[-1, 2])
    for layer in (first, second):
        bias = g.constant([0.0, 0.0], **{"buffer": 1} if shares_buffer else {})
        y = g.FULLY_CONNECTED(y, layer, bias, name=f"y{layer is second:d}")
    g.output(y)
    g.model["description"] = "kept as it is"
    flags = "--loss mse --data data.npz --optimizer sgd --learning-rate 0.1 --epochs 1 --batch 8"
    ingot("train", g.save(Path()), *flags.split(), "-o", "trained.tflite")
    np.testing.assert_allclose(run("trained.tflite", x=x)["y1"], expected, rtol=1e-4, atol=1e-5)
    assert b"kept as it is" in Path("trained.tflite").read_bytes()
