# RUN: %python %s
"""Work on constants alone that is left to run time has a remark, and no other work has."""

import numpy as np

from graphs import Graph, normal

g = Graph()
x, w = normal(1, 300), normal(300, 1)
g.expect(g.MatMul(g.feed(x), g.Tanh(w, name="folded")), x @ np.tanh(w))
g.expect(g.Mul(w, w.T, name="outer"), w * w.T)
g.expect(g.Cholesky([[4.0, 2.0], [2.0, 2.0]], name="loop"), [[2.0, 0.0], [1.0, 1.0]])
remarks = [line for line in g.check("--remarks").splitlines() if "on constants alone" in line]
assert len(remarks) == 2, remarks
for name, reason in ("'outer'", "far larger"), ("'loop'", "it is a loop"):
    assert any(name in line and reason in line for line in remarks), remarks
