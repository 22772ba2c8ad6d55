"""OpenVINO's CPU plugin through its C API, tuned for latency, with floats kept in float32."""

import ctypes
import functools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from bench import timing
from bench.rivals import installed_file
from bench.workload import Array, BenchError, Workload

# Left to itself it computes in bfloat16 where the processor can, rounds the activations that meet
# narrow weights to int8, and pins its own threads.
PROPERTIES = {
    "PERFORMANCE_HINT": "LATENCY",
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0",
    "ENABLE_CPU_PINNING": "NO",
}


class Shape(ctypes.Structure):
    _fields_ = (("rank", c_int64), ("sizes", ctypes.POINTER(c_int64)))


class PartialShape(ctypes.Structure):
    _fields_ = (("least_rank", c_int64), ("most_rank", c_int64), ("sizes", c_void_p))


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(installed_file("openvino", "libs/libopenvino_c.so*")))


def call(name: str, *arguments: object) -> None:
    if library()[f"ov_{name}"](*arguments):
        library().ov_get_last_err_msg.restype = c_char_p
        # The lines before the last ones name the source files that the exception went through.
        lines = library().ov_get_last_err_msg().decode().splitlines()
        raise BenchError(" ".join(line for line in lines if not line.startswith("Exception from")))


def create(name: str, *arguments: object, kind: Any = c_void_p) -> Any:
    value = kind()
    call(name, *arguments, byref(value))
    return value


@functools.cache
def core() -> Any:
    return create("core_create")


def shape_of(value: Array) -> Shape:
    return Shape(value.ndim, (c_int64 * value.ndim)(*value.shape))


def fix_shapes(model: c_void_p, values: Sequence[Array]) -> None:
    shapes = [create("shape_to_partial_shape", shape_of(x), kind=PartialShape) for x in values]
    count = len(shapes)
    arrays = (c_size_t * count)(*range(count)), (PartialShape * count)(*shapes)
    call("model_reshape_by_port_indexes", model, *arrays, c_size_t(count))


def elements(tensor: c_void_p, dtype: np.dtype[Any]) -> Array:
    size = create("tensor_get_byte_size", tensor, kind=c_size_t).value
    data = (ctypes.c_char * size).from_address(create("tensor_data", tensor).value or 0)
    return np.frombuffer(data, dtype)


@contextmanager
def load(workload: Workload, path: Path, threads: int) -> Iterator[timing.Loop]:
    values = workload.inputs()
    properties = PROPERTIES | {"INFERENCE_NUM_THREADS": str(threads)}
    words = [word.encode() for pair in properties.items() for word in pair]
    with ExitStack() as cleanup:

        def own(kind: str, handle: c_void_p) -> c_void_p:
            cleanup.callback(library()[f"ov_{kind}_free"], handle)
            return handle

        def argument(side: str, index: int) -> c_void_p:
            getter = f"infer_request_get_{side}_tensor_by_index"
            return own("tensor", create(getter, request, c_size_t(index)))

        model = own("model", create("core_read_model", core(), bytes(path), None))
        if not workload.size_flags:
            fix_shapes(model, values)
        compiled, count = c_void_p(), c_size_t(len(words))
        call("core_compile_model", core(), model, b"CPU", count, byref(compiled), *words)
        own("compiled_model", compiled)
        request = own("infer_request", create("compiled_model_create_infer_request", compiled))
        for index, value in enumerate(values):
            tensor = argument("input", index)
            call("tensor_set_shape", tensor, shape_of(value))
            elements(tensor, value.dtype)[:] = value.ravel()
        call("infer_request_infer", request)
        results = [
            elements(argument("output", index), value.dtype).copy()
            for index, value in enumerate(workload.expected())
        ]
        infer = library().ov_infer_request_infer
        yield timing.Loop(results, timing.loop("repeatInvoke", infer, request))
