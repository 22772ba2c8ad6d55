# RUN: %python %s
"""Names, signatures, open sizes, derivatives and unsupported ops of TFLite models."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, refused, run, same
from graphs import normal
from instances import Instance
from tflite_models import TfliteGraph

INPUTS = Path(__file__).resolve().parent / "Inputs"
enter_scratch_folder()

# Unsupported ops are listed at once, even inside a loop, and cut off by feeds and fetches.
g = TfliteGraph()
x = g.feed(a := normal(2, 3), "x")
early = g.NEG(x, name="early")
flex = g.FlexErf(early, custom=b"", name="flex")
body = g.subgraph(lambda y: [g.SKIP_GRAM(y, name="inner")], {})
middle = g.WHILE(
    flex, name="middle", WhileOptions={"cond_subgraph_index": body, "body_subgraph_index": body}
)
g.output(g.ABS(middle, name="late"))
model = g.save(Path())
refused(model, "'flex' (FlexErf)", "'inner' (SKIP_GRAM)")
listing = ingot("inspect", model).stdout
assert all(word in listing for word in ("TFLite", "FlexErf", "SKIP_GRAM", "late")), listing
same(run(model, "--fetch", "early", x=a)["early"], -a)
same(run(model, middle=a)["late"], np.abs(a))
ingot("export", model, "--fetch", "early", "-o", "picture.dot")
assert "NEG" in Path("picture.dot").read_text()

# Derivatives, by an input and by weights.
g = TfliteGraph()
x, weights = g.feed(a, "x"), g.constant(w := normal(4, 3), "w")
y = g.FULLY_CONNECTED(x, weights, None, FullyConnectedOptions={"fused_activation_function": "RELU"})
is_active = (a @ w.T > 0).astype(np.float32)
g.expect("grad:x", is_active @ w)
g.expect("grad:w", is_active.T @ a)
g.check("--grad", y, "--wrt", "x", "--wrt", "w", "--target", "reference")

# Two signatures whose tensors have the same names.
g = TfliteGraph()
g.output(g.NEG(g.feed(a, "x"), name="y"))
g.subgraph(lambda x: [g.ABS(x, name="y")], {"name": "x", "shape": [2, 3]})
keys = {"inputs": [{"name": "a"}], "outputs": [{"name": "b", "tensor_index": 1}]}
g.model["signature_defs"] = [
    keys | {"signature_key": key, "subgraph_index": index}
    for index, key in enumerate(["neg", "abs"])
]
model = g.save(Path())
refused(model, "'abs' and 'neg'", "--signature")
same(run(model, "--signature", "abs", a=a)["b"], np.abs(a))
both = Instance(str(model), "--signature neg --signature abs")
both.expect("neg", a, gives=-a)
both.expect("abs", a, gives=np.abs(a))

# Open sizes are the stored ones unless they are given, or named.
model, recorded = INPUTS / "open_sizes.tflite", np.load(INPUTS / "open_sizes.npz")
refused(model, "'x', a float32[1,1,1,2], has no value")
sizes = "--size batch=1..3 --size height=1..8 --size width=2..9"
Instance(str(model), sizes).expect("run", 2, 5, 7, recorded["in:x"], gives=recorded["out:rows"])

# The converter merges an einsum's axes by a segment product of the shape, which stays a formula.
g = TfliteGraph()
x = g.feed(np.zeros((1, 1, 2, 4), np.float32), "x", shape_signature=[-1, -1, 2, 4])
shape = g.SHAPE(x, gives=[np.int32])
merged = g.UNSORTED_SEGMENT_PROD(shape, np.int32([0, 1, 2, 2]), np.int32(3), gives=[np.int32])
g.output(g.NEG(g.RESHAPE(x, merged)))
rows = Instance(str(g.save(Path())), "--feed x=?,length,2,4 --size length=1..2000")
rows.expect("run", 3, 1500, a := normal(3, 1500, 2, 4), gives=-a.reshape(3, 1500, 8))
