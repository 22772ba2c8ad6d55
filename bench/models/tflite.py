"""TFLite files: cutting one at its fetches, its exact results, and its cost."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from bench.rivals.litert import invoke
from bench.workload import TFLITE, Array, Cost


def read(path: Path) -> Any:
    return schema.ModelT.InitFromPackedBuf(path.read_bytes())


def write(model: Any, path: Path) -> None:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    path.write_bytes(builder.Output())


def cut(model: Any, feeds: Sequence[str], fetches: Sequence[str]) -> None:
    """Leaves a rival the work that ingot has: what the fetches need, and what updates state."""
    graph = model.subgraphs[0]
    indices = {tensor.name.decode(): index for index, tensor in enumerate(graph.tensors)}
    graph.inputs, graph.outputs = ([indices[name] for name in own] for own in (feeds, fetches))
    needed, operators = set(graph.outputs), []
    for operator in reversed(graph.operators):
        outputs = [] if operator.outputs is None else list(operator.outputs)
        if not outputs or needed.intersection(outputs):
            needed.update([] if operator.inputs is None else operator.inputs)
            operators.append(operator)
    graph.operators, model.signatureDefs = operators[::-1], None


def run_exactly(path: Path, values: Sequence[Array]) -> list[Array]:
    reference = OpResolverType.BUILTIN_REF
    return invoke(Interpreter(str(path), experimental_op_resolver_type=reference), values)


def multiply_adds(kind: str, inputs: list[list[int]], result: list[int]) -> int:
    match kind:
        case "CONV_2D":
            return math.prod([*result, *inputs[1][1:]])
        case "DEPTHWISE_CONV_2D":
            return math.prod([*result, *inputs[1][1:3]])
        case "TRANSPOSE_CONV":
            return math.prod([*inputs[2], *inputs[1][:3]])
        case "FULLY_CONNECTED":
            return math.prod(result) * inputs[1][-1]
        case "BATCH_MATMUL":
            return math.prod(result) * math.prod(inputs[0][-2:]) // result[-2]
        case "UNIDIRECTIONAL_SEQUENCE_LSTM":
            return math.prod(inputs[0][:2]) * sum(math.prod(each) for each in inputs[1:9] if each)
    return 0


def count_flops(path: Path, values: Sequence[Array]) -> int:
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(str(path), experimental_op_resolver_type=plain)
    invoke(interpreter, values)
    shapes = {each["index"]: each["shape"].tolist() for each in interpreter.get_tensor_details()}
    operators = [op for op in interpreter._get_ops_details() if len(op["outputs"])]
    if any(op["op_name"] in ("WHILE", "IF") for op in operators):
        return 0
    return 2 * sum(
        multiply_adds(
            op["op_name"], [shapes.get(i, []) for i in op["inputs"]], shapes[op["outputs"][0]]
        )
        for op in operators
    )


def cost_of(path: Path, values: Sequence[Array]) -> Cost:
    model = read(path)
    used = {tensor.buffer for graph in model.subgraphs for tensor in graph.tensors}
    contents = (model.buffers[index].data for index in used)
    weights = sum(len(data) for data in contents if data is not None)
    # The scale of each channel is not in a buffer, but a library must hold it all the same.
    levels = (tensor.quantization for graph in model.subgraphs for tensor in graph.tensors)
    scales = sum(each.scale.nbytes for each in levels if each and each.scale is not None)
    return Cost(count_flops(path, values), weights + scales)


def save_case(folder: Path, path: Path, case: dict[str, Any], values: list[Array]) -> Cost:
    model = read(path)
    cut(model, case["inputs"], case["fetch"])
    write(model, folder / TFLITE)
    return cost_of(folder / TFLITE, values)
