# RUN: %python %s
"""Loops that the host counts give the right results, and only their bounds are waited for."""

import json
from pathlib import Path

import numpy as np

from control import loop
from files import enter_scratch_folder, ingot
from graphs import Graph, Tensor, normal

enter_scratch_folder()
ON_DEVICE = "--target", "opencl"
x = normal(9, 4)


def waits_of(g: Graph) -> list[int]:
    """The number of loops around each."""
    fetches = [word for name in g.expected for word in ("--fetch", name)]
    report = json.loads(ingot("launches", g.save(Path()), *fetches, "--json").stdout)
    return [step["loops"] for step in report["functions"][0]["steps"] if step["kind"] == "wait"]


def sum_rows(g: Graph, rows: Tensor, start: object, limit: object, stride: int = 1) -> list[Tensor]:
    """The last counter, and the sum of `rows[start + 2 : limit + 2 : stride]`."""
    return loop(
        g,
        lambda i, _: g.Less(i, limit),
        lambda i, total: [g.Add(i, stride), g.Add(total, g.GatherV2(rows, g.Add(i, 2), 0))],
        start,
        np.zeros(4, np.float32),
    )


def fixed_and_nested() -> None:
    g = Graph()
    rows = g.feed(x)
    for start, limit, stride in (-2, 7, 1), (-1, 5, 4), (0, 1, 1), (3, 3, 1):
        last, total = sum_rows(g, rows, start, limit, stride)
        g.expect(total, x[start + 2 : limit + 2 : stride].sum(0))
        g.expect(last, start + stride * len(range(start, limit, stride)))

    def add_first_rows(i: Tensor, total: Tensor) -> list[Tensor]:
        inner = loop(
            g,
            lambda j, *_: g.Greater(j, 0),
            lambda j, y: [g.Sub(j, 1), g.Add(y, g.GatherV2(rows, j, 0))],
            i,
            total,
        )
        return [g.Add(i, 1), inner[1]]

    _, triangle = loop(g, lambda i, _: g.Less(i, 5), add_first_rows, 0, np.zeros(4, np.float32))
    g.expect(triangle, sum(x[1 : i + 1].sum(0) for i in range(5)))
    g.check(*ON_DEVICE)
    assert waits_of(g) == [0]


def bounds_from_data() -> None:
    g = Graph()
    rows = g.feed(x)
    for limit in -5, 0, 6:
        last, total = sum_rows(g, rows, -2, g.feed(limit))
        g.expect(total, x[: max(limit + 2, 0)].sum(0))
        g.expect(last, max(limit, -2))
    g.check(*ON_DEVICE)
    assert set(waits_of(g)) == {0}
    g.check_error(sum_rows(g, rows, 0, g.feed(8))[1], "GatherV2", flags=ON_DEVICE)


def not_counted() -> None:
    g = Graph()
    steps, _ = loop(
        g,
        lambda i, y: g.LogicalAnd(g.Less(i, 100), g.Less(y, 1000.0)),
        lambda i, y: [g.Add(i, 1), g.Mul(y, 2.0)],
        0,
        g.feed(1.0),
    )
    g.expect(steps, 10)
    g.check(*ON_DEVICE)
    assert waits_of(g) == [1, 0]


for test in fixed_and_nested, bounds_from_data, not_counted:
    test()
