"""Records TensorFlow's results for the graphs of sized_graphs.py and sized_arrays.py.

    PYTHONPATH=test/support python test/oracle/record_sizes.py [GRAPH...]
    PYTHONPATH=test/support python test/oracle/record_sizes.py --check --scale 8 [GRAPH...]

Needs a Python with TensorFlow. The first form writes GRAPH.xz, in
test/compiler/frontends/tensorflow/ops/Inputs/sizes. The second compares the `ingot` on the PATH at
once, at sizes too large to keep.
"""

import argparse
import re
import sys
import zlib

import numpy as np
from drawn_cases import TOLERANCES, as_text, needed_functions, needed_nodes, real_parts, tf
from sized_arrays import GRAPHS

import op_cases
from sized_cases import SIZED_RECORDINGS, find_mismatches


class Sketch:
    """What a graph is built with: its feeds, whose axes have names, and its results."""

    def __init__(self, only):
        self.only = only
        self.shapes, self.fills, self.results, self.terms = {}, {}, [], []
        self.rng = np.random.default_rng(0)
        self.tolerance = 0

    def feed(self, name, shape, fill=None, dtype="float32"):
        """`fill(rng, shape, sizes)` gives a call's elements. By default they are normal."""
        axes = [int(word) if word.isdigit() else word for word in shape.split()]
        x = tf.compat.v1.placeholder(dtype, [None if str(a) == a else a for a in axes], name)
        self.shapes[x] = axes
        self.fills[x] = fill or (lambda rng, shape, _: rng.normal(size=shape).round(2))
        return x

    def weights(self, *shape):
        return tf.constant(self.rng.normal(size=shape).round(2), tf.float32)

    def values(self, **results):
        """Results whose gradients are left out."""
        for name, result in results.items():
            if re.search(self.only, name):
                self.results += [tf.identity(y, name) for y in real_parts(result)]

    def differentiable(self, **results):
        first = len(self.results)
        self.values(**results)
        self.terms += [tf.reduce_sum(tf.sin(tf.cast(y, tf.float32))) for y in self.results[first:]]


def draw_sizes(rng, bounds, count):
    """All at their lowest, all at their highest, and then any."""
    ends = [{name: ends[side] for name, ends in bounds.items()} for side in (0, 1)]
    return ends + [
        {name: int(rng.integers(low, high + 1)) for name, (low, high) in bounds.items()}
        for _ in range(count - len(ends))
    ]


def with_tolerances(name, value, least):
    value = np.asarray(value)
    tolerance = max(TOLERANCES.get(value.dtype.name, 0), least) if value.dtype.kind == "f" else 0
    tolerance *= 4 if name.startswith("grad:") else 1
    scale = float(np.abs(value[np.isfinite(value)].astype(np.float64)).max(initial=1))
    return value, tolerance, tolerance * scale


def record(build, options):
    bounds = {name: (low, high * options.scale) for name, (low, high) in build.bounds.items()}
    rng = np.random.default_rng(zlib.crc32(build.__name__.encode()))
    with tf.Graph().as_default() as graph:
        build(sketch := Sketch(options.only))
        wanted = {y.op.name: y for y in sketch.results}
        losses = [tf.add_n(sketch.terms, name="loss")] if sketch.terms else []
        floats = [x for x in sketch.shapes if x.dtype.is_floating and losses]
        for x, gradient in zip(floats, tf.gradients(losses, floats) if losses else [], strict=True):
            if gradient is not None:
                wanted[f"grad:{x.op.name}"] = tf.convert_to_tensor(gradient)
    definition = graph.as_graph_def()
    nodes = needed_nodes(definition.node, [y.name for y in sketch.results + losses])
    shapes = {x: axes for x, axes in sketch.shapes.items() if x.op.name in {n.name for n in nodes}}
    flags = [f"--feed={x.op.name}={','.join(map(str, axes))}" for x, axes in shapes.items()]
    flags = [flag.removesuffix("=") for flag in flags]
    for name, (low, high) in bounds.items():
        if any(name in axes for axes in shapes.values()):
            flags += [f"--size={name}={low}..{high}"]

    config = tf.compat.v1.ConfigProto(
        inter_op_parallelism_threads=1, intra_op_parallelism_threads=1
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    for sizes in draw_sizes(rng, bounds, options.calls):
        feeds = {
            x: np.asarray(
                sketch.fills[x](rng, [sizes.get(a, a) for a in axes], sizes), x.dtype.name
            )
            for x, axes in shapes.items()
        }
        with tf.compat.v1.Session(graph=graph, config=config) as session:
            values = session.run(wanted, feeds)
        yield op_cases.Case(
            name=f"{build.__name__} at {sizes}",
            nodes=as_text("node", nodes),
            functions=as_text("function", needed_functions(definition.library, nodes)),
            feeds={x.op.name: value for x, value in feeds.items()},
            expected={n: with_tolerances(n, v, sketch.tolerance) for n, v in values.items()},
            loss="loss" if losses else None,
            flags=flags,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", help=f"of {', '.join(GRAPHS)} (default: all)")
    parser.add_argument("--check", action="store_true", help="compare now, and write nothing")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the upper bounds")
    parser.add_argument("--calls", type=int, default=4)
    parser.add_argument("--only", default="", help="a pattern for the results to keep")
    options = parser.parse_args()
    problems = []
    for name in options.graphs or GRAPHS:
        calls = list(record(GRAPHS[name], options))
        if options.check:
            problems += find_mismatches(calls)
        else:
            op_cases.save(calls, SIZED_RECORDINGS / f"{name}.xz")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
