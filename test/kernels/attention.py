# RUN: %python %s
# RUN: %python %s --cpu x86-64-v3
"""Attention is one kernel in each spelling and under each kind of mask, with the plain results."""

import re
import sys
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot
from graphs import normal
from named_sizes import SizedGraph
from onnx_models import OnnxGraph

FLAGS = sys.argv[1:]
LOWEST = np.finfo(np.float32).min
enter_scratch_folder()


def softmax(x):
    with np.errstate(invalid="ignore"):
        powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def scores_of(q, k):
    return q.astype(np.float64) @ k.swapaxes(-1, -2)


def check(g, kernels):
    assert g.check("--remarks", *FLAGS).count("attention is one kernel") == kernels


def attend(g, shape, adjust=lambda _, x: x, oracle=lambda x: x, guard=False, spoil=None):
    heads, queries, keys, depth, columns = shape
    q, k = normal(heads, queries, depth), normal(heads, keys, depth)
    v = normal(heads, keys, columns)
    if spoil:
        spoil(q, k)
    scores = g.MatMul(g.feed(q), g.Transpose(g.feed(k), perm=[0, 2, 1]))
    weights, expected = g.Softmax(adjust(g, scores)), softmax(oracle(scores_of(q, k)))
    if guard:
        weights, expected = g.Where(g.IsNaN(weights), 0.0, weights), np.nan_to_num(expected)
    g.expect(g.MatMul(weights, g.feed(v)), np.float32(expected @ v), atol=1e-4)
    return weights, expected


def shapes():
    g = OnnxGraph()
    for shape in (2, 3, 5, 4, 1), (3, 12, 12, 32, 32), (2, 101, 301, 7, 70), (1, 96, 256, 64, 300):
        attend(g, shape, lambda g, x: g.Mul(x, 0.3), lambda x: x * 0.3)
    # The largest logit grows from block to block, by more than a float can scale.
    ramp = np.float32(np.arange(400))
    attend(g, (1, 50, 400, 8, 8), lambda g, x: g.Add(x, ramp), lambda x: x + ramp)
    attend(g, (1, 50, 400, 8, 8), lambda g, x: g.Sub(x, ramp), lambda x: x - ramp)
    # Integers are divided as integers.
    attend(
        g,
        (1, 5, 9, 4, 4),
        lambda g, x: g.Cast(g.Div(g.Cast(x, to=7), 2), to=1),
        lambda x: np.trunc(x / 2),
    )
    check(g, 7)


def masks():
    g, shape = OnnxGraph(), (2, 200, 300, 16, 16)
    distance = np.arange(200)[:, None] - np.arange(300)
    # The second hides the first keys, and from the last queries all of them.
    for visible in distance >= 0, (distance < -150) & (distance > -170):
        for low in LOWEST, -np.inf, -1e9:
            mask = np.float32(np.where(visible, 0, low))
            added = lambda g, x, mask=mask: g.Add(x, g.feed(mask))  # noqa: E731
            attend(g, shape, added, lambda x, mask=mask: np.where(mask == 0, x, mask))
        for guard in False, True:
            chosen = lambda g, x, seen=visible: g.Where(g.feed(seen), x, -np.inf)  # noqa: E731
            attend(g, shape, chosen, lambda x, seen=visible: np.where(seen, x, -np.inf), guard)
    check(g, 10)


def special_values():
    def spoil(q, k):
        q[0, 3, 0], k[1, 128, 0] = np.nan, np.nan

    g, visible = OnnxGraph(), np.arange(200)[:, None] >= np.arange(200)
    for guard in False, True:
        attend(
            g,
            (3, 200, 200, 8, 8),
            lambda g, x: g.Where(g.feed(visible), x, LOWEST),
            lambda x: np.where(visible, x, LOWEST),
            guard,
            spoil,
        )
    # At a score of zero this looks like a mask.
    attend(g, (1, 9, 300, 8, 8), lambda g, x: g.Log(g.Abs(x)), lambda x: np.log(abs(x)))
    # Values whose plain sum would overflow.
    huge, zeros = np.full((300, 8), 1e37, np.float32), np.zeros((300, 8), np.float32)
    weights = g.Softmax(g.MatMul(g.feed(zeros), g.feed(zeros.T)))
    g.expect(g.MatMul(weights, g.feed(huge)), huge)
    check(g, 4)


def shared_mask():
    g, visible = OnnxGraph(), np.tri(20, dtype=bool)[None]
    mask = g.Where(g.feed(visible), 0.0, -1e9)
    for _ in range(2):
        attend(g, (1, 20, 20, 8, 8), lambda g, x: g.Add(x, mask), lambda x: x - 1e9 * ~visible)
    check(g, 2)


def lookalikes():
    g, shape = OnnxGraph(), (2, 20, 20, 8, 8)
    weights, expected = attend(g, shape)
    g.expect(weights, np.float32(expected))
    attend(
        g,
        shape,
        lambda g, x: g.Add(x, g.Transpose(x, perm=[0, 2, 1])),
        lambda x: x + x.swapaxes(1, 2),
    )
    check(g, 0)


