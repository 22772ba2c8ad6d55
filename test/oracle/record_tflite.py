"""Records what LiteRT's reference kernels give for each TFLite model in a folder.

usage: PYTHONPATH=test/support record_tflite.py FOLDER

Needs ai-edge-litert and flatc. It first adds models of the ops that today's converter seldom writes
to those of convert_tflite.py. NAME.npz gets `out:KEY` beside `in:KEY`, and `again:KEY` where a second
call gives something else. The tests' fixtures are in test/compiler/frontends/tflite/Inputs, and
`litert_results.py FOLDER` there compares ingot with any such folder.
"""

from __future__ import annotations

import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from graphs import Array, Tensor, integers, normal
from tflite_models import TfliteGraph, flatc, quantized, typed

FOLDER = Path(sys.argv[1])
F32 = np.float32
# Only XNNPACK has MediaPipe's ops. The reference kernel of LOCAL_RESPONSE_NORMALIZATION leaves out
# the last channel of each window, unlike TensorFlow and the kernel that users get.
OTHER_KERNELS = {
    "mediapipe": OpResolverType.AUTO,
    "signals": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
}
STEPS, BATCH, INPUTS, UNITS, PROJECTED = 4, 2, 3, 5, 2


def lstm_weights(*parts: str) -> list[Array | None]:
    outputs = PROJECTED if "projection" in parts else UNITS

    def gates(count: int, *shape: int) -> list[Array | None]:
        return [None if "cifg" in parts and not gate else normal(*shape) for gate in range(count)]

    return [
        *gates(4, UNITS, INPUTS),
        *gates(4, UNITS, *[outputs] * ("diagonal" not in parts)),
        *(gates(3, UNITS) if "peepholes" in parts else [None] * 3),
        *gates(4, UNITS),
        *([normal(outputs, UNITS), normal(outputs)] if "projection" in parts else [None] * 2),
    ]


def recurrent(g: TfliteGraph) -> None:
    x, row = g.feed(normal(STEPS, BATCH, INPUTS), "steps"), g.feed(normal(BATCH, INPUTS), "row")
    other, by_row = g.feed(normal(STEPS, BATCH, INPUTS)), g.feed(normal(BATCH, STEPS, INPUTS))
    tanh = {"fused_activation_function": "TANH"}
    clips = tanh | {"cell_clip": 0.8, "proj_clip": 1.1}

    def states(*parts: str) -> list[Tensor]:
        return [
            g.state(BATCH, PROJECTED if "projection" in parts else UNITS),
            g.state(BATCH, UNITS),
        ]

    def lstm(*parts: str) -> list[Any]:
        scales = [None if "cifg" in parts and not gate else normal(UNITS) for gate in range(4)]
        return [*lstm_weights(*parts), *states(*parts), *scales * ("norm" in parts)]

    for name, source, parts, options in (
        ("plain_lstm", by_row, [], tanh),
        ("full_lstm", x, ["cifg", "peepholes", "projection", "norm"], clips | {"time_major": True}),
        (
            "diagonal_lstm",
            by_row,
            ["diagonal"],
            {"fused_activation_function": "RELU6", "diagonal_recurrent_tensors": True},
        ),
    ):
        g.output(
            g.UNIDIRECTIONAL_SEQUENCE_LSTM(
                source, *lstm(*parts), name=name, UnidirectionalSequenceLSTMOptions=options
            )
        )
    g.output(g.LSTM(row, *lstm("peepholes", "projection", "norm"), LSTMOptions=clips))

    for auxiliary, has_weights in ((None, False), (other, False), (other, True)):
        options = tanh | {"merge_outputs": not has_weights, "time_major": True}
        gives = [F32] * (1 + has_weights)
        extra = [normal(UNITS, INPUTS) if has_weights else None for _ in range(8)]
        both = [
            *lstm_weights(),
            *lstm_weights("peepholes"),
            *states(),
            *states(),
            auxiliary,
            *extra,
        ]
        y = g.BIDIRECTIONAL_SEQUENCE_LSTM(
            x, *both, gives=gives, BidirectionalSequenceLSTMOptions=options
        )
        both = [*rnn_inputs(g), *rnn_inputs(g), auxiliary, *extra[:2]]
        z = g.BIDIRECTIONAL_SEQUENCE_RNN(
            x, *both, gives=gives, BidirectionalSequenceRNNOptions=options
        )
        g.output(*(result[port] for result in (y, z) for port in range(len(gives))))

    g.output(g.RNN(row, *rnn_inputs(g), RNNOptions={"fused_activation_function": "RELU"}))
    g.output(g.UNIDIRECTIONAL_SEQUENCE_RNN(by_row, *rnn_inputs(g), SequenceRNNOptions=tanh))
    filters = [normal(6, INPUTS), normal(6, 4), normal(3), g.state(BATCH, 24)]
    g.output(g.SVDF(row, *filters, name="svdf", SVDFOptions=tanh | {"rank": 2}))


