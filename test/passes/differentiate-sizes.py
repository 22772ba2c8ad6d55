# RUN: %python %s
# RUN: %python %s --target opencl
"""Derivatives at sizes that a call gives, and through sizes that depend on data."""

import sys

import numpy as np

from control import branch, loop
from graphs import Graph, Tensor, normal
from named_sizes import SizedGraph

FLAGS = sys.argv[1:]


def rows_of(g: Graph, x: Tensor) -> Tensor:
    return g.GatherV2(g.Shape(x), 0, 0)


def above(g: Graph, x: Tensor, level: Tensor | float) -> Tensor:
    """The elements of a vector that exceed a level."""
    return g.GatherNd(x, g.Where(g.Greater(x, level)))


def whole_derivatives() -> None:
    def later(x):
        return np.arange(len(x), 0, -1, dtype=np.float32)

    g = SizedGraph(n=(0, 20))
    x = g.sized_feed("x", "n")
    y = g.Cumsum(g.Sin(x), 0)
    g.expect_of(y, lambda x: np.sin(x).cumsum())
    g.expect_of("grad:x", lambda x: later(x) * np.cos(x))
    g.expect_of("jacobian:x", lambda x: np.tril(np.tile(np.cos(x), (len(x), 1))))
    g.expect_of("hessian:x", lambda x: np.diag(-later(x) * np.sin(x)))
    flags = ["--grad", y, "--jacobian", y, "--hessian", y, "--wrt", "x"]
    g.check_at(*FLAGS, *flags, n=[0, 1, 2, 20])


def parts_of_a_split() -> None:
    g = SizedGraph(n=(2, 9))
    x = g.sized_feed("x", "n")
    parts = g.SplitV(x, [1, -1, 1], 0, num_split=3)
    y = g.AddV2(g.Sum(g.Square(parts[1]), 0), g.Mul(parts[0], parts[2]))
    g.expect_of(y, lambda x: (x[1:-1] ** 2).sum() + x[:1] * x[-1:])
    g.expect_of("grad:x", lambda x: np.concatenate([x[-1:], 2 * x[1:-1], x[:1]]))
    g.check_at(*FLAGS, "--grad", y, "--wrt", "x", n=[2, 3, 9])


def a_tape_as_long_as_the_size() -> None:
    def recur(x):
        h, slopes = np.float32(0), np.zeros_like(x)
        for step, value in enumerate(x):
            h = np.tanh(h + value)
            slopes[step] = 1
            slopes *= 1 - h * h
        return h, slopes

    g = SizedGraph(n=(0, 50))
    x = g.sized_feed("x", "n")
    count = rows_of(g, x)
    _, h = loop(
        g,
        lambda i, h: g.Less(i, count),
        lambda i, h: [g.AddV2(i, 1), g.Tanh(g.AddV2(h, g.GatherV2(x, i, 0)))],
        0,
        0.0,
    )
    g.expect_of(h, lambda x: recur(x)[0])
    g.expect_of("grad:x", lambda x: recur(x)[1])
    g.check_at(*FLAGS, "--grad", h, "--wrt", "x", "--max-iterations", 2, n=[0, 1, 7, 50])


def selections_in_a_loop_and_a_branch() -> None:
    """Each iteration selects another number of elements, so none of those can be taped."""
    g = SizedGraph(n=(0, 30))
    x = g.sized_feed("x", "n")

    def add_squares(i: Tensor, total: Tensor) -> list[Tensor]:
        kept = g.Tanh(above(g, x, g.Mul(g.Cast(i, DstT=np.float32), 0.5)))
        return [g.AddV2(i, 1), g.AddV2(total, g.Sum(g.Square(kept), 0))]

    _, total = loop(g, lambda i, total: g.Less(i, 3), add_squares, 0, 0.0)
    is_long = g.Greater(rows_of(g, x), 5)
    extra = branch(g, is_long, x, lambda v: g.Sum(above(g, v, 0.0), 0), lambda v: g.Sum(v, 0))
    y = g.AddV2(total, extra)

    def derivatives(x):
        times, t = sum((x > level).astype(np.float32) for level in (0, 0.5, 1)), np.tanh(x)
        share = x > 0 if len(x) > 5 else 1
        return (
            (times * t * t + share * x).sum(),
            times * 2 * t * (1 - t * t) + share,
            np.diag(times * 2 * (1 - t * t) * (1 - 3 * t * t)),
        )

    g.expect_of(y, lambda x: derivatives(x)[0])
    g.expect_of("grad:x", lambda x: derivatives(x)[1])
    g.expect_of("hessian:x", lambda x: derivatives(x)[2])
    g.check_at(*FLAGS, "--grad", y, "--hessian", y, "--wrt", "x", n=[0, 1, 5, 30])


