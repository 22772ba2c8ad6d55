"""Helpers for TensorFlow graphs that building and converting share."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from bench.workload import PURE_GRAPH, Array, Cost, Workload, input_name, output_name

Tensor = Any
GraphDef = Any
v1 = tf.compat.v1


def read_graph(path: Path) -> GraphDef:
    return v1.GraphDef.FromString(path.read_bytes())


def write_graph(path: Path, graph: GraphDef) -> None:
    path.write_bytes(graph.SerializeToString())


def placeholders(values: Sequence[Array], first: int = 0) -> list[Tensor]:
    return [
        v1.placeholder(value.dtype, value.shape, input_name(index))
        for index, value in enumerate(values, first)
    ]


def name_outputs(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tf.identity(tensor, output_name(index)) for index, tensor in enumerate(tensors)]


def pruned(roots: Sequence[Tensor]) -> GraphDef:
    """The part of the graph that `roots`, which are tensors or operations, depend on."""
    names = [root.name.partition(":")[0] for root in roots]
    return v1.graph_util.extract_sub_graph(roots[0].graph.as_graph_def(), names)


def add_node(graph: GraphDef, owner: Any, op: str, *inputs: str) -> str:
    """Adds a step of what `owner` computes, of the same type, and returns its name."""
    name = f"{owner.name}/{op}_{len(graph.node)}"
    graph.node.add(name=name, op=op, input=inputs).attr["T"].CopyFrom(owner.attr["T"])
    return name


def replace_node(node: Any, source: str, type_attribute: str = "T") -> None:
    """Makes `node` an Identity of `source`."""
    dtype = node.attr[type_attribute].type
    node.CopyFrom(v1.NodeDef(name=node.name, op="Identity", input=[source]))
    node.attr["T"].type = dtype


def call_pure(workload: Workload, arguments: Sequence[Tensor]) -> list[Tensor]:
    """Adds the workload's pure graph to the current one."""
    graph = read_graph(workload.folder / PURE_GRAPH)
    # XLA refuses a Placeholder, even one that nothing reads any more.
    for node in graph.node:
        if node.op == "Placeholder":
            replace_node(node, f"fed_{node.name}", "dtype")
    feeds = {f"fed_{input_name(index)}:0": tensor for index, tensor in enumerate(arguments)}
    fetches = [f"{output_name(index)}:0" for index in range(len(workload.results))]
    return list(tf.import_graph_def(graph, feeds, fetches))


def save_pure(folder: Path, roots: Sequence[Tensor]) -> Cost:
    """Writes what `roots` depend on as the workload's pure graph."""
    kept = pruned(roots)
    write_graph(folder / PURE_GRAPH, kept)
    operations = [roots[0].graph.get_operation_by_name(node.name) for node in kept.node]
    cost = Cost(2 * sum(map(multiply_adds, operations)))
    for constant in (op.outputs[0] for op in operations if op.type == "Const"):
        size = constant.shape.num_elements() * constant.dtype.size
        cost.weight_bytes += size
        if all(user.type.startswith("Gather") for user in constant.consumers()):
            cost.table_bytes += size
    return cost


def multiply_adds(op: Any) -> int:
    def count(*sizes: int | None) -> int:
        return math.prod(size or 0 for size in sizes)

    if not all(tensor.shape.is_fully_defined() for tensor in [*op.inputs, *op.outputs]):
        return 0
    match op.type:
        case "MatMul" | "BatchMatMulV2":
            transposed = op.get_attr("transpose_a" if op.type == "MatMul" else "adj_x")
            return count(*op.outputs[0].shape, op.inputs[0].shape[-2 if transposed else -1])
        case "Conv2D":
            return count(*op.outputs[0].shape, *op.inputs[1].shape[:3])
        case "DepthwiseConv2dNative":
            return count(*op.outputs[0].shape, *op.inputs[1].shape[:2])
        case "Conv2DBackpropInput":
            return count(*op.inputs[2].shape, *op.inputs[1].shape[:3])
        case "Conv2DBackpropFilter":
            return count(*op.inputs[2].shape, *op.outputs[0].shape[:3])
    return 0
