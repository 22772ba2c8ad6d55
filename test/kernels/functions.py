# RUN: %python %s
# RUN: %python %s --cpu x86-64
"""The float32 functions that kernels spell out stay within 6 ulp, and keep the special values."""

import math
import sys

import numpy as np

from graphs import Graph

ULP = 2.0**-23
erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)
FUNCTIONS = {
    "Exp": np.exp,
    "Expm1": np.expm1,
    "Log": np.log,
    "Log1p": np.log1p,
    "Tanh": np.tanh,
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Erf": erf,
}

sizes = np.concatenate([np.geomspace(1e-44, 3e38, 4000), np.linspace(0, 105, 20_000), [np.inf]])
x = np.concatenate([sizes, -sizes, [np.nan]]).astype(np.float32)
graph = Graph()
fed = graph.feed(x)
with np.errstate(all="ignore"):
    exact = {name: function(x.astype(np.float64)) for name, function in FUNCTIONS.items()}
    smallest = float(np.finfo(np.float32).tiny)
    for name, values in exact.items():
        graph.expect(graph.node(name, fed), values.astype(np.float32), 6 * ULP, smallest)
    # Rounding the square of the argument costs the tail a few more bits.
    graph.expect(graph.Erfc(fed), erfc(x.astype(np.float64)).astype(np.float32), 1e-5, smallest)
graph.check(*sys.argv[1:])
