"""What differs between platforms, as graphs and programs that each platform's test runs."""

from __future__ import annotations

import math
import tempfile
from pathlib import Path

import numpy as np

from graphs import Array, Graph, integers, normal
from libraries import call, compile_graph, dense_layer
from onnx_models import OnnxGraph
from platforms import PLATFORMS

DENSE_SOURCE = Path(__file__).parents[1] / "codegen/Inputs/dense.c"
LIBM = "Exp Expm1 Log Log1p Floor Ceil Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan Asinh Atanh"
PRINTED = [0.0, -1.5, 100000, 999999.5, 1234565, 1e-4, 1.5e-5, 5e-324, 9e307, np.inf, np.nan]


def add_kernels(g: Graph) -> None:
    a, w, image, taps = normal(67, 45), normal(45, 71), normal(1, 9, 9, 7), normal(3, 3, 7, 1)
    x, pixels = g.feed(a), g.feed(image)
    g.expect(g.Relu(g.MatMul(x, w)), np.maximum(a @ w, 0))
    g.expect(g.Softmax(x), np.exp(a) / np.exp(a).sum(1, keepdims=True))
    g.expect(g.Cast(x, DstT=np.float16), a.astype(np.float16))
    g.expect(g.Expm1(x), np.expm1(a))
    g.expect(g.GatherV2(x, g.feed(rows := integers(0, 67, 5)), 0), a[rows])
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), (1, 2))
    depthwise = g.DepthwiseConv2dNative(pixels, taps, strides=[1, 1, 1, 1], padding="VALID")
    g.expect(depthwise, np.einsum("nhwcij,ijc->nhwc", windows, taps[..., 0]))
    # Three lanes of a vector at a time, which LLVM's ARM backend can get wrong.
    a, w, b = normal(30, 8), normal(8, 3), normal(30, 3)
    g.expect(g.Mul(g.Tanh(g.MatMul(g.feed(a), g.feed(w))), g.feed(b)), np.tanh(a @ w) * b)


def add_attention(g: Graph) -> None:
    q, k, v = normal(2, 21, 6), normal(2, 37, 6), normal(2, 37, 5)
    weights = g.Softmax(g.BatchMatMulV2(g.feed(q), g.feed(k), adj_y=True))
    powers = np.exp(q @ k.swapaxes(1, 2))
    g.expect(g.BatchMatMulV2(weights, g.feed(v)), powers / powers.sum(2, keepdims=True) @ v)


