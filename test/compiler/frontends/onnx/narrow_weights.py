# RUN: %python %s
"""Integers of under eight bits, and ONNX Runtime's layers on quantised weights."""

import numpy as np

from graphs import Array, Tensor, integers, normal
from onnx_models import OnnxGraph, field

MICROSOFT = "com.microsoft"
UINT4, INT4, INT2 = 21, 22, 26


def pack(levels: Array, bits: int) -> Array:
    """Along the last axis, which is padded to whole bytes."""
    count = 8 // bits
    padded = np.pad(levels, [(0, 0)] * (levels.ndim - 1) + [(0, -levels.shape[-1] % count)])
    fields = padded.reshape(*levels.shape[:-1], -1, count) % (1 << bits)
    return (fields << bits * np.arange(count)).sum(-1).astype(np.uint8)


def packed(name: str, levels: Array, kind: int, is_listed: bool = False) -> Tensor:
    data = pack(levels.ravel(), 2 if kind == INT2 else 4)
    elements = field(5, *data) if is_listed else field(9, data.tobytes())
    g.body += field(5, field(1, *levels.shape) + field(2, kind) + field(8, name) + elements)
    return Tensor(name)


def spread(numbers: Array, block: int, size: int) -> Array:
    return numbers.repeat(block, -1)[..., :size].astype(np.float32)


def fit(x: Array) -> Array:
    """Rounded as by DynamicQuantizeLinear."""
    low, high = min(x.min(), 0), max(x.max(), 0)
    scale = np.float32((high - low) / 255 or 1)
    zero = np.rint(-low / scale)
    return ((np.clip(np.rint(x / scale) + zero, 0, 255) - zero) * scale).astype(np.float32)


g = OnnxGraph(25)
x = g.feed(a := normal(3, 40) * 4, "x")
levels, scales = integers(-8, 8, 5, 39), normal(5, 3)
signed = packed("signed", levels, INT4)
real = levels.astype("f") * spread(scales, 16, 39)
g.expect(g.DequantizeLinear(signed, scales, block_size=16), real)
g.expect(g.Cast(packed("listed", levels + 8, UINT4, True), to=np.int32), levels + 8)
for kind, low, high in (UINT4, 0, 15), (INT4, -8, 7), (INT2, -2, 1):
    zero = packed(f"zero{kind}", np.array(1), kind)
    y = g.DequantizeLinear(g.QuantizeLinear(x, 0.5, zero), 0.5, zero)
    g.expect(y, (np.clip(np.rint(2 * a) + 1, low, high) - 1) / 2)
y = g.DequantizeLinear(g.QuantizeLinear(x, 1.0, output_dtype=INT4), 1.0)
g.expect(y, np.clip(np.rint(a), -8, 7))

ids, blocks = np.array([[4, 0], [-1, 2]]), {"block_size": 16, "domain": MICROSOFT}
g.expect(g.GatherBlockQuantized(signed, g.feed(ids), scales, **blocks), real[ids])
for bits in (2, 4, 8):
    levels, zeros = integers(0, 1 << bits, 5, 48), integers(0, 1 << bits, 5, 3)
    data, bias = pack(levels, bits), normal(5)
    for given, offsets in (
        (None, zeros * 0 + (1 << bits - 1)),
        (pack(zeros, bits), zeros),
        (zeros.astype("f") + 0.25, zeros + 0.25),
    ):
        real = (levels.astype("f") - spread(offsets, 16, 48)) * spread(scales, 16, 48)
        weights = data.reshape(5, 3, -1), scales, given, None, bias
        y = g.MatMulNBits(x, *weights, K=40, N=5, bits=bits, **blocks)
        g.expect(y, a @ real[:, :40].T + bias, 1e-4, 1e-2)
        if given is None or given.dtype == np.uint8:
            y = g.GatherBlockQuantized(data, g.feed(ids), scales, given, bits=bits, **blocks)
            g.expect(y, real[ids])

# These ops are their floating-point forms on dequantised operands.
w, r = (integers(-60, 60, 1, depth, 8, dtype=np.int8) for depth in (40, 2))
by_gate, zero, bias = np.abs(normal(1, 8)) / 300, np.int8([[1] * 8]), normal(1, 16)
parameters = by_gate, zero, np.float32([1 / 64]), np.int8([0])
steps = g.feed(a[:, None])
y = g.DynamicQuantizeLSTM(steps, w, r, bias, *[None] * 4, *parameters, hidden_size=2, domain=MICROSOFT)
outputs, cell = [np.zeros(2, "f")], 0
for share in fit(a) @ ((w[0] - 1) * by_gate) + bias[0, :8] + bias[0, 8:]:
    sums = (share + fit(outputs[-1]) @ r[0] / 64).reshape(4, 2)
    admit, emit, keep = 1 / (1 + np.exp(-sums[:3]))
    cell = keep * cell + admit * np.tanh(sums[3])
    outputs.append(emit * np.tanh(cell))
g.expect(y, np.float32(outputs[1:]).reshape(3, 1, 1, 2))

tokens, w = integers(0, 256, 1, 3, 4, dtype=np.uint8), integers(-60, 60, 4, 12, dtype=np.int8)
inputs = g.feed(tokens), w, (bias := normal(12)), 1 / 64, 1 / 32, np.int32([2]), np.uint8(128), np.int8(0)
queries, keys, values = np.split((tokens[0] - 128.0) @ w / 2048 + bias, 3, 1)
scores = np.exp(queries @ keys[:2].T / 2)
expected = scores / scores.sum(1, keepdims=True) @ values[:2]
g.expect(g.QAttention(*inputs, num_heads=1, domain=MICROSOFT), np.float32([expected]))

tables = [integers(0, 256, *shape, dtype=np.uint8) for shape in [(5, 4), (2, 4), (4,), (4,)]]
words, places, gain, shift = ((table - 100.0) / 64 for table in tables)
inputs = g.feed(np.int32(ids % 5)), None, *tables[:2], None, *tables[2:], None
inputs += 1 / 64, 1 / 64, None, 1 / 64, 1 / 64, *np.uint8([100, 100]), None, *np.uint8([100, 100])
y = g.QEmbedLayerNormalization(*inputs, outputs=2, domain=MICROSOFT)
centred = (sums := words[ids] + places) - sums.mean(-1, keepdims=True)
g.expect(y, np.float32(centred / sums.std(-1, keepdims=True) * gain + shift))
g.check()

g.check_error(g.Add(signed, signed), "cannot take 'signed', which has fewer than 8 bits")
y = g.MatMulNBits(x, data, scales, None, np.zeros(40, np.int32), K=40, N=5, **blocks)
g.check_error(y, "g_idx")
g.check_error(g.MatMulNBits(x, data, scales, K=400, N=5, **blocks), "needs [5,400] weights")
