"""Reads the TensorFlow model of a conformance case, in any of its forms, as a pure graph."""

from pathlib import Path
from typing import Any
from unittest import mock

import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.trackable.autotrackable import AutoTrackable

from bench.graphs import GraphDef, name_outputs, placeholders, read_graph, save_pure, v1
from bench.models import tfjs
from bench.workload import Array, Cost


def add_slot(_: object, var: Any, slot_name: str) -> Any:
    return tf.Variable(tf.zeros(var.shape, var.dtype), name=slot_name)


def freeze_saved_model(path: Path) -> tuple[GraphDef, dict[str, str]]:
    """The first signature as a frozen graph, and the tensor for each of its keys."""
    # Loading a Keras 2 model calls a method that its optimiser's stand-in no longer has.
    with mock.patch.object(AutoTrackable, "add_slot", add_slot, create=True):
        model = tf.saved_model.load(str(path))
    signatures = model.signatures
    function = signatures.get("serving_default") or next(iter(signatures.values()))
    frozen = convert_variables_to_constants_v2(
        function, lower_control_flow=False, aggressive_inlining=True
    )
    keys = [*function._arg_keywords, *sorted(function.structured_outputs)]
    tensors = [tensor.name for tensor in [*frozen.inputs, *frozen.outputs]]
    return frozen.graph.as_graph_def(), dict(zip(keys, tensors, strict=True))


def read_model(path: Path) -> tuple[GraphDef, dict[str, str]]:
    if path.is_dir():
        return freeze_saved_model(path)
    if path.suffix == ".json":
        return tfjs.read(path), {}
    try:
        return read_graph(path), {}
    except message.DecodeError:
        return text_format.Parse(path.read_text(), v1.GraphDef()), {}


def save_case(folder: Path, model: Path, case: dict[str, Any], values: list[Array]) -> Cost:
    source, keys = read_model(model)

    def tensor_name(name: str) -> str:
        return keys.get(name, name if ":" in name else f"{name}:0")

    with tf.Graph().as_default() as graph:
        feeds = dict(zip(map(tensor_name, case["inputs"]), placeholders(values), strict=True))
        tf.import_graph_def(source, feeds, name="model")

        def find(name: str) -> Any:
            name = tensor_name(name)
            return feeds[name] if name in feeds else graph.get_tensor_by_name(f"model/{name}")

        results = [find(name) for name in case["fetch"]]
        if grad := case.get("grad"):
            results += tf.gradients(find(grad["of"]), [find(name) for name in grad["wrt"]])
        return save_pure(folder, [*name_outputs(results), *feeds.values()])
