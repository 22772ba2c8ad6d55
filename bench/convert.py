"""Converts a workload's pure graph into what each rival loads."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import tensorflow as tf

from bench.graphs import (
    GraphDef,
    Tensor,
    add_node,
    call_pure,
    name_outputs,
    placeholders,
    read_graph,
    replace_node,
    v1,
    write_graph,
)
from bench.worker import run_program
from bench.workload import (
    IREE,
    ONNX,
    PURE_GRAPH,
    TFLITE,
    XLA_GRAPH,
    Array,
    BenchError,
    Workload,
    input_name,
    output_name,
)

ONNX_OPSET = 18

IREE_FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-input-demote-f64-to-f32=false",
)


def tensor_names(workload: Workload) -> tuple[list[str], list[str]]:
    return (
        [f"{input_name(index)}:0" for index in range(workload.input_count)],
        [f"{output_name(index)}:0" for index in range(len(workload.results))],
    )


def portable_graph(workload: Workload) -> GraphDef:
    """The pure graph, with the gradient ops of dense networks in ops that ONNX and LiteRT have."""
    graph = read_graph(workload.folder / PURE_GRAPH)
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(graph, name="")
    for node in list(graph.node):
        add = partial(add_node, graph, node)
        if node.op == "TanhGrad":
            y, seed = node.input[:2]
            replace_node(node, add("Sub", seed, add("Mul", seed, add("Square", y))))
        elif node.op == "ReluGrad":
            seed, y = node.input[:2]
            replace_node(node, add("Mul", seed, add("Sign", y)))
        elif node.op == "BiasAddGrad":
            rank = imported.get_operation_by_name(node.name).inputs[0].shape.rank
            with tf.Graph().as_default():
                axes = tf.constant(list(range(rank - 1)), name=f"{node.name}/axes").op
            graph.node.append(axes.node_def)
            replace_node(node, add("Sum", node.input[0], axes.name))
    return graph


def to_onnx(workload: Workload, *, channels_first: bool = False) -> bytes:
    import tf2onnx

    inputs, outputs = tensor_names(workload)
    model, _ = tf2onnx.convert.from_graph_def(
        portable_graph(workload),
        input_names=inputs,
        output_names=outputs,
        inputs_as_nchw=inputs if channels_first else None,
        opset=ONNX_OPSET,
    )
    return bytes(model.SerializeToString())


def to_tflite(workload: Workload, calibration: Sequence[Array] = ()) -> bytes:
    """With samples of the one input, the model is int8 between a float input and result."""
    inputs, outputs = tensor_names(workload)
    with tempfile.NamedTemporaryFile() as file:
        write_graph(Path(file.name), portable_graph(workload))
        converter = v1.lite.TFLiteConverter.from_frozen_graph(
            file.name,
            [name.removesuffix(":0") for name in inputs],
            [name.removesuffix(":0") for name in outputs],
        )
    if calibration:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([sample] for sample in calibration)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    return bytes(converter.convert())


def to_xla(workload: Workload) -> bytes:
    """A graph that is one XLA computation. A training step updates its variables in place."""
    values = workload.inputs()
    with tf.Graph().as_default() as graph:
        feeds = placeholders(values[: len(workload.feeds)])
        state = [tf.Variable(value) for value in values[len(feeds) :]]

        def compute(*arguments: Tensor) -> list[Tensor]:
            results = call_pure(workload, [*arguments, *map(tf.identity, state)])
            if not workload.trains:
                return results
            for variable, value in zip(state, results, strict=True):
                variable.assign(value)
            return []

        results = tf.function(compute, jit_compile=True, autograph=False)(*feeds)
        if workload.trains:
            calls = [op for op in graph.get_operations() if op.type == "StatefulPartitionedCall"]
            tf.group(calls, name="step")
            v1.global_variables_initializer()
        name_outputs(state or results)
    return bytes(graph.as_graph_def().SerializeToString())


def to_iree(workload: Workload) -> bytes:
    function = tf.function(lambda *xs: call_pure(workload, xs), jit_compile=True, autograph=False)
    arguments = [tf.constant(value) for value in workload.inputs()]
    source = function.experimental_get_compiler_ir(*arguments)(stage="stablehlo_serialized")
    with tempfile.TemporaryDirectory() as scratch:
        path, module = Path(scratch) / "model.mlirbc", Path(scratch) / IREE
        path.write_bytes(source)
        compiler = Path(sys.executable).with_name("iree-compile")
        command = [str(compiler), *IREE_FLAGS, str(path), "-o", str(module)]
        try:
            run_program([*command, "--iree-opt-data-tiling"])
        except BenchError:  # It cannot tile some backward passes.
            run_program([*command, "--iree-opt-data-tiling=false"])
        return module.read_bytes()


CONVERTERS: dict[str, Callable[[Workload], bytes]] = {
    ONNX: to_onnx,
    TFLITE: to_tflite,
    IREE: to_iree,
    XLA_GRAPH: to_xla,
}


def convert(path: Path) -> None:
    unfinished = path.with_suffix(".partial")
    unfinished.write_bytes(CONVERTERS[path.name](Workload.load(path.parent)))
    unfinished.replace(path)