def grouped_heads():
    g = OnnxGraph(23)
    q, k, v = normal(2, 6, 150, 16), normal(2, 2, 150, 16), normal(2, 2, 150, 24)
    scores = scores_of(q, k.repeat(3, 1)) / 4
    visible = np.tri(150, dtype=bool)
    result = g.Attention(g.feed(q), g.feed(k), g.feed(v), is_causal=1)
    g.expect(result, np.float32(softmax(np.where(visible, scores, -np.inf)) @ v.repeat(3, 1)))
    visible = visible & (np.arange(150)[:, None] != 7)
    result = g.Attention(g.feed(q), g.feed(k), g.feed(v), g.feed(visible))
    weights = np.nan_to_num(softmax(np.where(visible, scores, -np.inf)))
    g.expect(result, np.float32(weights @ v.repeat(3, 1)))
    check(g, 2)


def scaled_keys():
    """As PyTorch exports it. The keys are read where they lie, and not copied to be scaled."""
    g, q, k, v = OnnxGraph(), normal(3, 1, 16), normal(1, 900, 16), normal(3, 900, 16)
    keys = g.Mul(g.Transpose(g.Expand(g.feed(k), [3, 900, 16]), perm=[0, 2, 1]), 0.5)
    g.output(result := g.MatMul(g.Softmax(g.MatMul(g.Mul(g.feed(q), 0.5), keys)), g.feed(v)))
    g.expect(result, np.float32(softmax(scores_of(q, k) / 4) @ v))
    check(g, 1)
    summary = ingot("compile", g.save(Path())).stdout
    assert re.search(r" \d+ B of arena", summary), summary


def few_queries_for_many_keys():
    """As in a decoder's attention to its encoder: a call may have one query, so nothing is packed."""
    g = SizedGraph(m=(1, 400))
    q, k, v = (
        g.sized_feed("q", 2, "m", 8),
        g.sized_feed("k", 2, 900, 8),
        g.sized_feed("v", 2, 900, 8),
    )
    result = g.BatchMatMulV2(g.Softmax(g.BatchMatMulV2(q, k, adj_y=True)), v)
    flags = "--feed=q=2,m,8", "--feed=k=2,900,8", "--feed=v=2,900,8", "--size=m=1..400"
    summary = ingot("compile", g.save(Path()), "--fetch", result, *flags).stdout
    assert re.search(r" \d+ B of arena", summary), summary


def moved_rows():
    """The kernel stores its rows where a transpose wants them, unless that takes them apart."""
    g = OnnxGraph()
    for queries, split, order in (
        (130, (2, 3, 130, 20), (0, 2, 1, 3)),
        (7, (2, 3, 7, 20), (2, 0, 1, 3)),
        (12, (6, 4, 3, 20), (1, 2, 0, 3)),
        (20, (2, 3, 20, 20), (0, 1, 3, 2)),
        (8, (6, 4, 40), (1, 0, 2)),
    ):
        q, k, v = normal(6, queries, 16), normal(6, 300, 16), normal(6, 300, 20)
        scores = g.Div(g.MatMul(g.feed(q), g.Transpose(g.feed(k), perm=[0, 2, 1])), 3.0)
        heads = g.Reshape(g.MatMul(g.Softmax(scores), g.feed(v)), list(split))
        expected = (softmax(scores_of(q, k) / 3) @ v).reshape(split).transpose(order)
        g.expect(g.Neg(g.Transpose(heads, perm=list(order))), np.float32(-expected))
    check(g, 5)

    g = SizedGraph(b=(1, 3), n=(1, 300))
    x = g.sized_feed("x", "b", 3, "n", 24)
    heads = g.BatchMatMulV2(g.Softmax(g.BatchMatMulV2(x, x, adj_y=True)), x)
    g.expect_of(
        g.Transpose(heads, np.int32([0, 2, 1, 3])),
        lambda x: np.float32(softmax(scores_of(x, x)) @ x).swapaxes(1, 2),
    )
    g.check_at(*FLAGS, b=[1, 3, 2, 1, 1], n=[1, 23, 25, 257, 300])


def free_sizes():
    g = SizedGraph(m=(1, 150), n=(1, 700))
    q, k, v = (g.sized_feed(name, 2, size, 24) for name, size in zip("qkv", "mnn", strict=True))
    mask = g.sized_feed("mask", "n", draw=lambda n: np.float32(np.arange(n) > n // 3) * LOWEST)
    weights = g.Softmax(g.AddV2(g.BatchMatMulV2(q, k, adj_y=True), mask))
    g.expect_of(
        g.BatchMatMulV2(weights, v),
        lambda q, k, v, mask: np.float32(softmax(scores_of(q, k) + mask) @ v),
    )
    g.check_at(*FLAGS, m=[1, 2, 47, 48, 49, 150, 1], n=[1, 15, 127, 128, 129, 700, 300])


def memory_is_linear():
    g, length = OnnxGraph(23), 1100
    x, keep = normal(1, 2, length, 4), normal(length) > -1
    keep[0] = True
    result, padding = g.feed(x), g.feed(keep[None])
    for _ in range(2):
        result = g.Attention(result, result, result, padding, is_causal=1)
        x = softmax(np.where(np.tri(length, dtype=bool) & keep, scores_of(x, x) / 2, -np.inf)) @ x
    g.output(result)
    g.expect(result, np.float32(x))
    check(g, 2)
    summary = ingot("compile", g.save(Path())).stdout
    assert re.search(r" \d\d?\.\d kB of arena", summary), summary


shapes()
masks()
special_values()
shared_mask()
lookalikes()
grouped_heads()
scaled_keys()
few_queries_for_many_keys()
moved_rows()
free_sizes()
memory_is_linear()
