# RUN: %python %s
"""Activations, normalisation and losses."""

import math

import numpy as np

from graphs import Array
from onnx_formulas import FormulaGraph, check_formulas, sigmoid, softmax
from onnx_models import OnnxGraph

MICROSOFT = "com.microsoft"


def gelu(x: Array) -> Array:
    return np.asarray(x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2)


def standardized(x: Array, *axes: int, epsilon: float = 1e-5) -> Array:
    centred = x - x.mean(axes, keepdims=True)
    return np.asarray(centred / np.sqrt(x.var(axes, keepdims=True) + epsilon))


def activations(g: FormulaGraph) -> None:
    x, b = g.sized("n", 3, 4), g.sized(4)
    g.compare(g.Elu(x, alpha=0.5), lambda x: np.where(x > 0, x, np.expm1(x) / 2), x)
    g.compare(g.Celu(x, alpha=2.0), lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2)), x)
    g.compare(g.Selu(x, alpha=2.0, gamma=3.0), lambda x: 3 * np.where(x > 0, x, 2 * np.expm1(x)), x)
    g.compare(g.HardSigmoid(x, alpha=0.5), lambda x: np.clip(x / 2 + 0.5, 0, 1), x)
    g.compare(g.Shrink(x, bias=0.25), lambda x: (abs(x) > 0.5) * (x - np.sign(x) / 4), x)
    g.compare(g.PRelu(x, b), lambda x, b: np.where(x > 0, x, x * b), x, b)
    g.compare(g.BiasGelu(x, b, domain=MICROSOFT), lambda x, b: gelu(x + b), x, b)
    g.compare(g.QuickGelu(x, domain=MICROSOFT), lambda x: x * sigmoid(1.702 * x), x)
    g.compare(g.Affine(x, alpha=2.0, beta=3.0), lambda x: 2 * x + 3, x)
    g.compare(g.ScaledTanh(x, alpha=2.0, beta=3.0), lambda x: 2 * np.tanh(3 * x), x)
    g.compare(g.ParametricSoftplus(x, alpha=2.0, beta=3.0), lambda x: 2 * np.logaddexp(0, 3 * x), x)
    rows, selu = g.sized("n", 4), {"activation_alpha": 2.0, "activation_gamma": 3.0}
    fused = g.FusedGemm(rows, np.eye(4, dtype=g.dtype), activation="Selu", domain=MICROSOFT, **selu)
    g.compare(fused, lambda x: 3 * np.where(x > 0, x, 2 * np.expm1(x)), rows)
    g.compare(g.Softmax(x, axis=1), lambda x: softmax(x, 1), x)
    g.compare(g.Hardmax(x, axis=0), lambda x: x == x.max(0), x)


def norms(g: FormulaGraph) -> None:
    x, a, b, c = g.sized("n", 4, 5), g.sized(4), g.sized(4), g.sized(5)
    mean, variance = np.full(4, 0.5, g.dtype), np.full(4, 4, g.dtype)
    for result, normalize in [
        (g.BatchNormalization(x, a, b, mean, variance, epsilon=0.0), lambda x: (x - 0.5) / 2),
        (
            g.BatchNormalization(x, a, b, mean, variance, training_mode=1),
            lambda x: standardized(x, 0, 2),
        ),
        (g.InstanceNormalization(x, a, b), lambda x: standardized(x, 2)),
        (
            g.GroupNormalization(x, a, b, num_groups=2),
            lambda x: standardized(x.reshape(-1, 10), 1).reshape(x.shape),
        ),
    ]:
        g.compare(result, lambda x, a, b, f=normalize: f(x) * a[:, None] + b[:, None], x, a, b)
    g.compare(g.LayerNormalization(x, c, axis=1), lambda x, c: standardized(x, 1, 2) * c, x, c)
    g.compare(
        g.RMSNormalization(x, c),
        lambda x, c: x * c / np.sqrt((x * x).mean(2, keepdims=True) + 1e-5),
        x,
        c,
    )
    skip = g.SkipLayerNormalization(x, x, c, None, c, domain=MICROSOFT, outputs=4)
    g.compare(skip, lambda x, c: standardized(2 * x + c, 2, epsilon=0) * c, x, c)
    g.compare(skip[3], lambda x, c: 2 * x + c, x, c)
    pixels, shift = g.sized("n", 2, 3, 4), g.sized("n", 4)
    g.compare(
        g.SkipGroupNorm(pixels, a, b, shift, groups=1, activation=0, domain=MICROSOFT),
        lambda x, s, a, b: standardized(x + s[:, None, None], 1, 2, 3) * a + b,
        pixels,
        shift,
        a,
        b,
    )
    scaled = g.ImageScaler(pixels, scale=2.0, bias=[0.0, 1.0])
    g.compare(scaled, lambda x: 2 * x + np.arange(2)[:, None, None], pixels)
    g.compare(g.LpNormalization(x, p=1, axis=1), lambda x: x / abs(x).sum(1, keepdims=True), x)
    # A window of two has the channel itself and the next.
    g.compare(
        g.LRN(x, size=2, alpha=2.0),
        lambda x: x / (1 + x**2 + np.pad(x[:, 1:] ** 2, [(0, 0), (0, 1), (0, 0)])) ** 0.75,
        x,
    )

    labels, weights = g.feed([2, 0, -7], sizes=["n"]), np.array([1, 2, 3, 4], g.dtype)
    scores = g.sized("n", 4)
    loss = g.SoftmaxCrossEntropyLoss(scores, labels, weights, ignore_index=-7)
    g.compare(loss, lambda x: -np.log(softmax(x))[[0, 1], [2, 0]] @ [3, 1] / 4, scores)


def older(g: FormulaGraph) -> None:
    x, a = g.sized("n", 4, 5), g.sized(2)
    g.compare(
        g.GroupNormalization(x, a, a, num_groups=2),
        lambda x, a: ((standardized(x.reshape(-1, 2, 10), 2) + 1) * a[:, None]).reshape(x.shape),
        x,
        a,
    )


check_formulas(activations, n=3)
check_formulas(norms, n=3)
older(g := FormulaGraph(18, n=3))
g.check_values("--target", "reference")

g = FormulaGraph(11, n=3)
g.compare(g.Softmax(x := g.sized("n", 3, 4)), lambda x: softmax(x, (1, 2)), x)
g.check_values("--target", "reference")

wrong, reference = OnnxGraph(), ["--target", "reference"]
x, three = wrong.feed(np.ones((2, 3), "f")), np.ones(3, "f")
wrong.check_error(wrong.GroupNormalization(x, three, three, num_groups=0), "into 0 groups")
wrong.check_error(wrong.Softmax(x, axis=2), "axis 2")
wrong.check_error(
    wrong.NegativeLogLikelihoodLoss(x, [0, 3]), "a label outside [0, 3)", flags=reference
)
