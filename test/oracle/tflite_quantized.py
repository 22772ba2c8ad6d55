"""Compares TFLite's quantised ops with LiteRT's reference kernels, on drawn shapes and parameters.

    tflite_quantized.py [--sizes] [--count N] [--seed N] [PATTERN] [-- FLAGS]

It needs ai-edge-litert, flatc, `PYTHONPATH=test/support` and `ingot` on the path. PATTERN picks draws
by name. With `--sizes`, the batch and the lengths are given at run time. FLAGS go to `ingot run`.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from onnx_network_draws import Array, Dice, Size
from quantized_operands import (
    BYTES,
    DEPTHS,
    WIDTHS,
    Quantized,
    levels,
    middle,
    quantized,
    scale_of_sums,
    scales,
)

import tflite_models
from graphs import Tensor, find_mismatch
from tflite_models import Fields, TfliteGraph

ACTIVATIONS = "NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"
# These have a result whose levels span a fixed range.
RANGES = {"LOGISTIC": (0, 1), "SOFTMAX": (0, 1), "TANH": (-1, 1), "L2_NORMALIZATION": (-1, 1)}


class DrawnGraph(TfliteGraph):
    def __init__(self) -> None:
        super().__init__()
        self.size_flags: list[str] = []

    def input(self, x: Quantized) -> Tensor:
        sizes = x.levels.sizes
        signature = [-1 if isinstance(n, Size) else n for n in sizes]
        tensor = self.feed(x.levels.value, shape_signature=signature, **fields(x))
        names = ",".join(n.name if isinstance(n, Size) else str(n) for n in sizes)
        self.size_flags.append(f"--feed={tensor}={names}")
        free = [n for n in sizes if isinstance(n, Size)]
        self.size_flags += [f"--size={n.name}={n.lowest}..{n.highest}" for n in free]
        return tensor

    def serialize(self) -> bytes:
        """LiteRT's integer LSTM needs a field that ingot does not read."""
        with tempfile.NamedTemporaryFile("w", suffix=".fbs") as schema:
            text = tflite_models.SCHEMA.read_text()
            print(
                re.sub(r"(intermediates:.*) \(deprecated\)", r"\1", text), file=schema, flush=True
            )
            return tflite_models.flatc(self.model, schema.name)


def fields(x: Quantized, axis: int = 0) -> Fields:
    return tflite_models.quantized(x.zero.dtype, x.scale, int(x.zero.flat[0]), axis)


def activations(d: Dice, sizes: list[int], dtype: Any = None) -> Quantized:
    """With 16 bits, the zero point is zero."""
    x = quantized(d, sizes, dtype or d.pick(*BYTES, np.int8, np.int16))
    return Quantized(x.levels, x.scale, x.zero if x.zero.itemsize == 1 else middle(np.int16))


