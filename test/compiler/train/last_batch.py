# RUN: %python %s
# RUN: env INGOT_TEST_FLAGS="--target opencl" %python %s
"""With --last-batch, the examples that are too few for a batch are a step of their own."""

import os

import numpy as np

from files import enter_scratch_folder, ingot, run, write
from graphs import Graph, integers, normal

enter_scratch_folder()
x, w, classes = normal(11, 4), normal(4, 3), integers(0, 3, 11)
g = Graph()
g.MatMul(g.feed(x[:1], name="x"), g.constant(w, name="w"), name="logits")
write("model.pbtxt", g.text())
np.savez("data.npz", x=x, labels=classes)


def train(flags, status=0):
    common = "--data data.npz --loss cross-entropy:logits --learning-rate 0.1 --no-shuffle"
    words = f"{common} {flags} {os.environ.get('INGOT_TEST_FLAGS', '')}".split()
    return ingot("train", "model.pbtxt", *words, status=status)


def descend(batches):
    """The weights after two epochs, and the mean loss of the second one's examples."""
    weights = w.astype(np.float64)
    for _ in range(2):
        losses = []
        for rows in batches:
            powers = np.exp(x[rows] @ weights)
            shares, wanted = powers / powers.sum(1, keepdims=True), np.eye(3)[classes[rows]]
            losses += list(-np.log((shares * wanted).sum(1)))
            weights -= 0.1 * x[rows].T @ (shares - wanted) / len(rows)
    return weights, np.mean(losses)


def expect(output, batches):
    weights, loss = descend(batches)
    np.testing.assert_allclose(run("out.pb", "--fetch=w")["w"], weights, rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(float(output.split("loss ")[-1].split()[0]), loss, rtol=1e-4)


for batch in (4, 5, 11):
    batches = np.split(np.arange(11), range(batch, 11, batch))
    expect(train(f"--batch {batch} --last-batch --epochs 2 -o out.pb").stdout, batches)
expect(train("--batch 4 --epochs 2 -o out.pb").stdout, [range(4), range(4, 8)])

train("--batch 4 --last-batch -o half")
resumed = train("--batch 4 --last-batch --epochs 2 --resume half -o out.pb")
expect(resumed.stdout, [range(4), range(4, 8), range(8, 11)])
assert "--last-batch" in train("--batch 4 --epochs 2 --resume half", status=1).stderr
