"""Random nodes of ONNX's network ops, for `onnx_networks.py`. ONNX Runtime may refuse some."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Size(int):
    """A size that may be given at run time."""

    name: str
    lowest: int
    highest: int


@dataclass
class Fed:
    value: Array
    sizes: Sequence[int]

    def __repr__(self) -> str:
        return f"{self.value.dtype}{list(self.value.shape)}"


@dataclass
class Case:
    name: str
    op: str
    inputs: Sequence[Fed | Array | None]
    opset: int
    outputs: int
    attributes: dict[str, Any]

    def __str__(self) -> str:
        shown = [
            x if not isinstance(x, np.ndarray) else x.tolist() if x.size < 9 else x.shape
            for x in self.inputs
        ]
        return f"{self.name}: {self.op}-{self.opset} {shown} {self.attributes}"


class Dice:
    def __init__(self, name: str) -> None:
        self.name, self.sizes = name, 0
        self.random = np.random.default_rng(zlib.crc32(name.encode()))

    def number(self, lowest: int, highest: int) -> int:
        return int(self.random.integers(lowest, highest + 1))

    def numbers(self, count: int, lowest: int, highest: int) -> list[int]:
        return [self.number(lowest, highest) for _ in range(count)]

    def pick(self, *options: Any) -> Any:
        return options[self.number(0, len(options) - 1)]

    def maybe(self, value: Any) -> Any:
        return self.pick(value, None)

    def size(self, lowest: int, highest: int) -> Size:
        size = Size(self.number(lowest, highest))
        self.sizes += 1
        size.name, size.lowest, size.highest = f"{self.name}_n{self.sizes}", lowest, highest
        return size

    def weights(self, *sizes: int) -> Array:
        return self.random.standard_normal(sizes).astype(np.float32)

    def feed(self, *sizes: int, scale: float = 1) -> Fed:
        return Fed(self.weights(*sizes) * scale, sizes)

    def indices(self, lowest: int, highest: int, *sizes: int, dtype: Any = np.int64) -> Fed:
        return Fed(self.random.integers(lowest, highest + 1, sizes).astype(dtype), sizes)

    def images(self, channels: int, rank: int, least: int = 1) -> Fed:
        space = [self.size(least, least + 14 // rank) for _ in range(rank)]
        return self.feed(self.size(1, 3), channels, *space)

    def node(
        self, op: str, *inputs: Any, opset: int = 21, outputs: int = 1, **attributes: Any
    ) -> Case:
        """Attributes that are `None` are left out."""
        given = {name: value for name, value in attributes.items() if value is not None}
        while inputs[-1] is None:
            inputs = inputs[:-1]
        return Case(self.name, op, inputs, opset, outputs, given)


DRAWS: dict[str, Callable[[Dice], Case]] = {}


def drawn(draw: Callable[[Dice], Case]) -> Callable[[Dice], Case]:
    DRAWS[draw.__name__] = draw
    return draw


def floats(*values: float) -> Array:
    return np.array(values, np.float32)


def window(d: Dice, taps: list[int], *, is_automatic: bool = True) -> dict[str, Any]:
    strides = d.numbers(len(taps), 1, 3)
    if is_automatic and d.number(0, 3) == 0:
        # ONNX Runtime pads by a negative amount where a stride is longer than the window.
        strides = list(map(min, strides, taps))
        return {"strides": strides, "auto_pad": d.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    return {
        "strides": strides,
        "dilations": d.maybe(d.numbers(len(taps), 1, 2)),
        "pads": d.maybe([d.number(0, size - 1) for size in taps * 2]),
    }


@drawn
def activation(d: Dice) -> Case:
    x = d.feed(d.size(1, 4), 3, 6, scale=3)
    op, names = d.pick(
        *[
            (op, "")
            for op in ["Relu", "Sigmoid", "Softplus", "Softsign", "HardSwish", "Mish", "Gelu"]
        ],
        *[(op, "alpha") for op in ["LeakyRelu", "Elu", "Celu", "com.microsoft.QuickGelu"]],
        ("Selu", "alpha gamma"),
        ("HardSigmoid", "alpha beta"),
        ("com.microsoft.FastGelu", ""),
    )
    return d.node(op, x, **{name: d.pick(None, 0.3, 1.7) for name in names.split()})


@drawn
def softmax(d: Dice) -> Case:
    op = d.pick("Softmax", "LogSoftmax", "Hardmax")
    return d.node(op, d.images(3, 2), opset=d.pick(11, 13), axis=d.maybe(d.number(-4, 3)))


@drawn
def conv(d: Dice) -> Case:
    taps, groups, (a, b) = d.numbers(d.number(1, 3), 1, 3), d.pick(1, 1, 2, 5), d.numbers(2, 1, 3)
    x, bias = d.images(groups * a, len(taps), 5), d.maybe(d.feed(groups * b))
    return d.node("Conv", x, d.feed(groups * b, a, *taps), bias, group=groups, **window(d, taps))


@drawn
def conv_transpose(d: Dice) -> Case:
    taps, groups = d.numbers(d.number(1, 3), 1, 4), d.pick(1, 1, 2, 3)
    a, b = d.pick(1, 2, 3), d.pick(1, 2, 13)
    x, attributes = d.images(groups * a, len(taps), 4), window(d, taps)
    attributes["output_padding"] = d.maybe([d.number(0, n - 1) for n in attributes["strides"]])
    weights, bias = d.weights(groups * a, b, *taps), d.maybe(d.feed(groups * b))
    return d.node("ConvTranspose", x, weights, bias, group=groups, **attributes)


@drawn
def deform_conv(d: Dice) -> Case:
    taps, groups, parts = d.numbers(2, 1, 3), d.pick(1, 2), d.pick(1, 2, 4)
    batch, space, attributes = d.size(1, 2), d.numbers(2, 5, 8), window(d, taps, is_automatic=False)
    places = positions(space, taps, attributes)
    count = parts * taps[0] * taps[1]
    inputs = (
        d.feed(batch, 4, *space),
        d.feed(6, 4 // groups, *taps),
        d.feed(batch, 2 * count, *places),
    )
    optional = d.maybe(d.feed(6)), d.maybe(d.feed(batch, count, *places))
    return d.node("DeformConv", *inputs, *optional, group=groups, offset_group=parts, **attributes)


def positions(space: list[int], taps: list[int], attributes: dict[str, Any]) -> list[int]:
    padding = np.reshape(attributes["pads"] or [0, 0], (2, -1)).sum(0)
    spans = (np.array(taps) - 1) * (attributes["dilations"] or 1) + 1
    return list(map(int, (space + padding - spans) // attributes["strides"] + 1))


@drawn
def col2im(d: Dice) -> Case:
    taps = d.numbers(d.number(1, 3), 1, 3)
    space, attributes = d.numbers(len(taps), 5, 8), window(d, taps, is_automatic=False)
    x = d.feed(
        d.size(1, 2), 2 * int(np.prod(taps)), int(np.prod(positions(space, taps, attributes)))
    )
    return d.node("Col2Im", x, np.array(space), np.array(taps), **attributes)


@drawn
def pool(d: Dice) -> Case:
    op, taps = d.pick("MaxPool", "AveragePool", "LpPool"), d.numbers(d.number(1, 3), 1, 3)
    attributes = window(d, taps) | {"kernel_shape": taps}
    if "auto_pad" not in attributes:
        attributes["ceil_mode"] = d.number(0, 1)
    if op == "MaxPool":
        attributes |= {"storage_order": d.number(0, 1), "outputs": d.number(1, 2)}
    else:
        attributes |= (
            {"p": d.number(1, 3)} if op == "LpPool" else {"count_include_pad": d.number(0, 1)}
        )
    return d.node(op, d.images(d.pick(1, 3, 8), len(taps), 5), **attributes)


@drawn
def normalization(d: Dice) -> Case:
    x, axis = d.images(6, d.number(1, 3), 2), d.number(-3, 2)
    pair, tail = [d.feed(6), d.feed(6)], x.sizes[axis:]
    return d.pick(
        d.node(
            "BatchNormalization", x, *pair, d.weights(6), d.weights(6) ** 2, opset=d.pick(7, 15)
        ),
        d.node("BatchNormalization", x, *pair, *np.ones((2, 6), "f"), training_mode=1, outputs=3),
        d.node("InstanceNormalization", x, *pair, epsilon=0.01),
        d.node("GroupNormalization", x, *pair, num_groups=d.pick(1, 2, 3, 6)),
        d.node(
            "LayerNormalization", x, d.feed(*tail), d.maybe(d.feed(*tail)), axis=axis, outputs=3
        ),
        d.node("RMSNormalization", x, d.feed(*tail), axis=axis, opset=23),
        d.node("SimplifiedLayerNormalization", x, d.feed(*tail), axis=axis),
        d.node("LpNormalization", x, axis=axis, p=d.number(1, 2)),
        d.node("MeanVarianceNormalization", x, axes=[0, 2]),
        d.node("LRN", d.images(6, 2), size=d.pick(1, 3, 5, 15), alpha=0.3, beta=d.maybe(0.6)),
        d.node(d.pick("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"), x),
    )


@drawn
def resize(d: Dice) -> Case:
    rank, mode = d.pick(1, 2, 2, 2, 3), d.pick("nearest", "linear", "cubic")
    x = d.images(d.pick(1, 3), rank, 4)
    scales = floats(1, 1, *(d.pick(0.3, 0.5, 0.6, 1.5, 1.7, 2, 2, 3, 4) for _ in range(rank)))
    if d.number(0, 5) == 0:
        return d.node("Resize", x, scales, mode=mode, opset=10)
    coordinates = d.pick(
        *[
            "half_pixel",
            "half_pixel_symmetric",
            "pytorch_half_pixel",
            "align_corners",
            "asymmetric",
        ],
        "tf_crop_and_resize",
    )
    attributes = {
        "mode": mode,
        "coordinate_transformation_mode": coordinates,
        "nearest_mode": d.pick("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
        "cubic_coeff_a": d.maybe(-0.5),
        "extrapolation_value": 7.0,
        "antialias": int(mode != "nearest" and "crop" not in coordinates and d.number(0, 1)),
        "exclude_outside": int(mode == "cubic" and d.number(0, 1)),
        "axes": list(range(2, rank + 2)),
    }
    roi = floats(*[0.13] * rank, *[d.pick(0.81, 1.17)] * rank) if "crop" in coordinates else None
    if d.number(0, 1):
        return d.node("Resize", x, roi, scales[2:], **attributes)
    attributes["keep_aspect_ratio_policy"] = d.pick(None, None, "not_larger", "not_smaller")
    return d.node("Resize", x, roi, None, np.array(d.numbers(rank, 2, 12)), **attributes)


@drawn
def grid_sample(d: Dice) -> Case:
    x = d.images(3, rank := d.pick(2, 2, 3), 2)
    grid = d.feed(x.sizes[0], *(d.size(1, 4) for _ in range(rank)), rank)
    mode, padding = d.pick("linear", "nearest", "cubic"), d.pick("zeros", "border", "reflection")
    return d.node(
        "GridSample", x, grid, mode=mode, padding_mode=padding, align_corners=d.number(0, 1)
    )


@drawn
def affine_grid(d: Dice) -> Case:
    size = np.array([2, 3, *d.numbers(rank := d.number(2, 3), 2, 5)])
    return d.node("AffineGrid", d.feed(2, rank, rank + 1), size, align_corners=d.number(0, 1))


@drawn
def regions(d: Dice) -> Case:
    x, count, scale = d.images(3, 2, 4), d.number(1, 5), d.pick(1.0, 0.5)
    corners = np.sort(d.random.uniform(-2, 14, (count, 2, 2)), 1).reshape(count, 4).astype("f")
    owners, (height, width) = d.indices(0, x.sizes[0] - 1, count), d.numbers(2, 1, 4)
    if d.number(0, 3) == 0:
        rois = np.column_stack([owners.value, corners]).astype("f")
        return d.node("MaxRoiPool", x, rois, pooled_shape=[height, width], spatial_scale=scale)
    attributes = {"output_height": height, "output_width": width, "spatial_scale": scale}
    attributes |= {"mode": d.pick("avg", "max"), "sampling_ratio": d.number(0, 2)}
    return d.node("RoiAlign", x, corners, owners, opset=d.pick(10, 16), **attributes)


@drawn
def suppression(d: Dice) -> Case:
    batch, count = d.size(1, 2), d.size(1, 30)
    boxes = Fed(np.abs(d.weights(batch, count, 4)), (batch, count, 4))
    limits = np.array([d.pick(0, 3, 2**62)]), d.maybe(floats(0.3)), d.maybe(floats(0.1))
    scores = d.feed(batch, 3, count)
    return d.node("NonMaxSuppression", boxes, scores, *limits, center_point_box=d.number(0, 1))


@drawn
def recurrent(d: Dice) -> Case:
    op, gates, functions = d.pick(("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3))
    direction, steps, batch = (
        d.pick("forward", "reverse", "bidirectional"),
        d.size(1, 6),
        d.size(1, 3),
    )
    sides, units = 1 + (direction == "bidirectional"), d.number(1, 5)
    weights = [d.feed(sides, gates * units, width, scale=0.5) for width in (3, units)]
    inputs = [d.feed(steps, batch, 3), *weights, d.maybe(d.feed(sides, 2 * gates * units))]
    inputs += [
        d.maybe(d.indices(1, steps, batch, dtype=np.int32)),
        d.maybe(d.feed(sides, batch, units)),
    ]
    attributes = {"direction": direction, "hidden_size": units, "clip": d.pick(None, None, 0.8)}
    if op == "LSTM":
        inputs += [d.maybe(d.feed(sides, batch, units)), d.maybe(d.feed(sides, 3 * units))]
        attributes["input_forget"] = d.pick(0, 0, 1)
    if op == "GRU":
        attributes["linear_before_reset"] = d.number(0, 1)
    if d.number(0, 2) == 0:
        names = [d.pick("Tanh", "Softsign", "HardSigmoid") for _ in range(sides * functions)]
        attributes |= {
            "activations": names,
            "activation_alpha": [0.3] * 6,
            "activation_beta": [0.4] * 6,
        }
    return d.node(op, *inputs, outputs=2 + (op == "LSTM"), **attributes)


@drawn
def loss(d: Dice) -> Case:
    batch, rest = d.size(2, 5), [d.size(1, 3) for _ in range(d.number(0, 2))]
    inputs = d.feed(batch, 4, *rest), d.indices(0, 3, batch, *rest), d.maybe(d.weights(4) ** 2)
    op = d.pick("SoftmaxCrossEntropyLoss", "NegativeLogLikelihoodLoss")
    return d.node(op, *inputs, reduction=d.pick("mean", "sum", "none"), ignore_index=d.maybe(2))


@drawn
def signal(d: Dice) -> Case:
    parts, length, half = d.number(1, 2), d.pick(4, 7, 12, 80), d.number(0, 1)
    x, long = d.feed(d.size(1, 3), d.number(3, 9), 5, parts), d.feed(2, d.size(80, 120), 1)
    axis, count = np.array(d.pick(1, -2)), np.array(length)
    return d.pick(
        d.node("DFT", x, d.maybe(count), axis, inverse=d.number(0, 1), onesided=half),
        d.node(
            "STFT", long, np.array(d.number(1, 9)), d.maybe(d.feed(length)), count, onesided=half
        ),
        d.node(d.pick("HannWindow", "HammingWindow", "BlackmanWindow"), count, periodic=half),
        d.node(
            "MelWeightMatrix", count, *map(np.array, (400, 16000, np.float32(20), np.float32(7600)))
        ),
    )


@drawn
def attention(d: Dice) -> Case:
    batch, length, past = d.size(1, 2), d.size(1, 5), d.pick(0, d.number(1, 4))
    heads, groups, count = 4, d.pick(1, 2, 4), d.number(2, 5)
    inputs: list[Fed | None] = [d.feed(batch, length, heads * 8)]
    inputs += [d.feed(batch, count, groups * size) for size in (8, 6)]
    sizes = (*d.pick((), (1, 1), (batch, heads)), length, past + count)
    inputs += [d.pick(None, d.feed(*sizes), Fed(d.weights(*sizes) > -0.5, sizes))]
    inputs += [d.feed(batch, groups, past, size) for size in (8, 6) if past]
    attributes = {"q_num_heads": heads, "kv_num_heads": groups, "is_causal": d.number(0, 1)}
    attributes |= {"scale": d.maybe(0.2), "softcap": d.maybe(2.0), "opset": d.pick(23, 24)}
    return d.node("Attention", *inputs, outputs=3 if past else 1, **attributes)


@drawn
def rotary(d: Dice) -> Case:
    batch, length, width = d.size(1, 2), d.size(1, 5), d.pick(4, 8)
    x = d.pick(d.feed(batch, length, 24), d.feed(batch, 3, length, 8))
    tables, ids = d.weights(2, 9, width // 2), d.indices(0, 8, batch, length)
    attributes = {"interleaved": d.number(0, 1), "num_heads": 3, "rotary_embedding_dim": width}
    first = d.pick(ids, d.indices(0, 3, 1))
    return d.pick(
        d.node("RotaryEmbedding", x, *tables, ids, opset=23, **attributes),
        d.node("com.microsoft.RotaryEmbedding", x, first, *tables, **attributes),
    )


@drawn
def fused_attention(d: Dice) -> Case:
    batch, length, past = d.size(1, 2), d.number(1, 5), d.pick(0, d.number(1, 4))
    total, x = past + length, d.feed(batch, length, 16)
    masks = [(1, total, batch), (0, 1, batch, total), (0, 1, batch, length, total)]
    mask = d.maybe(d.indices(*d.pick(*masks), dtype=np.int32))
    bias = d.maybe(d.feed(d.pick(1, batch), d.pick(1, 2), length, total))
    attributes = {"num_heads": 2, "unidirectional": d.number(0, 1), "scale": d.maybe(0.2)}
    if d.number(0, 1):
        weights, cache = d.feed(16, 48, scale=0.3), d.feed(2, batch, 2, past, 8) if past else None
        inputs = [x, weights, d.feed(48), mask, cache, bias]
        return d.node("com.microsoft.Attention", *inputs, outputs=1 + (past > 0), **attributes)
    inputs = [x, d.feed(*x.sizes), d.feed(*x.sizes), d.maybe(d.feed(48)), mask, bias]
    inputs += [d.feed(batch, 2, past, 8) for _ in range(2) if past]
    return d.node("com.microsoft.MultiHeadAttention", *inputs, outputs=3, **attributes)


@drawn
def grouped_attention(d: Dice) -> Case:
    past, groups = d.pick(0, d.number(1, 5)), d.pick(1, 2, 4)
    batch, length = d.pick((d.size(1, 3), 1), (1, d.number(1, 4))) if past else (d.size(1, 3), 4)
    inputs: list[Any] = [d.feed(batch, length, heads * 16) for heads in (4, groups, groups)]
    inputs = d.pick(inputs, [d.feed(batch, length, (4 + 2 * groups) * 16), None, None])
    inputs += [d.feed(batch, groups, past, 16) for _ in range(2)]
    last = past + length - 1
    inputs += [d.indices(0 if length == 1 else last, last, batch, dtype=np.int32)]
    # ONNX Runtime clears what lies beyond a sequence in its cache, and ingot leaves it.
    for cache in inputs[3:5]:
        cache.value *= np.arange(past)[:, None] <= inputs[5].value.reshape(-1, 1, 1, 1)
    turns = d.number(0, 1)
    inputs += [
        np.array(last + 1, np.int32),
        *(d.weights(2, 12, 8) if turns else [None, None]),
        None,
    ]
    inputs += [d.maybe(d.feed(1, 4, length, last + 1)), d.maybe(d.feed(4))]
    attributes = {"do_rotary": turns, "rotary_interleaved": d.number(0, 1), "softcap": d.maybe(2.0)}
    attributes |= {"local_window_size": d.maybe(2), "smooth_softmax": d.maybe(1), "outputs": 3}
    op = "com.microsoft.GroupQueryAttention"
    return d.node(op, *inputs, num_heads=4, kv_num_heads=groups, **attributes)


@drawn
def fused(d: Dice) -> Case:
    batch, length = d.size(1, 3), d.size(1, 5)
    x, skip = d.feed(batch, length, 6), d.feed(d.pick(batch, 1), length, 6)
    vectors, ids = [d.feed(6) for _ in range(3)], d.indices(0, 6, batch, length, dtype=np.int32)
    mask = Fed(np.sort(ids.value % 2)[:, ::-1].copy(), ids.sizes)
    flags = {name: d.number(0, 1) for name in ("transA", "transB")}
    batches = dict.fromkeys(("transBatchA", "transBatchB"), d.number(0, 1))
    name, parameters = d.pick(("Relu", None), ("Clip", [0.0, 1.0]), ("HardSigmoid", [0.3, 0.4]))
    convolved = d.images(2, 2, 3), d.feed(6, 2, 3, 3), vectors[0]
    op, inputs, attributes = d.pick(
        ("SkipLayerNormalization", [x, skip, *vectors[: d.number(1, 3)]], {}),
        ("SkipSimplifiedLayerNormalization", [x, skip, *vectors[: d.number(1, 2)]], {}),
        (
            "EmbedLayerNormalization",
            [ids, ids, *d.weights(3, 7, 6), *vectors[:2], mask],
            {"outputs": 3},
        ),
        ("BiasGelu", [x, vectors[0]], {}),
        ("FusedMatMul", [d.feed(3, 3, 3), d.feed(3, 3, 3)], {"alpha": 0.5, **flags, **batches}),
        (
            "FusedGemm",
            [d.feed(6, 6), d.feed(6, 6), vectors[0]],
            {"activation": "LeakyRelu", "activation_alpha": 0.2, **flags},
        ),
        ("FusedConv", convolved, {"activation": name, "activation_params": parameters}),
    )
    return d.node(f"com.microsoft.{op}", *inputs, **attributes)
