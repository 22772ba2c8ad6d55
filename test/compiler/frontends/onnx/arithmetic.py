# RUN: %python %s
"""Elementwise math, reductions, products and optimisers."""

import numpy as np

from graphs import normal
from onnx_formulas import FormulaGraph, check_formulas
from onnx_models import OnnxGraph

REFERENCE = ["--target", "reference"]
NAN, INF = np.nan, np.inf


def floats(g: FormulaGraph) -> None:
    x, y, low = g.sized("n", 4), g.sized(4), np.array(-0.5, g.dtype)
    g.compare(g.Mean(x, y, g.Neg(x)), lambda x, y: 0 * x + y / 3, x, y)
    g.compare(g.Max(x, y, low), lambda x, y: np.maximum(np.maximum(x, y), -0.5), x, y)
    g.compare(g.Clip(x, low), lambda x: np.maximum(x, -0.5), x)
    g.compare(g.Pow(x, np.int64(3)), lambda x: x**3, x)
    g.compare(g.Mod(x, low, fmod=1), lambda x: np.fmod(x, 0.5), x)
    g.compare(g.Where(g.Less(x, y), g.Sin(x), y), lambda x, y: np.where(x < y, np.sin(x), y), x, y)

    g.compare(g.ReduceL1(x, [0]), lambda x: abs(x).sum(0, keepdims=True), x)
    g.compare(g.ReduceL2(x, [-1], keepdims=0), lambda x: np.linalg.norm(x, axis=1), x)
    g.compare(g.ReduceMean(x, keepdims=0), np.mean, x)
    g.compare(g.ReduceSumSquare(x, noop_with_empty_axes=1), np.square, x)
    g.compare(g.ReduceLogSumExp(x, [0], keepdims=0), np.logaddexp.reduce, x)
    g.compare(g.CumSum(x, 0, exclusive=1, reverse=1), lambda x: x.sum(0) - x.cumsum(0), x)
    g.compare(g.CumProd(x, -1), lambda x: x.cumprod(1), x)
    g.compare(g.TopK(x, [2], axis=0, largest=0, outputs=2), lambda x: np.sort(x, 0)[:2], x)

    w, cube = g.sized(5, 4), g.sized(2, 4, 4)
    g.compare(g.MatMul(y, cube), np.matmul, y, cube)
    g.compare(g.MatMul(x, y), np.matmul, x, y)
    product = g.Gemm(x, w, low, transB=1, alpha=0.5, beta=2.0)
    g.compare(product, lambda x, w: x @ w.T / 2 - 1, x, w)
    chain = g.Einsum(x, cube, w, equation="zi, ...ij, Aj")
    g.compare(chain, lambda *all_three: np.einsum("zi,...ij,Aj", *all_three), x, cube, w)
    g.compare(g.Det(cube), np.linalg.det, cube)
    spread = g.Einsum(x, column := g.sized("n", 1), equation="ij,ij->i")
    g.compare(spread, lambda x, column: (x * column).sum(1), x, column)
    shift = 8 * np.eye(4, dtype=g.dtype)
    inverse = g.Inverse(g.Add(cube, shift), domain="com.microsoft")
    g.compare(inverse, lambda cube: np.linalg.inv(cube + shift), cube)
    distances = g.CDist(x, w, metric="euclidean", domain="com.microsoft")
    g.compare(distances, lambda x, w: np.linalg.norm(x[:, None] - w, axis=2), x, w)


check_formulas(floats, opset=26, n=3)

