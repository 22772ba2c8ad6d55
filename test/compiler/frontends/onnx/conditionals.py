# RUN: %python %s
"""If and the Optional ops."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from files import enter_scratch_folder
from graphs import Tensor, normal
from instances import Instance
from onnx_models import OnnxGraph

Branch = Callable[[], Sequence[Tensor]]


def branch(g: OnnxGraph, condition: Tensor, yes: Branch, no: Branch, outputs: int = 1) -> Tensor:
    return g.If(condition, then_branch=g.subgraph(yes), else_branch=g.subgraph(no), outputs=outputs)


a = normal(2, 3)


def check_branches(flag: bool) -> None:
    g = OnnxGraph()
    x, p = g.feed(a, "x"), g.feed([flag])
    y = branch(g, p, lambda: [g.Mul(x, x), g.Neg(x)], lambda: [g.Exp(x), g.Concat(x, x, axis=0)], 2)
    g.expect(y, a * a if flag else np.exp(a))
    g.expect(y[1], -a if flag else np.concatenate([a, a]))
    g.expect("grad:x", 2 * a if flag else np.exp(a))
    # Sequences of different lengths, whose elements differ in size.
    parts = branch(
        g,
        p,
        lambda: [g.SequenceConstruct(x)],
        lambda: [g.SequenceConstruct(g.Neg(x), g.Concat(x, x, axis=1))],
    )
    g.expect(g.ConcatFromSequence(parts, axis=1), a if flag else np.concatenate([-a, a, a], 1))
    g.expect(g.OptionalGetElement(g.Optional(x)), a)
    g.expect(g.OptionalHasElement(g.Optional(x)), True)
    g.expect(g.OptionalHasElement(), False)
    g.check("--grad", y, "--wrt", "x")


check_branches(True)
check_branches(False)

# A branch that does not fit these shapes is an error only in a call that takes it.
g = OnnxGraph()
x = g.feed(a)
y = branch(g, g.feed(True, "p"), lambda: [g.Neg(x)], lambda: [g.MatMul(x, x, name="misfit")])
g.expect(y, -a)
assert "warning" in g.check()
g.feeds["p"] = np.array(False)
g.check_error(y, "cannot take the branch for false", "'misfit' (MatMul)")
g.check_error(branch(g, Tensor("p"), lambda: [g.MatMul(x, x)], lambda: [g.MatMul(x, x)]), "MatMul")

# The rank of a result cannot depend on data.
y = branch(g, Tensor("p"), lambda: [g.Neg(x)], lambda: [g.Unsqueeze(x, [0])])
g.check_error(g.Neg(y), "either float32[2,3] or float32[1,2,3]")
g.check_error(branch(g, x, lambda: [x], lambda: [x]), "one boolean")
g.check_error(branch(g, Tensor("p"), lambda: [x], lambda: [x, x]), "1 and 2 results")

# PyTorch's squeeze(0).
g = OnnxGraph()
x = g.feed(a, "x", ["rows", 3])
is_one = g.Equal(g.Gather(g.Shape(x), [0]), [1])
y = branch(g, is_one, lambda: [g.Squeeze(x, [0])], lambda: [g.Identity(x)])
g.expect(y, a)
assert "warning" not in g.check("--size", "rows=2..9")
assert "different ranks" in g.check("--size", "rows=1..9")
g.feeds["x"] = a[:1]
g.check_error(y, "different ranks", flags=["--size", "rows=1..9"])
g.expect(y, a[0])
g.check("--size", "rows=1")

# A merged decoder gives a dummy for the cache that it only reads, which leaves that state alone.
enter_scratch_folder()
g = OnnxGraph()
x, past, cached = g.feed(a[:1], "x"), g.feed(a[:1], "past"), g.feed([True], "cached")
y = g.If(
    cached,
    then_branch=g.subgraph(lambda: [g.Add(x, past), g.Constant(value=a[:0])]),
    else_branch=g.subgraph(lambda: [g.Neg(x), g.Mul(x, x)]),
    outputs=2,
)
model = str(g.save(Path()))
instance = Instance(model, f"--feed x --feed cached --fetch {y} --state past={y[1]}")
instance.expect("run", a[:1], np.array([False]), gives=-a[:1])
for _ in range(2):
    instance.expect("run", a[1:], np.array([True]), gives=a[1:] + a[:1] ** 2)
