"""The networks, in the ops that an exporter leaves: batch norm is not folded, nothing is fused."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from bench.graphs import Tensor, v1
from bench.workload import Array

Activation = Callable[[Tensor], Tensor]

RELU_GAIN = math.sqrt(2)


class Layers:
    """Adds layers with seeded weights, scaled so that activations stay near 1.

    `hold` puts a weight into the graph: as a constant, a variable or a feed.
    """

    def __init__(self, hold: Callable[[Array], Tensor] = tf.constant) -> None:
        self.hold = hold
        self.random = np.random.default_rng(1)

    def weight(self, shape: Sequence[int], spread: float, mean: float = 0) -> Tensor:
        return self.hold(np.asarray(self.random.normal(mean, spread, shape), np.float32))

    def bias(self, x: Tensor) -> Tensor:
        return tf.nn.bias_add(x, self.weight([x.shape[-1]], 0.05))

    def dense(self, x: Tensor, width: int, gain: float = 1) -> Tensor:
        depth = x.shape[-1]
        return self.bias(tf.matmul(x, self.weight([depth, width], gain / math.sqrt(depth))))

    def conv(
        self, x: Tensor, window: tuple[int, int], width: int, stride: int = 1, padding: str = "SAME"
    ) -> Tensor:
        shape = [*window, x.shape[-1]]
        kernel = self.weight([*shape, width], RELU_GAIN / math.sqrt(math.prod(shape)))
        return tf.nn.conv2d(x, kernel, stride, padding)

    def depthwise(self, x: Tensor, stride: int = 1, padding: str = "SAME") -> Tensor:
        kernel = self.weight([3, 3, x.shape[-1], 1], RELU_GAIN / 3)
        return tf.nn.depthwise_conv2d(x, kernel, [1, stride, stride, 1], padding)

    def batch_norm(self, x: Tensor, gain: float = 1) -> Tensor:
        shape = [x.shape[-1]]
        scale, offset = self.weight(shape, 0.1 * gain, gain), self.weight(shape, 0.05)
        mean, variance = self.weight(shape, 0.05), self.weight(shape, 0.1, 1)
        return v1.nn.fused_batch_norm(x, scale, offset, mean, variance, is_training=False)[0]

    def layer_norm(self, x: Tensor) -> Tensor:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        scale, offset = self.weight([x.shape[-1]], 0.1, 1), self.weight([x.shape[-1]], 0.05)
        return tf.nn.batch_normalization(x, mean, variance, offset, scale, 1e-12)


def pad(x: Tensor, before: int, after: int) -> Tensor:
    return tf.pad(x, [[0, 0], [before, after], [before, after], [0, 0]])


def mlp(layers: Layers, x: Tensor, widths: Sequence[int], activation: Activation) -> Tensor:
    for width in widths[:-1]:
        x = activation(layers.dense(x, width, RELU_GAIN))
    return layers.dense(x, widths[-1])


def classify(layers: Layers, x: Tensor, classes: int) -> Tensor:
    """Scores rather than probabilities, of which most are too small to show a wrong result."""
    return layers.dense(tf.reduce_mean(x, [1, 2]), classes)


def mlp_tiny(layers: Layers, x: Tensor) -> Tensor:
    return mlp(layers, x, [64, 64, 4], tf.tanh)


def mlp_mnist(layers: Layers, x: Tensor) -> Tensor:
    return mlp(layers, x, [512, 256, 10], tf.nn.relu)


def potential(layers: Layers, x: Tensor) -> Tensor:
    return mlp(layers, x, [128, 128, 1], tf.tanh)


def lenet(layers: Layers, x: Tensor) -> Tensor:
    for width, padding in (6, "SAME"), (16, "VALID"):
        x = tf.nn.relu(layers.bias(layers.conv(x, (5, 5), width, padding=padding)))
        x = tf.nn.max_pool2d(x, 2, 2, "VALID")
    return mlp(layers, tf.reshape(x, [x.shape[0], -1]), [120, 84, 10], tf.nn.relu)


def ds_cnn(layers: Layers, x: Tensor) -> Tensor:
    def finish(y: Tensor) -> Tensor:
        return tf.nn.relu(layers.batch_norm(layers.bias(y)))

    x = finish(layers.conv(x, (10, 4), 64, stride=2))
    for _ in range(4):
        x = finish(layers.conv(finish(layers.depthwise(x)), (1, 1), 64))
    return classify(layers, x, 12)


def mobilenet_v2(layers: Layers, x: Tensor) -> Tensor:
    def finish(y: Tensor) -> Tensor:
        return tf.nn.relu6(layers.batch_norm(y))

    def block(x: Tensor, expansion: int, width: int, stride: int) -> Tensor:
        y = x if expansion == 1 else finish(layers.conv(x, (1, 1), expansion * x.shape[-1]))
        y = layers.depthwise(y) if stride == 1 else layers.depthwise(pad(y, 0, 1), stride, "VALID")
        y = layers.batch_norm(layers.conv(finish(y), (1, 1), width), gain=0.6)
        return x + y if x.shape == y.shape else y

    x = block(finish(layers.conv(x, (3, 3), 32, stride=2)), 1, 16, 1)
    stages = (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for width, blocks, stride in stages:
        for index in range(blocks):
            x = block(x, 6, width, stride if index == 0 else 1)
    return classify(layers, finish(layers.conv(x, (1, 1), 1280)), 1000)


def resnet50(layers: Layers, x: Tensor) -> Tensor:
    def unit(x: Tensor, size: int, width: int, stride: int = 1, gain: float = 1) -> Tensor:
        return layers.batch_norm(layers.bias(layers.conv(x, (size, size), width, stride)), gain)

    def block(x: Tensor, width: int, stride: int) -> Tensor:
        y = tf.nn.relu(unit(tf.nn.relu(unit(x, 1, width, stride)), 3, width))
        y = unit(y, 1, 4 * width, gain=0.25)
        return tf.nn.relu(y + (x if x.shape == y.shape else unit(x, 1, 4 * width, stride, 0.7)))

    x = layers.bias(layers.conv(pad(x, 3, 3), (7, 7), 64, 2, "VALID"))
    x = tf.nn.max_pool2d(pad(tf.nn.relu(layers.batch_norm(x)), 1, 1), 3, 2, "VALID")
    for width, blocks, stride in (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2):
        for index in range(blocks):
            x = block(x, width, stride if index == 0 else 1)
    return classify(layers, x, 1000)


def bert_mini(layers: Layers, tokens: Tensor) -> Tensor:
    vocabulary, width, heads, longest = 30522, 256, 4, 128
    batch, length = tokens.shape[0], tokens.shape[1] or tf.shape(tokens)[1]

    def split_heads(x: Tensor) -> Tensor:
        return tf.transpose(tf.reshape(x, [batch, length, heads, width // heads]), [0, 2, 1, 3])

    def attention(x: Tensor) -> Tensor:
        query, key, value = (split_heads(layers.dense(x, width)) for _ in range(3))
        scores = tf.matmul(query, key, transpose_b=True) * (width // heads) ** -0.5
        mixed = tf.transpose(tf.matmul(tf.nn.softmax(scores), value), [0, 2, 1, 3])
        return layers.dense(tf.reshape(mixed, [-1, width]), width)

    x = tf.gather(layers.weight([vocabulary, width], 1), tokens)
    positions = layers.weight([longest, width], 1)
    x += positions if tokens.shape[1] == longest else positions[:length]
    x = layers.layer_norm(tf.reshape(x, [-1, width]))
    for _ in range(4):
        x = layers.layer_norm(x + attention(x))
        hidden = tf.nn.gelu(layers.dense(x, 4 * width), approximate=True)
        x = layers.layer_norm(x + layers.dense(hidden, width))
    return x


def lstm(layers: Layers, x: Tensor) -> Tensor:
    units = 128
    batch, _, depth = x.shape
    kernel = layers.weight([depth, 4 * units], depth**-0.5)
    recurrent = layers.weight([units, 4 * units], units**-0.5)
    bias = layers.weight([4 * units], 0.05)
    hidden = cell = tf.zeros([batch, units])
    for frame in tf.unstack(x, axis=1):
        gates = tf.nn.bias_add(tf.matmul(frame, kernel) + tf.matmul(hidden, recurrent), bias)
        admit, forget, candidate, emit = tf.split(gates, 4, axis=1)
        cell = tf.sigmoid(forget) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        hidden = tf.sigmoid(emit) * tf.tanh(cell)
    return hidden


def matmul(_: Layers, a: Tensor, b: Tensor) -> Tensor:
    return tf.matmul(a, b)


def elementwise_softmax(layers: Layers, x: Tensor) -> Tensor:
    y = layers.bias(x * layers.weight([x.shape[-1]], 0.1, 1))
    return tf.nn.softmax(tf.tanh(y) * tf.sigmoid(x) + 0.5 * y)


def line(layers: Layers, x: Tensor) -> Tensor:
    return layers.weight([], 1) * x + layers.weight([], 1)
