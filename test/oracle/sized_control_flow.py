"""Compares branches, loops and lists whose sizes are known only at run time with TensorFlow.

Each program is traced as TensorFlow 1's Switch and Merge nodes, and as TensorFlow 2's functions. It
is compiled once, with the gradient of its float results, and called at several sizes. Needs
TensorFlow, and `ingot` on the path. Arguments after `--` go to `ingot compile`.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
Program = Callable[[Any, Any], Any]
PROGRAMS: dict[str, tuple[Program, dict[str, bool]]] = {}
# The rows of x, and k.
CALLS = [(1, 0), (2, 1), (5, 3), (9, 4)]
W = np.random.default_rng(1).standard_normal((3, 3)).astype(np.float32)


def program(**options: bool) -> Callable[[Program], Program]:
    """A function of a float32[rows,3] and of a small int32, both given at run time."""

    def add(function: Program) -> Program:
        PROGRAMS[function.__name__] = function, {"frames": True, "gradient": True, **options}
        return function

    return add


def repeat(count: Any, body: Callable[..., Any], *start: Any) -> Any:
    """A loop in which any size may change."""
    shapes = [tf.TensorShape([None] * len(x.shape) if tf.is_tensor(x) else None) for x in start]
    return tf.while_loop(
        lambda i, *_: i < count,
        lambda i, *values: [i + 1, *body(i, *values)],
        [0, *start],
        shape_invariants=[tf.TensorShape([]), *shapes],
    )[1:]


def rows(x: Any) -> Any:
    return tf.shape(x)[0]


def growing_array(**options: Any) -> Any:
    return tf.TensorArray(tf.float32, 0, dynamic_size=True, clear_after_read=False, **options)


@program()
def maps(x: Any, k: Any) -> Any:
    signed = tf.map_fn(lambda row: tf.cond(row[0] > 0, lambda: row * 2, lambda: -row), x)
    nested = tf.map_fn(lambda column: tf.map_fn(tf.sin, column), tf.transpose(x))
    return signed, nested, tf.foldr(lambda a, b: a * 0.5 + b, x), tf.scan(tf.add, x, reverse=True)


@program()
def branches_differ(x: Any, k: Any) -> Any:
    a, b = tf.cond(
        k > 1, lambda: (x[1:], x[1:, 0]), lambda: (tf.tile(x, [2, 1]), tf.tile(x[:, 1], [2]))
    )
    return a * b[:, None], tf.cond(rows(x) > 4, lambda: x[:4, :2], lambda: tf.sin(x))


@program()
def branch_selects(x: Any, k: Any) -> Any:
    def select() -> Any:
        kept = tf.boolean_mask(x, x[:, 0] > 0)
        return tf.tanh(kept @ W), rows(kept)

    y, count = tf.cond(k > 0, select, lambda: (tf.zeros([0, 3]), 0))
    return y + tf.ones([count, 3])


@program()
def cases_differ(x: Any, k: Any) -> Any:
    return tf.switch_case(k, [lambda: x, lambda: x[:, :1], lambda: tf.concat([x, x * x], 0)])


@program()
def appends(x: Any, k: Any) -> Any:
    def step(_: Any, y: Any) -> Any:
        return [tf.concat([y, tf.tanh(y[-1:] @ W)], 0)]

    return repeat(4, step, x), repeat(k, step, x), repeat(rows(x), step, x[:1])


@program()
def decodes(x: Any, k: Any) -> Any:
    def step(i: Any, keys: Any, values: Any, y: Any) -> Any:
        keys = tf.concat([keys, (y @ W)[:, None]], 1)
        values = tf.concat([values, tf.sin(y)[:, None]], 1)
        weights = tf.nn.softmax(tf.reduce_sum(keys * y[:, None], 2))
        return i + 1, keys, values, tf.reduce_sum(weights[..., None] * values, 1)

    empty, cache = tf.zeros([rows(x), 0, 3]), tf.TensorShape([None, None, 3])
    return tf.while_loop(
        lambda i, *_: i < k + 1,
        step,
        (0, empty, empty, x),
        (tf.TensorShape([]), cache, cache, x.shape),
        maximum_iterations=6,
    )[1:]


@program()
def shrinks_and_slides(x: Any, k: Any) -> Any:
    shorter = repeat(k, lambda _, y: [y[1:] * 2], x)
    window = repeat(k, lambda _, y: [tf.concat([y, tf.cos(y[:1])], 0)[-4:]], x)
    return shorter, window, repeat(k, lambda _, y: [tf.boolean_mask(y, y[:, 0] < 1) * 1.5], x)


@program()
def drifts_apart(x: Any, k: Any) -> Any:
    return repeat(k, lambda _, a, b, c: [tf.concat([a, x[:1]], 0), a * 2, b + 1], x, x, x)


@program()
def grows_in_nests(x: Any, k: Any) -> Any:
    def outer(i: Any, y: Any) -> Any:
        return repeat(i, lambda _, z: [tf.concat([z, tf.sin(z[-1:])], 0)], y)

    def sometimes(i: Any, y: Any) -> Any:
        return [tf.cond(tf.equal(i % 2, 0), lambda: tf.concat([y, x[:1]], 0), lambda: -y)]

    return repeat(k, outer, x), repeat(k, sometimes, x)


@program()
def looks_back(x: Any, k: Any) -> Any:
    def step(i: Any, y: Any) -> Any:
        return [tf.concat([y, tf.cond(i > 0, lambda: y[-1] * 2, lambda: x[0])[None]], 0)]

    return repeat(k, step, tf.zeros([0, 3]))


@program()
def generates_tokens(x: Any, k: Any) -> Any:
    def step(tokens: Any, scores: Any) -> Any:
        length = tf.shape(tokens)[1]
        states = tf.gather(W, tokens) * tf.cast(tf.range(length) + 1, tf.float32)[:, None]
        logits = tf.reduce_mean(states, 1) + x
        best = tf.argmax(logits, 1, tf.int32)[:, None]
        return tf.concat([tokens, best], 1), scores.write(length - 1, tf.reduce_max(logits, 1))

    tokens, scores = tf.while_loop(
        lambda t, _: (tf.shape(t)[1] < 7) & tf.reduce_any(tf.not_equal(t[:, -1], k - 2)),
        step,
        (tf.fill([rows(x), 1], 0) + tf.cast(tf.equal(k, 2), tf.int32), growing_array()),
        (tf.TensorShape([None, None]), tf.TensorShape(None)),
    )
    return tokens, scores.stack()


@program()
def reads_prefixes(x: Any, k: Any) -> Any:
    means = tf.map_fn(lambda i: tf.reduce_mean(x[: i + 1] ** 2, 0), tf.range(rows(x)), tf.float32)
    kept = tf.boolean_mask(x, x[:, 1] > -2)
    return means, tf.map_fn(lambda row: tf.tanh(row) * tf.reduce_sum(row), kept)


@program()
def arrays_grow(x: Any, k: Any) -> Any:
    def fill(count: Any, array: Any) -> Any:
        write = lambda i, a: (i + 1, a.write(i, x[0] * tf.cast(i, tf.float32)))  # noqa: E731
        return tf.while_loop(lambda i, _: i < count, write, (0, array))[1].stack()

    sized = tf.TensorArray(tf.float32, k + 1)
    return fill(rows(x), growing_array()), fill(k + 1, growing_array()), fill(k + 1, sized)


@program()
def arrays_are_ragged(x: Any, k: Any) -> Any:
    def step(i: Any, array: Any) -> Any:
        return i + 1, array.write(i, tf.boolean_mask(x, x[:, i % 3] > 0) * 2)

    start = growing_array(infer_shape=False, element_shape=[None, 3])
    array = tf.while_loop(lambda i, _: i < k + 1, step, (0, start))[1]
    pair = tf.TensorArray(tf.float32, 2, infer_shape=False).write(0, x).write(1, x[:1] * 3)
    return array.concat(), pair.concat()


@program()
def arrays_split(x: Any, k: Any) -> Any:
    first = tf.minimum(k, rows(x))
    array = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [first, rows(x) - first])
    return array.read(0) * 2, array.read(1)


@program(frames=False)
def keras_layers(x: Any, k: Any) -> Any:
    batch = tf.stack([x, x * x])
    fixed = {"kernel_initializer": "ones", "recurrent_initializer": "identity"}
    lstm = tf.keras.layers.LSTM(4, return_sequences=True, **fixed)
    gru = tf.keras.layers.GRU(2, go_backwards=True, **fixed)
    return gru(lstm(batch * 0.2, mask=batch[..., 0] > -0.5))


@program(frames=False, gradient=False)
def stored_gradient_of_scan(x: Any, k: Any) -> Any:
    y = tf.scan(lambda h, row: tf.tanh(h @ W + row), x[:, None], tf.zeros([1, 3]))
    z = tf.while_loop(lambda i, _: i < k, lambda i, h: (i + 1, tf.tanh(h @ W) * x), (0, x))[1]
    return tf.gradients(tf.reduce_sum(y * y) + tf.reduce_sum(z), x)


@program(gradient=False)
def stored_gradient_of_branch(x: Any, k: Any) -> Any:
    y = tf.cond(k > 1, lambda: tf.sin(tf.boolean_mask(x, x[:, 0] > 0)), lambda: tf.exp(x[1:]))
    return tf.convert_to_tensor(tf.gradients(tf.reduce_sum(y * y), x)[0])


@program(frames=False, gradient=False)
def stored_gradient_of_growth(x: Any, k: Any) -> Any:
    y = tf.while_loop(
        lambda i, _: i < 3,
        lambda i, y: (i + 1, tf.concat([y, tf.tanh(y[-1:] @ W)], 0)),
        (0, x),
        (tf.TensorShape([]), tf.TensorShape([None, 3])),
    )[1]
    return tf.gradients(tf.reduce_sum(y * y), x)


def ingot(folder: str, *words: str) -> str | None:
    done = subprocess.run(
        ["ingot", *words], cwd=folder, capture_output=True, text=True, check=False
    )
    return f"status {done.returncode}: {done.stderr.strip()}" if done.returncode else None


def find_gradient(session: Any, total: Any, feeds: dict[Any, Any]) -> Any:
    """By central differences, since TensorFlow has no gradient for many of these loops."""
    (x, a), (k, number) = feeds.items()
    steps = 1e-3 * np.eye(a.size, dtype=np.float32).reshape(-1, *a.shape)
    at = [
        [session.run(total, {x: a + side * step, k: number}) for side in (1, -1)] for step in steps
    ]
    return np.array([(high - low) / 2e-3 for high, low in at]).reshape(a.shape)


def compare(function: Program, has_gradient: bool, flags: list[str]) -> str | None:
    with tf.Graph().as_default() as graph, tempfile.TemporaryDirectory() as folder:
        x, k = v1.placeholder(tf.float32, [None, 3], "x"), v1.placeholder(tf.int32, [], "k")
        results = [tf.identity(y) for y in tf.nest.flatten([function(x, k), k])]
        total = tf.add_n([tf.reduce_sum(tf.sin(tf.cast(y, tf.float64))) for y in results])
        session = v1.Session()
        session.run(v1.global_variables_initializer())
        names = [y.op.name for y in results]
        frozen = graph.as_graph_def()
        if v1.global_variables():
            frozen = v1.graph_util.convert_variables_to_constants(session, frozen, [total.op.name])
        Path(folder, "model.pb").write_bytes(frozen.SerializeToString())
        words = ["--feed", "x=rows,3", "--feed", "k", "--size", "rows=1..9", *flags]
        words += [word for name in names for word in ("--fetch", name)]
        words += ["--grad", total.op.name, "--wrt", "x"] if has_gradient else []
        if problem := ingot(folder, "compile", "model.pb", "-o", ".", "--emit", "shared", *words):
            return problem
        for count, number in CALLS:
            a = np.random.default_rng(count).standard_normal((count, 3)).astype(np.float32)
            feeds = {x: a, k: np.int32(number)}
            np.save(Path(folder, "x"), a)
            np.save(Path(folder, "k"), feeds[k])
            inputs = ["--input", "x=x.npy", "--input", "k=k.npy"]
            if problem := ingot(folder, "run", "./libmodel.so", *inputs, "-o", "out.npz"):
                return f"at {count} rows: {problem}"
            expected = {
                n: (y, 1e-4) for n, y in zip(names, session.run(results, feeds), strict=True)
            }
            if has_gradient:
                expected["grad:x"] = find_gradient(session, total, feeds), 2e-2
            with np.load(Path(folder, "out.npz")) as actual:
                for name, (wanted, slack) in expected.items():
                    got = actual[name]
                    if got.shape != wanted.shape or not np.allclose(got, wanted, slack, slack):
                        return f"at {count} rows, {name} is\n{got}\nnot\n{wanted}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PROGRAMS, help="a program to run")
    parser.add_argument("--no-gradients", action="store_true")
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_args()
    runs = failures = 0
    for name in arguments.only or PROGRAMS:
        function, options = PROGRAMS[name]
        for version in (1, 2) if options["frames"] else (2,):
            (v1.enable_control_flow_v2 if version == 2 else v1.disable_control_flow_v2)()
            runs += 1
            has_gradient = options["gradient"] and not arguments.no_gradients
            if problem := compare(function, has_gradient, arguments.flags):
                print(f"{name} (TensorFlow {version}): {problem}", flush=True)
                failures += 1
    print(f"{runs - failures} agree, {failures} do not")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
