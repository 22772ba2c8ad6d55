# RUN: %python %s --target opencl --schedules gpu
# RUN: %python %s --target opencl --schedules cpu
"""What OpenCL C spells differently for each type, in scalars and in vectors with a remainder."""

import sys

import numpy as np

from graphs import Graph, integers, normal

g = Graph()
size = 23

for dtype in (np.int8, np.uint16, np.int64):
    limits = np.iinfo(dtype)
    a, b = (integers(limits.min, limits.max, size, dtype=dtype) for _ in range(2))
    x, y = g.feed(a), g.feed(b)
    mixed = g.RightShift(g.Maximum(g.Mul(x, y), g.Sub(x, y)), dtype(2))
    g.expect(g.Cast(mixed, DstT=np.float64), (np.maximum(a * b, a - b) >> 2).astype(np.float64))

a, b = normal(size, dtype=np.float16), normal(size, dtype=np.float16)
a[:3] = np.inf, np.nan, 6e-8
g.expect(g.Mul(g.feed(a), g.feed(b)), a * b, rtol=0, atol=0)

a, flags = normal(size, dtype=np.float64), normal(size) > 0
x = g.feed(a)
picks = g.LogicalAnd(g.NotEqual(g.feed(flags), g.Less(x, np.float64(0))), g.feed(True))
chosen = g.SelectV2(picks, g.Cast(g.Mul(x, np.float64(-300)), DstT=np.int16), np.int16(-7))
g.expect(chosen, np.where(flags != (a < 0), (a * -300).astype(np.int16), np.int16(-7)))
g.expect(g.Cast(picks, DstT=np.float32), (flags != (a < 0)).astype(np.float32))

g.check(*sys.argv[1:])
