"""Calls a compiled model through its public C interface, whose structs runtime/ingot.h has."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from bench.device import Buffer
from bench.workload import Array, BenchError

NAME = "model"
FILE = f"lib{NAME}.so"
# NumPy's codes, in the order of `ingot_type`.
DTYPES = "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("threads", c_size_t),
        ("parallel_for", c_void_p),
        ("pool", c_void_p),
        ("memory", c_void_p),
        ("memory_size", c_size_t),
        ("seed", c_uint64),
        ("opencl_device", c_void_p),
        ("opencl_queue", c_void_p),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("bytes", c_size_t),
    )

    def zeros(self) -> Array:
        return np.zeros(self.shape[: self.rank], DTYPES[self.type])


class Function(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("arguments", POINTER(Tensor)),
    )

    def inputs(self, feeds: Mapping[str, Array]) -> list[Array]:
        names = (tensor.name.decode() for tensor in self.arguments[: self.input_count])
        return [np.asarray(feeds[name], order="C") for name in names]

    def outputs(self) -> dict[str, Array]:
        tensors = self.arguments[self.input_count : self.input_count + self.output_count]
        return {tensor.name.decode(): tensor.zeros() for tensor in tensors}


class Interface(ctypes.Structure):
    _fields_ = (("function_count", c_size_t), ("functions", POINTER(Function)))


class ModelError(BenchError):
    """A function of the library returned an error."""


class Model:
    """An instance of the library in `folder`, all of whose shapes are fixed."""

    def __init__(self, folder: Path, queue: c_void_p) -> None:
        self.library, self.instance = ctypes.CDLL(str(folder / FILE)), c_void_p()
        describe = self.library[f"{NAME}_interface"]
        describe.restype = POINTER(Interface)
        interface = describe().contents
        self.functions: dict[str, Function] = {
            each.name.decode(): each for each in interface.functions[: interface.function_count]
        }
        options = Options(size=ctypes.sizeof(Options), opencl_queue=queue)
        self.check(self.library[f"{NAME}_create"](byref(options), byref(self.instance)))

    def close(self) -> None:
        self.library[f"{NAME}_destroy"](self.instance)

    def check(self, status: int) -> None:
        if status:
            last_error = self.library[f"{NAME}_last_error"]
            last_error.restype = c_char_p
            raise ModelError(last_error(self.instance).decode(errors="replace"))

    def call(self, name: str, feeds: Mapping[str, Array]) -> dict[str, Array]:
        function = self.functions[name]
        inputs, outputs = function.inputs(feeds), function.outputs()
        arguments = [array.ctypes for array in (*inputs, *outputs.values())]
        self.check(self.library[f"{NAME}_{name}"](self.instance, *arguments))
        return outputs

    def run(self, feeds: Mapping[str, Array], steps: int = 1) -> dict[str, Array]:
        """What `ingot run` does."""
        results: dict[str, Array] = {}
        for name in "init", *["step"] * steps, "run":
            if name in self.functions:
                results |= self.call(name, feeds)
        return results

    def bind(self, name: str, buffers: Sequence[Buffer]) -> Callable[[], None]:
        """A call of a function on arguments that are on the device."""
        function = self.library[f"{NAME}_{name}_cl"]
        return lambda: self.check(function(self.instance, *buffers))
