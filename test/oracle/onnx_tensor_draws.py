"""Random nodes of ONNX's tensor ops, for `onnx_networks.py`. ONNX Runtime may refuse some."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx import helper
from onnx_network_draws import Array, Case, Dice, Fed, drawn

FLOATS = (np.float32, np.float32, np.float64, np.float16)
NUMBERS = (*FLOATS, np.int32, np.int64, np.int8, np.uint8)
LARGEST = 2**63 - 1


def ints(*values: int) -> Array:
    return np.array(values, np.int64)


def shape(d: Dice, least_rank: int = 1, *, may_be_empty: bool = True) -> list[int]:
    lowest = int(not may_be_empty or d.number(0, 3) > 0)
    return [d.pick(d.size(lowest, 5), d.number(lowest, 4)) for _ in range(d.number(least_rank, 4))]


def tensor(d: Dice, sizes: list[int], dtype: Any = np.float32) -> Fed:
    if np.dtype(dtype).kind == "f":
        return Fed(d.weights(*sizes).astype(dtype), sizes)
    return d.indices(
        -9 * (np.dtype(dtype).kind == "i"), 1 if dtype is bool else 9, *sizes, dtype=dtype
    )


def partner(d: Dice, sizes: list[int]) -> list[int]:
    """A shape that broadcasts with another."""
    return [d.pick(size, size, 1) for size in sizes[d.number(0, len(sizes)) :]]


def axis_of(d: Dice, sizes: list[int]) -> int:
    return d.number(-len(sizes), len(sizes) - 1)


def axes_of(d: Dice, rank: int) -> list[int]:
    chosen = d.random.permutation(rank)[: d.number(1, rank)]
    return [int(axis) - d.pick(0, rank) for axis in chosen]


def known_or_fed(d: Dice, value: Array) -> Fed | Array:
    return d.pick(value, value, Fed(value, value.shape))


def with_specials(d: Dice, x: Fed) -> Fed:
    specials = d.random.choice([np.nan, np.inf, -np.inf, 0.0, 0.5, -2.5], x.value.shape)
    is_special = d.random.random(x.value.shape) < 0.2
    return Fed(np.where(is_special, specials, x.value).astype(x.value.dtype), x.sizes)


@drawn
def function(d: Dice) -> Case:
    names = "Neg Abs Sqrt Exp Log Sin Cos Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Erf Floor Ceil"
    x = with_specials(d, tensor(d, shape(d, 0), d.pick(*FLOATS)))
    infinite = d.node("IsInf", x, detect_negative=d.number(0, 1), detect_positive=d.number(0, 1))
    return d.pick(d.node(d.pick(*names.split(), "Round", "Reciprocal", "IsNaN"), x), infinite)


@drawn
def arithmetic(d: Dice) -> Case:
    sizes, dtype = shape(d, 0), d.pick(*NUMBERS)
    x, y, z = (tensor(d, partner(d, sizes), dtype) for _ in range(3))
    divisor = Fed(np.where(y.value == 0, 3, y.value).astype(dtype), y.sizes)
    low, high = (d.maybe(tensor(d, [], dtype)) for _ in range(2))
    exponent = d.indices(0, 3, *y.sizes, dtype=d.pick(np.int32, np.int64, np.float32, np.float64))
    return d.pick(
        d.node(d.pick("Add", "Sub", "Mul", "Equal", "Less", "GreaterOrEqual"), x, y),
        d.node("Div", x, divisor),
        d.node("Mod", x, divisor, fmod=int(dtype in FLOATS or d.number(0, 1))),
        d.node(d.pick("Max", "Min", "Sum", "Mean"), *[x, y, z][: d.number(1, 3)]),
        d.node("Clip", x, low, high),
        d.node("Clip", x, min=d.maybe(-0.5), max=d.maybe(0.25), opset=9),
        d.node("Pow", x, exponent),
        d.node("Where", tensor(d, sizes, bool), x, y),
        d.node("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(d.pick(*NUMBERS[:6], bool)))),
    )


@drawn
def reshaping(d: Dice) -> Case:
    sizes = shape(d, 2)
    x, rank = tensor(d, sizes), len(sizes)
    added = d.number(1, 2)
    with_ones = tensor(d, [1, *sizes, 1])
    return d.pick(
        d.node("Shape", x, start=d.maybe(d.number(-6, 6)), end=d.maybe(d.number(-6, 6))),
        d.node("Size", x),
        d.node("Reshape", x, known_or_fed(d, ints(*[0] * d.number(0, rank - 1), -1))),
        d.node("Reshape", x, ints(*sizes[::-1]), allowzero=1),
        d.node("Flatten", x, axis=d.number(-rank, rank)),
        d.node("Squeeze", with_ones, ints(*d.pick([0], [-1, 0]))),
        d.node("Squeeze", with_ones, axes=[-1], opset=11),
        d.node("Unsqueeze", x, ints(*axes_of(d, rank + added)[:added])),
        d.node("Transpose", x, perm=d.maybe(d.random.permutation(rank).tolist())),
        d.node("Expand", tensor(d, partner(d, sizes)), ints(*partner(d, [2, *sizes]))),
        d.node("Tile", x, ints(*d.numbers(rank, 0, 3))),
        d.node("DepthToSpace", d.images(8, 2), blocksize=2, mode=d.pick("DCR", "CRD")),
        d.node("SpaceToDepth", d.feed(d.size(1, 3), 2, 6, 3), blocksize=3),
    )


@drawn
def slicing(d: Dice) -> Case:
    sizes = shape(d)
    x, axes = tensor(d, sizes), axes_of(d, len(sizes))
    starts, ends = (
        ints(*(d.pick(*d.numbers(4, -6, 6), LARGEST, -LARGEST - 1) for _ in axes)) for _ in range(2)
    )
    if d.number(0, 4) == 0:
        return d.node("Slice", x, starts=starts.tolist(), ends=ends.tolist(), axes=axes, opset=9)
    steps = ints(*(d.pick(1, 1, 2, -1, -3, LARGEST) for _ in axes))
    return d.node("Slice", x, known_or_fed(d, starts), known_or_fed(d, ends), ints(*axes), steps)


@drawn
def joining(d: Dice) -> Case:
    sizes = shape(d, 2)
    axis, parts = axis_of(d, sizes), d.numbers(d.number(1, 3), 0, 3)

    def resized(size: int) -> Fed:
        changed = list(sizes)
        changed[axis] = size
        return tensor(d, changed)

    whole, count = resized(sum(parts)), len(parts)
    lengths = d.indices(1, max(sizes[0], 1), sizes[1])
    return d.pick(
        d.node("Concat", tensor(d, sizes), *map(resized, parts), axis=axis),
        d.node("Split", whole, known_or_fed(d, ints(*parts)), axis=axis, outputs=count),
        d.node("Split", whole, split=parts, axis=axis, outputs=count, opset=11),
        d.node("Split", resized(d.size(5, 9)), axis=axis, num_outputs=count, outputs=count),
        d.node("Split", resized(6), axis=axis, outputs=count, opset=13),
        d.node("Trilu", whole, d.maybe(tensor(d, [], np.int64)), upper=d.number(0, 1)),
        d.node("ReverseSequence", tensor(d, sizes), lengths),
    )


@drawn
def padding(d: Dice) -> Case:
    mode = d.pick("constant", "edge", "reflect", "wrap")
    sizes = [d.size(3, 6) for _ in range(d.number(1, 3))]
    x, axes = tensor(d, sizes), axes_of(d, len(sizes))
    pads = ints(*d.numbers(2 * len(axes), -(mode != "wrap"), 2))
    return d.pick(
        d.node("Pad", x, pads, d.maybe(tensor(d, [])), ints(*axes), mode=mode),
        d.node("Pad", x, pads=d.numbers(2 * len(sizes), 0, 2), mode=mode, value=1.5, opset=10),
        d.node("CenterCropPad", x, ints(*d.numbers(len(axes), 1, 8)), axes=axes),
    )


@drawn
def gathering(d: Dice) -> Case:
    sizes = shape(d, may_be_empty=False)
    x, axis = tensor(d, sizes), axis_of(d, sizes)
    size, batch = int(sizes[axis]), d.number(0, len(sizes) - 1)
    picks = d.indices(-size, size - 1, *shape(d, 0)[:2])
    fewer = [d.pick(n, d.number(1, n)) for n in sizes]
    fewer[axis] = d.size(0, 4)
    depth = d.number(1, len(sizes) - batch)
    return d.pick(
        d.node("Gather", x, d.pick(picks, picks.value), axis=axis),
        d.node("GatherElements", x, d.indices(-size, size - 1, *fewer), axis=axis),
        d.node("GatherND", x, d.indices(-1, 0, *sizes[:batch], 3, depth), batch_dims=batch),
    )


@drawn
def scattering(d: Dice) -> Case:
    sizes = shape(d, may_be_empty=False)
    x, axis = tensor(d, sizes), axis_of(d, sizes)
    size, depth = int(sizes[axis]), d.number(1, len(sizes))
    fewer = [d.pick(n, d.number(1, n)) for n in sizes]
    fewer[axis] = d.size(0, 4)
    indices, how = d.indices(-size, size - 1, *fewer), d.pick("none", "add", "mul", "max", "min")
    rows, batch = d.size(0, 4), d.size(1, 3)
    cache = (
        d.feed(batch, 2, 6, 3),
        d.feed(batch, 2, d.size(1, 3), 3),
        d.maybe(d.indices(0, 3, batch)),
    )
    return d.pick(
        d.node("ScatterElements", x, indices, tensor(d, fewer), axis=axis, reduction=how),
        d.node(
            "ScatterND",
            x,
            d.indices(-1, 0, rows, depth),
            d.feed(rows, *sizes[depth:]),
            reduction=how,
        ),
        d.node("TensorScatter", *cache, mode=d.pick("linear", "circular"), opset=24),
    )


@drawn
def selecting(d: Dice) -> Case:
    sizes = shape(d)
    axis, few = axis_of(d, sizes), d.indices(0, 1, *sizes, dtype=d.pick(np.float32, np.int64))
    depth, values = np.array(d.number(1, 5), d.pick(np.int64, np.float32)), d.feed(2)
    k = known_or_fed(d, ints(d.number(0, sizes[axis])))
    ordered = tensor(d, sizes, d.pick(np.float32, np.int32))
    return d.pick(
        d.node("Compress", tensor(d, sizes), tensor(d, [d.size(0, 7)], bool), axis=d.maybe(axis)),
        d.node("NonZero", few),
        d.node("Unique", few, axis=d.maybe(axis), sorted=d.number(0, 1), outputs=4),
        d.node("OneHot", tensor(d, sizes, np.int64), depth, values, axis=axis),
        d.node("TopK", ordered, k, axis=axis, largest=d.number(0, 1), outputs=2),
        d.node(
            d.pick("ArgMax", "ArgMin"),
            ordered,
            axis=axis,
            keepdims=d.number(0, 1),
            select_last_index=d.number(0, 1),
        ),
    )


@drawn
def reduction(d: Dice) -> Case:
    op = d.pick(
        *["Sum", "Prod", "Max", "Min", "Mean", "L1", "L2", "SumSquare", "LogSum", "LogSumExp"]
    )
    sizes = shape(d, may_be_empty=op != "Mean")
    x, axes = (
        tensor(d, sizes, d.pick(np.float32, np.float32, np.float64, np.int32)),
        axes_of(d, len(sizes)),
    )
    if "Log" in op or op == "Prod":
        x = Fed(np.abs(d.weights(*sizes)) + 0.5, sizes)
    keep = d.number(0, 1)
    return d.pick(
        d.node("Reduce" + op, x, axes=d.maybe(axes), keepdims=keep, opset=11),
        d.node("Reduce" + op, x, ints(*axes), keepdims=keep),
        d.node("Reduce" + op, x, keepdims=keep, noop_with_empty_axes=d.number(0, 1)),
        d.node("CumSum", x, np.array(axes[0]), exclusive=d.number(0, 1), reverse=d.number(0, 1)),
    )


@drawn
def product(d: Dice) -> Case:
    batch, (m, k, n) = shape(d, 0, may_be_empty=False)[:2], (d.size(1, 5) for _ in range(3))
    a, b = d.pick([k], [*batch, m, k]), d.pick([k], [*partner(d, batch), k, n])
    flips = d.number(0, 1), d.number(0, 1)
    pair = d.feed(*([k, m] if flips[0] else [m, k])), d.feed(*([n, k] if flips[1] else [k, n]))
    bias = d.maybe(d.feed(*partner(d, [m, n])))
    return d.pick(
        d.node("MatMul", d.feed(*a), d.feed(*b)),
        d.node("Gemm", *pair, bias, transA=flips[0], transB=flips[1], alpha=0.7, beta=d.maybe(0.3)),
        d.node(
            "Einsum",
            d.feed(*batch, m, k),
            d.feed(k, n),
            equation=d.pick("...zb, bA", "...ij,jk->...ki"),
        ),
        d.node(
            "Einsum",
            d.feed(m, k),
            d.feed(k, n),
            d.feed(n, m),
            equation=d.pick("ij,jk,ki", "ij,jk,ki->ki"),
        ),
        d.node("Det", d.feed(*batch, m, m)),
    )


@drawn
def generator(d: Dice) -> Case:
    dtype = d.pick(np.int64, np.int32, np.float32)
    start, limit, delta = (np.array(n, dtype) for n in (*d.numbers(2, -9, 9), d.pick(1, 2, -1, -3)))
    value = helper.make_tensor("value", 6, [1], [7])
    return d.pick(
        d.node("Range", *(known_or_fed(d, number) for number in (start, limit, delta))),
        d.node("ConstantOfShape", known_or_fed(d, ints(*shape(d, 0)[:2])), value=d.maybe(value)),
        d.node("EyeLike", d.feed(d.size(1, 4), d.size(1, 4)), k=d.number(-4, 4), dtype=d.maybe(7)),
    )