def layer(
    g: DrawnGraph, d: Dice, x: Quantized, shape: list[int], axis: int
) -> tuple[Tensor, Tensor, Fields]:
    """The weights, the bias and the result's type. `axis` has the weights' outputs."""
    w = quantized(d, shape, np.uint8 if x.zero.dtype == np.uint8 else np.int8)
    if w.zero.dtype == np.int8:
        w.zero, w.scale = middle(np.int8), scales(d, d.pick([], [shape[axis]]))
        w.levels.value = np.maximum(w.levels.value, -127)
    w.scale /= np.float32(terms := w.levels.value.size // shape[axis])
    wide = np.int32 if x.zero.itemsize == 1 else np.int64
    bias = d.indices(-9999, 9999, shape[axis], dtype=wide).value
    result = activations(d, [], x.zero.dtype.type)
    result.scale = scale_of_sums(x, w, terms)
    return (
        g.constant(w.levels.value, **fields(w, axis)),
        g.constant(bias, **tflite_models.quantized(wide, x.scale * w.scale)),
        fields(result),
    )


def images(d: Dice, channels: int) -> Quantized:
    return activations(d, [d.size(1, 2), d.size(5, 12), d.size(5, 12), channels])


def window(d: Dice) -> Fields:
    return {
        "padding": d.pick("SAME", "SAME", "VALID"),
        "stride_h": d.number(1, 3),
        "stride_w": d.number(1, 2),
        "fused_activation_function": d.pick(*ACTIVATIONS),
    }


def product(g: DrawnGraph, d: Dice) -> Tensor:
    depth, width = d.pick(*DEPTHS), d.pick(*WIDTHS)
    x = activations(d, [d.size(1, d.pick(1, 5, 40)), depth])
    if d.number(0, 3) == 0:
        y = activations(d, [d.size(1, 3), width, depth], x.zero.dtype.type)
        result = Quantized(x.levels, scale_of_sums(x, y, depth), y.zero)
        options = {"adj_y": True}
        return g.BATCH_MATMUL(
            g.input(x), g.input(y), gives=[fields(result)], BatchMatMulOptions=options
        )
    *weights, gives = layer(g, d, x, [width, depth], 0)
    fused = {"fused_activation_function": d.pick(*ACTIVATIONS)}
    return g.FULLY_CONNECTED(g.input(x), *weights, gives=[gives], FullyConnectedOptions=fused)


def convolution(g: DrawnGraph, d: Dice) -> Tensor:
    depth, width, taps = d.pick(*DEPTHS[:9]), d.pick(*WIDTHS), d.numbers(2, 1, 3)
    options = window(d) | {f"dilation_{axis}_factor": d.pick(1, 1, 2) for axis in "hw"}
    if d.number(0, 2) == 0:
        x, options["depth_multiplier"] = images(d, width), d.pick(1, 1, 2)
        *weights, gives = layer(g, d, x, [1, *taps, width * options["depth_multiplier"]], 3)
        return g.DEPTHWISE_CONV_2D(
            g.input(x), *weights, gives=[gives], DepthwiseConv2DOptions=options
        )
    groups = d.pick(1, 1, 1, 2)
    x = images(d, groups * depth)
    *weights, gives = layer(g, d, x, [groups * width, *taps, depth], 0)
    return g.CONV_2D(g.input(x), *weights, gives=[gives], Conv2DOptions=options)


def transposed_convolution(g: DrawnGraph, d: Dice) -> Tensor:
    depth, width, taps = d.pick(*DEPTHS[:9]), d.pick(*WIDTHS), d.numbers(2, 1, 4)
    x, options = activations(d, [2, 3, 5, depth]), window(d) | {"padding": "SAME"}
    weights, bias, gives = layer(g, d, x, [width, *taps, depth], 0)
    shape = [2, 3 * options["stride_h"], 5 * options["stride_w"], width]
    return g.TRANSPOSE_CONV(
        shape, weights, g.input(x), bias, gives=[gives], TransposeConvOptions=options
    )


def moving(g: DrawnGraph, d: Dice) -> Tensor:
    """The result has the input's parameters."""
    x = images(d, d.pick(*WIDTHS))
    pool = window(d) | {"filter_height": d.number(1, 4), "filter_width": d.number(1, 4)}
    pads = np.reshape(d.numbers(8, 0, 1), [4, 2]).tolist()
    op, inputs, options = d.pick(
        (d.pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), [], {"Pool2DOptions": pool}),
        (d.pick("MAX_POOL_2D", "AVERAGE_POOL_2D"), [], {"Pool2DOptions": pool}),
        ("PAD", [pads], {}),
        (d.pick("REDUCE_MAX", "REDUCE_MIN"), [[d.number(0, 3)]], {"ReducerOptions": {}}),
        ("SPACE_TO_BATCH_ND", [[1, 1], pads[:2]], {}),
        ("RESIZE_BILINEAR", [d.numbers(2, 3, 20)], {"ResizeBilinearOptions": {}}),
    )
    return g.node(op, g.input(x), *inputs, gives=[fields(x)], **options)


def function(g: DrawnGraph, d: Dice) -> Tensor:
    x = activations(d, [d.size(1, 3), d.size(1, 9), d.pick(*WIDTHS)])
    op, inputs, options = d.pick(
        *[(op, [], {}) for op in ("LOGISTIC", "TANH", "ABS", "ELU", "HARD_SWISH", "QUANTIZE")],
        (d.pick("RELU", "RELU6", "RELU_N1_TO_1"), [], {}),
        ("GELU", [], {"GeluOptions": {}}),
        ("LEAKY_RELU", [], {"LeakyReluOptions": {"alpha": d.pick(0.1, 1.5)}}),
        ("SOFTMAX", [], {"SoftmaxOptions": {"beta": d.pick(1.0, 0.3)}}),
        ("L2_NORMALIZATION", [], {"L2NormOptions": {}}),
        (d.pick("MEAN", "SUM"), [d.pick([1], [2], [1, 2])], {"ReducerOptions": {}}),
    )
    dtype = x.zero.dtype.type
    result = activations(d, [], None if op == "QUANTIZE" else dtype)
    if op in RANGES:
        low, high = RANGES[op] if x.zero.itemsize == 1 else (-1, 1)
        result.scale = np.asarray((high - low) / 256**x.zero.itemsize)
        result.zero = middle(dtype) if low < 0 else np.asarray(np.iinfo(dtype).min, dtype)
    return g.node(op, g.input(x), *inputs, gives=[fields(result)], **options)


