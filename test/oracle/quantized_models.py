"""Compares ingot with each framework on models that the framework's own tools have quantised.

    quantized_models.py FOLDER [PATTERN] [-- FLAGS]

It needs `PYTHONPATH=test/support` and `ingot` on the path, and for the models that FOLDER does not
hold yet TensorFlow, Keras, LiteRT, onnx, onnx-ir and ONNX Runtime. It prints each model's error, the size of
its weights beside the file's, and the operands of its products. FLAGS go to `ingot compile`.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from files import enter_scratch_folder, ingot
from graphs import BFLOAT16, Array, from_bfloat16, integers, normal

# A rounding that goes the other way moves a level, and later layers spread that.
MAX_ERROR = 0.02
MAX_GROWTH = 1.15
# A model's file, its input and the framework's result.
Made = tuple[Path, Array, Array]


def keras_network(kind: str, **options: Any) -> tuple[Any, Array]:
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    x = {
        "images": normal(2, 32, 32, 3),
        "tokens": integers(0, 1000, 2, 16),
        "vectors": normal(2, 16, 256),
        "steps": normal(1, 12, 96),
    }[kind]
    y = start = keras.Input(batch_shape=x.shape, dtype=x.dtype, name="x")
    if kind == "images":
        y = layers.Conv2D(64, 3, 2, "same", activation="relu6", **options)(y)
        z = layers.DepthwiseConv2D(3, padding="same", activation="relu", **options)(y)
        y = layers.Add(**options)([y, layers.Conv2D(64, 1, **options)(z)])
        y = layers.Concatenate(**options)([y, layers.Conv2D(64, 3, padding="same", **options)(y)])
        y = layers.Conv2D(128, 3, activation="silu", **options)(layers.MaxPool2D(**options)(y))
        y = layers.GlobalAveragePooling2D(**options)(
            layers.Conv2DTranspose(128, 2, 2, **options)(y)
        )
    elif kind in ("tokens", "vectors"):
        y = layers.Embedding(1000, 256, **options)(y) if kind == "tokens" else y
        y = y + layers.MultiHeadAttention(4, 64, **options)(y, y)
        # LiteRT cannot run a layer norm of 16 bits.
        y = layers.LayerNormalization(**options)(y) if kind == "tokens" else y
    else:
        y = layers.LSTM(128, return_sequences=True, **options)(y)
    y = layers.Dense(512, activation="relu", **options)(y)
    return keras.Model(start, layers.Dense(256, **options)(y)), x


def freeze(path: Path, function: Any, x: Array) -> Made:
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    traced = tf.function(lambda x: tf.identity(tf.cast(function(x), tf.float32), "y"))
    concrete = traced.get_concrete_function(tf.TensorSpec(x.shape, x.dtype, "x"))
    graph = convert_variables_to_constants_v2(concrete).graph.as_graph_def()
    path.write_bytes(graph.SerializeToString())
    return path, x, concrete(x).numpy()


def keras_model(kind: str, form: str, path: Path) -> Made:
    model, x = keras_network(kind, **{"dtype": form} if "float" in form else {})
    if "int" in form:
        model.quantize(form)
    model.export(path, verbose=False)
    return path, x, np.float32(model(x))


def fake_quantized(path: Path) -> Made:
    import tensorflow as tf

    def weights(*shape: int) -> Any:
        w = normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1])))
        end = np.abs(w).reshape(-1, shape[-1]).max(0)
        rounded = tf.quantization.fake_quant_with_min_max_vars_per_channel
        return rounded(w, -end, end, narrow_range=True)

    first, second, last = normal(64), normal(64), normal(256)
    levels = tf.quantization.fake_quant_with_min_max_vars

    def network(x: Any) -> Any:
        y = tf.nn.conv2d(levels(x, -4.0, 4.0), weights(3, 3, 3, 64), 2, "SAME")
        y = tf.nn.max_pool2d(levels(tf.nn.relu6(y + first), 0.0, 6.0), 2, 2, "VALID")
        taps = levels(normal(3, 3, 64, 1) / 3, -1.0, 1.2)
        y = levels(tf.nn.depthwise_conv2d(y, taps, [1] * 4, "SAME"), -6.0, 7.0)
        y = tf.nn.conv2d(y, weights(3, 3, 64, 64), 2, "SAME")
        y = tf.reshape(levels(tf.nn.relu(y + second), 0.0, 8.0), [2, -1])
        return y @ weights(1024, 256) + last

    return freeze(path, network, normal(2, 32, 32, 3))


def tflite_model(kind: str, form: str, path: Path) -> Made:
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter, OpResolverType
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    model, x = keras_network(kind)
    concrete = tf.function(model).get_concrete_function(tf.TensorSpec(x.shape, x.dtype, "x"))
    frozen = convert_variables_to_constants_v2(concrete)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if form == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if form in ("int8", "16x8"):
        converter.representative_dataset = lambda: [[x]]
    if form == "16x8":
        sets = tf.lite.OpsSet
        wide = sets.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        converter.target_spec.supported_ops = [wide, sets.TFLITE_BUILTINS]
    path.write_bytes(converter.convert())
    runner = Interpreter(str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    runner.allocate_tensors()
    runner.set_tensor(runner.get_input_details()[0]["index"], x)
    runner.invoke()
    return path, x, runner.get_tensor(runner.get_output_details()[0]["index"])


def onnx_network(kind: str) -> tuple[Any, Array]:
    import onnx

    def weights(*shape: int, terms: int) -> Array:
        return normal(*shape) / np.float32(np.sqrt(terms))

    last = {"w": weights(256, 512, terms=256), "b": normal(512), "v": weights(256, 512, terms=512)}
    if kind == "images":
        x, signature = normal(2, 3, 32, 32), "float[2,3,32,32] x"
        constants = {
            "f": weights(64, 3, 3, 3, terms=27),
            "c": normal(64),
            "d": weights(64, 1, 3, 3, terms=9),
            "g": weights(256, 128, 3, 3, terms=1152),
        }
        body = """
            c1 = Conv<strides=[2,2], pads=[1,1,1,1]>(x, f, c)  r1 = Relu(c1)
            c2 = Conv<group=64, pads=[1,1,1,1]>(r1, d)  a = Add(r1, c2)  s = Sigmoid(a)
            j = Concat<axis=1>(a, s)  p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(j)
            c3 = Conv(p, g)  r3 = LeakyRelu(c3)  m = GlobalAveragePool(r3)  h = Flatten(m)"""
    elif kind == "tokens":
        x, signature = integers(0, 1000, 32).astype(np.int64), "int64[32] x"
        constants = {"table": normal(1000, 256)}
        constants |= {name: weights(256, 256, terms=2048) for name in ("wq", "wk", "wv")}
        body = """
            e = Gather(table, x)  q = MatMul(e, wq)  k = MatMul(e, wk)  u = MatMul(e, wv)
            t = Transpose(k)  s = MatMul(q, t)  p = Softmax(s)  a = MatMul(p, u)  h = Add(a, e)"""
    else:
        x, signature = normal(12, 1, 96), "float[12,1,96] x"
        constants = {"wi": weights(1, 1024, 96, terms=96), "wr": weights(1, 1024, 256, terms=256)}
        body = "o = LSTM<hidden_size=256>(x, wi, wr)  h = Flatten(o)"
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 21]> g ({signature}) => (float[?,?] y) {{ {body}
            z = MatMul(h, w)  z1 = Add(z, b)  z2 = Relu(z1)  y = Gemm<transB=1>(z2, v) }}""")
    for index, node in enumerate(model.graph.node):
        node.name = f"node{index}"
    for name, value in (constants | last).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    return model, x


