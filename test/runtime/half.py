# REQUIRES: x86_64
# RUN: %python %s
"""The float16 conversions for processors without F16C, on every value and every tie."""

import numpy as np

from graphs import Graph

halves = np.arange(1 << 16).astype(np.uint16).view(np.float16)
finite = np.sort(halves[np.isfinite(halves)]).astype(np.float32)
extremes = np.float32([65520, 1e30, np.inf, -np.inf, np.nan])
ties = np.concatenate([(finite[1:] + finite[:-1]) / 2, extremes])

g = Graph()
g.expect(g.Cast(g.feed(halves), DstT=np.float32), halves.astype(np.float32), rtol=0, atol=0)
values = np.concatenate([ties, *(np.nextafter(ties, np.float32(to)) for to in (-np.inf, np.inf))])
with np.errstate(over="ignore", invalid="ignore"):
    g.expect(g.Cast(g.feed(values), DstT=np.float16), values.astype(np.float16), rtol=0, atol=0)
    g.check("--target", "cpu", "--cpu", "x86-64")
