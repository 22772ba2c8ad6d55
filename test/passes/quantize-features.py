# RUN: %python %s
"""--quantize with --keep-float, sizes, state, loops, variables, derivatives and training."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run
from graphs import Graph, normal
from instances import Instance
from onnx_models import OnnxGraph
from rounding import four_bit_weights, round_input, round_weights

enter_scratch_folder()
a, w, v = normal(9, 48), normal(48, 48) / 7, normal(48, 6)


def dense(form, x, weights):
    return round_input(form, x) @ round_weights(form, weights)


def two_layers():
    g = Graph()
    hidden = g.MatMul(g.feed(a, "x"), g.constant(w, "body/kernel"), name="body/product")
    g.MatMul(hidden, g.constant(v, "head/kernel"), name="head/product")
    return g


g = two_layers()
g.expect("head/product", dense("int8", a, w) @ v)
for pattern in "head/product", "head/*":
    g.check("--quantize=int8", "--keep-float", pattern)
g.expect("head/product", a @ w @ v)
g.check("--quantize=int8", "--keep-float=head/*", "--keep-float=body/*")
flags = ["--quantize=int8", "--keep-float=haed/product"]
g.check_error("head/product", "matches no layer", "did you mean 'head/product'", flags=flags)
path = g.save(Path())
assert "requires --quantize" in ingot("run", path, "--keep-float=head/*", status=2).stderr
assert "int4-weights" in ingot("run", path, "--quantize=int4", status=2).stderr

# A row's result depends on no other row, and on no size.
for form in "int8", "int8-weights":
    for rows in "?,48", "n,48 --size n=0..9":
        model = Instance(path, f"--feed x={rows} --fetch body/product --quantize {form}")
        for count in 0, 1, 2, 9:
            model.expect("run", count, a[:count], gives=dense(form, a[:count], w))

# A loop, and state that grows.
g = OnnxGraph()
x, past = g.feed(a, "x", ["length", 48]), g.feed(a[:0], "past", ["seen", 48])
cell = g.constant(w)
body = g.subgraph(lambda _, more, carried: [more, g.MatMul(carried, cell)], 3)
present = g.Concat(past, g.Loop(2, True, x, body=body), axis=0, name="present")
g.output(present, g.MatMul(g.ReduceSum(present, [0]), v, name="y"))
flags = "--size length=1..9 --size seen=0..9 --state past=present --quantize bfloat16"
model = Instance(g.save(Path()), flags)
twice = dense("bfloat16", dense("bfloat16", a, w), w)
for start, end in (0, 4), (4, 5), (5, 9):
    wanted = dense("bfloat16", twice[:end].sum(0, keepdims=True), v)
    model.expect("run", end - start, a[start:end], gives=wanted)

# Derivatives are those of the rounded weights.
for form in "float16", "int8-weights", "int4-weights":
    g = Graph()
    own = four_bit_weights(48, 20) if form == "int4-weights" else w
    rounded = own if form == "int4-weights" else round_weights(form, own)
    y = g.Tanh(g.MatMul(g.feed(a, "x"), own))
    g.expect(y, np.tanh(a @ rounded))
    g.expect("grad:x", (1 - np.tanh(a @ rounded) ** 2) @ rounded.T)
    g.check("--quantize", form, "--grad", y, "--wrt=x")

# Weights that a gradient is taken by stay in float. None passes a rounded input.
g = two_layers()
hidden = dense("int8", a, w)
g.expect("head/product", hidden @ v)
g.expect("grad:head/kernel", hidden.T @ np.ones((9, 6), np.float32))
g.check("--quantize=int8", "--grad=head/product", "--wrt=head/kernel")
flags = ["--quantize=int8", "--grad=head/product", "--wrt=x"]
g.check_error("head/product", "'body/product'", "has no derivative, since it rounds", flags=flags)

# A float head learns on a quantised body. The saved model has the body's own weights.
np.savez("data.npz", x=a, labels=(labels := normal(9, 6)))
train = ["train", g.save(Path()), "--loss=mse", "--data=data.npz", "--batch=9", "--quantize=int8"]
ingot(*train, "--weights=head/*", "--learning-rate=0.1", "-o", "tuned.pb")
tuned = v - 0.1 * hidden.T @ (hidden @ v - labels) * 2 / labels.size
np.testing.assert_allclose(run("tuned.pb", x=a)["head/product"], a @ w @ tuned, 1e-4, 1e-4)
assert "cannot round weights that are trained" in ingot(*train, status=1).stderr