def onnx_model(kind: str, form: str, path: Path) -> Made:
    import onnx
    import onnxruntime
    from onnxruntime import quantization as q
    from onnxruntime.quantization import matmul_nbits_quantizer as blocks

    model, x = onnx_network(kind)
    spelling = q.QuantFormat.QDQ if "qdq" in form else q.QuantFormat.QOperator
    if form == "dynamic":
        q.quantize_dynamic(model, path, per_channel=kind == "tokens")
    elif "blocks" in form:
        ops = ("MatMul",) if "qdq" in form else ("MatMul", "Gather")
        config = blocks.DefaultWeightOnlyQuantConfig(
            32, "qdq" in form, quant_format=spelling, op_types_to_quantize=ops
        )
        quantizer = blocks.MatMulNBitsQuantizer(model, algo_config=config)
        quantizer.process()
        onnx.save(quantizer.model.model, path)
    else:

        class Reader(q.CalibrationDataReader):  # type: ignore[misc]
            get_next = partial(next, iter([{"x": x}]), None)

        types = {"qdq": "QInt8", "qlinear": "QUInt8", "qdq16": "QUInt16", "qdq4": "QUInt8"}
        q.quantize_static(
            model,
            path,
            Reader(),
            spelling,
            per_channel=form != "qlinear",
            activation_type=q.QuantType[types[form]],
            weight_type=q.QuantType[{"qlinear": "QUInt8", "qdq4": "QInt4"}.get(form, "QInt8")],
        )
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return path, x, onnxruntime.InferenceSession(path, options).run(None, {"x": x})[0]


