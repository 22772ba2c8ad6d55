# RUN: %python %s
"""The statistics of a frozen normalisation are not weights, whatever their names."""

import numpy as np

from files import enter_scratch_folder, ingot, write
from graphs import Graph, normal

enter_scratch_folder()
np.savez("data.npz", x=normal(4, 3), labels=normal(4, 3))
g = Graph()


def constant(name=None):
    return g.Identity(g.constant(1 + normal(3) ** 2, name=name))


def inverse_deviation():
    return g.Rsqrt(g.AddV2(constant(), 0.001))


x = g.RealDiv(
    g.Sub(g.feed(normal(4, 3), name="x"), constant()), g.Maximum(g.Sqrt(constant()), 1e-7)
)
scale = g.Mul(inverse_deviation(), constant("a"))
x = g.AddV2(g.Mul(x, scale), g.Sub(constant("b"), g.Mul(constant(), scale)))
scale = inverse_deviation()
x = g.AddV2(g.Mul(x, scale), g.Sub(constant("c"), g.Mul(constant(), scale)))
scale = g.Mul(inverse_deviation(), constant("d"))
g.AddV2(g.Mul(x, scale), g.Mul(g.Neg(constant()), scale))
write("model.pbtxt", g.text())

notes = ingot("train", "model.pbtxt", "--loss=mse", "--data=data.npz", "-o", "trained.pb").stderr
assert "training 'a', 'b', 'c' and 'd';" in notes, notes
assert notes.count("fetching") == 1, notes
