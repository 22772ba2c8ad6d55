"""LiteRT's interpreter with XNNPACK, set up from Python and called from C."""

import ctypes
import functools
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from bench import timing
from bench.rivals import installed_file
from bench.workload import Array, Workload

INVOKE = "_ZN6tflite4impl11Interpreter6InvokeEv"
EXPORTED = "Wrapped_PyInit__pywrap_litert_interpreter_wrapper"


@functools.cache
def invoke_address() -> ctypes.c_void_p:
    """Interpreter::Invoke, which is all that the C API's TfLiteInterpreterInvoke calls.

    The wheel exports neither, but its symbol table says how far the first is from an exported one.
    """
    path = installed_file("ai_edge_litert", "libpywrap_litert_common.so")
    table = subprocess.check_output(["nm", "--defined-only", path], text=True)
    offsets = {words[-1]: int(words[0], 16) for words in map(str.split, table.splitlines())}
    anchor = ctypes.cast(ctypes.CDLL(str(path))[EXPORTED], ctypes.c_void_p).value or 0
    return ctypes.c_void_p(anchor - offsets[EXPORTED] + offsets[INVOKE])


def invoke(interpreter: Interpreter, values: Sequence[Array]) -> list[Array]:
    tensors = interpreter.get_input_details()
    for tensor, value in zip(tensors, values, strict=True):
        if value.size != tensor["shape"].prod():
            interpreter.resize_tensor_input(tensor["index"], value.shape)
    interpreter.allocate_tensors()
    for tensor, value in zip(interpreter.get_input_details(), values, strict=True):
        interpreter.set_tensor(tensor["index"], value.reshape(tensor["shape"]))
    interpreter.invoke()
    return [interpreter.get_tensor(tensor["index"]) for tensor in interpreter.get_output_details()]


@contextmanager
def load(workload: Workload, path: Path, threads: int) -> Iterator[timing.Loop]:
    interpreter = Interpreter(
        str(path), num_threads=threads, experimental_default_delegate_latest_features=True
    )
    results = invoke(interpreter, workload.inputs())
    handle = ctypes.c_void_p(interpreter._native_handle())
    yield timing.Loop(results, timing.loop("repeatInvoke", invoke_address(), handle))
