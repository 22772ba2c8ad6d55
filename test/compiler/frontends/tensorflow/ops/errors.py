# RUN: %python %s
"""Malformed nodes are errors that name the node and say what is wrong."""

from graphs import Graph, normal

g = Graph()
x, image, count = g.feed(normal(2, 3)), g.feed(normal(1, 4, 4, 2)), g.feed(3)
kernel, window = normal(1, 1, 2, 2), {"strides": [1, 1, 1, 1], "padding": "SAME"}
for node, text in [
    (g.Add(x), "too few inputs"),
    (g.Cast(x), "needs the attribute 'DstT'"),
    (g.LeakyRelu(x, alpha="steep"), "needs a float as its attribute 'alpha'"),
    (g.ExpandDims(x, count), "needs its axis (input 1) at compile time"),
    (g.Fill([-2], 1.0), "negative size"),
    (g.Range(0, 5, 0), "needs a delta that leads"),
    (g.Sum(x, 2), "refers to axis 2"),
    (g.Tile(x, [2**30, 2**30]), "more than the limit"),
    (g.Split(0, x, num_split=0), "cannot split"),
    (g.SplitV(x, [-1, -1], 1), "cannot split"),
    (g.StridedSlice(x, [0], [1], [0]), "stride of zero"),
    (g.StridedSlice(x, [0] * 3, [1] * 3, [1] * 3), "more slices than"),
    (g.MirrorPad(x, [[2, 0], [0, 0]], mode="REFLECT"), "cannot mirror"),
    (g.SpaceToBatchND(x, [0], [[0, 0]]), "in blocks of [0]"),
    (g.DynamicStitch([2**31 - 1, 0], x), "cannot place a row"),
    (g.Einsum(x, equation="abc->a"), "do not fit the equation"),
    (g.Conv2D(x, kernel, **window), "needs an input with 4 axes"),
    (g.Conv2D(image, kernel, data_format="HWNC", **window), "data_format to be one of"),
    (g.MaxPool(image, ksize=[2], **window), "4 numbers in its ksize"),
    (g._FusedMatMul(x, x, transpose_b=True, fused_ops=["Cube"]), "'Cube'"),
    (g.ResizeBilinear(image, [2**30, 1]), "cannot resize"),
    (g.RFFT(x, [0]), "fft_length"),
]:
    g.check_error(g.Shape(node), f"'{node}'", text)
