"""Converts models that have many ops each to TFLite, for record_tflite.py to run.

usage: convert_tflite.py FOLDER [SCALE]

Needs TensorFlow. Writes NAME.tflite, and its inputs as NAME.npz. The tests' fixtures have the scale
one; a larger one multiplies the sizes of images and layers.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

FOLDER = Path(sys.argv[1])
SCALE = int(sys.argv[2]) if len(sys.argv) > 2 else 1
Outputs = dict[str, Any]
generator = np.random.default_rng(0)
raw = tf.raw_ops


def normal(*shape: int) -> Any:
    return generator.standard_normal(shape).astype(np.float32)


def weights(*shape: int) -> Any:
    return normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1])))


def integers(low: int, high: int, *shape: int) -> Any:
    return generator.integers(low, high, shape).astype(np.int32)


def convert(
    name: str,
    build: Callable[..., Outputs],
    inputs: Outputs,
    *,
    module: Any = None,
    open_axes: int = 0,
    storage: str = "float32",
) -> None:
    specs = {
        key: tf.TensorSpec([None] * open_axes + list(x.shape[open_axes:]), x.dtype, key)
        for key, x in inputs.items()
    }
    with tempfile.TemporaryDirectory() as saved:
        function = tf.function(build, autograph=False).get_concrete_function(**specs)
        tf.saved_model.save(module or tf.Module(), saved, signatures=function)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved)
        converter.exclude_conversion_metadata = True
        if storage != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if storage == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if storage in ("int8", "int16"):
            converter.representative_dataset = lambda: [inputs]
            converter.inference_input_type = converter.inference_output_type = tf.as_dtype(storage)
        if storage == "int16":
            sets = tf.lite.OpsSet
            wide = sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
            converter.target_spec.supported_ops = [wide, sets.TFLITE_BUILTINS]
        (FOLDER / f"{name}.tflite").write_bytes(converter.convert())
    np.savez(FOLDER / f"{name}.npz", **{f"in:{key}": x for key, x in inputs.items()})


def arithmetic(x: Any, y: Any, i: Any, j: Any) -> Outputs:
    positive, flags, others = tf.abs(x) + 0.5, x > 0, y <= 0.3
    unary = [
        "negative",
        "sign",
        "floor",
        "ceil",
        "round",
        "exp",
        "sin",
        "cos",
        "square",
        "sigmoid",
        "tanh",
    ]
    binary = [
        "add",
        "subtract",
        "multiply",
        "maximum",
        "minimum",
        "floordiv",
        "floormod",
        "squared_difference",
    ]
    relations = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
    return {
        **{name: getattr(tf.math, name)(3 * x) for name in unary},
        **{name: getattr(tf.math, name)(positive) for name in ("sqrt", "rsqrt", "log")},
        **{name: getattr(tf.math, name)(x, y) for name in [*binary, "divide"]},
        "atan2": tf.atan2(x, x * y),
        **{f"int_{name}": getattr(tf.math, name)(i, j) for name in binary + relations},
        **{name: getattr(tf.nn, name)(5 * x) for name in ["relu", "relu6", "elu", "leaky_relu"]},
        **{name: getattr(tf.nn, name)(x) for name in ("softmax", "log_softmax")},
        "rough_gelu": tf.nn.gelu(x, approximate=True),
        "hard_swish": x * tf.nn.relu6(x + 3) * (1 / 6),
        "unit": tf.maximum(tf.minimum(x, 1.0), 0.0),
        "signed_unit": tf.maximum(tf.minimum(x, 1.0), -1.0),
        "fused": tf.nn.relu6(4 * x - y),
        "pow": tf.pow(positive, y),
        "int_pow": tf.pow(i, tf.abs(j)),
        "truncated": raw.Div(x=i, y=j),
        "add_n": tf.add_n([x, positive, x * x]),
        "logic": tf.stack([flags & others, flags | others, ~flags]),
        "bits": tf.bitwise.right_shift(tf.bitwise.bitwise_xor(i, j), tf.abs(j)),
        "select": tf.where(flags, x, y),
        "select_rows": raw.Select(condition=flags[:, 0], x=x, y=positive),
        "to_int": tf.cast(5 * x, tf.int32),
        "to_bool": tf.cast(i, tf.bool),
        "to_float": tf.cast(tf.cast(i, tf.int64), tf.float32),
        "bitcast": tf.bitcast(x, tf.uint8),
    }


def arrays(x: Any, m: Any, n: Any, ids: Any) -> Outputs:
    pairs, ascending = tf.stack([ids % 3, ids], 1), tf.cumsum(ids % 2)
    rows, margins = tf.transpose(m), [[0, 0], [1, 2], [2, 0], [0, 1]]
    reductions = ["sum", "prod", "max", "min", "mean"]
    return {
        **{name: getattr(tf, f"reduce_{name}")(x, [1, -1]) for name in reductions},
        **{
            f"segment_{name}": getattr(tf.math, f"unsorted_segment_{name}")(rows, ids - 1, 5)
            for name in reductions[:4]
        },
        "int_mean": tf.reduce_mean(tf.cast(9 * m, tf.int32), 1, keepdims=True),
        "any": tf.stack([tf.reduce_any(m > 1, 0), tf.reduce_all(m > -1, 0)]),
        "arguments": tf.stack([tf.argmax(x, 2), tf.argmin(x, 2)], -1),
        "cumsum": tf.cumsum(x, 1, exclusive=True, reverse=True),
        **dict(zip(("top", "top_places"), tf.math.top_k(m, n), strict=True)),
        **dict(zip(("unique", "unique_places"), tf.unique(ids), strict=True)),
        "where": tf.where(m > 0),
        "gather": tf.gather(x, pairs % 4, axis=2),
        "gather_batch": tf.gather(m, pairs[:3], axis=1, batch_dims=1),
        "gather_nd": tf.gather_nd(m, pairs),
        "scatter_nd": tf.scatter_nd(pairs, m[0], [3, 5]),
        "sparse": raw.SparseToDense(
            sparse_indices=tf.cumsum(ids + 1),
            output_shape=[26],
            sparse_values=m[1],
            default_value=-1.0,
        ),
        "segment_sorted": tf.math.segment_sum(rows, ascending - ascending[0]),
        "bucketize": raw.Bucketize(input=m, boundaries=[-1.0, 0.0, 0.5]),
        "one_hot": tf.one_hot(ids - 1, 4, 2.0, -1.0, axis=0),
        "strided": x[..., ::-2, 1, tf.newaxis][:, 1:-1],
        "strided_by_data": m[n, n - 1 :],
        "slice": tf.slice(x, [0, n, 1, 0], [-1, 2, 2, -1]),
        "split": tf.concat(tf.split(x, 2, 1)[::-1] + tf.split(x, [1, -1], 1)[::-1], 1),
        "unpack": tf.stack(tf.unstack(m, axis=1)[::-1], 0),
        "pad": tf.pad(x, margins) + tf.pad(x, margins, constant_values=m[0, 0]),
        "reflect": tf.pad(x, margins, "REFLECT"),
        "symmetric": tf.pad(x, margins, "SYMMETRIC"),
        "reverse": tf.reverse(x, [2]),
        "reverse_sequence": tf.reverse_sequence(m, ids[:3] + 1, 1, 0),
        "tile": tf.tile(m, [2, n]),
        "depth": tf.nn.depth_to_space(tf.reverse(tf.nn.space_to_depth(x, 2), [3]), 2),
        "to_batch": tf.space_to_batch(x, [2, 3], [[0, 0], [1, 1]]),
        "from_batch": tf.batch_to_space(x, [1, 2], [[1, 0], [0, 3]]),
        "fill": tf.fill([n, 2], m[0, 0]) + tf.zeros_like(m[:n, :2]),
        "range": tf.range(n, 9, 3),
        "reshape": tf.squeeze(tf.expand_dims(tf.reshape(x, [n, -1]), -1), 2),
        "broadcast": tf.broadcast_to(m[0], tf.broadcast_dynamic_shape([n, 1], [5])),
        "diagonal": tf.linalg.set_diag(m, m[0, :3]),
        "diagonal_matrix": tf.linalg.diag(m),
    }


def layers(x: Any) -> Outputs:
    channels, wide = x.shape[3], 4 * SCALE
    rows, size = tf.reshape(x, [-1, x.shape[2] * channels]), [7 * SCALE, 4 * SCALE]
    dense = weights(rows.shape[1], max(wide, 1100 // rows.shape[1] + 1))
    bigger = [tf.shape(x)[0], 2 * x.shape[1] + 1, 3 * x.shape[2] - 1, wide]
    return {
        "dense": tf.nn.relu(rows @ dense + normal(dense.shape[1])),
        "dense_last": tf.tensordot(x, weights(channels, wide), 1),
        "product": tf.matmul(x, x, transpose_b=True),
        "conv": tf.nn.relu6(
            tf.nn.conv2d(x, weights(3, 2, channels, wide), [2, 1], "SAME") + normal(wide)
        ),
        "dilated": tf.nn.conv2d(x, weights(2, 3, channels, wide), 1, "VALID", dilations=[2, 1]),
        "grouped": tf.nn.conv2d(x, weights(2, 2, channels // 2, wide), 1, "SAME"),
        "depthwise": tf.nn.depthwise_conv2d(x, weights(3, 3, channels, 2), [1, 2, 2, 1], "SAME"),
        "transposed": tf.nn.relu(
            tf.nn.conv2d_transpose(
                x, weights(3, 4, wide, channels), [bigger[0], bigger[1] - 1, *bigger[2:]], [2, 3]
            )
            + normal(wide)
        ),
        "transposed_valid": tf.nn.conv2d_transpose(
            x, weights(3, 2, wide, channels), bigger, [2, 3], "VALID"
        ),
        "average": tf.nn.avg_pool2d(x, [3, 2], [2, 1], "SAME"),
        "maximum": tf.nn.max_pool2d(x, [2, 3], [1, 2], "VALID"),
        "mean": tf.reduce_mean(x, [1, 2]),
        "joined": tf.concat([tf.pad(x, [[0, 0], [0, 0], [1, 0], [0, 0]]), tf.tanh(x) * x + x], 2),
        "activations": tf.stack([tf.nn.softmax(x), tf.sigmoid(x), tf.nn.leaky_relu(x)]),
        "prelu": tf.nn.relu(x) + -normal(channels) * tf.nn.relu(-x),
        **{
            f"{op}_{corners:d}{centres:d}": getattr(raw, op)(
                images=x, size=size, align_corners=corners, half_pixel_centers=centres
            )
            for op in ("ResizeBilinear", "ResizeNearestNeighbor")
            for corners, centres in ((False, False), (True, False), (False, True))
        },
    }


def signals(x: Any, boxes: Any, scores: Any) -> Outputs:
    spectrum, plane = tf.signal.stft(x, 16, 8, 32), tf.signal.rfft2d(x, [4, 16])
    volume = tf.reshape(x, [1, 3, 4, 5, 2])
    picks = raw.NonMaxSuppressionV4(
        boxes=boxes, scores=scores, max_output_size=12, iou_threshold=0.2, score_threshold=-1.0,
        pad_to_max_output_size=True,
    )  # fmt: skip
    soft = raw.NonMaxSuppressionV5(
        boxes=boxes, scores=tf.abs(scores), max_output_size=12, iou_threshold=0.3,
        score_threshold=0.1, soft_nms_sigma=0.5, pad_to_max_output_size=True,
    )  # fmt: skip
    return {
        "magnitude": tf.abs(spectrum),
        "parts": tf.stack([tf.math.real(plane), tf.math.imag(plane)]),
        "l2": tf.nn.l2_normalize(x, -1),
        "response": tf.nn.local_response_normalization(volume[0], 1, 2.0, 0.3, 0.6),
        "conv3d": tf.nn.conv3d(volume, weights(2, 3, 2, 2, 3), [1, 1, 2, 3, 1], "SAME"),
        "transposed3d": tf.nn.conv3d_transpose(
            volume, weights(2, 3, 3, 3, 2), [1, 6, 4, 10, 3], [2, 1, 2]
        ),
        "uniform": raw.RandomUniform(shape=[7], dtype=tf.float32, seed=3, seed2=4),
        "normal": raw.RandomStandardNormal(shape=[7], dtype=tf.float32, seed=5, seed2=6),
        **{f"picks{index}": part for index, part in enumerate(picks)},
        **{f"soft{index}": part for index, part in enumerate(soft)},
    }


def control(x: Any, n: Any) -> Outputs:
    matrix = weights(3, 3)

    def step(i: Any, y: Any) -> Any:
        return i + 1, tf.cond(i % 2 > 0, lambda: tf.tanh(y @ matrix), lambda: y + x)

    grown = tf.while_loop(
        lambda y: tf.shape(y)[0] < 4 * n,
        lambda y: [tf.concat([y, y[-1:] * 2], 0)],
        [x],
        [tf.TensorShape([None, 3])],
    )[0]
    steps = tf.TensorArray(tf.float32, 4, element_shape=x.shape)
    steps = tf.while_loop(
        lambda i, _: i < 4, lambda i, a: (i + 1, a.write(i, x * tf.cast(i, x.dtype))), (0, steps)
    )[1]
    looped = tf.while_loop(lambda i, _: i < n, step, (0, x))[1]
    return {"looped": looped, "grown": grown, "steps": steps.stack()}


def counter() -> None:
    module = tf.Module()
    module.total, module.calls = tf.Variable(normal(3)), tf.Variable(0)
    module.scale = tf.Variable(normal(3))

    def build(x: Any) -> Outputs:
        before = module.total * module.scale
        module.total.assign_add(x)
        module.calls.assign_add(1)
        tf.cond(module.calls > 1, lambda: module.total.assign(-module.total), lambda: x)
        return {"before": before, "after": module.total + 0}

    convert("variables", build, {"x": normal(3)}, module=module)


def open_sizes(x: Any) -> Outputs:
    y = tf.nn.conv2d(x, weights(3, 3, 2, 4), 2, "SAME")
    y = tf.image.resize(y, tf.shape(x)[1:3])
    return {"rows": tf.reshape(y, [tf.shape(x)[0], -1, 4]) @ weights(4, 3)}


def main() -> None:
    divisors = integers(1, 4, 5) * np.int32([1, -1, 1, -1, 1])
    numbers = {"x": normal(3, 5), "y": normal(5), "i": integers(-9, 9, 3, 5), "j": divisors}
    convert("arithmetic", arithmetic, numbers)
    ids = np.int32([3, 0, 4, 3, 1])
    convert(
        "arrays", arrays, {"x": normal(2, 4, 4, 3), "m": normal(3, 5), "n": np.int32(2), "ids": ids}
    )
    for storage in ("float32", "float16", "dynamic", "int8", "int16"):
        image = {"x": normal(1, 5 * SCALE, 6 * SCALE, 2 * SCALE)}
        convert(f"layers_{storage}", layers, image, storage=storage)
    corners = np.abs(normal(20, 2)) / 2
    boxes = np.hstack([corners, corners + 1])
    convert("signals", signals, {"x": normal(3, 40), "boxes": boxes, "scores": normal(20)})
    convert("control", control, {"x": normal(2, 3), "n": np.int32(3)})
    convert("open_sizes", open_sizes, {"x": normal(2, 5, 7, 2)}, open_axes=3)
    counter()


main()