def rnn_inputs(g: TfliteGraph) -> list[Any]:
    return [normal(UNITS, INPUTS), normal(UNITS, UNITS), normal(UNITS), g.state(BATCH, UNITS)]


def detection(g: TfliteGraph) -> None:
    # Rounded scores tie with the threshold.
    scores = np.random.default_rng(1).permutation(120).reshape(1, 30, 4).astype(F32) / 128
    inputs = [g.feed(normal(1, 30, 6)), g.feed(scores), g.constant(np.abs(normal(30, 4)) / 4 + 0.5)]
    common = {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0, "max_detections": 6}
    common |= {
        "nms_iou_threshold": 0.6,
        "nms_score_threshold": 0.25,
        "max_classes_per_detection": 1,
    }
    for options in (
        {"num_classes": 3},
        {"num_classes": 4, "max_classes_per_detection": 2},
        {"num_classes": 3, "use_regular_nms": True, "detections_per_class": 2, "max_detections": 9},
        {"num_classes": 4, "use_regular_nms": True, "nms_score_threshold": 116 / 128},
    ):
        custom = flatc(common | options, "--flexbuffers")
        found = g.node("TFLite_Detection_PostProcess", *inputs, custom=custom, gives=[F32] * 4)
        g.output(*(found[port] for port in range(4)))


def stablehlo(g: TfliteGraph) -> None:
    x, rows, scalar = g.feed(normal(4, 5)), g.feed(np.int32([[3], [0], [3]])), typed(F32)
    matrix = typed(F32, 4, 5)

    def combiner(op: str) -> int:
        return g.subgraph(lambda a, b: [g.node(op, a, b)], scalar, scalar)

    gather = {"offset_dims": [1], "collapsed_slice_dims": [0], "start_index_map": [0]}
    gather |= {"index_vector_dim": 1, "slice_sizes": [1, 5]}
    picked = g.STABLEHLO_GATHER(x, rows, gives=[typed(F32, 3, 5)], StablehloGatherOptions=gather)
    scatter = {"update_window_dims": [1], "inserted_window_dims": [0], "index_vector_dim": 1}
    scatter |= {"scatter_dims_to_operand_dims": [0]}
    scatter |= {"update_computation_subgraph_index": combiner("STABLEHLO_ADD")}
    g.output(
        picked,
        g.STABLEHLO_SCATTER(x, rows, normal(3, 5), gives=[matrix], StablehloScatterOptions=scatter),
    )
    pad = {"edge_padding_low": [1, -1], "edge_padding_high": [0, 2], "interior_padding": [0, 1]}
    g.output(g.STABLEHLO_PAD(x, 7.0, StablehloPadOptions=pad), g.DILATE(x, [2, 3], 7.0))
    window = {"window_dimensions": [2, 2], "window_strides": [1, 2], "padding": [1, 0, 0, 1]}
    window |= {"base_dilations": [1, 2], "window_dilations": [2, 1]}
    window |= {"body_subgraph_index": combiner("STABLEHLO_MAXIMUM")}
    g.output(g.STABLEHLO_REDUCE_WINDOW(x, -9.0, StablehloReduceWindowOptions=window))
    inner = g.subgraph(lambda a: [g.STABLEHLO_MULTIPLY(a, a)], matrix)
    options = {"name": "square", "decomposition_subgraph_index": inner, "composite_attributes": []}
    g.output(g.STABLEHLO_COMPOSITE(x, StableHLOCompositeOptions=options))


