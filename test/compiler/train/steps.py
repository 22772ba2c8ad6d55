# RUN: %python %s
"""Every loss and optimiser of `ingot train`, against the same formulas in NumPy."""

import os
import shlex

import numpy as np

from files import enter_scratch_folder, ingot, write
from graphs import Graph, integers, normal

enter_scratch_folder()
x, w, b = normal(8, 4), normal(4, 3), normal(3)
RATE, STEPS = 0.1, 3

g = Graph()
logits = g.BiasAdd(
    g.MatMul(g.feed(x[:1], name="x"), g.constant(w, name="head/w")),
    g.constant(b, name="head/b"),
    name="logits",
)
g.Softmax(logits, name="softmax")
g.Sigmoid(logits, name="sigmoid")
g.Square(logits, name="own")
write("model.pbtxt", g.text())


def train(flags, **data):
    """The weights after a few steps on all of the data."""
    np.savez("data.npz", x=x.astype(np.float64), **data)
    common = f"--data data.npz --epochs {STEPS} --learning-rate {RATE} -o out.pb"
    extra = os.environ.get("INGOT_TEST_FLAGS", "")
    ingot("train", "model.pbtxt", *shlex.split(f"{common} {flags} {extra}"))
    ingot("run", "out.pb", "--fetch=head/w", "--fetch=head/b", "--target=reference", "-o", "w.npz")
    return list(np.load("w.npz").values())


def expect(
    actual, by_logits, update=lambda state, t, d: RATE * d, trained=(0, 1), decay=0, bound=None
):
    weights, states = [w.astype(np.float64), b.astype(np.float64)], [{}, {}]
    for t in range(1, STEPS + 1):
        seed = by_logits(x @ weights[0] + weights[1])
        gradients = x.T @ seed, seed.sum(0)
        scale = min(1, bound / np.sqrt(sum(np.sum(d * d) for d in gradients))) if bound else 1
        for index in trained:
            weights[index] *= 1 - RATE * decay
            weights[index] -= update(states[index], t, scale * gradients[index])
    for got, wanted in zip(actual, weights, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5)


def softmax(z):
    return np.exp(z) / np.exp(z).sum(1, keepdims=True)


classes, targets = integers(0, 3, 8, dtype=np.int64), softmax(normal(8, 3))
one_hot = np.eye(3)[classes]
for output in ("softmax", "logits"):
    weights = train(f"--loss cross-entropy:{output}", labels=classes)
    expect(weights, lambda z: (softmax(z) - one_hot) / 8)
weights = train("--loss cross-entropy --fetch softmax --labels t", t=targets)
expect(weights, lambda z: (softmax(z) - targets) / 8)
weights = train("--loss binary-cross-entropy:sigmoid", labels=targets)
expect(weights, lambda z: (1 / (1 + np.exp(-z)) - targets) / 24)
expect(train("--loss mse:logits", labels=targets), lambda z: 2 * (z - targets) / 24)
expect(train("--loss own --weights '*/b'"), lambda z: 2 * z / 24, trained=[1])


def average(state, name, decay, value, first=0.0):
    state[name] = decay * state.get(name, first) + (1 - decay) * value
    return state[name]


def velocity(state, momentum, value):
    state["velocity"] = momentum * state.get("velocity", 0) + value
    return state["velocity"]


def adam(state, t, d):
    rate = RATE * np.sqrt(1 - 0.999**t) / (1 - 0.9**t)
    return rate * average(state, "m", 0.9, d) / (np.sqrt(average(state, "v", 0.999, d * d)) + 1e-7)


def adagrad(state, _, d):
    state["sum"] = state.get("sum", 0.1) + d * d
    return RATE * d / (np.sqrt(state["sum"]) + 1e-7)


def adadelta(state, _, d):
    step = d * np.sqrt((state.get("u", 0) + 0.01) / (average(state, "v", 0.95, d * d) + 0.01))
    average(state, "u", 0.95, step * step)
    return RATE * step


def rmsprop(state, _, d):
    return velocity(state, 0.5, RATE * d / np.sqrt(average(state, "v", 0.8, d * d, 1) + 1e-7))


def centered(state, _, d):
    spread = average(state, "v", 0.9, d * d, 1) - average(state, "m", 0.9, d) ** 2
    return RATE * d / np.sqrt(spread + 1e-7)


for optimizer, update in {
    "sgd --learning-rate-decay 0.5": lambda state, t, d: RATE * 0.5 ** (t - 1) * d,
    "momentum": lambda state, t, d: RATE * velocity(state, 0.9, d),
    "nesterov": lambda state, t, d: RATE * (d + 0.9 * velocity(state, 0.9, d)),
    "adam": adam,
    "adagrad": adagrad,
    "adadelta --epsilon 0.01": adadelta,
    "rmsprop --momentum 0.5 --decay 0.8": rmsprop,
    "centered-rmsprop": centered,
    "keras-rmsprop": lambda state, t, d: RATE * d / np.sqrt(average(state, "v", 0.9, d * d) + 1e-7),
    "sgd --clip-value 0.2": lambda state, t, d: RATE * np.clip(d, -0.2, 0.2),
}.items():
    expect(train(f"--loss own --optimizer {optimizer}"), lambda z: 2 * z / 24, update)

expect(train("--loss own --optimizer adamw"), lambda z: 2 * z / 24, adam, decay=0.004)
for bound in 0.5, 1000:
    weights = train(f"--loss own --weight-decay 0.5 --clip-norm {bound}")
    expect(weights, lambda z: 2 * z / 24, decay=0.5, bound=bound)
