"""The standard networks in int8, quantised statically and by channel by each format's own tool."""

import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnxruntime import quantization

from bench import convert, standard
from bench.models import tflite
from bench.models.onnx import run_exactly
from bench.workload import (
    ONNX,
    TFLITE,
    Array,
    Workload,
    input_name,
    output_name,
    rounding_tolerance,
)

CALIBRATION_SAMPLES = 2


def write_qdq(workload: Workload, samples: list[Array], path: Path) -> None:
    """With uint8 activations and int8 weights, the form that is fastest on x86."""
    plain, fused = workload.folder / "plain.onnx", workload.folder / "fused.onnx"
    plain.write_bytes(convert.to_onnx(workload))
    quantization.quant_pre_process(plain, fused, skip_symbolic_shape=True)
    feeds = iter({f"{input_name(0)}:0": sample} for sample in samples)
    quantization.quantize_static(
        fused,
        path,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        quantization.QuantFormat.QDQ,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
    )


def build(folder: Path) -> None:
    """ingot compiles the .tflite. Each file has its own reference result."""
    with tempfile.TemporaryDirectory() as scratch:
        standard.RECIPES[folder.name.removesuffix("_int8")].build(Path(scratch))
        source = Workload.load(Path(scratch))
        values, (unrounded,) = source.inputs(), source.expected()
        random, shape = np.random.default_rng(1), values[0].shape
        samples = list(random.standard_normal((CALIBRATION_SAMPLES, *shape), np.float32))
        (folder / TFLITE).write_bytes(convert.to_tflite(source, samples))
        write_qdq(source, samples, folder / ONNX)
    expected = tflite.run_exactly(folder / TFLITE, values)
    np.savez(folder / f"{ONNX}.npz", *run_exactly(onnx.load(folder / ONNX), values))
    workload = Workload(folder, TFLITE, [input_name(0)], [output_name(0)])
    workload.cost = tflite.cost_of(folder / TFLITE, values)
    workload.atol = rounding_tolerance(expected[0], unrounded)
    workload.save(values, expected)
