"""Compares control flow, lists and state, as TensorFlow itself writes them, with its results.

Each program is traced as TensorFlow 1's Switch and Merge nodes, and as TensorFlow 2's functions.
Needs TensorFlow, and `ingot` on the path. Arguments after `--` go to `ingot run`.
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
PROGRAMS: list[Program] = []
X = np.random.default_rng(0).standard_normal((4, 3)).astype(np.float32)
N = np.int32(3)


def program(function: Program) -> Program:
    """A function of a float32[4,3] and of the int32 3, both given at run time."""
    PROGRAMS.append(function)
    return function


def repeat(count: Any, body: Callable[[Any, Any], Any], start: Any, **options: Any) -> Any:
    steps = tf.while_loop(
        lambda i, _: i < count, lambda i, x: (i + 1, body(i, x)), (0, start), **options
    )
    return steps[1]


@program
def map_and_fold(x: Any, n: Any) -> Any:
    rows = tf.map_fn(lambda row: tf.cond(row[0] > 0, lambda: row * 2, lambda: -row), x)
    return rows, tf.foldr(lambda a, b: a * 0.5 + b, x), tf.scan(tf.add, x, reverse=True)


@program
def nested_maps(x: Any, n: Any) -> Any:
    return tf.map_fn(lambda row: tf.map_fn(lambda value: value * tf.reduce_sum(row), row), x)


@program
def loop_in_branch(x: Any, n: Any) -> Any:
    def loop() -> Any:
        return repeat(n, lambda _, y: tf.sin(y) + x, x)

    return tf.cond(n > 1, loop, lambda: x), tf.cond(n < 1, loop, lambda: x)


@program
def shared_predicate(x: Any, n: Any) -> Any:
    flag = n > 2
    for _ in range(3):
        x = tf.cond(flag, lambda y=x: tf.reshape(tf.tanh(y), tf.shape(y)), lambda y=x: y + 1)
    return x


@program
def cases(x: Any, n: Any) -> Any:
    branches = [lambda k=k: x * k for k in range(7)]
    by_index = [tf.switch_case(n + offset, branches) for offset in (-9, -3, 0, 2, 9)]
    return *by_index, tf.case([(n < 0, branches[1]), (n > 2, branches[2])], branches[3])


@program
def conditional_writes(x: Any, n: Any) -> Any:
    def body(i: Any, rows: Any) -> Any:
        return tf.cond(i < n, lambda: rows.write(i, x[i]), lambda: rows.write(i, -x[i]))

    return repeat(4, body, tf.TensorArray(tf.float32, 4)).stack()


@program
def growing_array(x: Any, n: Any) -> Any:
    rows = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    return repeat(tf.shape(x)[0], lambda i, rows: rows.write(i, x[i] * 2), rows).stack()


@program
def array_methods(x: Any, n: Any) -> Any:
    rows = tf.TensorArray(tf.float32, 4, clear_after_read=False).scatter([2, 0, 3, 1], x)
    halves = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [2, 2])
    return rows.gather([n, 0]), rows.concat(), rows.size(), halves.read(n - 2)


@program
def shape_from_loop(x: Any, n: Any) -> Any:
    return tf.reshape(x, [repeat(5, lambda _, size: size + 1, 1), -1])


@program
def gradient_of_branches(x: Any, n: Any) -> Any:
    def inner() -> Any:
        return tf.cond(n > 5, lambda: tf.exp(x), lambda: tf.sin(x) * x[0])

    y = tf.cond(n > 1, lambda: tf.square(inner()), lambda: x)
    return tf.gradients(tf.reduce_sum(y * y), x)


@program
def gradient_of_loop(x: Any, n: Any) -> Any:
    return tf.gradients(repeat(5, lambda _, y: tf.tanh(y * x), x), x)


@program
def gradient_of_open_loop(x: Any, n: Any) -> Any:
    return tf.gradients(repeat(n, lambda _, y: tf.tanh(y * x), x), x)


@program
def gradient_of_scan(x: Any, n: Any) -> Any:
    return tf.gradients(tf.scan(lambda a, b: tf.tanh(a * b), x, x[0]), x)


@program
def counting_condition(x: Any, n: Any) -> Any:
    count = v1.get_variable("count", initializer=0, use_resource=True)
    return tf.while_loop(lambda _: count.assign_add(1) < n + 2, lambda y: (y * 2,), (x,))


@program
def printing(x: Any, n: Any) -> Any:
    effects = [tf.print("x is", x, "and n is", n), tf.debugging.assert_near(x, x)]
    with tf.control_dependencies(effects):
        return x + 1


# TensorFlow 1 differentiates a loop with stacks, which ingot does not support.
REFUSED_AS_FRAMES = (gradient_of_loop, gradient_of_open_loop, gradient_of_scan)


def compare(function: Program, use_functions: bool, flags: list[str]) -> str | None:
    (v1.enable_control_flow_v2 if use_functions else v1.disable_control_flow_v2)()
    with tf.Graph().as_default() as graph, tempfile.TemporaryDirectory() as folder:
        feeds = {v1.placeholder(a.dtype, a.shape, name): a for name, a in (("x", X), ("n", N))}
        results = [tf.identity(y) for y in tf.nest.flatten(function(*feeds))]
        init = v1.global_variables_initializer()
        Path(folder, "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
        with v1.Session() as session:
            session.run(init)
            expected = session.run(results, feeds)
        command = ["ingot", "run", "model.pb", "-o", "out.npz", "--init", init.name, *flags]
        for feed, value in feeds.items():
            np.save(Path(folder, feed.op.name), value)
            command += ["--input", f"{feed.op.name}={feed.op.name}.npy"]
        command += [word for result in results for word in ("--fetch", result.name)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            return done.stderr.strip()
        with np.load(Path(folder, "out.npz")) as actual:
            for result, wanted in zip(results, expected, strict=True):
                got = actual[result.name]
                if got.shape != wanted.shape or not np.allclose(got, wanted, 1e-4, 1e-5):
                    return f"{result.name} is\n{got}\nnot\n{wanted}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flags", nargs="*")
    flags = parser.parse_args().flags
    runs = failures = 0
    for function in PROGRAMS:
        for use_functions in (False, True):
            if not use_functions and function in REFUSED_AS_FRAMES:
                continue
            runs += 1
            if problem := compare(function, use_functions, flags):
                print(f"{function.__name__} (TensorFlow {1 + use_functions}): {problem}")
                failures += 1
    print(f"{runs - failures} agree, {failures} do not")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
