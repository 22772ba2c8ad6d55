# RUN: %python %s
"""What `ingot train` saves, resuming, Ctrl-C, and its errors."""

import signal
import subprocess
from pathlib import Path

import numpy as np

from control import function, variable
from files import enter_scratch_folder, ingot, run, same, write
from graphs import Graph, normal

enter_scratch_folder()
x, y = normal(40, 4), normal(40, 2)
np.savez("data.npz", inputs=x, targets=y, spare=normal(7))

# A variable, a constant in a function that is called twice, and a statistic that is left alone.
g = Graph()
w, mean = variable(g, "w", normal(4, 2)), variable(g, "moving_mean", start := normal(2))
g.NoOp(name="init", after=[g.Assign(w, normal(4, 2)), g.Assign(mean, start)])
scale = function(g, lambda f, x: f.Mul(x, f.constant(normal(2), name="gain")))
hidden = g.PartitionedCall(g.MatMul(g.feed(x[:8], name="x"), w), f=scale, name="first")
g.Sub(g.PartitionedCall(hidden, f=scale), mean, name="y")
write("model.pbtxt", g.text())

DATA = ["--data=data.npz", "--array=x=inputs", "--array=labels=targets", "--batch=8"]
TRAIN = ["train", "model.pbtxt", "--init=init", "--loss=mse:y", *DATA]
ADAM = [*TRAIN, "--optimizer=adam", "--weights=*"]


def predict(model, *flags):
    return run(model, "--fetch=y", *flags, x=x[:8])["y"]


done = ingot(*TRAIN, "--epochs=3", "-o", "checkpoint", "-o", "frozen.pbtxt")
assert "training 'w';" in done.stderr, done.stderr
losses = [float(line.split()[5]) for line in done.stdout.splitlines() if line.startswith("epoch")]
assert len(losses) == 3 and losses[2] < losses[0], done.stdout
same(predict("frozen.pbtxt"), predict("model.pbtxt", "--checkpoint=checkpoint"))
same(run("frozen.pbtxt", "--fetch=moving_mean")["moving_mean"], start)

# A run that is interrupted and resumed ends just where a whole one does.
with subprocess.Popen(
    ["ingot", *ADAM, "--epochs=1000000", "-o", "stopped"], stdout=subprocess.PIPE, text=True
) as process:
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    last = process.stdout.read().split("interrupted after step ")[1]
assert process.returncode == 0
epochs = f"--epochs={int(last.split()[0]) // 5 + 2}"
ingot(*ADAM, epochs, "--resume=stopped", "-o", "resumed.pb")
assert "'first/gain'" in ingot(*ADAM, epochs, "-o", "whole.pb").stderr
assert Path("resumed.pb").read_bytes() == Path("whole.pb").read_bytes()

# Ctrl-C also ends the reader of a pipe.
with subprocess.Popen(
    ["ingot", *ADAM, "--epochs=1000000", "-o", "piped.pb"], stdout=subprocess.PIPE
) as process:
    process.stdout.readline()
    process.stdout.close()
    process.send_signal(signal.SIGINT)
assert process.returncode == 0 and Path("piped.pb").exists()

# The frozen graph has the trained constant: its loss is the one that training would see next.
np.savez("head.npz", inputs=x[:8], targets=y[:8])
on_head = [word.replace("data.npz", "head.npz") for word in ADAM]
ingot(*on_head, "-o", "one", "-o", "one.pb")
done = ingot(*on_head, "--resume=one", "--epochs=2")
loss = np.mean((predict("one.pb") - y[:8]) ** 2)
assert np.isclose(float(done.stdout.split()[5]), loss, rtol=1e-4), (done.stdout, loss)


def refused(text, *words, status=1):
    assert text in (message := ingot(*words, "-o", "refused.pb", status=status).stderr), message
    assert not Path("refused.pb").exists()


refused("resume with the --optimizer", *ADAM, "--resume=checkpoint")
refused("same --batch", *TRAIN[:-1], "--batch=4", "--resume=checkpoint")
refused("add a name", *TRAIN, "-o", "folder/")
refused("give -o a file in the model's own format (.pbtxt, .pb)", *TRAIN, "-o", "tuned.keras")
assert not ingot(*TRAIN, "-o", "tuned.onnx", status=1).stdout
assert not ingot(*TRAIN, "-o", "model.pbtxt/below.pb", status=1).stdout
refused("matches none", *TRAIN, "--weights=tail/*")
refused("lower --learning-rate", *TRAIN, "--learning-rate=1e20")
refused("less than 1", *TRAIN, "--momentum=1", status=2)
refused("no array 'z'", *TRAIN, "--array=x=z")
refused("has 7 rows", *TRAIN[:4], "--data=data.npz")
refused("no array for the feed 'labels'", *TRAIN[:4], *DATA[:2])
refused("do not fit", *TRAIN[:4], *DATA[:2], "--array=labels=inputs")
np.savez("classes.npz", x=x, labels=np.full(40, 2))
refused("not a class from 0 to 1", *TRAIN[:3], "--loss=cross-entropy:y", "--data=classes.npz")
assert "in a function" in ingot("run", "model.pbtxt", "--checkpoint=one", status=1).stderr
