# RUN: %python %s
# RUN: %python %s --cpu x86-64
"""The functions that kernels spell out stay within their bounds, and keep the special values."""

import math
import sys

import numpy as np

from graphs import Graph

ULPS, FLOAT32_ULPS = 4, {"Tanh": 6, "Erf": 6}
erf, erfc = (np.vectorize(function, [float]) for function in (math.erf, math.erfc))
FUNCTIONS = {
    "Exp": np.exp,
    "Expm1": np.expm1,
    "Log": np.log,
    "Log1p": np.log1p,
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Erf": lambda x: erf(np.float64(x)),
    **{name.title(): getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        f"A{name}": getattr(np, f"arc{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
}


def arguments(dtype):
    """Every magnitude, the ends of each range, and the neighbours of the circle's zeros."""
    limits = np.finfo(dtype)
    near_one = np.geomspace(limits.eps / 2, 1, 500)
    quarter_turns = np.arccos(np.longdouble(0)) * np.round(np.geomspace(1, 3e6, 3000))
    sizes = np.concatenate(
        [
            np.geomspace(np.longdouble(limits.smallest_subnormal), limits.max, 4000),
            np.linspace(0, 2, 3000),
            np.linspace(0, 1.2 * np.log(limits.max), 10_000),
            *(1 - near_one, 1 + near_one, quarter_turns, [np.inf]),
        ]
    )
    return np.concatenate([sizes, -sizes, [np.nan]]).astype(dtype)


def check_close(name, got, exact, ulps):
    """`exact` has more digits. Below the normal numbers only the sign of a zero counts."""
    rounded, limits = exact.astype(got.dtype), np.finfo(got.dtype)
    unit = np.ldexp(np.longdouble(limits.eps), np.frexp(exact)[1] - 1)
    allowed = np.where(abs(exact) < limits.tiny, limits.tiny, ulps * unit)
    is_right = (abs(got - exact) <= allowed) | (got == rounded) | np.isnan(got) & np.isnan(exact)
    is_right &= (exact != 0) | (got == 0) & (np.signbit(got) == np.signbit(exact))
    assert is_right.all(), f"{name} gives {got[~is_right][:3]}, not {exact[~is_right][:3]}"


np.seterr(all="ignore")
graph, checks = Graph(), []
for dtype in (np.float32, np.float64):
    x = arguments(dtype)
    fed, wide = graph.feed(x), np.longdouble(x)
    for name, function in FUNCTIONS.items():
        ulps = FLOAT32_ULPS.get(name, ULPS) if dtype == np.float32 else ULPS
        checks.append((graph.node(name, fed), function(wide), ulps))
    edges = np.array([0, np.finfo(dtype).smallest_subnormal, 1, np.finfo(dtype).max, np.inf], dtype)
    edges = np.concatenate([edges, -edges, [dtype(np.nan)]])
    shuffled = np.random.default_rng(0).permutation(x)
    for y, other in ((x, shuffled), np.meshgrid(edges, edges)):
        exact = np.arctan2(np.longdouble(y), np.longdouble(other))
        checks.append((graph.Atan2(graph.feed(y), graph.feed(other)), exact, ULPS))
# Rounding the square of the argument costs the tail a few more bits.
x = arguments(np.float32)
checks.append((graph.Erfc(graph.feed(x)), erfc(np.float64(x)), 1e-5 / np.finfo(np.float32).eps))

results = graph.run([result for result, _, _ in checks], *sys.argv[1:])
for result, exact, ulps in checks:
    check_close(result, results[str(result)], exact, ulps)
