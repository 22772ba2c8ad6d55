# RUN: %python %s %S/../frontends/tensorflow/formats/Inputs
"""Which variables of a saved model are trained, and what is written of it."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run, same

inputs = Path(sys.argv[1])
enter_scratch_folder()
X = np.float32([[1, 2], [0, -1]])


def trained(model, *flags):
    """The names of the weights."""
    notes = ingot("train", model, "--data=data.npz", "--target=reference", *flags).stderr
    return re.findall("'(.*?)'", re.search("training .*", notes)[0])


# TensorFlow 1 has a collection of trainable variables.
np.savez("data.npz", x=X, labels=X)
for weights, expected in (None, "weights"), ("*", "weights"), ("scale", "scale"), ("s*", "scale"):
    flags = [f"--weights={weights}"] if weights else []
    assert trained(inputs / "v1/single", "--loss=mse:y", *flags) == [expected]

# Keras 3 tells of frozen layers only by its lists, and saves other variables than it reads.
np.savez("data.npz", inputs=X, labels=np.float32([[0], [1]]))
for way in "saved", "exported":
    model = inputs / "keras3" / way
    same(run(model, inputs=X)["output_0"], [[-13], [5]])
    flags = ["--loss=mse", "--learning-rate=0.001"]
    assert trained(model, *flags, "--weights=inner/*") == ["inner/base/bias", "inner/base/kernel"]
    notes = ingot("train", model, "--data=data.npz", "--target=reference", *flags).stderr
    assert ("does not record which Keras layers are frozen" in notes) == (way == "saved"), notes
    assert trained(model, *flags, "-o", "frozen.pb") == ["head/bias", "head/kernel"]
    expected = run("frozen.pb", inputs=X)["output_0"]
    assert not np.allclose(expected, [[-13], [5]])

    # A folder is a SavedModel, which is its own checkpoint too.
    trained(model, *flags, "-o", "tuned/")
    same(run("tuned", inputs=X)["output_0"], expected)
    assert Path("tuned/saved_model.pb").read_bytes() == (model / "saved_model.pb").read_bytes()
    assert not Path("tuned/fingerprint.pb").exists()
    trained(model, *flags, "--resume=tuned/", "--epochs=2", "-o", "resumed.pb")

    # The checkpoint can replace the model's own, even while training goes on.
    shutil.copytree(model, way)
    trained(way, *flags, "--epochs=2", "--save-every=1", "-o", f"{way}/variables/variables")
    trained("frozen.pb", *flags, "-o", "twice.pb")
    same(run(way, inputs=X)["output_0"], run("twice.pb", inputs=X)["output_0"])
    same(run("resumed.pb", inputs=X)["output_0"], run("twice.pb", inputs=X)["output_0"])
    index = Path(way, "variables/variables.index").read_bytes()
    assert b"_CHECKPOINTABLE_OBJECT_GRAPH" in index and b".ATTRIBUTES/VARIABLE_VALUE" in index

notes = ingot("train", inputs / "keras3/untracked", "--data=data.npz", "--target=reference", *flags)
assert "does not record which Keras layers are frozen" in notes.stderr, notes.stderr

# A frozen graph is trained as its model was: with its scalar, and without the other constants.
np.savez("data.npz", x=X, labels=X)
assert trained(inputs / "control", "--loss=mse", "-o", "once.pbtxt") == ["gain", "w"]
assert trained("once.pbtxt", "--loss=mse", "-o", "again.pb") == ["gain", "w"]
trained(inputs / "control", "--loss=mse", "--epochs=2", "-o", "twice.pb")
same(run("again.pb", x=X)["y"], run("twice.pb", x=X)["y"])

# A part of a partitioned variable goes back into the whole.
np.savez("data.npz", labels=np.zeros((130, 2), np.float32))
flags = ["--loss=mse:y", "--weights=table/part_1", "--batch=130", "-o", "part", "-o", "part.pb"]
trained(inputs / "saver", *flags)
expected = run("part.pb", "--fetch=y")["y"]
same(run(inputs / "saver", "--fetch=y", "--checkpoint=part")["y"], expected)
assert list(np.any(expected != 3 * np.arange(260).reshape(130, 2), 1)) == [False] * 65 + [True] * 65
