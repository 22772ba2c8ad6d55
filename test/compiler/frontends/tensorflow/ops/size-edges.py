# RUN: %python %s
"""What ops do at the edges of their run-time sizes, and what they refuse."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np

from graphs import Graph, Tensor, integers, normal, shape
from instances import Instance


def open_feed(g: Graph, value: np.ndarray, names: str) -> tuple[Tensor, list[str]]:
    """A feed whose first axes are run-time sizes, and its flags."""
    x = g.node("Placeholder", dtype=value.dtype, shape=shape(*[-1] * value.ndim))
    g.feeds[x.node] = value
    return x, ["--feed", f"{x}={names}"]


def refusal(build, value, names, sizes, *texts):
    g = Graph()
    x, flags = open_feed(g, value, names)
    flags += [f"--size={size}" for size in sizes.split()]
    g.check_error(build(g, x), *texts, flags=flags)


# What needs a number names the flag that gives one.
refusal(
    lambda g, x: g.Conv2D(normal(1, 5, 5, 1), x, strides=[1, 1, 1, 1], padding="SAME"),
    *(normal(2, 2, 1, 1), "k,2,1,1", "k=1..3", "the shape of its filter", "--size k=N"),
)
refusal(
    lambda g, x: g.Real(g.FFT(g.Complex(x, x))),
    *(normal(8), "n", "n=1..9", "the length of its transform", "--size n=N"),
)
refusal(lambda g, x: g.Svd(x), normal(3, 2), "n,2", "n=1..4", "its matrices", "--size n=N")
refusal(lambda g, x: g.SelfAdjointEigV2(x), normal(3, 3), "n,n", "n=1..4", "--size n=N")

# A call is refused where TensorFlow refuses it.
refusal(lambda g, x: g.ArgMax(x, 0), normal(0), "n", "n=0..4", "empty axis")
refusal(
    lambda g, x: g.ResizeBilinear(x, [2, 2]),
    *(normal(1, 0, 2, 1), "1,h,2,1", "h=0..4", "cannot resize"),
)
refusal(lambda g, x: g.MatrixInverse(x), normal(2, 3), "m,n", "m=1..4 n=1..4", "square matrices")
refusal(lambda g, x: g.RGBToHSV(x), normal(2, 4), "2,c", "c=1..4", "three channels")
refusal(
    lambda g, x: g.Einsum(x, x, equation="ij,ji->"),
    *(normal(2, 3), "m,n", "m=1..4 n=1..4", "cannot sum over"),
)
refusal(lambda g, x: g.Div(x, g.feed(0)), integers(1, 9, 2), "n", "n=0..4", "division by zero")

# Nothing is divided, so nothing is divided by zero.
g = Graph()
x, flags = open_feed(g, integers(1, 9, 0), "n")
g.expect(g.Div(x, g.feed(0)), np.int32([]))
g.check(*flags, "--size=n=0..4")

# A resize to the same size copies even an infinity. Nearest neighbours follow float32's rounding.
g = Graph()
x, flags = open_feed(g, image := normal(1, 14, 2, 1), "1,h,2,1")
image[0, 3, 1] = np.inf
g.expect(g.ResizeBilinear(x, [14, 2]), image, rtol=0, atol=0)
for count in 46, 82, 574:
    rows = np.floor(np.arange(count, dtype=np.float32) * (np.float32(14) / np.float32(count)))
    g.expect(g.ResizeNearestNeighbor(x, g.feed([count, 2])), image[:, rows.astype(int)])
g.check(*flags, "--size=h=1..20")

# A random stream moves on by each call's own number of elements, as the same draws at fixed sizes
# show: 256 blocks of four words for an element.
g = Graph()
x = g.node("Placeholder", name="x", dtype=np.float32, shape=shape(-1))
g.RandomUniform(g.Shape(x), dtype=np.float32, seed=1, seed2=2, name="y")
whole = Graph()
(stream,) = whole.run([whole.RandomUniform([9 * 1024], dtype=np.float32, seed=1, seed2=2)]).values()
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    Path("model.pbtxt").write_text(g.text())
    instance, drawn = Instance("model.pbtxt", "--feed x=n --size n=0..5 --fetch y"), 0
    for count in 3, 0, 5, 1:
        instance.expect("run", count, normal(count), gives=stream[1024 * drawn :][:count])
        drawn += count
