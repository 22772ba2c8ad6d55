"""Compares ops with TensorFlow's, at random shapes, types and attributes.

    PATH=build/bin:$PATH PYTHONPATH=test/support python test/oracle/random_ops.py --seed 1

Needs a Python with TensorFlow. Each draw is run there on its own, with its gradient if it has one;
ingot then gets many draws as one graph. Flags after `--` go to `ingot run`.
"""

import argparse
import os
import re
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

import array_draws  # noqa: F401 (registers its kinds)
import layer_draws  # noqa: F401
import numpy as np
import op_draws
import tensorflow as tf
from google.protobuf import text_format

from graphs import Graph, Tensor

# Relative to the largest finite element as well, since sums cancel.
TOLERANCES = {"float16": 4e-3, "float32": 3e-5, "float64": 1e-9}
REFUSALS = (tf.errors.OpError, ValueError, TypeError)


@dataclass
class Case:
    name: str
    text: str = ""
    feeds: dict = field(default_factory=dict)
    expected: dict = field(default_factory=dict)
    loss: str | None = None


def real_parts(results):
    for result in tf.nest.flatten(results):
        if result.dtype.is_complex:
            yield from (tf.math.real(result), tf.math.imag(result))
        elif result.dtype.is_quantized:
            yield tf.bitcast(result, result.dtype.name.removeprefix("q"))
        else:
            yield result


def weighted_sum(results, weights):
    terms = [
        tf.reduce_sum(tf.cast(y * w, tf.float32))
        for y, w in zip(results, weights, strict=True)
        if y.dtype.is_floating
    ]
    return tf.add_n(terms) if terms else None


def gradients_of(loss, feeds):
    """The gradients that TensorFlow has, by the name of their result in ingot."""
    wrt = [x for x in feeds if x.dtype in (tf.float32, tf.float64)]
    try:
        gradients = tf.gradients(loss, wrt) if wrt else []
    except (LookupError, *REFUSALS):
        return {}
    pairs = zip(wrt, gradients, strict=True)
    return {f"grad:{x.op.name}": tf.convert_to_tensor(g) for x, g in pairs if g is not None}


def make_case(function, seed, number):
    """Draws a case, and asks TensorFlow for its results."""
    case = Case(f"{function.__name__}_{number}")
    draw = op_draws.Draw(np.random.default_rng([seed, zlib.crc32(case.name.encode())]))
    config = tf.compat.v1.ConfigProto(
        inter_op_parallelism_threads=1, intra_op_parallelism_threads=1
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default() as graph, tf.name_scope(case.name):
        results = list(real_parts(function(draw)))
        references = results if draw.twin is None else list(real_parts(draw.twin))
        with tf.compat.v1.Session(config=config) as session:
            values = [np.asarray(value) for value in session.run(references, draw.feeds)]
            weights = [draw.rng.uniform(0.5, 1.5, v.shape).astype(v.dtype) for v in values]
            loss = weighted_sum(results, weights) if draw.differentiable else None
            definition = graph.as_graph_def()
            case.expected = {y.name: v for y, v in zip(results, values, strict=True)}
            if loss is not None:
                gradients = gradients_of(weighted_sum(references, weights), draw.feeds)
                case.expected |= session.run(gradients, draw.feeds)
                case.loss = loss.op.name if gradients else None
    definition.ClearField("versions")
    case.text = text_format.MessageToString(definition)
    case.feeds = {x.op.name: value for x, value in draw.feeds.items()}
    for name, value in case.expected.items():
        value = np.asarray(value)
        tolerance = max(TOLERANCES.get(value.dtype.name, 0), draw.tolerance)
        if name.startswith("grad:"):
            tolerance *= 4
        scale = float(np.abs(value[np.isfinite(value)].astype(np.float64)).max(initial=1))
        case.expected[name] = (value, tolerance, tolerance * scale)
    return case


def merge(cases):
    """One graph for the cases, and the flags that ask for their gradients."""
    graph = Graph()
    for case in cases:
        graph.library += case.text
        graph.feeds |= case.feeds
        graph.expected |= case.expected
    losses = [Tensor(case.loss) for case in cases if case.loss]
    flags = ["--grad", graph.AddN(*losses, name="total")] if losses else []
    for name in graph.expected:
        flags += ["--wrt", name.removeprefix("grad:")] if name.startswith("grad:") else []
    return graph, flags


def find_failures(cases, flags):
    """The cases that fail, with the reasons. A run that fails as a whole is split until one does."""
    graph, gradient_flags = merge(cases)
    try:
        graph.check(*gradient_flags, *flags)
    except AssertionError as error:
        message = str(error)
        if len(cases) == 1:
            return [(cases[0], message)]
        if not message.startswith("exit status"):
            lines = [(c, re.findall(rf"^(?:grad:)?{c.name}/.*", message, re.M)) for c in cases]
            return [(case, "\n".join(found)) for case, found in lines if found]
        half = len(cases) // 2
        parts = find_failures(cases[:half], flags) + find_failures(cases[half:], flags)
        return parts or [(cases[0], f"fails only with the cases after it: {message}")]
    return []


def save(case, folder):
    graph, flags = merge([case])
    folder.mkdir(parents=True, exist_ok=True)
    fetches = [f"--fetch {name}" for name in graph.expected if not name.startswith("grad:")]
    words = ["ingot run", *graph.write(folder), *fetches, *map(str, flags)]
    (folder / "command").write_text(" ".join(words) + "\n")
    np.savez(folder / "expected.npz", **{name: e[0] for name, e in graph.expected.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=10, help="for each kind of case")
    parser.add_argument("--only", default="", help="a pattern for the kinds of case")
    parser.add_argument("--batch", type=int, default=25, help="draws in one graph")
    parser.add_argument("--keep", type=Path, help="a folder for the graphs that fail")
    parser.add_argument("flags", nargs="*")
    options = parser.parse_args()
    tf.get_logger().setLevel("ERROR")

    cases, failures = [], []
    for function in op_draws.KINDS:
        refusals = []
        for number in range(options.draws if re.search(options.only, function.__name__) else 0):
            try:
                cases.append(make_case(function, options.seed, number))
            except REFUSALS as error:
                refusals.append(error)
        if len(refusals) > options.draws / 2:
            print(f"{function.__name__}: TensorFlow refused most draws: {str(refusals[0])[:300]}")
    for start in range(0, len(cases), options.batch):
        for case, message in find_failures(cases[start : start + options.batch], options.flags):
            print(f"FAIL {case.name}: {message[:600].strip()}", flush=True)
            failures.append(case)
            if options.keep:
                save(case, options.keep / case.name)
    with_gradients = sum(case.loss is not None for case in cases)
    print(f"{len(cases) - len(failures)} of {len(cases)} agree; {with_gradients} have gradients")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
