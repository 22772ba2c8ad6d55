# RUN: %python %s
"""Matrices that are eliminated by blocks: values, derivatives, batches and run-time sizes."""

import numpy as np
from numpy.linalg import cholesky, inv, slogdet, solve

from graphs import Graph, Tensor, normal
from named_sizes import SizedGraph

SIDE = 75


def general(*shape):
    """Well conditioned, but its rows are out of order, so that every panel must pivot."""
    side = shape[-1]
    a = normal(*shape, dtype=np.float64) + 3 * side**0.5 * np.eye(side)
    return a[..., np.random.default_rng(side).permutation(side), :]


def definite(a):
    return a @ np.swapaxes(a, -1, -2) / max(a.shape[-1], 1)


def check_values():
    g = Graph()
    a, b = np.float32(general(2, SIDE, SIDE)), normal(2, SIDE, 3)
    gram = definite(a)
    lower = cholesky(gram)
    g.expect(g.MatrixSolve(g.feed(a, "a"), right := g.feed(b, "b")), solve(a, b))
    # What lies above the diagonal must not be read.
    half = g.feed(np.where(np.tri(SIDE), gram, np.float32(np.nan)), "half")
    g.expect(factor := g.Cholesky(half), lower)
    g.expect(g.MatrixTriangularSolve(half, right), solve(np.tril(gram), b))
    g.expect(g.MatrixTriangularSolve(factor, right, adjoint=True), solve(lower.swapaxes(1, 2), b))
    g.check()


def check_failures():
    g = Graph()
    # A NaN spoils only the rows that come after its own.
    b = normal(64, 1)
    b[40] = np.nan
    x = np.diff(b, axis=0, prepend=np.float32(0))
    x[40:] = np.nan
    g.expect(g.MatrixTriangularSolve(g.feed(np.tri(64, dtype=np.float32)), g.feed(b)), x)
    last_is_negative = np.diag(np.float32([1] * 63 + [-1]))
    g.expect(g.Cholesky(g.feed(last_is_negative)), np.float32(np.where(np.tri(64), np.nan, 0)))
    g.check()
    singular = np.float32(general(64, 64))
    singular[:, 50] = 0
    g.check_error(g.MatrixInverse(g.feed(singular)), "not invertible")


def check_derivatives():
    """Along one direction, against differences."""
    a, move, b = general(SIDE, SIDE), *normal(2, SIDE, SIDE, dtype=np.float64)
    g = Graph()
    x = g.AddV2(a, g.Mul(step := g.feed(np.float64(0), "step"), move))
    gram = g.MatMul(x, x, transpose_b=True)
    results = [g.MatrixSolve(x, x_t := g.Transpose(x, [1, 0])), g.Cholesky(gram)]
    results += [g.MatrixTriangularSolve(gram, x_t, lower=False), g.LogMatrixDeterminant(x)[1]]
    total = g.Sum(g.Mul(g.Add(g.AddN(*results[:3]), results[3]), b), [0, 1])

    def reference(t):
        x = a + t * move
        gram = x @ x.T
        return np.sum(
            b * (solve(x, x.T) + cholesky(gram) + solve(np.triu(gram), x.T) + slogdet(x)[1])
        )

    h = 1e-3
    g.expect("grad:step", (reference(h) - reference(-h)) / (2 * h), rtol=1e-6)
    g.expect("hessian:step", (reference(h) - 2 * reference(0) + reference(-h)) / h**2, rtol=1e-5)
    g.check("--grad", total, "--hessian", total, "--wrt", step)


def check_run_time_sizes():
    g = SizedGraph(side=(0, 100), batch=(0, 3))
    for name, *sizes in ("a", "side", "side"), ("many", "batch", 64, 64):
        g.sized_feed(name, *sizes, draw=lambda *shape: np.float32(general(*shape)))
    g.expect_of(g.MatrixInverse(Tensor("a")), inv)
    g.expect_of(g.MatrixInverse(Tensor("many")), lambda many: inv(many))
    g.check_at(side=[0, 5, 100], batch=[2, 0, 3])


def check_run_time_sides_in_batches():
    g = SizedGraph(side=(0, 100), batch=(0, 3))
    a = g.sized_feed("a", "batch", "side", "side", draw=general)
    gram = g.BatchMatMulV2(a, a, adj_y=True)
    g.expect_of(g.MatrixInverse(a), inv)
    g.expect_of(g.Cholesky(gram), lambda a: cholesky(a @ a.swapaxes(1, 2)))
    g.expect_of(
        g.MatrixTriangularSolve(gram, a, lower=False),
        lambda a: solve(np.triu(a @ a.swapaxes(1, 2)), a),
    )
    sign, logarithm = g.LogMatrixDeterminant(a)[0], g.LogMatrixDeterminant(a)[1]
    g.expect_of(g.Mul(sign, logarithm), lambda a: np.prod(slogdet(a), 0))
    g.expect_of("grad:a", lambda a: inv(a).swapaxes(1, 2))
    flags = "--grad", logarithm, "--wrt", a
    g.check_at(*flags, side=[0, 1, 5, 32, 33, 64, 100], batch=[2, 1, 0, 3, 1, 2, 3])


def check_nans_beside_padding():
    """A NaN must not make a pivot of a row that only fills the last block."""

    def with_nans(*shape):
        a = general(*shape)
        a[0] = np.nan
        return a

    g = SizedGraph(side=(1, 40))
    a = g.sized_feed("a", 2, "side", "side", draw=with_nans)
    g.expect_of(
        logarithm := g.LogMatrixDeterminant(a)[1], lambda a: np.array([np.nan, slogdet(a[1])[1]])
    )
    g.expect_of("grad:a", lambda a: np.stack([a[0], inv(a[1]).T]))
    g.expect_of(g.MatrixInverse(a), lambda a: np.stack([a[0], inv(a[1])]))
    g.check_at("--grad", logarithm, "--wrt", a, side=[2, 5, 40])


def check_device_and_batch():
    g = Graph()
    a = np.float32(definite(general(2, 64, 64)))
    g.expect(g.Cholesky(g.feed(a, "a")), cholesky(a))
    g.check("--target", "opencl", "--schedules", "gpu")
    g.expected.clear()
    g.expect(g.MatrixInverse(Tensor("a")), inv(a))
    g.check("--feed=a=?,64,64")


check_values()
check_device_and_batch()
check_failures()
check_derivatives()
check_run_time_sizes()
check_run_time_sides_in_batches()
check_nans_beside_padding()
