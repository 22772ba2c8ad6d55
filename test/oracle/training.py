"""Checks that TensorFlow loads what `ingot train` saves, and that it trained as TensorFlow would.

Needs TensorFlow, and `ingot` on the path.
"""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
RATE, STEPS = 0.05, 4
OPTIMIZERS = {
    "sgd": v1.train.GradientDescentOptimizer(RATE),
    "momentum": v1.train.MomentumOptimizer(RATE, 0.9),
    "nesterov": v1.train.MomentumOptimizer(RATE, 0.9, use_nesterov=True),
    "adam": v1.train.AdamOptimizer(RATE, epsilon=1e-7),
    "adagrad": v1.train.AdagradOptimizer(RATE),
    "adadelta": v1.train.AdadeltaOptimizer(RATE, epsilon=1e-7),
    "rmsprop": v1.train.RMSPropOptimizer(RATE, epsilon=1e-7),
    "centered-rmsprop": v1.train.RMSPropOptimizer(RATE, epsilon=1e-7, centered=True),
}
random = np.random.default_rng(0)
X, LABELS = random.standard_normal((16, 5, 3)).astype(np.float32), random.integers(0, 4, 16)


def train(model: str, *flags: str) -> None:
    command = ["ingot", "train", model, "--loss=cross-entropy", "--data=data.npz", *flags]
    command += [f"--learning-rate={RATE}", f"--epochs={STEPS}", "-o", "out", "-o", "out.pb"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def run_frozen(output: str) -> Any:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(v1.GraphDef.FromString(Path("out.pb").read_bytes()), name="")
        return session.run(f"{output}:0", {"x:0": X})


def check_graph(name: str, optimizer: Any) -> None:
    """Every variable and slot in the checkpoint, and the frozen graph's output."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 5, 3], "x")
        logits = tf.reshape(x, [-1, 15]) @ v1.get_variable("w", [15, 4]) + v1.get_variable("b", [4])
        y, saver = tf.nn.softmax(logits, name="y"), v1.train.Saver()
        Path("model.pb").write_bytes(graph.as_graph_def().SerializeToString())
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(LABELS, logits))
        step = optimizer.minimize(loss)
        session.run(v1.global_variables_initializer())
        saver.save(session, "./start")
        for _ in range(STEPS):
            session.run(step, {x: X})
        train("model.pb", "--checkpoint=start", "--fetch=y", f"--optimizer={name}")
        saved = tf.train.load_checkpoint("out")
        for variable in v1.global_variables():
            if "power" not in variable.name:
                value = saved.get_tensor(variable.op.name)
                np.testing.assert_allclose(value, session.run(variable), 1e-3, 1e-6, err_msg=name)
        expected = session.run(y, {x: X})
        saver.restore(session, "./out")
        np.testing.assert_allclose(session.run(y, {x: X}), expected, 1e-3)
    np.testing.assert_allclose(run_frozen("y"), expected, 1e-3)


def check_keras() -> None:
    """A SavedModel whose weights reach a loop through nested calls."""
    layers = tf.keras.layers
    inputs = tf.keras.Input((5, 3), name="x")
    hidden = layers.BatchNormalization()(layers.LSTM(6)(inputs))
    model = tf.keras.Model(inputs, layers.Dense(4, activation="softmax")(hidden))
    model.export("saved_model", verbose=False)
    train("saved_model")
    for _ in range(STEPS):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.keras.losses.sparse_categorical_crossentropy(LABELS, model(X)))
        weights = model.trainable_variables
        for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True):
            weight.assign_sub(RATE * gradient)
    np.testing.assert_allclose(run_frozen("output_0"), model(X), 1e-3)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        np.savez("data.npz", x=X, labels=LABELS)
        for name, optimizer in OPTIMIZERS.items():
            check_graph(name, optimizer)
        check_keras()
    print("TensorFlow agrees")


if __name__ == "__main__":
    main()
