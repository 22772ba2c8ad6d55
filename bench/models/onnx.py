"""ONNX files: cutting one at its fetches, its exact results, and its cost."""

import copy
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from bench.workload import ONNX, Array, Cost

Model = Any
Node = Any

# For each product, the position of its second operand.
CONVOLUTIONS = {"Conv": 1, "ConvInteger": 1, "QLinearConv": 3}
PRODUCTS = {"MatMul": 1, "MatMulInteger": 1, "QLinearMatMul": 3, "Gemm": 1, "QGemm": 3}
RECURRENT = "LSTM", "GRU", "RNN"


def subgraphs(node: Node) -> list[Any]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def all_graphs(graph: Any) -> Iterator[Any]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from all_graphs(inner)


def names_read(node: Node) -> set[str]:
    graphs = [graph for inner in subgraphs(node) for graph in all_graphs(inner)]
    return {*node.input, *(name for graph in graphs for each in graph.node for name in each.input)}


def replace_all(field: Any, items: Sequence[Any]) -> None:
    copies = [copy.deepcopy(item) for item in items]
    del field[:]
    field.extend(copies)


def cut(model: Model, feeds: Sequence[str], fetches: Sequence[str], values: list[Array]) -> None:
    """Leaves a rival the work that ingot has: only what the fetches need, at fixed sizes."""
    graph, needed, nodes = model.graph, set(fetches), []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed |= names_read(node) - {""}
            nodes.append(node)
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in zip(feeds, values, strict=True)
    ]
    replace_all(graph.node, nodes[::-1])
    replace_all(graph.initializer, [each for each in graph.initializer if each.name in needed])
    replace_all(graph.input, inputs)
    replace_all(graph.output, [helper.make_empty_tensor_value_info(name) for name in fetches])
    del graph.value_info[:]
    # Before version 4, every weight had to be an input too.
    model.ir_version = max(model.ir_version, 4)


def drop_single_blocks(model: Model) -> None:
    """ONNX Runtime refuses a tensor that is one block, so that gets one scale for the tensor."""
    single = {each.name: each for each in model.graph.initializer if math.prod(each.dims) == 1}
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear" and node.input[1] in single:
            del node.attribute[:]
            for name in single.keys() & node.input[1:]:
                del single[name].dims[:]


def run(model: Model, values: Sequence[Array]) -> list[Array]:
    """With no optimisation, so that each op is computed as it is written."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [feed.name for feed in session.get_inputs()]
    return list(session.run(None, dict(zip(names, values, strict=True))))


def run_exactly(model: Model, values: Sequence[Array]) -> list[Array]:
    """Shifts MatMulInteger's int8 weights and zero points to uint8, whose sums cannot saturate."""
    model = copy.deepcopy(model)
    products = [node for node in model.graph.node if node.op_type == "MatMulInteger"]
    signed = {name for node in products for name in (node.input[1], node.input[3])}
    for tensor in model.graph.initializer:
        if tensor.name in signed and tensor.data_type == onnx.TensorProto.INT8:
            shifted = (numpy_helper.to_array(tensor).astype(np.int16) + 128).astype(np.uint8)
            tensor.CopyFrom(numpy_helper.from_array(shifted, tensor.name))
    del model.graph.value_info[:]
    return run(model, values)


def multiply_adds(node: Node, shapes: dict[str, list[int]]) -> int:
    first, result = shapes[node.input[0]], shapes[node.output[0]] if node.output[0] else []
    if node.op_type in CONVOLUTIONS:
        return math.prod([*result, *shapes[node.input[CONVOLUTIONS[node.op_type]]][1:]])
    if node.op_type == "ConvTranspose":
        return math.prod([*first, *shapes[node.input[1]][1:]])
    if node.op_type in RECURRENT:
        return math.prod(first[:2]) * sum(math.prod(shapes[name]) for name in node.input[1:3])
    transposed = any(attribute.name == "transA" and attribute.i for attribute in node.attribute)
    return math.prod(result) * first[0 if transposed else -1]


def count_flops(model: Model, values: Sequence[Array]) -> int:
    """Runs the model for its shapes, which inference does not find past reshapes and custom ops."""
    kinds = {*CONVOLUTIONS, *PRODUCTS, *RECURRENT, "ConvTranspose"}
    _, *bodies = all_graphs(model.graph)
    if any(node.op_type in kinds for body in bodies for node in body.node):
        return 0
    probe = copy.deepcopy(model)
    nodes = [node for node in model.graph.node if node.op_type in kinds]
    names = sorted({name for node in nodes for name in (*node.input, *node.output) if name})
    probe.graph.node.extend(helper.make_node("Shape", [name], [f"{name} shape"]) for name in names)
    probe.graph.output.extend(helper.make_empty_tensor_value_info(f"{n} shape") for n in names)
    found = run(probe, values)[len(model.graph.output) :]
    shapes = {name: shape.tolist() for name, shape in zip(names, found, strict=True)}
    return 2 * sum(multiply_adds(node, shapes) for node in nodes)


def cost_of(model: Model, values: Sequence[Array]) -> Cost:
    graphs = list(all_graphs(model.graph))
    nodes = [node for graph in graphs for node in graph.node]
    tensors = {tensor.name: tensor for graph in graphs for tensor in graph.initializer}
    tensors |= {n.output[0]: a.t for n in nodes for a in n.attribute if a.HasField("t")}
    sizes = {name: numpy_helper.to_array(tensor).nbytes for name, tensor in tensors.items()}
    read_whole = {name for node in nodes if node.op_type != "Gather" for name in node.input}
    tables = sum(size for name, size in sizes.items() if name not in read_whole)
    return Cost(count_flops(model, values), sum(sizes.values()), tables)


def save_case(folder: Path, path: Path, case: dict[str, Any], values: list[Array]) -> Cost:
    model = onnx.load(path)
    cut(model, case["inputs"], case["fetch"], values)
    drop_single_blocks(model)
    onnx.save(model, folder / ONNX)
    return cost_of(model, values)