def row_by_row() -> None:
    w = normal(3, 4)

    def derivatives(x):
        t = np.tanh(x @ w)
        return (
            t,
            np.einsum("bo,io->boi", 1 - t * t, w),
            np.einsum("bo,io,jo->bij", -2 * t * (1 - t * t), w, w),
        )

    flags = [*FLAGS, "--row-jacobian", "y", "--row-hessian", "y", "--wrt", "x"]
    results = ["y", "row_jacobian:x", "row_hessian:x"]
    g = SizedGraph(batch=(0, 40))
    g.Tanh(g.MatMul(g.sized_feed("x", "batch", 3), w), name="y")
    g.expect_of("y", lambda x: derivatives(x)[0])
    g.expect_of("row_jacobian:x", lambda x: derivatives(x)[1])
    g.expect_of("row_hessian:x", lambda x: derivatives(x)[2])
    g.check_at(*flags, batch=[0, 1, 3, 40])

    # A fixed batch that is as large as the other axes, and pieces of every size.
    for rows, more in ((3, []), (4, []), (39, ["--feed", "x=?,3"])):
        g = Graph()
        g.feeds["x"] = a = normal(rows, 3)
        g.Tanh(g.MatMul(g.Placeholder(name="x", dtype=np.float32), w), name="y")
        for name, value in zip(results, derivatives(a), strict=True):
            g.expect(name, value, atol=1e-4)
        g.check(*flags, *more)


def row_by_row_through_indices() -> None:
    """Each row's two largest elements are picked by the row's number."""
    a = normal(5, 4)
    expected = np.eye(4, dtype=np.float32)[np.argsort(-a)[:, :2]]
    for sizes in ([], ["--feed", "x=n,4", "--size", "n=1..9"], ["--feed", "x=?,4"]):
        g = Graph()
        g.feeds["x"] = a
        y = g.TopKV2(g.Placeholder(name="x", dtype=np.float32), 2)
        g.expect(y, -np.sort(-a)[:, :2])
        g.expect("row_jacobian:x", expected)
        g.check(*FLAGS, *sizes, "--row-jacobian", y, "--wrt", "x")


def rows_that_are_not_apart() -> None:
    square = normal(3, 3)
    for make in (
        lambda g, x: g.Sub(x, g.Mean(x, 0), name="mixer"),
        lambda g, x: g.MatMul(square, x, name="mixer"),
        lambda g, x: g.ReverseV2(x, [0], name="mixer"),
        lambda g, x: g.GatherV2(x, [0, 2, 1], 0, name="mixer"),
    ):
        g = Graph()
        y = make(g, g.feed(normal(3, 3), "x"))
        for flag in ("--row-jacobian", "--row-hessian"):
            g.check_error(y, "'mixer'", "row by row", flags=[flag, y, "--wrt", "x"])
    g = Graph()
    y = g.Sum(g.feed(normal(3, 2), "x"), 0)
    g.check_error(y, "the same batch", flags=["--row-jacobian", y, "--wrt", "x"])
    y = g.Transpose(g.feed(normal(3, 3), "z"), [1, 0])
    g.check_error(y, "row by row", flags=["--row-jacobian", y, "--wrt", "z"])


whole_derivatives()
parts_of_a_split()
a_tape_as_long_as_the_size()
selections_in_a_loop_and_a_branch()
row_by_row()
row_by_row_through_indices()
rows_that_are_not_apart()
