"""Random nodes of ONNX's quantised ops, for `onnx_networks.py`. ONNX Runtime may refuse some.

Its products of uint8 and int8 saturate on AVX2, so these need a processor with VNNI.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx_network_draws import Case, Dice, Fed, drawn, window
from onnx_tensor_draws import known_or_fed
from quantized_operands import BYTES, DEPTHS, WIDTHS, levels, quantized, scale_of_sums, scales

OPERAND_TYPES = (np.uint8, np.int8), (np.uint8, np.uint8), (np.int8, np.int8)


@drawn
def quantized_conversion(d: Dice) -> Case:
    sizes, dtype = [d.size(1, 3), 7, d.pick(*WIDTHS)], d.pick(*BYTES, np.int16, np.uint16)
    each, block = d.pick(([], 0), ([7], 0), ([sizes[0], 3, sizes[2]], 3))
    scale, zero = Fed(scales(d, each), each), d.maybe(levels(d, each, dtype))
    x = d.feed(*sizes, scale=d.pick(1, 1, 1e3, 1e30))
    return d.pick(
        d.node("QuantizeLinear", x, scale, zero, block_size=block),
        d.node("DequantizeLinear", levels(d, sizes, dtype), scale, zero, block_size=block),
        d.node("DynamicQuantizeLinear", d.feed(*sizes, scale=d.pick(0, 1, 1e-9)), outputs=3),
    )


@drawn
def quantized_product(d: Dice) -> Case:
    depth, width, (left, right) = d.pick(*DEPTHS), d.pick(*WIDTHS), d.pick(*OPERAND_TYPES)
    rows = [*d.pick([], [], [d.size(1, 3)]), d.size(1, d.pick(1, 5, 40))]
    a = quantized(d, [*rows, depth], left)
    b = quantized(d, [depth, width], right, d.pick([], [width]))
    b.scale /= np.float32(depth)
    weights, scale, zero = (known_or_fed(d, part) for part in b.constant())
    result = scale_of_sums(a, b, depth), levels(d, [], left).value
    gemm = [*a.fed(), weights, scale, zero, d.indices(-9999, 9999, width, dtype=np.int32).value]
    real, bias = d.feed(*rows, depth), d.maybe(d.feed(width))
    return d.pick(
        d.node("MatMulInteger", a.levels, weights, d.maybe(known_or_fed(d, a.zero)), zero),
        d.node("QLinearMatMul", *a.fed(), weights, scale, zero, *result),
        d.node("com.microsoft.QGemm", *gemm, *d.pick(result, ()), alpha=0.6),
        d.node("com.microsoft.DynamicQuantizeMatMul", real, weights, scale, zero, bias),
        d.node(
            "com.microsoft.MatMulIntegerToFloat",
            *(a.levels, weights, a.scale, scale, a.zero, zero, bias),
        ),
    )


@drawn
def quantized_convolution(d: Dice) -> Case:
    groups, inputs, outputs = d.pick(
        (1, d.pick(*DEPTHS[:9]), d.pick(*WIDTHS)),
        (d.number(2, 3), d.pick(*DEPTHS[:6]), d.pick(*WIDTHS[:5])),
        (d.pick(*WIDTHS), 1, d.pick(1, 1, 2)),
    )
    taps, (left, right) = d.numbers(d.pick(1, 2, 2, 2, 3), 1, 3), d.pick(*OPERAND_TYPES)
    x = quantized(d, d.images(groups * inputs, len(taps), least=5).sizes, left)
    w = quantized(d, [groups * outputs, inputs, *taps], right)
    options = window(d, taps) | {"group": groups}
    if d.number(0, 2) == 0:
        zero = d.maybe(known_or_fed(d, x.zero))
        return d.node("ConvInteger", x.levels, w.levels.value, zero, w.zero, **options)
    result = scale_of_sums(x, w, w.levels.value[0].size), levels(d, [], left).value
    # ONNX Runtime needs the same zero point for every channel.
    w.scale = scales(d, each := d.pick([], [groups * outputs]), float(w.scale))
    w.zero = np.full(each, w.zero)
    bias = d.maybe(d.indices(-9999, 9999, groups * outputs, dtype=np.int32).value)
    return d.node("QLinearConv", *x.fed(), *w.constant(), *result, bias, **options)


@drawn
def quantized_blocks(d: Dice) -> Case:
    depth, width, block = d.pick(*DEPTHS[4:], 256), d.pick(*WIDTHS, 128), d.pick(16, 32, 128)
    bits, blocks = d.pick(2, 4, 4, 4, 8), -(-depth // block)
    weights = levels(d, [width, blocks, block * bits // 8], np.uint8).value
    zeros = d.maybe(levels(d, [width, -(-blocks * bits // 8)], np.uint8).value)
    signs = d.random.choice(np.float32([-1, 1]), [width, blocks])
    return d.node(
        "com.microsoft.MatMulNBits",
        *(d.feed(d.size(1, d.pick(1, 5, 40)), depth), weights),
        *(signs * scales(d, [width, blocks], 2**-bits), zeros, None, d.maybe(d.weights(width))),
        K=depth,
        N=width,
        bits=bits,
        block_size=block,
    )


@drawn
def quantized_function(d: Dice) -> Case:
    sizes, dtype = [d.size(1, 2), 3, d.size(3, 9), d.pick(*WIDTHS[1:])], d.pick(*BYTES)
    x, y, result = (quantized(d, sizes, dtype).fed() for _ in range(3))
    other = d.pick(y, quantized(d, d.pick([], sizes[-1:]), dtype).constant())
    layout, chances = d.number(0, 1), (np.float32(1 / 256), dtype(np.iinfo(dtype).min))

    def node(op: str, *inputs: Any, **attributes: Any) -> Case:
        return d.node("com.microsoft.QLinear" + op, *inputs, **attributes)

    pool = {"kernel_shape": [2, 3], "pads": [1] * 4, "count_include_pad": d.number(0, 1)}
    softmax = node("Softmax", *x, *chances, axis=d.number(1, 3))
    softmax.attributes["opset"] = d.pick(11, 13)
    return d.pick(
        node("Add", *x, *other, *result[1:]),
        node("Mul", *x, *other, *result[1:]),
        node(d.pick("Sigmoid", "LeakyRelu"), *x, *result[1:]),
        node("AveragePool", *x, *result[1:], **pool, channels_last=layout),
        node("GlobalAveragePool", *x, *result[1:], channels_last=layout),
        node("Concat", *result[1:], *x, *y, axis=d.number(1, 3)),
        node("Where", d.indices(0, 1, sizes[-1], dtype=bool), *x, *y, *result[1:]),
        softmax,
    )