def cases(g: TfliteGraph) -> None:
    """LiteRT wants all subgraphs of a model with a case to take the same inputs."""
    x, vector = g.feed(normal(3)), typed(F32, 3)
    branches = [
        g.subgraph(lambda a, op=op: [g.node(op, a)], vector) for op in ("SIN", "COS", "NEG")
    ]
    for index in (1, 7):
        options = {"branch_subgraph_indices": branches}
        g.output(g.STABLEHLO_CASE(g.feed(index), x, StablehloCaseOptions=options))


def rare(g: TfliteGraph) -> None:
    x, image, ids = g.feed(normal(4, 8)), g.feed(normal(1, 4, 6, 2)), g.feed(np.int32([2, 0, 2]))
    pool = {"stride_w": 2, "stride_h": 1, "filter_width": 3, "filter_height": 2}
    g.output(g.L2_POOL_2D(image, Pool2DOptions=pool), g.RANK(x, gives=[np.int32]))
    g.output(g.SOFTMAX(x, SoftmaxOptions={"beta": 0.3}), g.PRELU(image, normal(6, 1)))
    g.output(g.GELU(x, GeluOptions={}))
    g.output(g.RESHAPE(x, ReshapeOptions={"new_shape": [2, -1]}))
    g.output(g.FAKE_QUANT(x, FakeQuantOptions={"min": -0.7, "max": 1.2, "num_bits": 4}))
    g.output(g.DYNAMIC_UPDATE_SLICE(x, normal(2, 3), g.feed(np.int32([3, 2]))))
    g.output(
        g.STRIDED_SLICE(
            x, g.feed(np.int32([1, 2])), [2, 5], [1, 2], StridedSliceOptions={"offset": True}
        )
    )
    g.output(g.FULLY_CONNECTED(image, normal(3, 4), None, FullyConnectedOptions={}))
    g.output(g.EMBEDDING_LOOKUP(ids, x))
    table = g.constant(
        integers(-127, 127, 3, 4, dtype=np.int8), **quantized(np.int8, [0.1, 0.2, 0.3])
    )
    g.output(g.EMBEDDING_LOOKUP(ids, table))
    found = g.HASHTABLE_LOOKUP(ids, [-1, 2, 5], normal(3, 2), gives=[F32, np.uint8])
    g.output(found, found[1])

    entries = [ids, [[0, 0], [0, 1], [2, 0]], [3, 2], [1.0, 2.0, 4.0], normal(3, 2, 2)]
    for combiner in ("SUM", "MEAN", "SQRTN"):
        g.output(
            g.EMBEDDING_LOOKUP_SPARSE(*entries, EmbeddingLookupSparseOptions={"combiner": combiner})
        )
    g.output(g.RELU_0_TO_1(x), g.BROADCAST_TO(x, [2, 4, 8]))
    g.output(g.LOGICAL_NOT(g.feed([True, False]), gives=[bool]))
    pixels = g.feed(integers(0, 256, 1, 2, 3, 1, dtype=np.uint8))
    g.output(g.RESIZE_BILINEAR(pixels, [4, 6], gives=[np.uint8], ResizeBilinearOptions={}))

    options = {"window_size": 24, "stride": 8, "magnitude_squared": True}
    power = g.AudioSpectrogram(g.feed(normal(48, 2)), custom=flatc(options, "--flexbuffers"))
    options = {"lower_frequency_limit": 20.0, "upper_frequency_limit": 4000.0}
    options |= {"filterbank_channel_count": 6, "dct_coefficient_count": 4}
    g.output(power, g.Mfcc(power, [8000], custom=flatc(options, "--flexbuffers")))

    # Blocks of 2 by 2, of which the rows are compressed.
    segments, indices = {"values": [0, 2, 3]}, {"values": [0, 3, 1]}
    compressed = {"format": "SPARSE_CSR", "array_segments_type": "Uint8Vector"}
    compressed |= {"array_segments": segments, "array_indices_type": "Int32Vector"}
    levels = [{"dense_size": 2}, compressed | {"array_indices": indices}, *[{"dense_size": 2}] * 2]
    sparsity = {"traversal_order": [0, 1, 2, 3], "block_map": [0, 1], "dim_metadata": levels}
    dense = g.DENSIFY(g.constant(normal(12), shape=[4, 8], sparsity=sparsity))
    g.output(g.ADD(x, dense, AddOptions={"fused_activation_function": "RELU_N1_TO_1"}))
    nibbles = g.constant(
        integers(0, 256, 16, dtype=np.uint8),
        **quantized(np.int8, 0.5) | {"type": "INT4", "shape": [4, 8]},
    )
    g.output(g.MUL(x, g.DEQUANTIZE(nibbles), MulOptions={}))


