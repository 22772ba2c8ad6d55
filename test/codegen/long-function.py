# RUN: %python %s
"""A function of more steps than go into one LLVM function, with a check in a later part."""

import numpy as np

from control import variable
from graphs import Graph, Tensor

g = Graph()
x = value = g.feed([1.0, 2.0])
for _ in range(600):
    value = g.AddV2(value, x)
g.expect(value, [601.0, 1202.0])
g.check("--no-fusion")

value = g.CheckNumerics(g.Mul(value, np.float32(1e38)), message="overflow", name="guard")
for _ in range(300):
    value = g.AddV2(value, x)
g.check_error(value, "'guard' (CheckNumerics)", "model.pbtxt:604:", flags=["--no-fusion"])

# Hundreds of arguments and variables take another code generator.
g = Graph()
for index in range(300):
    total = variable(g, f"v{index}", [float(index)])
    g.expect(g.AddV2(g.feed([1.0]), total), [index + 1.0])
g.NoOp(name="init", after=[Tensor(f"v{index}/Assign") for index in range(300)])
g.check("--init", "init")