# Integers, booleans, and values at the edges.
g = OnnxGraph(26)
a, b = g.feed([7, -7, 7, -7]), g.feed([2, 2, -2, -2])
g.expect(g.Div(a, b), [3, -3, -3, 3])
g.expect(g.Mod(a, b), [1, 1, -1, -1])
g.expect(g.Mod(a, b, fmod=1), [1, -1, 1, -1])
g.expect(g.Clip(a, 3, 1), [1, 1, 1, 1])
g.expect(g.Pow(g.feed([3, 4, 10, 7]), g.feed([2.0, 0.5, 15.0, -1.0])), [9, 2, 10**15, 0])
g.expect(g.ReduceL2(g.feed([3, 4])), [5])
g.expect(g.ArgMax(a, select_last_index=1, keepdims=0), 2)
g.expect(g.ArgMin(a), [1])
g.expect(g.TopK(a, [3], largest=0, outputs=2)[1], [1, 3, 0])
g.expect(
    g.BitShift(g.feed(np.uint8([3, 3])), np.uint8([7, 8]), direction="LEFT"), np.uint8([128, 0])
)
g.expect(g.BitCast(g.feed(1.0), to=np.int32), np.int32(0x3F800000))
g.expect(g.ReduceMax(g.feed([[True, False], [False, False]]), [1], keepdims=0), [True, False])
odd = g.feed([NAN, -INF, INF, 2.5])
g.expect(g.IsInf(odd, detect_positive=0), [False, True, False, False])
g.expect(g.CastLike(odd, np.array(True)), [True] * 4)
g.expect(g.Round(odd), [NAN, -INF, INF, 2])
g.expect(g.TopK(odd, [2], largest=0, outputs=2), [-INF, 2.5])
g.expect(g.ReduceLogSumExp(g.feed([[900.0, 900], [-INF, -INF]]), [1]), [[900.6931], [-INF]])
g.expect(g.ReduceMin(g.feed(np.zeros((0, 2), "f")), [0]), [[INF, INF]])
g.expect(g.Gemm(g.feed([[2.0]]), [[3.0]], [NAN], beta=0.0), [[6.0]])
g.check()

# Before opsets 11 and 13, these were attributes.
g = OnnxGraph(9)
x = g.feed(v := normal(3, 4))
g.expect(g.Clip(x, max=0.25), np.minimum(v, 0.25))
g.expect(g.ReduceSum(x, axes=[0], keepdims=0), v.sum(0))
g.expect(g.TopK(x, k=1, outputs=2), v.max(1, keepdims=True))
g.check(*REFERENCE)

# PyTorch's gradients at ties and kinks.
g = OnnxGraph()
x, y, z = g.feed([1.0, 2.0], "x"), g.feed([0.0, 1.0, 2.0], "y"), g.feed([0.0, 0.0], "z")
terms = [g.Max(x, [1.0, 0.0]), g.Clip(y, 0.0, 1.0), g.ReduceL2(z)]
g.expect(total := g.ReduceSum(g.Concat(*terms, axis=0)), [5.0])
g.expect("grad:x", [0.5, 1])
g.expect("grad:y", [1.0, 1, 0])
g.expect("grad:z", [0.0, 0])
g.check("--grad", total, "--wrt=x", "--wrt=y", "--wrt=z", *REFERENCE)

g, training = OnnxGraph(ai_onnx_preview_training=1), "ai.onnx.preview.training"
w, d, m, h = normal(3), normal(3), normal(3), normal(3) ** 2
penalized = d + np.float32(0.1) * w
common = {"norm_coefficient": 0.1, "domain": training}
adam = g.Adam(0.5, 2, g.feed(w), d, m, h, alpha=0.5, beta=0.75, outputs=3, **common)
g.expect(adam[1], mean := (m + penalized) / 2)
g.expect(adam[2], squares := 0.75 * h + 0.25 * penalized**2)
g.expect(adam, w - 0.5 * (1 - 0.75**2) ** 0.5 / 0.75 * mean / np.sqrt(squares))
adagrad = g.Adagrad(0.5, 2, m, w, m, d, h, h, decay_factor=0.5, outputs=4, **common)
g.expect(adagrad[1], w - 0.25 * penalized / np.sqrt(h + penalized**2))
g.expect(adagrad[3], h + penalized**2)
nesterov = g.Momentum(0.5, 1, w, d, m, alpha=0.9, beta=0.5, mode="nesterov", outputs=2, **common)
g.expect(nesterov, w - 0.5 * (penalized + 0.9 * (0.9 * m + 0.5 * penalized)))
g.check(*REFERENCE)

g = OnnxGraph()
x = g.feed(normal(2, 3))
g.check_error(g.Div([1], g.feed([0]), name="ratio"), "ratio", "division by zero", flags=REFERENCE)
g.check_error(g.TopK(x, [4], outputs=2), "needs a k from 0 to 3")
g.check_error(g.Einsum(x, x, equation="ij"), "do not fit the equation")
g.check_error(g.Det(x), "needs square matrices")