def rare_int8(g: TfliteGraph) -> None:
    """The quantised forms that the converter's layers lack."""

    def table(dtype: Any, scale: float, *shape: int, limit: int = 127) -> Tensor:
        return g.constant(integers(-limit, limit, *shape, dtype=dtype), **quantized(dtype, scale))

    x = g.feed(integers(-128, 128, 2, 8, dtype=np.int8), **quantized(np.int8, 0.02, -3))
    filters = [table(np.int8, 0.004, 6, 8), table(np.int16, 1e-4, 6, 4, limit=9000)]
    state = g.state(2, 24, **quantized(np.int16, 4e-4))
    options = {"rank": 2, "fused_activation_function": "RELU"}
    gives = [quantized(np.int8, 0.02, -128)]
    bias = table(np.int32, 4e-8, 3, limit=1 << 24)
    g.output(g.SVDF(x, *filters, bias, state, gives=gives, SVDFOptions=options))
    unsigned = g.QUANTIZE(x, gives=[quantized(np.uint8, 0.03, 120)])
    g.output(g.MUL(unsigned, unsigned, gives=[quantized(np.uint8, 0.04, 5)], MulOptions={}))
    g.output(g.L2_NORMALIZATION(x, gives=[quantized(np.int8, 1 / 128)], L2NormOptions={}))
    g.output(g.HARD_SWISH(x, gives=[quantized(np.int8, 0.02, -100)]))
    g.output(g.PAD(x, [[1, 0], [0, 1]], gives=[quantized(np.int8, 0.02, -3)]))


def hybrid(g: TfliteGraph, size: int = 8) -> None:
    """Quantised weights with activations that are floats (dynamic range)."""

    def weights(*shape: int, axis: int | None = None) -> Tensor:
        scale = np.abs(normal(*[] if axis is None else [shape[axis]])) + 0.5
        fields = quantized(np.int8, scale / 100 / np.sqrt(shape[-1]), axis=axis or 0)
        return g.constant(integers(-127, 128, *shape, dtype=np.int8), **fields)

    def gates(first: int, depth: int) -> list[Tensor | None]:
        return [weights(size, depth) if gate >= first else None for gate in range(4)]

    def rnn() -> list[Any]:
        return [weights(size, size), weights(size, size), normal(size), g.state(BATCH, size)]

    rows, steps = g.feed(normal(BATCH, size) + 0.5), g.feed(normal(BATCH, STEPS, size) + 0.5)
    images, bias = g.feed(normal(BATCH, 4, 5, size) + 0.5), normal(size)
    for is_asymmetric in (False, True):
        form = {"asymmetric_quantize_inputs": is_asymmetric}
        tanh = form | {"fused_activation_function": "TANH"}
        g.output(g.FULLY_CONNECTED(steps, weights(size, size), bias, FullyConnectedOptions=form))
        g.output(g.BATCH_MATMUL(steps, weights(size, 3), BatchMatMulOptions=form))
        g.output(g.BATCH_MATMUL(steps, weights(STEPS, 3), BatchMatMulOptions=form | {"adj_x": True}))
        g.output(g.UNIDIRECTIONAL_SEQUENCE_RNN(steps, *rnn(), SequenceRNNOptions=tanh))
        g.output(g.RNN(rows, *rnn(), RNNOptions=tanh))
        filters = [weights(6, size), weights(6, 4), normal(3), g.state(BATCH, 24)]
        g.output(g.SVDF(rows, *filters, SVDFOptions=tanh | {"rank": 2}))
        for first, outputs in (0, size), (1, PROJECTED):
            lstm = [*gates(first, size), *gates(first, outputs), *[None] * (3 + first)]
            lstm += [*normal(4 - first, size), weights(outputs, size) if first else None, None]
            lstm += [g.state(BATCH, outputs), g.state(BATCH, size)]
            g.output(
                g.UNIDIRECTIONAL_SEQUENCE_LSTM(steps, *lstm, UnidirectionalSequenceLSTMOptions=tanh)
            )
    window = {"stride_w": 1, "stride_h": 2}
    for axis in (None, 0):
        g.output(g.CONV_2D(images, weights(size, 3, 3, size, axis=axis), bias, Conv2DOptions=window))
    taps, shape = weights(size, 2, 2, size, axis=0), [BATCH, 8, 5, size]
    g.output(g.TRANSPOSE_CONV(shape, taps, images, TransposeConvOptions=window))
    taps = weights(1, 3, 3, size, axis=3)
    g.output(g.DEPTHWISE_CONV_2D(images, taps, bias, DepthwiseConv2DOptions=window))


