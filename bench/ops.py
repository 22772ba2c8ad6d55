"""Single ops that stand beside a network, at the sizes that programs give them.

The tables take TensorFlow as an argument, so that their names can be listed without importing it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench.draws import Draw, boxes, distinct_scores, normal, positive_definite, tokens, uniform
from bench.workload import Array

MILLION = 1 << 20


@dataclass(frozen=True)
class TensorFlowOp:
    formula: Callable[..., Any]
    """Takes the module `tensorflow`, and then the inputs."""
    inputs: Sequence[Draw]


@dataclass(frozen=True)
class OnnxOp:
    """One node, whose operands are `inputs` and then `constants`."""

    kind: str
    inputs: Sequence[Draw]
    constants: Sequence[Array]
    attributes: dict[str, Any] = field(default_factory=dict)


def function(name: str, *inputs: Draw) -> TensorFlowOp:
    return TensorFlowOp(lambda tf, *x: getattr(tf.math, name)(*x), inputs)


def linear_algebra(batch: int, side: int, columns: int) -> dict[str, TensorFlowOp]:
    a, b = positive_definite(batch, side, side), normal(batch, side, columns)
    size = f"{batch}x{side}" if batch > 1 else side
    return {
        f"triangular_solve_{size}": TensorFlowOp(
            lambda tf, a, b: tf.linalg.triangular_solve(a, b), [a, b]
        ),
        f"cholesky_{size}": TensorFlowOp(lambda tf, a: tf.linalg.cholesky(a), [a]),
        f"inverse_{size}": TensorFlowOp(lambda tf, a: tf.linalg.inv(a), [a]),
        f"solve_{size}": TensorFlowOp(lambda tf, a, b: tf.linalg.solve(a, b), [a, b]),
    }


def resize(method: str, source: tuple[int, int], side: int, *, antialias: bool) -> TensorFlowOp:
    return TensorFlowOp(
        lambda tf, x: tf.image.resize(x, (side, side), method, antialias=antialias),
        [uniform(0, 1, 1, *source, 3)],
    )


def suppress(tf: Any, corners: Any, scores: Any) -> Any:
    return tf.raw_ops.NonMaxSuppressionV4(
        boxes=corners,
        scores=scores,
        max_output_size=200,
        iou_threshold=0.5,
        score_threshold=0.05,
        pad_to_max_output_size=True,
    )[0]


def suppress_by_class(tf: Any, corners: Any, scores: Any) -> Any:
    return tf.image.combined_non_max_suppression(corners, scores, 100, 100, 0.5, 0.05)[0]


def wide_convolution(tf: Any, x: Any) -> Any:
    from bench.networks import Layers

    layers = Layers()
    return tf.nn.relu(layers.batch_norm(layers.conv(x, (3, 3), 1024)))


TENSORFLOW_OPS = {
    "conv_1024_batch_norm": TensorFlowOp(wide_convolution, [normal(1, 13, 13, 1024)]),
    "transposed_matvec": TensorFlowOp(
        lambda tf, a, x: tf.matmul(a, x, transpose_a=True), [normal(2048, 2048), normal(2048, 1)]
    ),
    **linear_algebra(1, 256, 256),
    **linear_algebra(1, 1000, 1),
    **linear_algebra(256, 8, 8),
    "suppression": TensorFlowOp(suppress, [boxes(10000), distinct_scores(10000)]),
    "combined_suppression": TensorFlowOp(
        suppress_by_class, [boxes(1, 1917, 1), distinct_scores(1, 1917, 90)]
    ),
    "sin": function("sin", uniform(-100, 100, MILLION)),
    "cos": function("cos", uniform(-100, 100, MILLION)),
    "asin": function("asin", uniform(-1, 1, MILLION)),
    "atan": function("atan", normal(MILLION)),
    "atan2": function("atan2", normal(MILLION), normal(MILLION)),
    "exp_float64": function("exp", normal(MILLION, dtype=np.float64)),
    "log_float64": function("log", uniform(0, 100, MILLION, dtype=np.float64)),
    "tanh_float64": function("tanh", normal(MILLION, dtype=np.float64)),
    "categorical": TensorFlowOp(
        lambda tf, x, seed: tf.random.stateless_categorical(x, 1, seed),
        [normal(8, 50257), tokens(2)],
    ),
    "categorical_many": TensorFlowOp(
        lambda tf, x, seed: tf.random.stateless_categorical(x, 1000, seed),
        [normal(32, 1000), tokens(2)],
    ),
    "truncated_normal": TensorFlowOp(
        lambda tf, seed: tf.random.stateless_truncated_normal([MILLION], seed), [tokens(2)]
    ),
    "bilinear_shrink": resize("bilinear", (720, 1280), 224, antialias=False),
    "antialiased_shrink": resize("bilinear", (720, 1280), 224, antialias=True),
    "lanczos_shrink": resize("lanczos3", (720, 1280), 224, antialias=True),
    "lanczos_enlarge": resize("lanczos3", (224, 224), 512, antialias=False),
    "fft": TensorFlowOp(lambda tf, x: tf.abs(tf.signal.rfft(x)), [normal(128, 1024)]),
    "fft2d": TensorFlowOp(
        lambda tf, x, y: tf.abs(tf.signal.fft2d(tf.complex(x, y))), [normal(512, 512)] * 2
    ),
    "real_fft2d": TensorFlowOp(lambda tf, x: tf.abs(tf.signal.rfft2d(x)), [normal(8, 256, 256)]),
    "sort": TensorFlowOp(lambda tf, x: tf.sort(x), [normal(100000)]),
    "top_k": TensorFlowOp(lambda tf, x: tf.math.top_k(x, 50)[0], [normal(8, 50257)]),
}

ONNX_OPS = {
    "deform_conv": OnnxOp(
        "DeformConv",
        [normal(1, 64, 56, 56), normal(64, 64, 3, 3), normal(1, 18, 56, 56)],
        [],
        {"pads": [1, 1, 1, 1]},
    ),
    "roi_align": OnnxOp(
        "RoiAlign",
        [normal(1, 256, 50, 50), boxes(100, extent=50)],
        [np.zeros(100, np.int64)],
        {"output_height": 7, "output_width": 7, "sampling_ratio": 2},
    ),
    "roi_align_adaptive": OnnxOp(
        "RoiAlign",
        [normal(1, 256, 50, 50), boxes(100, extent=50)],
        [np.zeros(100, np.int64)],
        {"output_height": 7, "output_width": 7},
    ),
    "onnx_suppression": OnnxOp(
        "NonMaxSuppression",
        [boxes(1, 8400), distinct_scores(1, 20, 8400)],
        [np.array([100]), np.array([0.5], np.float32), np.array([0.25], np.float32)],
    ),
}