def add_library_calls(g: Graph) -> None:
    """All that a processor may lack an instruction for."""
    for dtype, rtol in (np.float32, 1e-5), (np.float64, 1e-13):
        a = np.array([0.3, 0.95], dtype)
        x = g.feed(a)
        for op in LIBM.split():
            function = getattr(np, op.replace("A", "arc").lower())
            g.expect(g.node(op, x), function(a), rtol, 0)
        g.expect(g.Acosh(g.feed(a + 1)), np.arccosh(a + 1), rtol, 0)
        g.expect(g.AddV2(g.Sin(x), g.Cos(x)), np.sin(a) + np.cos(a), rtol, 0)
        g.expect(g.Atan2(x, dtype(2)), np.arctan2(a, dtype(2)), rtol, 0)
        g.expect(g.Mod(x, dtype(0.25)), np.fmod(a, dtype(0.25)), rtol, 0)
        # LLVM has other functions for some bases and exponents.
        powers = np.int32([-3, 7])
        for base in 2, 3, 10:
            g.expect(g.Pow(dtype(base), x), dtype(base) ** a, rtol, 0)
        whole = g.Cast(g.feed(powers), DstT=dtype)
        g.expect(g.Pow(dtype(2), whole), dtype(2) ** powers.astype(dtype), rtol, 0)
        g.expect(g.Pow(g.feed(dtype([1, -1])), g.feed(dtype([np.nan, np.inf]))), dtype([1, 1]))

        a = np.array([-6, -1, -0.3, 1e-9, 0.99, 1.01, 2.5, 8], dtype)
        g.expect(g.Erf(g.feed(a)), np.array([*map(math.erf, a)], dtype), rtol, 0)
        g.expect(g.Erfc(g.feed(a)), np.array([*map(math.erfc, a)], dtype), rtol, 0)
        a = np.array([-2.5, -0.5, 0.3, 0.5, 0.51, 1.5, 2.5, 3.7, 4194303.5, 1e30, np.inf, np.nan])
        g.expect(g.Round(g.feed(a.astype(dtype))), np.round(a.astype(dtype)), 0, 0)
        a = np.array([2049, 2051, -0.1, 2**-25, 1.01 * 2**-25, 6e-5, 65519, np.inf, np.nan], dtype)
        halves = a.astype(np.float16)
        g.expect(g.Cast(g.feed(a), DstT=np.float16), halves, 0, 0)
        g.expect(g.Cast(g.feed(halves), DstT=dtype), halves.astype(dtype), 0, 0)

    a, b = normal(2, 19).astype(np.float16)
    g.expect(g.Maximum(g.feed(a), g.feed(b)), np.maximum(a, b), 0, 0)

    for dtype in np.int32, np.int64:
        a = np.array([np.iinfo(dtype).max // 3, -77], dtype)
        x = g.feed(a)
        g.expect(g.FloorDiv(x, g.feed(dtype(7))), a // 7)
        g.expect(g.FloorMod(x, dtype(1000)), a % 1000)
        floats = a.astype(np.float32)
        g.expect(g.Cast(x, DstT=np.float32), floats, 0, 0)
        g.expect(g.Cast(g.feed(floats), DstT=dtype), floats.astype(dtype))


def add_sizes(g: Graph) -> list[str]:
    """A size that the call gives, and one that depends on data. Returns the flags for that."""
    a, w = normal(5, 6), normal(6, 9)
    x = g.feed(a, name="rows")
    g.expect(g.MatMul(x, w), a @ w)
    g.expect(g.Where(g.Greater(x, 0.0)), np.argwhere(a > 0))
    return ["--feed", "rows=length,6", "--size", "length=1..20"]


def add_print(g: Graph) -> str:
    """Returns the line that it prints."""
    lowest = np.iinfo(np.int64).min
    shown = [g.feed(np.float64(PRINTED)), g.feed(np.float16(0.1)), g.feed(np.int64([lowest, 0]))]
    g.expect(g.Print(g.feed(1.0), *shown, message="seen", summarize=20), 1.0)
    return f"seen[{' '.join(f'{x:g}' for x in PRINTED)}][0.0999756][{lowest} 0]"


def integer_products() -> OnnxGraph:
    """Depths for every length of group, and ragged tiles. The sums must be exact at the extremes."""

    def levels(*shape: int, dtype: type[np.int8 | np.uint8] = np.int8) -> Array:
        limits = np.iinfo(dtype)
        return (
            integers(limits.min - 256, limits.max + 256, *shape)
            .clip(limits.min, limits.max)
            .astype(dtype)
        )

    g = OnnxGraph()
    for rows, depth, columns in (5, 48, 11), (1, 24, 7), (3, 37, 1), (4, 4112, 2):
        a, w = levels(rows, depth), levels(depth, columns)
        a[0] = w[:, 0] = -128
        g.expect(g.MatMulInteger(g.feed(a), w, np.int8(3)), (a - np.int32([3])) @ w)
    # With a zero point, weights need 16 bits.
    a, w = levels(5, 40, dtype=np.uint8), levels(40, 9, dtype=np.uint8)
    g.expect(g.MatMulInteger(g.feed(a), g.feed(w), None, np.uint8(7)), a @ (w - np.int32([7])))

    for channels, groups in (3, 1), (16, 1), (6, 6):
        image, taps = levels(1, channels, 7, 9, dtype=np.uint8), levels(6, channels // groups, 3, 3)
        padded = np.pad(image[0] - np.int32([100]), [(0, 0), (1, 1), (1, 1)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
        sums = np.einsum("chwij,ocij->ohw" if groups == 1 else "chwij,coij->chw", windows, taps)
        # The scales are powers of two, so that ties are exact.
        operands = g.feed(image), 0.5, np.uint8(100), taps, 0.5, np.int8(0), 256.0, np.uint8(128)
        result = np.clip(np.rint(sums[None] / 1024) + 128, 0, 255).astype(np.uint8)
        g.expect(g.QLinearConv(*operands, pads=[1] * 4, group=groups), result)
    return g


def run_integers(platform: str, instructions: list[str], *flags: object) -> None:
    """Checks the products, and that they are computed with those instructions."""
    g = integer_products()
    g.check("--target", "cpu", "--runner", f"ingot-runner-{platform}", *flags)
    with tempfile.TemporaryDirectory() as folder:
        fetches = [f"--fetch={name}" for name in g.expected]
        call("ingot", "compile", *g.write(Path(folder)), *fetches, "-o", folder, *flags)
        code = call("llvm-objdump", "-d", "--mattr=+neon,+dotprod", f"{folder}/libmodel.a")
    assert all(instruction in code for instruction in instructions), instructions


def whole_sample() -> tuple[Graph, list[str], str]:
    """The graph, its flags, and the line that it prints."""
    g = Graph()
    add_kernels(g)
    add_attention(g)
    add_library_calls(g)
    return g, add_sizes(g), add_print(g)


def compile_sample(folder: Path, *flags: object) -> None:
    """As `sample`, to be looked at where it cannot run."""
    g, sizes, _ = whole_sample()
    ends = [f"--feed={name}" for name in g.feeds if name != "rows"]
    ends += [f"--fetch={name}" for name in g.expected]
    compile_graph(g, folder, "sample", *sizes, *ends, *flags)


def run_sample(platform: str, *flags: object, triple: str = "", prints: bool = True) -> None:
    g, sizes, line = whole_sample()
    where = [
        "--triple",
        triple or PLATFORMS[platform].triple,
        "--runner",
        f"ingot-runner-{platform}",
    ]
    messages = g.check("--target", "cpu", "--threads", 2, *where, *sizes, *flags)
    assert (line in messages) == prints, messages


class Dense:
    """A library for dense.c, and the check of what that program writes."""

    def __init__(self, folder: Path, *flags: object) -> None:
        g, x, self.y = dense_layer(20, 30, 50)
        compile_graph(g, folder, "dense", "--fetch", "y", *flags)
        self.files = (folder / "x", folder / "y")
        x.tofile(self.files[0])

    def check(self, *command: object) -> None:
        self.files[1].unlink(missing_ok=True)
        call(*command, *self.files)
        np.testing.assert_allclose(np.fromfile(self.files[1], np.float32), self.y.flat, atol=1e-5)


def run_static(platform: str, folder: Path) -> None:
    machine = PLATFORMS[platform]
    dense = Dense(folder, "--triple", machine.triple)
    dense.check(*machine.command(machine.link(DENSE_SOURCE, folder / "libdense.a")))


def imports_of(library: Path) -> set[str]:
    lines = call("llvm-nm", "--undefined-only", "-j", library).split()
    return {line for line in lines if not line.endswith(":")}
