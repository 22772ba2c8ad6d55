# RUN: %python %s
"""Attention in all its forms, and the other ops that ONNX Runtime fuses."""

import numpy as np
from numpy.typing import ArrayLike

from graphs import Array
from onnx_formulas import FormulaGraph, check_formulas, softmax
from onnx_models import OnnxGraph

MICROSOFT = "com.microsoft"


def split(x: Array) -> Array:
    """Into heads of four."""
    return x.reshape(*x.shape[:2], -1, 4).swapaxes(1, 2) if x.ndim == 3 else x


def join(x: Array) -> Array:
    return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)


def attend(q: Array, k: Array, v: Array, visible: ArrayLike = True, cap: float = 0) -> Array:
    q, k, v = split(q), split(k), split(v)
    k, v = (x.repeat(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.swapaxes(2, 3) / 2
    return join(
        softmax(np.where(visible, cap * np.tanh(scores / cap) if cap else scores, -np.inf)) @ v
    )


def after(past: Array, x: Array) -> Array:
    return np.concatenate([past, split(x)], 2)


def rotated(x: Array, angles: Array, *, are_neighbours: bool = False) -> Array:
    order = [0, 2, 1, 3] if are_neighbours else [0, 1, 2, 3]
    heads = split(x)[..., order]
    z = (heads[..., :2] + 1j * heads[..., 2:]) * np.exp(1j * angles)
    return join(np.concatenate([z.real, z.imag], -1)[..., order])


def delta_rule(q: Array, k: Array, decay: Array) -> Array:
    """With one head of keys, which are the values too, and a rate of a half."""
    y = np.zeros_like(q)
    for row in range(len(q)):
        state = np.zeros((4, 4))
        for time, key in enumerate(k[row]):
            state = state * np.exp(decay[row, time])
            state = state + np.outer(key, key - key @ state) / 2
            y[row, time] = (q[row, time].reshape(2, 4) @ state / 2).ravel()
    return y


def standard(g: FormulaGraph) -> None:
    q, k, v = (g.sized("n", "length", width) for width in (8, 4, 4))
    past, heads = g.sized("n", 1, "past", 4), {"q_num_heads": 2, "kv_num_heads": 1}
    y = g.Attention(q, k, v, None, past, past, is_causal=1, softcap=2.0, outputs=3, **heads)
    g.compare(
        y, lambda q, k, v, p: attend(q, after(p, k), after(p, v), np.tri(3, 5, 2), 2), q, k, v, past
    )
    g.compare(y[2], after, past, v)
    # The first query sees nothing.
    g.compare(
        g.Attention(q, k, v, np.tri(3, 3, -1, bool), **heads),
        lambda q, k, v: np.pad(attend(q[:, 1:], k, v, np.tri(2, 3)), [(0, 0), (1, 0), (0, 0)]),
        q,
        k,
        v,
    )
    negate = g.subgraph(lambda scores: [g.Neg(scores)], 1)
    g.compare(
        g.FlexAttention(past, past, past, score_mod=negate, domain="ai.onnx.preview"),
        lambda p: split(attend(-p, p, p)),
        past,
    )
    rate, decay = np.full((2, 3, 1), 0.5, g.dtype), g.sized("n", "length", 1)
    g.compare(g.LinearAttention(q, k, k, None, decay, rate, **heads), delta_rule, q, k, decay)

    angles = np.arange(12).reshape(6, 2)
    tables = np.cos(angles).astype(g.dtype), np.sin(angles).astype(g.dtype)
    g.compare(
        g.RotaryEmbedding(q, *tables, [[5, 0, 2]], num_heads=2, interleaved=1),
        lambda q: rotated(q, angles[[5, 0, 2]], are_neighbours=True),
        q,
    )
    g.compare(
        g.RotaryEmbedding(q, [1], *tables, domain=MICROSOFT), lambda q: rotated(q, angles[1:4]), q
    )
    g.compare(
        g.TensorScatter(k, v, g.feed([0, 2], sizes=["n"]), axis=1, mode="circular"),
        lambda v: [v[0], np.roll(v[1], 2, 0)],
        v,
    )


def fused(g: FormulaGraph) -> None:
    x, w, b = g.sized("n", "length", 8), g.sized(8, 24), g.sized(24)
    ends = g.feed(np.array([3, 2], np.int32), sizes=["n"])
    unpadded = np.arange(3) < np.reshape([3, 2], (2, 1, 1, 1))
    if g.dtype != np.float16:  # Its scores are too large for so few digits.
        g.compare(
            g.Attention(x, w, b, ends, num_heads=2, domain=MICROSOFT),
            lambda x, w, b: attend(*np.split(x @ w + b, 3, 2), unpadded),
            x,
            w,
            b,
        )
    g.compare(
        g.MultiHeadAttention(x, x, x, b, num_heads=2, unidirectional=1, domain=MICROSOFT),
        lambda x, b: attend(x + b[:8], x + b[8:16], x + b[16:], np.tri(3)),
        x,
        b,
    )

    # One new token, in a cache with room to spare. The sequences have three and two before it.
    q, k, cache = g.sized("n", 1, 8), g.sized("n", 1, 4), g.sized("n", 1, 6, 4)
    y = g.GroupQueryAttention(
        q,
        k,
        k,
        cache,
        cache,
        ends,
        np.int32(4),
        num_heads=2,
        kv_num_heads=1,
        local_window_size=2,
        outputs=2,
        domain=MICROSOFT,
    )
    distance = np.reshape([3, 2], (2, 1, 1, 1)) - np.arange(6)

    def present(k: Array, cache: Array) -> Array:
        return np.where(distance.swapaxes(2, 3) == 0, split(k), cache)

    g.compare(
        y,
        lambda q, *a: attend(q, present(*a), present(*a), (distance >= 0) & (distance < 2)),
        q,
        k,
        cache,
    )
    g.compare(y[1], present, k, cache)
    g.compare(
        g.FusedMatMul(x, x, transB=1, alpha=0.5, domain=MICROSOFT),
        lambda x: x @ x.swapaxes(1, 2) / 2,
        x,
    )
    clip = {"activation": "Clip", "activation_params": [0.0, 1.0], "domain": MICROSOFT}
    g.compare(
        g.FusedConv(k, np.full((1, 1, 1), 2, g.dtype), None, k, **clip),
        lambda k: np.clip(3 * k, 0, 1),
        k,
    )


def growing(g: FormulaGraph) -> None:
    """One sequence, whose cache is as long as it is."""
    q, k, past = g.sized(1, "length", 8), g.sized(1, "length", 4), g.sized(1, 1, "past", 4)
    lengths = g.feed(np.array([4], np.int32)), g.feed(np.int32(5))
    y = g.GroupQueryAttention(
        q, k, k, past, past, *lengths, num_heads=2, kv_num_heads=1, outputs=2, domain=MICROSOFT
    )
    g.compare(y, lambda q, k, p: attend(q, after(p, k), after(p, k), np.tri(3, 5, 2)), q, k, past)
    g.compare(y[1], after, past, k)


check_formulas(growing, length=3, past=2)
check_formulas(standard, opset=27, n=2, length=3, past=2)
check_formulas(fused, n=2, length=3)

g = OnnxGraph(24)
x = g.feed(np.ones((1, 2, 6), "f"))
g.check_error(g.Attention(x, x, x, q_num_heads=4, kv_num_heads=4), "into 4 heads")
g.check_error(g.Attention(x, x, x, q_num_heads=3, kv_num_heads=2), "cannot attend")
g.check_error(
    g.TensorScatter(x, x, [1]), "writes outside its cache", flags=["--target", "reference"]
)
