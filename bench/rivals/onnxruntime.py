"""ONNX Runtime's CPU provider through its C API, with all optimisations and no copies."""

import ctypes
import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from onnx.helper import np_dtype_to_tensor_dtype

from bench import timing
from bench.rivals import installed_file
from bench.workload import Array, BenchError, Workload

API_VERSION = 5
LOG_ERRORS = 3
OPTIMIZE_ALL = 99


class Slot(IntEnum):
    """Positions in the OrtApi table of functions, which only ever grows at its end."""

    GetErrorMessage = 2
    CreateEnv = 3
    CreateSession = 7
    Run = 9
    CreateSessionOptions = 10
    SetSessionGraphOptimizationLevel = 23
    SetIntraOpNumThreads = 24
    SessionGetInputName = 36
    SessionGetOutputName = 37
    CreateTensorWithDataAsOrtValue = 49
    CreateCpuMemoryInfo = 69
    GetAllocatorWithDefaultOptions = 78
    ReleaseSession = 95
    AddSessionConfigEntry = 130


@functools.cache
def table() -> Any:
    library = ctypes.CDLL(str(installed_file("onnxruntime", "capi/libonnxruntime.so*")))
    library.OrtGetApiBase.restype = ctypes.POINTER(c_void_p)
    get_api = ctypes.CFUNCTYPE(ctypes.POINTER(c_void_p), ctypes.c_uint32)
    return get_api(library.OrtGetApiBase()[0])(API_VERSION)


def function(slot: Slot, result: Any) -> Any:
    return ctypes.CFUNCTYPE(result)(table()[slot])


def call(slot: Slot, *arguments: object) -> None:
    if status := function(slot, c_void_p)(*arguments):
        raise BenchError(function(Slot.GetErrorMessage, c_char_p)(c_void_p(status)).decode())


def create(slot: Slot, *arguments: object) -> c_void_p:
    handle = c_void_p()
    call(slot, *arguments, byref(handle))
    return handle


@functools.cache
def environment() -> c_void_p:
    return create(Slot.CreateEnv, LOG_ERRORS, b"bench")


def wrap(arrays: Sequence[Array]) -> Any:
    """Tensors that share the memory of `arrays`."""
    memory = create(Slot.CreateCpuMemoryInfo, 0, 0)
    tensors = [
        create(
            Slot.CreateTensorWithDataAsOrtValue,
            memory,
            c_void_p(array.ctypes.data),
            c_size_t(array.nbytes),
            (c_int64 * array.ndim)(*array.shape),
            c_size_t(array.ndim),
            np_dtype_to_tensor_dtype(array.dtype),
        )
        for array in arrays
    ]
    return (c_void_p * len(tensors))(*tensors)


def tensor_names(slot: Slot, session: c_void_p, count: int) -> Any:
    allocator = create(Slot.GetAllocatorWithDefaultOptions)
    return (c_void_p * count)(
        *(create(slot, session, c_size_t(index), allocator) for index in range(count))
    )


@contextmanager
def load(workload: Workload, path: Path, threads: int, *switches: str) -> Iterator[timing.Loop]:
    """`switches` are the keys of the session's settings to turn on."""
    inputs = [timing.aligned(value) for value in workload.inputs()]
    outputs = [timing.aligned(np.zeros_like(value)) for value in workload.expected()]
    options = create(Slot.CreateSessionOptions)
    call(Slot.SetSessionGraphOptimizationLevel, options, OPTIMIZE_ALL)
    call(Slot.SetIntraOpNumThreads, options, threads)
    for switch in switches:
        call(Slot.AddSessionConfigEntry, options, switch.encode(), b"1")
    session = create(Slot.CreateSession, environment(), bytes(path), options)
    try:
        feeds = tensor_names(Slot.SessionGetInputName, session, len(inputs)), wrap(inputs)
        names = tensor_names(Slot.SessionGetOutputName, session, len(outputs))
        counts, tensors = (c_size_t(len(inputs)), c_size_t(len(outputs))), wrap(outputs)
        call(Slot.Run, session, None, *feeds, counts[0], names, counts[1], tensors)
        arguments = session, *feeds, counts[0], names, tensors, counts[1]
        run = c_void_p(table()[Slot.Run])
        yield timing.Loop(outputs, timing.loop("repeatOnnxRuntime", run, *arguments))
    finally:
        function(Slot.ReleaseSession, None)(session)
