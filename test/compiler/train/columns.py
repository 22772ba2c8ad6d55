# RUN: %python %s
"""A trained model finds its columns by name and keeps its classes, in whatever form it is saved."""

import json
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, write
from graphs import Graph, normal, shape
from onnx_models import OnnxGraph

enter_scratch_folder()
X, W = normal(6, 3), normal(3, 2)
g = Graph()
g.MatMul(g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, 3)), g.constant(W, name="w"))
write("model.pbtxt", g.text())
g = OnnxGraph()
g.output(g.MatMul(g.feed(X, "x", ["n", 3]), g.constant(W, "w")))
write("model.onnx", g.serialize())
COLUMNS = {"p1": X[:, 0], "p2": X[:, 1], "pø": X[:, 2], "pet": ["dog", "käfer", "dog"] * 2}
LOSS = "--loss=cross-entropy"


def table(*names, encoding="utf-8"):
    rows = [names, *zip(*(COLUMNS[name] for name in names), strict=True)]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    return f"--data={write(f'{encoding}-' + '-'.join(names) + '.csv', text.encode(encoding))}"


CLEAN, SHUFFLED = table(*COLUMNS), table("pø", "pet", "p1", "p2", encoding="latin-1")


def call(command, model, *flags, status=0):
    target = [] if model.endswith(".so") else ["--target=reference"]
    return ingot(command, model, *flags, *target, status=status)


def train(model, *flags):
    call("train", model, LOSS, "--labels=pet", "--no-shuffle", *flags)


def loss_of(model, *flags):
    return json.loads(call("evaluate", model, LOSS, "--json", *flags).stdout)["loss"]


train("model.pbtxt", CLEAN, "--classes=käfer,dog", "-o", "tuned.pb", "-o", "saved/state")
train("model.onnx", CLEAN, "--classes=käfer,dog", "-o", "tuned.onnx", "-o", "state")
ingot("export", "tuned.pb", "-o", "copy.pbtxt")
ingot("compile", "tuned.pb", "--feed=x=?,3", "--emit=shared")
logits = X @ np.load("state.npz")["w"]
expected = np.mean(np.log(np.exp(logits).sum(1)) - logits[range(6), [1, 0, 1] * 2])
for model, *flags in (
    ["tuned.pb"],
    ["tuned.pb", "--column=x=pø,p[12]"],
    ["tuned.onnx"],
    ["copy.pbtxt"],
    ["./libtuned.so"],
    ["model.pbtxt", "--checkpoint=saved"],
    ["model.onnx", "--checkpoint=state.npz"],
):
    np.testing.assert_allclose(loss_of(model, SHUFFLED, *flags), expected, 1e-5)
predictions = [call("run", "tuned.pb", data).stdout for data in (CLEAN, table("pø", "p2", "p1"))]
assert predictions[0] == predictions[1]
guesses = [line.split(",")[0] for line in predictions[0].splitlines()]
assert guesses == ["class", *np.array(["käfer", "dog"])[logits.argmax(1)]], guesses

# Training goes on with the same columns and classes.
train("model.onnx", CLEAN, "--classes=käfer,dog", "--epochs=2", "-o", "twice")
train("model.onnx", SHUFFLED, "--resume=state", "--epochs=2", "-o", "resumed")
np.testing.assert_array_equal(np.load("resumed.npz")["w"], np.load("twice.npz")["w"])

for flags, message in (
    ([table("p1", "p2", "pet")], "no column 'pø'"),
    (["--data", write("bare.csv", "1,2,3.5\n")], "--column x=A,B,C"),
    ([CLEAN, "--classes=dog,käfer"], "another order than in training"),
):
    errors = call("run", "tuned.pb", *flags, status=1).stderr
    assert message in errors, errors
call("run", "tuned.pb", "--data=bare.csv", "--column=x=1..3")

# Other weights at the same path do not inherit the names.
ingot("export", "model.pbtxt", "-o", "tuned.pb")
assert not Path("tuned.pb.columns.json").exists()
write("copy.pbtxt.columns.json", "[]")
assert "copy.pbtxt.columns.json: error" in call("run", "copy.pbtxt", CLEAN, status=1).stderr
