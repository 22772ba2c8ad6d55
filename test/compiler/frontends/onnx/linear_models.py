# RUN: %python %s
"""The linear models, support vector machines and preprocessing of ai.onnx.ml."""

from itertools import combinations
from typing import Any

import numpy as np

from graphs import Array, Tensor, normal
from onnx_models import OnnxGraph


def ml(op: str, *inputs: Tensor | Array, **attributes: Any) -> Tensor:
    lists = {
        k: v.ravel().tolist() if isinstance(v, np.ndarray) else v for k, v in attributes.items()
    }
    return g.node(op, *inputs, domain="ai.onnx.ml", **lists)


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


g = OnnxGraph()
a, w, bias = normal(6, 4), normal(3, 4), normal(3)
x = g.feed(a, "x")
scores = a @ w.T + bias
linear = ml("LinearRegressor", x, targets=3, coefficients=w, intercepts=bias)
g.expect(linear, scores)
g.expect("grad:x", np.tile(w.sum(0), (6, 1)))
options: dict[str, Any] = {"coefficients": w, "intercepts": bias, "classlabels_ints": [5, 6, 7]}
for transform, expected in {
    "LOGISTIC": sigmoid(scores),
    "SOFTMAX_ZERO": np.exp(scores) / np.exp(scores).sum(1, keepdims=True),
}.items():
    y = ml("LinearClassifier", x, post_transform=transform, outputs=2, **options)
    g.expect(y, scores.argmax(1) + 5)
    g.expect(y[1], expected)
y = ml(
    "LinearClassifier",
    x,
    coefficients=w[0],
    intercepts=bias[:1],
    classlabels_ints=[2, 9],
    outputs=2,
)
g.expect(y, np.where(scores[:, 0] > 0, 9, 2))
g.expect(y[1], np.stack([1 - scores[:, 0], scores[:, 0]], 1))
y = ml(
    "LinearRegressor",
    np.array([[0.1], [0.5], [0.975]], np.float32),
    coefficients=[1.0],
    post_transform="PROBIT",
)
g.expect(y, [[-1.2816], [0.0], [1.96]], rtol=2e-3, atol=1e-3)

vectors, duals, owners = normal(7, 4), normal(2, 7), np.array([0, 0, 1, 1, 1, 2, 2])
products = a @ vectors.T
kernels = {
    "LINEAR": products,
    "POLY": (products / 2 + 1) ** 3,
    "SIGMOID": np.tanh(products / 2 + 1),
    "RBF": np.exp(-((a[:, None] - vectors) ** 2).sum(2) / 2),
}
for kind, kernel in kernels.items():
    options = {"kernel_type": kind, "kernel_params": [0.5, 1.0, 3.0], "support_vectors": vectors}
    y = ml("SVMRegressor", x, n_supports=7, coefficients=duals[0], rho=[0.25], **options)
    g.expect(y, kernel @ duals[:1].T + 0.25, atol=1e-4)

pairs = list(combinations(range(3), 2))
weights = np.array([duals[j - 1] * (owners == i) + duals[i] * (owners == j) for i, j in pairs])
decisions = kernels["RBF"] @ weights.T + bias
winners = np.where(decisions > 0, *zip(*pairs, strict=True))
options |= {"coefficients": duals, "rho": bias, "vectors_per_class": [2, 3, 2], "outputs": 2}
y = ml("SVMClassifier", x, classlabels_ints=[0, 1, 2], **options)
g.expect(y, np.array([np.bincount(row).argmax() for row in winners]))
g.expect(y[1], decisions)
# Pairwise chances that agree with one distribution are coupled into it, to LIBSVM's tolerance.
chances = np.array([0.5, 0.3, 0.2], np.float32)
odds = [float(np.log(chances[j] / chances[i])) for i, j in pairs]
y = ml("SVMClassifier", x, classlabels_ints=[0, 1, 2], prob_a=[0.0] * 3, prob_b=odds, **options)
g.expect(y[1], np.tile(chances, (6, 1)), atol=5e-3)

g.expect(ml("Scaler", x, offset=w[0], scale=w[1]), (a - w[0]) * w[1])
for norm, size in {"MAX": a.max(1), "L1": abs(a).sum(1), "L2": np.linalg.norm(a, axis=1)}.items():
    g.expect(ml("Normalizer", x, norm=norm), a / size[:, None])
g.expect(ml("Normalizer", 0 * a, norm="L2"), 0 * a)
g.expect(ml("Binarizer", x, threshold=0.5), (a > 0.5).astype(np.float32))
holes = np.where(a > 0, np.nan, a)
y = ml("Imputer", holes, imputed_value_floats=w[0], replaced_value_float=np.nan)
g.expect(y, np.where(a > 0, w[0], a))
ids = np.array([3, 9, 4], np.int64)
g.expect(ml("Imputer", ids, imputed_value_int64s=[1], replaced_value_int64=9), [3, 1, 4])
g.expect(ml("OneHotEncoder", ids, cats_int64s=[4, 3]), [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]])
y = ml("LabelEncoder", ids, keys_int64s=[4, 3], values_floats=[0.5, 1.5], default_float=7.0)
g.expect(y, [1.5, 7, 0.5])
g.expect(ml("ArrayFeatureExtractor", x, np.array([3, 0], np.int64)), a[:, [3, 0]])
y = ml("FeatureVectorizer", x, x, inputdimensions=[2, 5])
g.expect(y, np.hstack([a[:, :2], a, 0 * a[:, :1]]))
g.expect(ml("ZipMap", x, classlabels_strings=list("abcd")), a)
g.check("--feed", "x=rows,4", "--size", "rows=1..9", "--grad", linear, "--wrt", "x")

g.check_error(ml("OneHotEncoder", g.feed(ids), cats_int64s=[4, 3], zeros=0), "no category")
g.check_error(ml("LinearRegressor", x, targets=5, coefficients=w), "'coefficients'")
g.check_error(ml("SVMClassifier", x, classlabels_ints=[0, 1], **options), "'coefficients'")
g.check_error(ml("LabelEncoder", ids, keys_int64s=[4], values_strings=["four"]), "strings")
