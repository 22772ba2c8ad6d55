"""TensorFlow's own kernels, and XLA, through a session of the C API."""

import ctypes
import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bench import timing
from bench.graphs import GraphDef, name_outputs, placeholders, read_graph, v1
from bench.rivals import installed_file
from bench.workload import GRAPH, XLA_GRAPH, Array, BenchError, Workload, input_name, output_name

# The cost of an empty call is taken off, since a model compiled ahead of time would not pay it.
# A remainder below this, or below that cost, is mostly noise, and then the whole call counts.
LEAST_REMAINDER = 5e-6

# Runs the ops on the calling thread, which saves a hand-over for each of them.
NO_INTER_OP_POOL = -1


class Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(installed_file("tensorflow", "libtensorflow_cc.so*")))


def call(name: str, *arguments: object, result: Any = c_void_p) -> Any:
    function = library()[f"TF_{name}"]
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


@functools.cache
def status() -> Any:
    return call("NewStatus")


def check_status() -> None:
    if call("GetCode", status(), result=c_int):
        raise BenchError(call("Message", status(), result=c_char_p).decode())


def call_checked(name: str, *arguments: object) -> Any:
    value = call(name, *arguments, status())
    check_status()
    return value


def to_tensor(value: Array) -> Any:
    shape = (c_int64 * value.ndim)(*value.shape)
    dtype = tf.as_dtype(value.dtype).as_datatype_enum
    tensor = call("AllocateTensor", dtype, shape, value.ndim, c_size_t(value.nbytes))
    ctypes.memmove(call("TensorData", tensor), value.tobytes(), value.nbytes)
    return tensor


def to_array(tensor: c_void_p) -> Array:
    dtype = tf.as_dtype(call("TensorType", tensor, result=c_int)).as_numpy_dtype
    size = call("TensorByteSize", tensor, result=c_size_t)
    return np.frombuffer(ctypes.string_at(call("TensorData", tensor), size), dtype)


class Session:
    """A graph with the nodes input_N and output_N, and the values of its inputs."""

    def __init__(self, source: GraphDef, values: Sequence[Array], threads: int) -> None:
        self.graph = call("NewGraph")
        data = source.SerializeToString()
        buffer = call("NewBufferFromString", data, c_size_t(len(data)))
        call_checked("GraphImportGraphDef", self.graph, buffer, call("NewImportGraphDefOptions"))
        call("DeleteBuffer", buffer)
        config = v1.ConfigProto(
            intra_op_parallelism_threads=threads, inter_op_parallelism_threads=NO_INTER_OP_POOL
        ).SerializeToString()
        options = call("NewSessionOptions")
        call_checked("SetConfig", options, config, c_size_t(len(config)))
        self.handle = call_checked("NewSession", self.graph, options)
        self.inputs = (c_void_p * len(values))(*map(to_tensor, values))

    def find(self, name: str) -> Any:
        return call("GraphOperationByName", self.graph, name.encode())

    def endpoints(self, names: Sequence[str]) -> Any:
        return (Output * len(names))(*(Output(self.find(name), 0) for name in names))

    def loop(self, outputs: Any = (), targets: Sequence[str] = ()) -> timing.Repeat:
        """Calls that run `targets` and fill `outputs`, an array of tensors."""
        return timing.loop(
            "repeatTensorFlow",
            library().TF_SessionRun,
            library().TF_DeleteTensor,
            library().TF_GetCode,
            self.handle,
            self.endpoints([input_name(index) for index in range(len(self.inputs))]),
            self.inputs,
            len(self.inputs),
            self.endpoints([output_name(index) for index in range(len(outputs))]),
            outputs or None,
            len(outputs),
            (c_void_p * len(targets))(*map(self.find, targets)),
            len(targets),
            status(),
        )

    def run(self, outputs: Any = (), targets: Sequence[str] = ()) -> None:
        self.loop(outputs, targets)(1)
        check_status()


@contextmanager
def open_session(source: GraphDef, values: Sequence[Array], threads: int) -> Iterator[Session]:
    session = Session(source, values, threads)
    try:
        yield session
    finally:
        call_checked("DeleteSession", session.handle)
        call("DeleteGraph", session.graph)


def fastest_call(repeat: timing.Repeat) -> float:
    """The least of several samples, which is about the same by either clock."""
    return min(timing.samples(repeat, 0))


@functools.cache
def empty_call_seconds(threads: int, *, xla: bool) -> float:
    values = [np.zeros((), np.float32)]
    with tf.Graph().as_default() as graph:
        negate = tf.function(tf.negative, jit_compile=xla, autograph=False)
        name_outputs([negate(*placeholders(values))])
    with open_session(graph.as_graph_def(), values, threads) as session:
        return fastest_call(session.loop((c_void_p * 1)()))


@contextmanager
def load(workload: Workload, path: Path, threads: int) -> Iterator[timing.Loop]:
    if workload.trains and path.name != XLA_GRAPH:
        path = path.with_name(GRAPH)  # It has variables, which the pure graph has not.
    values = workload.inputs()[: len(workload.feeds)]
    outputs = (c_void_p * len(workload.results))()
    with open_session(read_graph(path), values, threads) as session:
        if workload.trains:
            session.run(targets=["init"])
            session.run(targets=["step"])
        session.run(outputs)
        results = [to_array(c_void_p(tensor)) for tensor in outputs]
        if workload.trains:
            # While a result shares a variable's memory, a step has to copy the variable.
            for tensor in outputs:
                call("DeleteTensor", c_void_p(tensor))
        repeat = session.loop(targets=["step"]) if workload.trains else session.loop(outputs)
        empty = empty_call_seconds(threads, xla=path.name == XLA_GRAPH)
        least = empty + max(empty, LEAST_REMAINDER)
        is_short = timing.calls_per_sample(repeat) > 1 and fastest_call(repeat) < least
        yield timing.Loop(results, repeat, 0 if is_short else empty)
