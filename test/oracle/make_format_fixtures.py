"""Has TensorFlow and NumPy write the small files in test/compiler/formats/Inputs again."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

INPUTS = Path(__file__).parents[1] / "compiler" / "formats" / "Inputs"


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
            for part, rows in zip(table, np.split(np.arange(260).reshape(130, 2), 2), strict=True):
                session.run(part.initializer, {part.initializer.inputs[1]: rows})
            saver.save(session, str(folder / "model"), strip_default_attrs=True)


def write_module(folder):
    """A TensorFlow 2 SavedModel with two signatures, and two variables of one name and shape."""
    module = tf.Module()
    module.scale = tf.Variable([2.0, 3.0], name="v")
    module.shift = tf.Variable([10.0, 20.0], name="v")
    spec = [tf.TensorSpec([None, 2], name="x")]
    affine = tf.function(lambda x: {"y": x * module.scale + module.shift}, input_signature=spec)
    negate = tf.function(lambda x: {"negated": -x}, input_signature=spec)
    tf.saved_model.save(module, str(folder), {"serving_default": affine, "negate": negate})
    (folder / "fingerprint.pb").unlink()
    (folder / "assets").rmdir()


for name, write in (("saver", write_saver), ("module", write_module)):
    shutil.rmtree(INPUTS / name, ignore_errors=True)
    (INPUTS / name).mkdir(parents=True)
    write(INPUTS / name)

columns = np.asfortranarray(np.arange(6).reshape(2, 3), ">i2")
np.savez_compressed(INPUTS / "compressed.npz", **{"größe": columns})
