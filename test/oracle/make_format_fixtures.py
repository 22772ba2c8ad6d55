"""Has TensorFlow and NumPy write the small files in test/compiler/frontends/tensorflow/formats/Inputs again.

Arguments name the folders to write; with none, all are.
"""

import shutil
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

INPUTS = Path(__file__).parents[1] / "compiler/frontends/tensorflow" / "formats" / "Inputs"


def count_through(table, session):
    """Sets a table of two parts to 0, 1, 2 and so on."""
    for part, rows in zip(table, np.split(np.arange(260).reshape(130, 2), 2), strict=True):
        session.run(part.initializer, {part.initializer.inputs[1]: rows})


def write_saver(folder):
    """A MetaGraph whose checkpoint has two shards, a partitioned variable and a renamed one."""
    v1 = tf.compat.v1
    with tf.Graph().as_default():
        with tf.device("/cpu:0"):
            table = v1.get_variable(
                "table",
                [130, 2],
                initializer=v1.zeros_initializer(),
                partitioner=v1.fixed_size_partitioner(2),
                use_resource=False,
            )
        with tf.device("/cpu:1"):
            scale = v1.get_variable("scale", initializer=np.float32(3), use_resource=True)
        tf.multiply(tf.convert_to_tensor(table), scale, name="y")
        saver = v1.train.Saver(
            {"table": table, "another_name": scale}, sharded=True, save_relative_paths=True
        )
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(scale.initializer)
            count_through(table, session)
            saver.save(session, str(folder / "model"), strip_default_attrs=True)


def write_v1(folder):
    """A single-file checkpoint with every type, and the same in two shards."""
    v1 = tf.compat.v1
    with tf.Graph().as_default():
        with tf.device("/cpu:0"):
            table = v1.get_variable(
                "table",
                [130, 2],
                initializer=v1.zeros_initializer(),
                partitioner=v1.fixed_size_partitioner(2),
                use_resource=False,
            )
        with tf.device("/cpu:1"):
            scale = v1.Variable([[3.0, 4.0]], name="scale", trainable=False)
            types = [
                "bool",
                "int8",
                "int16",
                "int32",
                "int64",
                "uint8",
                "uint16",
                "float16",
                "float64",
            ]
            others = {name: v1.Variable(np.array([0, 1, -2]).astype(name)) for name in types}
            others |= {"text": v1.Variable("abc"), "w": v1.Variable([1.0, 2.0])}
            others["step"] = v1.Variable(np.int64(7))
        keys = {"table": table, "another_name": scale} | others
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(v1.global_variables_initializer())
            count_through(table, session)
            for name, sharded in ("single", False), ("sharded", True):
                saver = v1.train.Saver(
                    keys, sharded=sharded, write_version=1, save_relative_paths=True
                )
                (folder / name).mkdir()
                saver.save(session, str(folder / name / "model.ckpt"), write_meta_graph=False)

    # A graph for the first, whose saver renames and reshapes.
    with tf.Graph().as_default():
        scale = v1.Variable([0.0, 0.0], name="scale", trainable=False)
        w = v1.Variable([0.0, 0.0], name="weights")
        tf.multiply(v1.placeholder(tf.float32, [None, 2], "x") * scale, w, name="y")
        saver = v1.train.Saver({"another_name": scale, "w": w}, reshape=True)
        saver.export_meta_graph(str(folder / "single/model.ckpt.meta"), strip_default_attrs=True)


def save(root, folder, signatures=None):
    tf.saved_model.save(root, str(folder), signatures)
    tidy(folder)


def tidy(folder):
    (folder / "fingerprint.pb").unlink()
    (folder / "assets").rmdir()


def write_keras3(folder):
    """A model with a frozen model inside it, written in each of Keras 3's ways."""
    base = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2, name="base")], name="inner")
    x = keras.Input((2,), name="inputs")
    model = keras.Model(x, keras.layers.Dense(1, name="head")(keras.layers.Dropout(0.5)(base(x))))
    model.set_weights([np.float32(w) for w in ([[1, 2], [3, 4]], [5, 6], [[1], [-2]], [7])])
    base.trainable = False
    model.compile("sgd", "mse")
    model.optimizer.build(model.trainable_variables)
    save(model, folder / "saved")
    model.export(folder / "exported", verbose=False)
    tidy(folder / "exported")
    archive = keras.export.ExportArchive()
    archive.add_endpoint("serve", lambda x: model(x), [tf.TensorSpec((None, 2), name="inputs")])
    archive.write_out(folder / "untracked", verbose=False)
    tidy(folder / "untracked")


def write_control(folder):
    """Variables that are read in a loop, in branches and by a gather, and one that is assigned."""
    module = tf.Module()
    module.w = tf.Variable([[0.5, 0.0], [0.25, 1.0]], name="w")
    module.gain = tf.Variable(2.0, name="gain")
    module.rows = tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="rows", trainable=False)
    module.calls = tf.Variable(10.0, name="calls", trainable=False)
    spec = [tf.TensorSpec([None, 2], name="x")]

    def compute(x):
        def step(i, h):
            h = tf.cond(i < 1, lambda: h * module.gain, lambda: h + tf.gather(module.rows, i - 1))
            return i + 1, h @ module.w

        return tf.while_loop(lambda i, _: i < 3, step, (0, x))[1] + tf.constant([1.0, -1.0])

    def count(x):
        return {"y": x * module.gain + module.calls.assign_add(1.0)}

    serve = tf.function(lambda x: {"y": compute(x)}, input_signature=spec)
    save(module, folder, {"serving_default": serve, "count": tf.function(count, spec)})


def write_module(folder):
    """A TensorFlow 2 SavedModel with two signatures, and two variables of one name and shape."""
    module = tf.Module()
    module.scale = tf.Variable([2.0, 3.0], name="v")
    module.shift = tf.Variable([10.0, 20.0], name="v")
    spec = [tf.TensorSpec([None, 2], name="x")]
    affine = tf.function(lambda x: {"y": x * module.scale + module.shift}, input_signature=spec)
    negate = tf.function(lambda x: {"negated": -x}, input_signature=spec)
    save(module, folder, {"serving_default": affine, "negate": negate})


for write in write_saver, write_v1, write_keras3, write_control, write_module:
    name = write.__name__.removeprefix("write_")
    if sys.argv[1:] and name not in sys.argv[1:]:
        continue
    shutil.rmtree(INPUTS / name, ignore_errors=True)
    (INPUTS / name).mkdir(parents=True)
    write(INPUTS / name)

columns = np.asfortranarray(np.arange(6).reshape(2, 3), ">i2")
np.savez_compressed(INPUTS / "compressed.npz", **{"größe": columns})