def combination(g: DrawnGraph, d: Dice) -> Tensor:
    sizes = [d.size(1, 9), d.pick(*WIDTHS)]
    x = activations(d, sizes)
    y, result = (activations(d, sizes, x.zero.dtype.type) for _ in range(2))
    fused = {"fused_activation_function": d.pick(*ACTIVATIONS)}
    op, options = d.pick(
        *[(op.upper(), {f"{op}Options": fused}) for op in ("Add", "Add", "Sub", "Mul")],
        (d.pick("SQUARED_DIFFERENCE", "PRELU"), {}),
        ("CONCATENATION", {"ConcatenationOptions": {"axis": d.number(0, 1)}}),
    )
    if op != "CONCATENATION" and d.number(0, 1):
        other = g.constant(levels(d, sizes[1:], y.zero.dtype).value, **fields(y))
    else:
        other = g.input(y)
    return g.node(op, g.input(x), other, gives=[fields(result)], **options)


def lstm(g: DrawnGraph, d: Dice) -> Tensor:
    depth, units, batch = d.pick(*DEPTHS[:9]), d.pick(*WIDTHS), d.number(1, 3)
    x, first = activations(d, [batch, d.size(1, 6), depth], np.int8), d.number(0, 1)
    width, has_peepholes = d.maybe(d.pick(*WIDTHS)), d.number(0, 1)
    hidden = tflite_models.quantized(np.int8, 1 / 120, d.number(-6, 6))
    result = tflite_models.quantized(np.int8, 1 / 50, d.number(-60, 60)) if width else hidden

    def table(dtype: Any, scale: float, *shape: int, most: int = 127) -> Tensor:
        steps = d.indices(-most, most, *shape, dtype=dtype).value
        return g.constant(steps, **tflite_models.quantized(dtype, scale))

    def gates(dtype: Any, factors: Any, *shape: int) -> list[Tensor | None]:
        return [table(dtype, s, *shape) if n >= first else None for n, s in enumerate(factors)]

    own, outputs = scales(d, [4], 0.004 / depth**0.5), width or units
    inputs = [
        *gates(np.int8, own, units, depth),
        *gates(np.int8, scales(d, [4], 0.004 / outputs**0.5), units, outputs),
        *(gates(np.int16, scales(d, [3], 0.002), units) if has_peepholes else [None] * 3),
        *gates(np.int32, own * x.scale, units),
        table(np.int8, 0.01 / units**0.5, width, units) if width else None,
        None,
        g.state(batch, outputs, **result),
        g.state(batch, units, **tflite_models.quantized(np.int16, 2**-11)),
    ]
    options = {"UnidirectionalSequenceLSTMOptions": {"fused_activation_function": "TANH"}}
    y = g.UNIDIRECTIONAL_SEQUENCE_LSTM(g.input(x), *inputs, gives=[result], **options)
    between = [g.tensor(hidden | {"shape": [0]}) for _ in range(5)]
    g.current["operators"][-1]["intermediates"] = [g.indices[str(t)] for t in between]
    return y


Draw = Callable[[DrawnGraph, Dice], Tensor]
DRAWS: list[Draw] = [
    product,
    convolution,
    transposed_convolution,
    moving,
    function,
    combination,
    lstm,
]


def ask_litert(draw: Draw, name: str) -> tuple[str, Array] | None:
    """The op and its result, unless LiteRT has no kernel for it."""
    g = DrawnGraph()
    g.output(draw(g, Dice(name)))
    try:
        runner = Interpreter(
            model_content=g.serialize(), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        runner.allocate_tensors()
        for detail in runner.get_input_details():
            runner.set_tensor(detail["index"], g.feeds[detail["name"]])
        runner.invoke()
    except RuntimeError:
        return None
    result = runner.get_tensor(runner.get_output_details()[0]["index"])
    return g.model["operator_codes"][0]["builtin_code"], result


def compare(actual: Array, expected: Array) -> str | None:
    # LiteRT rounds twice, and for 16 bits has shorter multipliers and takes functions from tables.
    steps = 1 if expected.itemsize == 1 else 16
    return find_mismatch(actual.astype(float), expected.astype(float), 0, steps)


def check(draw: Draw, options: argparse.Namespace) -> int:
    """Runs the draws as one model, reports those that differ, and counts them."""
    g, known = DrawnGraph(), {}
    for seed in range(options.seed, options.seed + options.count):
        if answer := ask_litert(draw, name := f"{draw.__name__}{seed}"):
            known[draw(g, Dice(name))] = name, *answer
    g.output(*known)
    results = g.run(list(known), *options.flags, *dict.fromkeys(g.size_flags * options.sizes))
    problems = [
        f"{name}: {op} of {expected.dtype} {problem}"
        for tensor, (name, op, expected) in known.items()
        if (problem := compare(results[str(tensor)], expected))
    ]
    print(*problems, f"{draw.__name__}: {len(problems)} of {len(known)} differ", sep="\n")
    return len(problems)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--sizes", action="store_true")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen = [draw for draw in DRAWS if re.search(options.pattern, draw.__name__)]
    sys.exit(sum(check(draw, options) for draw in chosen) > 0)


if __name__ == "__main__":
    main()
