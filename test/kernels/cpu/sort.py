# RUN: %python %s
"""`top_k` on rows that are long enough for the vector filter and the quicksort."""

import numpy as np

from graphs import Graph, integers, normal
from named_sizes import SizedGraph


def order_of(x, count):
    """NaN first, and of equals the lower index."""
    return np.lexsort((-np.nan_to_num(x.astype(np.float64)), ~np.isnan(x)))[..., :count].astype(
        np.int32
    )


def defeat_quicksort(size):
    """Makes each pivot the best of its range, by following the kernel's partitions."""
    slots, keys = list(range(size)), np.zeros(size, np.float32)
    for begin in range(size - 1):
        chosen = begin + ((begin + size) * 0x9E3779B9 % 2**32 * (size - begin) >> 32)
        pivot, slots[chosen] = slots[chosen], slots[-1]
        keys[pivot] = size - begin
        # Each of the others changes places with the first, which moves them all up by one.
        slots[begin:] = [pivot, *slots[begin:-1]]
    return keys


special = normal(3, 2001)
special[:, ::7], special[:, ::11], special[:, 5::13] = np.nan, -np.inf, 0.0
special[:, 6::13] = -0.0
ramp = np.arange(3000, dtype=np.float64)
g = Graph()
for x, counts in (
    (special, (5, 400, 2001)),
    (integers(0, 5, 2, 1000, dtype=np.uint8), (100, 1000)),
    (np.stack([ramp, -ramp, np.minimum(ramp, 3000 - ramp)]), (200, 3000)),
    (defeat_quicksort(1000), (1000,)),
):
    for count in counts:
        g.expect(g.TopKV2(g.feed(x), count)[1], order_of(x, count))
g.check()

g = SizedGraph(length=(0, 600))
x = g.sized_feed("x", "length")
g.expect_of(g.TopKV2(x, g.Size(x))[1], lambda x: order_of(x, len(x)))
g.expect_of(g.TopKV2(x, g.FloorDiv(g.Size(x), 3))[1], lambda x: order_of(x, len(x) // 3))
g.check_at(length=[0, 1, 2, 17, 600])