def mediapipe(g: TfliteGraph) -> None:
    """XNNPACK takes the shapes of these ops from the file."""
    x, same, valid = g.feed(normal(1, 4, 6, 3)), 1, 2
    custom = struct.pack("3i", same, 2, 2)
    gives = [typed(F32, 1, 8, 12, 2)]
    g.output(
        g.Convolution2DTransposeBias(x, normal(2, 2, 2, 3), normal(2), custom=custom, gives=gives)
    )
    custom = struct.pack("10i", valid, 2, 2, 2, 2, *[0] * 5)
    pooled = g.MaxPoolingWithArgmax2D(x, custom=custom, gives=[typed(F32, 1, 2, 3, 3)] * 2)
    g.output(g.MaxUnpooling2D(pooled, pooled[1], custom=custom, gives=[typed(F32, 1, 4, 6, 3)]))


def record(model: Path) -> None:
    kernels = OTHER_KERNELS.get(model.stem, OpResolverType.BUILTIN_REF)
    interpreter = Interpreter(str(model), experimental_op_resolver_type=kernels, num_threads=1)
    if interpreter.get_signature_list():
        runner = interpreter.get_signature_runner()
        inputs, outputs = runner.get_input_details(), runner.get_output_details()
        del runner
    else:
        inputs = {detail["name"]: detail for detail in interpreter.get_input_details()}
        outputs = {detail["name"]: detail for detail in interpreter.get_output_details()}
    with np.load(model.with_suffix(".npz")) as given:
        arrays = {f"in:{key}": given[f"in:{key}"] for key in inputs}
    for key, detail in inputs.items():
        x, (scale, zero) = arrays[f"in:{key}"], detail["quantization"]
        if x.dtype != detail["dtype"]:
            limits = np.iinfo(detail["dtype"])
            levels = np.clip(np.round(x / scale) + zero, limits.min, limits.max)
            arrays[f"in:{key}"] = levels.astype(detail["dtype"])
        interpreter.resize_tensor_input(detail["index"], x.shape)
    interpreter.allocate_tensors()
    for call in ("out", "again"):
        for key, detail in inputs.items():
            interpreter.set_tensor(detail["index"], arrays[f"in:{key}"])
        interpreter.invoke()
        for key, detail in outputs.items():
            value = interpreter.get_tensor(detail["index"])
            if call == "out" or not np.array_equal(value, arrays[f"out:{key}"]):
                arrays[f"{call}:{key}"] = value
    np.savez_compressed(model.with_suffix(".npz"), **arrays)


def main() -> None:
    for build in (recurrent, detection, stablehlo, cases, rare, rare_int8, mediapipe, hybrid):
        g = TfliteGraph()
        build(g)
        (FOLDER / f"{build.__name__}.tflite").write_bytes(g.serialize())
        np.savez(FOLDER / f"{build.__name__}.npz", **{f"in:{k}": x for k, x in g.feeds.items()})
    for model in sorted(FOLDER.glob("*.tflite")):
        print(model.name, flush=True)
        record(model)


main()
