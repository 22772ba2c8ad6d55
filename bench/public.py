"""Makes a workload of a conformance case: a model that somebody else exported."""

import json
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.trackable.autotrackable import AutoTrackable

from bench import tfjs
from bench.graphs import (
    GraphDef,
    count_flops,
    name_outputs,
    placeholders,
    pruned,
    read_graph,
    v1,
    write_graph,
)
from bench.workload import Array, Workload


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


def read_arrays(path: Path) -> list[Array]:
    with np.load(path) as arrays:
        return [arrays[str(index)] for index in range(len(arrays))]


def save_pure(folder: Path, model: Path, case: dict[str, Any], values: list[Array]) -> int:
    """Writes pure.pb, and returns its floating-point operations."""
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
        pure = pruned([*name_outputs(results), *feeds.values()])
    write_graph(folder / "pure.pb", pure)
    return count_flops(graph, pure)


def build(folder: Path, source: Path) -> None:
    case = json.loads((source / "case.json").read_text())
    model = (source / case["model"]).resolve()
    values = read_arrays(source / "inputs.npz")
    workload = Workload(folder, str(model), case["inputs"], list(case["fetch"]))
    workload.flags = [word for name in case["fetch"] for word in ("--fetch", name)]
    if grad := case.get("grad"):
        workload.flags += ["--grad", grad["of"], *(w for n in grad["wrt"] for w in ("--wrt", n))]
        workload.results += [f"grad:{name}" for name in grad["wrt"]]
    workload.atol = case.get("atol", 1e-5)
    workload.flops = save_pure(folder, model, case, values)
    workload.save(values, read_arrays(source / "expected.npz"))
