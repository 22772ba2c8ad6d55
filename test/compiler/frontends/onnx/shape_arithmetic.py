# RUN: %python %s
"""The shape arithmetic that exporters write follows from the named sizes, and not from data."""

import tempfile
from pathlib import Path

import numpy as np

from graphs import Tensor, normal
from libraries import call
from onnx_models import OnnxGraph

LARGEST = 2**63 - 1

g = OnnxGraph(17)
x = g.feed(v := normal(2, 7, 16), "x", sizes=["batch", "length", 16])
batch, length, width = (g.Gather(g.Shape(x), axis) for axis in (0, 1, -1))


def pack(*sizes: Tensor | int) -> Tensor:
    return g.Concat(*(g.Unsqueeze(size, [0]) for size in sizes), axis=0)


def real(size: Tensor) -> Tensor:
    return g.Cast(size, to=np.float32)


g.expect(g.Reshape(x, pack(batch, length, g.Div(width, 4), -1)), v.reshape(2, 7, 4, 4))
g.expect(g.Reshape(x, g.Concat(g.Shape(x, end=2), [2, 8], axis=0)), v.reshape(2, 7, 2, 8))
g.expect(g.Reshape(x, pack(g.ReduceProd(g.Shape(x, end=2), keepdims=0), -1)), v.reshape(14, 16))
side = g.Cast(g.Sqrt(real(width)), to=np.int64)
g.expect(g.Reshape(x, pack(0, -1, side, side)), v.reshape(2, 7, 4, 4))

# PyTorch's `expand`, in which -1 keeps a size.
wanted = pack(batch, 3, -1)
ones = g.ConstantOfShape(g.Shape(wanted), value=np.array([1]))
wanted = g.Where(g.Equal(wanted, g.Mul(ones, -1)), ones, wanted)
g.expect(g.Expand(g.Range(0, length, 1), wanted), np.tile(np.arange(7), (2, 3, 1)))

half = g.Cast(g.Floor(g.Mul(real(length), 0.5)), to=np.int64)
g.expect(g.Slice(x, pack(half), [LARGEST], [1]), v[:, 3:])
g.expect(g.Slice(np.ones(64, "f"), [0], pack(length)), np.ones(7, "f"))
g.expect(g.Split(x, pack(half, g.Sub(length, half)), axis=1, outputs=2), v[:, :3])
g.expect(g.Range(0.0, real(length), 2.0), [0.0, 2, 4, 6])
g.expect(g.Range(start := g.feed(5, "start"), g.Add(start, length), 1), np.arange(5, 12))
g.expect(
    g.Trilu(g.ConstantOfShape(pack(length, length), value=np.array([1]))), np.triu([[1] * 7] * 7)
)

# PyTorch's `pad` lists the last axis first, and rearranges that list.
missing = g.Mod(g.Sub(4, g.Mod(length, 4)), 4)
pairs = g.Reshape(
    g.Concat(pack(0, 0, 0, missing), g.ConstantOfShape([2], value=np.array([0])), axis=0), [-1, 2]
)
pads = g.Reshape(g.Transpose(g.Slice(pairs, [-1], [-LARGEST], [0], [-1])), [-1])
g.expect(g.Pad(x, g.Cast(pads, to=np.int64)), np.pad(v, [(0, 0), (0, 1), (0, 0)]))

SIZES = ["--size=batch=1..4", "--size=length=1..64"]
g.check(*SIZES)
with tempfile.TemporaryDirectory() as folder:
    fetches = [f"--fetch={name}" for name in g.expected]
    call("ingot", "compile", g.save(Path(folder)), *SIZES, *fetches, "--name=net", "-o", folder)
    header = Path(folder, "net.h").read_text()
assert "float32[batch,length,4,4]" in header and "[<=" not in header and ",<=" not in header, header
