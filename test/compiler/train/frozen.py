# RUN: %python %s
"""Training the constants of frozen models: which are chosen, what is saved, and what is refused."""

from pathlib import Path

import numpy as np

from control import variable
from files import enter_scratch_folder, ingot, refused, run, same, write
from graphs import Graph, from_bfloat16, normal, shape, to_bfloat16

enter_scratch_folder()
x = normal(8, 4)
np.savez("data.npz", x=x, labels=normal(8, 2))


def train(graph, *flags, status=0):
    write("model.pbtxt", graph.text())
    return ingot("train", "model.pbtxt", "--loss=mse:y", "--data=data.npz", *flags, status=status)


g = Graph()
keep = g.PlaceholderWithDefault(1.0, name="keep", dtype=np.float32, shape=shape())
g.Mul(g.MatMul(g.feed(x, name="x"), g.constant(normal(4, 2), name="w")), keep, name="y")
g.AssignAdd(variable(g, "count", [0.0]), [1.0], name="tick")
np.save("keep.npy", np.float32(0.5))
flags = ["--input=keep=keep.npy", "--init=count/Assign", "--step=tick"]
assert "training 'w';" in train(g, *flags, "-o", "out.pb", "-o", "folder/only").stderr

# The saved graph keeps its default, and the checkpoint gives the model the same constants.
trained = run("out.pb", "--fetch=y", x=x)["y"]
same(run("model.pbtxt", "--fetch=y", "--checkpoint=folder", x=x)["y"], trained)
assert not np.allclose(run("model.pbtxt", "--fetch=y", x=x)["y"], trained)
for name, problem in ("w", "the model's is float32[3]"), ("other", "no variable or constant"):
    g = Graph()
    g.constant(normal(3), name=name)
    refused(write("other.pbtxt", g.text()), problem, flags=("--checkpoint=folder",))

# The loss of a root at zero is finite, and its gradient is not.
g = Graph()
g.Sqrt(g.MatMul(g.feed(x, name="x"), g.constant(np.zeros((4, 2), "f"), name="w")), name="y")
assert "'w' is not finite" in train(g, "-o", "bad.pb", status=1).stderr
assert not Path("bad.pb").exists()

g = Graph()
bytes_ = g.feed(np.zeros((8, 2), np.uint8), name="x")
g.Mul(g.Cast(bytes_, DstT=np.float32), g.constant(normal(2), name="w"), name="y")
np.savez("data.npz", x=np.full((8, 2), 256), labels=normal(8, 2))
assert "does not fit" in train(g, status=1).stderr

# Neither the count nor the sum of these elements fits in float16.
g = Graph()
ones = np.ones((32, 2048), np.float16)
g.Mul(g.feed(ones, name="x"), g.constant(2 * ones[0], name="w"), name="y")
np.savez("data.npz", x=ones, labels=0 * ones)
assert " loss 4 " in train(g).stdout

# Adam's decay would be one in bfloat16. Its first step is as long as the learning rate.
g = Graph()
g.Mul(g.feed(to_bfloat16(x), name="x"), g.constant(to_bfloat16([2] * 4), name="w"), name="y")
np.savez("data.npz", x=x, labels=0 * x)
train(g, "--optimizer=adam", "--learning-rate=0.25", "--epochs=1", "-o", "out.pb")
same(from_bfloat16(run("out.pb", "--fetch=w")["w"]), np.float32([1.75] * 4))
