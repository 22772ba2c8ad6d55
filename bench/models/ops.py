"""Makes a workload of a single op."""

from pathlib import Path

import onnx
import tensorflow as tf
from onnx import helper, numpy_helper

from bench.draws import draw_all
from bench.models.onnx import cut, run
from bench.ops import ONNX_OPS, TENSORFLOW_OPS, OnnxOp
from bench.standard import Inference
from bench.workload import ONNX, Workload, input_name, output_name

OPSET, IR_VERSION = 21, 10


def build_onnx(folder: Path, op: OnnxOp) -> None:
    values, results = draw_all(op.inputs), [output_name(0)]
    feeds = [input_name(index) for index in range(len(values))]
    constants = [numpy_helper.from_array(x, f"constant_{i}") for i, x in enumerate(op.constants)]
    operands = [*feeds, *(constant.name for constant in constants)]
    node = helper.make_node(op.kind, operands, results, **op.attributes)
    model = helper.make_model(
        helper.make_graph([node], folder.name, [], [], constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    cut(model, feeds, results, values)
    onnx.save(model, folder / ONNX)
    Workload(folder, ONNX, feeds, results).save(values, run(model, values))


def build(folder: Path) -> None:
    if folder.name in ONNX_OPS:
        return build_onnx(folder, ONNX_OPS[folder.name])
    op = TENSORFLOW_OPS[folder.name]
    return Inference(lambda _, *inputs: op.formula(tf, *inputs), op.inputs).build(folder)
