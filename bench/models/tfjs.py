"""Turns a TensorFlow.js graph model back into a GraphDef, which is what the rivals convert from."""

import io
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import json_format

from bench.graphs import GraphDef, add_node, replace_node, v1
from bench.workload import Array

CONVOLUTION = ("T", "strides", "padding", "explicit_paddings", "data_format", "dilations")

# The op at the heart of each fused one, and its attributes.
UNFUSED = {
    "_FusedMatMul": ("MatMul", ("T", "transpose_a", "transpose_b")),
    "_FusedConv2D": ("Conv2D", CONVOLUTION),
    "FusedDepthwiseConv2dNative": ("DepthwiseConv2dNative", CONVOLUTION),
}


def read_weights(folder: Path, manifest: list[Any]) -> dict[str, Array]:
    weights = {}
    for group in manifest:
        data = io.BytesIO(b"".join((folder / name).read_bytes() for name in group["paths"]))
        for entry in group["weights"]:
            packing = entry.get("quantization", entry)
            stored = np.dtype(packing["dtype"])
            value = np.frombuffer(data.read(math.prod(entry["shape"]) * stored.itemsize), stored)
            if "scale" in packing:
                value = value * packing["scale"] + packing["min"]
            weights[entry["name"]] = value.astype(entry["dtype"]).reshape(entry["shape"])
    return weights


def add_prelu(graph: GraphDef, node: Any, x: str, slope: str) -> str:
    """In Keras's form, which the converters recognise."""
    negative = add_node(graph, node, "Relu", add_node(graph, node, "Neg", x))
    scaled = add_node(graph, node, "Mul", add_node(graph, node, "Neg", slope), negative)
    return add_node(graph, node, "AddV2", add_node(graph, node, "Relu", x), scaled)


def add_parts(graph: GraphDef, node: Any) -> str:
    op, attributes = UNFUSED[node.op]
    result = add_node(graph, node, op, *node.input[:2])
    for key in set(attributes) & set(node.attr):
        graph.node[-1].attr[key].CopyFrom(node.attr[key])
    extra = iter(node.input[2:])
    for part in map(bytes.decode, node.attr["fused_ops"].list.s):
        if part == "Prelu":
            result = add_prelu(graph, node, result, next(extra))
        elif part == "BiasAdd":
            result = add_node(graph, node, part, result, next(extra))
        else:
            result = add_node(graph, node, part, result)
            if part == "LeakyRelu":
                graph.node[-1].attr["alpha"].CopyFrom(node.attr["leakyrelu_alpha"])
    return result


def read(path: Path) -> GraphDef:
    model = json.loads(path.read_text())
    graph = json_format.ParseDict(model["modelTopology"], v1.GraphDef(), ignore_unknown_fields=True)
    weights = read_weights(path.parent, model["weightsManifest"])
    for node in list(graph.node):
        node.device = ""
        if node.name in weights:
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(weights[node.name]))
        elif node.op in UNFUSED:
            replace_node(node, add_parts(graph, node))
        elif node.op == "Prelu":
            node.attr["T"].type = tf.float32.as_datatype_enum
            replace_node(node, add_prelu(graph, node, *node.input[:2]))
    return graph
