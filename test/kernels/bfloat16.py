# RUN: %python %s
# RUN: %python %s --target reference
# RUN: %python %s --target opencl
"""bfloat16: its conversions on every value and every tie, and ops and gradients that use it."""

import sys

import numpy as np

from graphs import BFLOAT16, Graph, from_bfloat16, normal, to_bfloat16

STEP = 2.0**-7

every = np.arange(1 << 16).astype(np.uint16).view(BFLOAT16)
ties = (every.view(np.uint16).astype(np.uint32) << 16) + 0x8000
values = np.concatenate([ties - 1, ties, ties + 1]).view(np.float32)

g = Graph()
g.expect(g.Cast(g.feed(every), DstT=np.float32), from_bfloat16(every), 0, 0)
g.expect(g.Cast(g.feed(values), DstT=BFLOAT16), to_bfloat16(values), 0, 0)

a, w = (from_bfloat16(to_bfloat16(own)) for own in (normal(5, 300), normal(300, 19)))
x = g.feed(to_bfloat16(a), name="x")
g.expect(g.Mul(x, to_bfloat16(-3)), to_bfloat16(a * -3), 0, 0)
g.expect(g.Maximum(x, to_bfloat16(-0.5)), to_bfloat16(np.maximum(a, -0.5)), 0, 0)
g.expect(g.Max(x, 1), to_bfloat16(a.max(1)), 0, 0)
g.expect(g.TopKV2(x, 3), to_bfloat16(-np.sort(-a)[:, :3]), 0, 0)
g.expect(g.Less(x, to_bfloat16(-1)), a < -1)
g.expect(g.Cast(x, DstT=np.int32), a.astype(np.int32))
g.expect(g.Cast(x, DstT=np.float16), a.astype(np.float16), 0, 0)
g.expect(g.Cast(g.feed([-3, 257, 259]), DstT=BFLOAT16), to_bfloat16([-3, 256, 260]), 0, 0)
g.expect(g.Tanh(x), to_bfloat16(np.tanh(a)), STEP, 0)
# In bfloat16 itself, this sum would stop at 256.
g.expect(g.Sum(g.feed(to_bfloat16(np.ones(1024))), 0), to_bfloat16(1024), 0, 0)
g.expect(g.MatMul(x, to_bfloat16(w), name="y"), to_bfloat16(a @ w), STEP)
g.expect("grad:x", to_bfloat16(np.tile(w.sum(1), (5, 1))), STEP)
g.check("--grad=y", "--wrt=x", *sys.argv[1:])
