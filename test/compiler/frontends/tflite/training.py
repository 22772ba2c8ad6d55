# RUN: %python %s
"""`ingot train` saves a TFLite model as a copy with new weights."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run
from graphs import normal
from tflite_models import TfliteGraph, typed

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

# Weights in a loop, as a Keras recurrent layer has them, and sparse ones, which stay as they are.
g = TfliteGraph()
state = typed(np.int32), typed(np.float32, 1, 2)
loop = {
    "cond_subgraph_index": g.subgraph(lambda i, _: [g.LESS(i, np.int32(2), gives=[bool])], *state),
    "body_subgraph_index": g.subgraph(
        lambda i, y: [
            g.ADD(i, np.int32(1), gives=[np.int32]),
            g.FULLY_CONNECTED(y, g.constant(first, "inner"), None),
        ],
        *state,
    ),
}
y = g.feed(x[:1], "x", shape_signature=[-1, 2])
y = g.WHILE(np.int32(0), y, gives=[np.int32, np.float32], WhileOptions=loop)[1]
levels = {"traversal_order": [0, 1], "dim_metadata": [{"format": "DENSE", "dense_size": 2}] * 2}
g.output(g.FULLY_CONNECTED(y, g.constant(second, sparsity=levels), None, name="y"))
ingot("train", g.save(Path()), *flags.split(), "-o", "trained.tflite")
seed = 2 * (x @ (second @ first @ first).T - labels) / labels.size @ second
inner = first - 0.1 * (seed.T @ x @ first.T + (seed @ first).T @ x)
results = run("trained.tflite", "--fetch", "y", "--fetch", "inner", x=x)
np.testing.assert_allclose(results["inner"], inner, rtol=1e-4, atol=1e-5)
np.testing.assert_allclose(results["y"], x @ (second @ inner @ inner).T, rtol=1e-4, atol=1e-5)
