# RUN: %python %s
"""`ingot evaluate`, validation, early stopping, schedules and the history, against NumPy."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import numpy as np

from files import enter_scratch_folder, ingot, run, write
from graphs import Graph, integers, normal, shape

enter_scratch_folder()
x, w, classes = normal(23, 4), normal(4, 3), integers(0, 3, 23)
one_hot = np.eye(3)[classes]
g = Graph()
gain = g.PlaceholderWithDefault(np.float32(1), name="gain", dtype=np.float32, shape=shape())
inputs = g.Mul(g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, 4)), gain)
logits = g.MatMul(inputs, g.constant(w, name="w"), name="logits")
g.Softmax(logits, name="softmax")
g.Sigmoid(logits, name="sigmoid")
g.Mean(g.Square(logits), [0, 1], name="own")
write("model.pbtxt", g.text())
np.savez("classes.npz", x=x, labels=classes)
np.savez("dense.npz", x=x, labels=one_hot)
np.savez("bare.npz", x=x)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4)


def classify(z, truth):
    picked = z[np.arange(len(z)), truth] - np.log(np.exp(z).sum(1))
    return -picked.mean(), np.mean(z.argmax(1) == truth)


def train(*flags):
    """The columns of the history."""
    ingot("train", "model.pbtxt", "--target=reference", "--history=history.csv", *flags)
    return np.genfromtxt("history.csv", delimiter=",", names=True, ndmin=1)


# Batches of five leave a last one of three.
z = x.astype(np.float64) @ w
binary = np.mean(np.logaddexp(0, z) - one_hot * z), np.mean((z > 0) == one_hot)
for loss, data, expected in (
    ("cross-entropy:logits", "classes", classify(z, classes)),
    ("cross-entropy:softmax", "dense", classify(z, classes)),
    ("binary-cross-entropy:logits", "dense", binary),
    ("binary-cross-entropy:sigmoid", "dense", binary),
    ("mse:logits", "dense", (np.mean((z - one_hot) ** 2), np.mean(abs(z - one_hot)))),
    ("own", "bare", (np.mean(z**2),)),
):
    flags = [f"--loss={loss}", f"--data={data}.npz", "--batch=5"]
    scores = json.loads(
        ingot("evaluate", "model.pbtxt", *flags, "--target=reference", "--json").stdout
    )
    assert scores.pop("examples") == 23
    close([scores.pop("loss"), *scores.values()], expected)
    # Validation gives a feed that is only for training its default.
    np.save("two.npy", np.float32(2))
    history = train(
        *flags, f"--validation={data}.npz", "--learning-rate=1e-20", "--input=gain=two.npy"
    )
    close(history[0].tolist()[3:], expected)

for feed in "x=?,4", "x=7,4", "x=n,4 --size n=2..8":
    flags = f"--fetch logits --fetch softmax --feed {feed} --name net --emit shared".split()
    ingot("compile", "model.pbtxt", *flags)
    done = ingot("evaluate", "libnet.so", "--loss=cross-entropy:softmax", "--data=classes.npz")
    loss, accuracy = classify(z, classes)
    assert f"loss {loss:.3f}"[:-1] in done.stdout and f"accuracy {accuracy:.2%}" in done.stdout
    assert "taking 'softmax' for probabilities" in done.stderr
    ingot("run", "libnet.so", "--data=classes.npz", "-o", "results.csv")
    close(np.loadtxt("results.csv", delimiter=",", skiprows=1)[:, :3], z)

# The rows that are held out are not trained on.
CLASSIFY = ["--loss=cross-entropy:softmax", "--data=classes.npz"]
history = train(*CLASSIFY, "--validation-split=0.25", "--no-shuffle", "--learning-rate=1e-20")
close(history["loss"], classify(z[:17], classes[:17])[0])
close(history["validation_loss"], classify(z[17:], classes[17:])[0])
history = train(*CLASSIFY, "--validation-split=0.25", "--learning-rate=1e-20")
close((17 * history["loss"] + 6 * history["validation_loss"]) / 23, classify(z, classes)[0])

# Random labels are soon overfitted.
np.savez(
    "held.npz",
    x=(held := normal(40, 4)),
    labels=(truth := (held @ w).argmax(1) * (np.arange(40) % 2)),
)
STOPPING = [
    *CLASSIFY,
    "--validation=held.npz",
    "--learning-rate=0.5",
    "--epochs=99",
    "--patience=3",
]
history = train(*STOPPING, "-o", "best.pb", "-o", "best", "--history=history.svg")
losses = history["validation_loss"]
assert 0 < losses.argmin() == len(losses) - 4 < 95, losses
close(classify(held @ run("best.pb", "--fetch=w")["w"], truth)[0], losses.min())
close(train(*STOPPING, "--resume=best")["validation_loss"], losses[-3:])
paths = ElementTree.parse("history.svg").findall("{*}path[@fill='none']")
assert [path.get("d").count("L") + 1 for path in paths] == [len(losses)] * 3

history = train(*CLASSIFY, "--epochs=6", "--warmup-steps=2", "--learning-rate-schedule=cosine")
close(history["learning_rate"] * 100, [0.5, 1, *(1 + np.cos(np.pi * np.arange(4) / 4)) / 2])

# A terminal gets a bar while an epoch lasts.
np.savez("long.npz", x=np.tile(x, (9999, 1)), labels=np.tile(classes, 9999))
screen, terminal = pty.openpty()
command = [
    "ingot",
    "train",
    "model.pbtxt",
    CLASSIFY[0],
    "--data=long.npz",
    "--batch=1",
    "--target=reference",
]
with subprocess.Popen(command, stdout=terminal) as process:
    os.close(terminal)
    shown = b""
    while b"left" not in shown:
        shown += os.read(screen, 100)
    process.kill()
assert b"epoch 1/1  [" in shown, shown