MODELS: dict[str, Callable[[Path], Made]] = {"tensorflow-fake": fake_quantized}
for make, kinds, forms in (
    (keras_model, "tokens", "int8 int4 float16 bfloat16"),
    (keras_model, "images", "float16 bfloat16"),
    (keras_model, "steps", "float16"),
    (tflite_model, "images tokens", "int8 dynamic float16"),
    (tflite_model, "images vectors", "16x8"),
    (tflite_model, "steps", "dynamic"),
    (onnx_model, "images tokens", "qdq qlinear qdq16 qdq4 dynamic"),
    (onnx_model, "tokens", "blocks qdq_blocks"),
    (onnx_model, "steps", "dynamic"),
):
    for kind in kinds.split():
        for form in forms.split():
            MODELS[f"{make.__name__.split('_')[0]}-{kind}-{form}"] = partial(make, kind, form)


def load(path: Path) -> tuple[Array, Array]:
    """The model's input, and the framework's result."""
    if not (recorded := Path(f"{path}.npz")).exists():
        _, x, y = MODELS[path.name](path)
        np.savez(recorded, x=x, y=y)
    x, y = np.load(recorded).values()
    return x, y


def stored_bytes(path: Path) -> int:
    return (max(path.glob("variables/*.data-*")) if path.is_dir() else path).stat().st_size


def check(path: Path, flags: list[str]) -> bool:
    """Prints a model's line."""
    x, expected = load(path)
    np.save("x.npy", x)
    feed = "--feed=x=" + ",".join(map(str, x.shape))
    library = "--emit=shared", "--name=m", "--mlir-print-ir-after=fuse"
    built = ingot("compile", path, feed, *library, *flags)
    ingot("run", "./libm.so", "--input=x=x.npy", "-o", "y.npz")
    (actual,) = np.load("y.npz").values()
    actual = from_bfloat16(actual) if actual.dtype == BFLOAT16 else actual
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    ((amount, unit),) = re.findall(r"([\d.]+) (\w?)B of weights", built.stdout)
    growth = float(amount) * {"": 1, "k": 1e3, "M": 1e6}[unit] / stored_bytes(path)
    products = Counter(re.findall(r"matmul .*?: \(tensor<[\dx]+(\w+)", built.stderr))
    is_good = error <= MAX_ERROR and growth <= MAX_GROWTH
    print(f"{path.name:28} {error:.1e} {growth:.2f} {dict(products)}", "" if is_good else "FAILS")
    return bool(is_good)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("flags", nargs="*")
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    enter_scratch_folder()
    names = [name for name in MODELS if re.search(options.pattern, name)]
    verdicts = [check(options.folder / name, options.flags) for name in names]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
