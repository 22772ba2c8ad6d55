"""Compiles a workload with ingot, and calls the library through its public C interface."""

import ctypes
import json
import math
import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench import timing
from bench.kit.library import DTYPES, FILE, NAME, Interface, Options
from bench.worker import run_program
from bench.workload import Array, BenchError, Workload

WEIGHTS_SYMBOL = "ingot.weights"


def selection(workload: Workload) -> list[str]:
    """The model and the flags that say what to compile."""
    words = [str(workload.folder / workload.model), *workload.flags]
    if workload.size_flags:
        return [*words, *workload.size_flags]
    for index, name in enumerate(workload.feeds):
        words += ["--input", f"{name}={workload.input_path(index)}"]
    return words


def measure(workload: Workload, program: str, flags: list[str], threads: int) -> float:
    """Checks and times through the command line, which can also open an OpenCL device."""
    words = [*selection(workload), *flags, "--threads", str(threads)]
    with tempfile.TemporaryDirectory() as scratch:
        output = f"{scratch}/results.npz"
        steps = ["--steps", "1"] if workload.trains else []
        run_program([program, "run", *words, *steps, "-o", output])
        with np.load(output) as results:
            workload.check([results[name] for name in workload.results])
    return float(json.loads(run_program([program, "bench", *words, "--json"]))["median_seconds"])


@dataclass
class Library:
    path: Path
    compile_seconds: float
    weight_bytes: int


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_library(command: Sequence[str], folder: Path, clock: str) -> Library:
    now = children_seconds if clock == "cpu" else time.perf_counter
    start = now()
    run_program([*command, "--emit", "shared", "--name", NAME, "-o", str(folder)])
    seconds = now() - start
    symbols = map(str.split, run_program(["nm", "--print-size", str(folder / FILE)]).splitlines())
    sizes = [int(words[1], 16) for words in symbols if words[-1].startswith(WEIGHTS_SYMBOL)]
    return Library(folder / FILE, seconds, sum(sizes))


class Size(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("lowest", c_int64), ("highest", c_int64))


class Shape(ctypes.Structure):
    _fields_ = (("formulas", POINTER(c_char_p)), ("is_bound", c_int32))


class Sizes(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("sizes", POINTER(Size)), ("arguments", POINTER(Shape)))


class Model:
    """An instance of a library."""

    def __init__(self, path: Path, threads: int) -> None:
        self.library, self.handle = ctypes.CDLL(str(path)), c_void_p()
        interface = self.symbol("interface", POINTER(Interface))().contents
        self.functions = interface.functions[: interface.function_count]
        options = Options(size=ctypes.sizeof(Options), threads=threads)
        self.check(self.symbol("create")(byref(options), byref(self.handle)))

    def symbol(self, name: str, result: Any = ctypes.c_int) -> Any:
        function = self.library[f"{NAME}_{name}"]
        function.restype = result
        return function

    def check(self, status: int) -> None:
        if status:
            raise BenchError(self.symbol("last_error", c_char_p)(self.handle).decode())


class Call:
    """One of a model's functions, with its inputs and room for its results."""

    def __init__(self, model: Model, index: int, feeds: dict[str, Array]) -> None:
        function = model.functions[index]
        self.model, self.index, self.input_count = model, c_size_t(index), function.input_count
        self.tensors = function.arguments[: function.input_count + function.output_count]
        self.arrays = [timing.aligned(value) for value in function.inputs(feeds)]
        described = model.symbol("sizes", POINTER(Sizes))(self.index).contents
        self.shapes = described.arguments
        given = {
            shape.formulas[axis]: size
            for array, shape in zip(self.arrays, self.shapes, strict=False)
            if shape.formulas
            for axis, size in enumerate(array.shape)
        }
        names = [size.name for size in described.sizes[: described.count]]
        self.sizes = (c_int64 * len(names))(*(given[name] for name in names))
        self.arrays += map(self.room, range(self.input_count, len(self.tensors)))
        self.pointers = (c_void_p * len(self.arrays))(*(array.ctypes.data for array in self.arrays))

    def room(self, argument: int) -> Array:
        count, where = c_size_t(), (self.index, c_size_t(argument), c_int64(1), self.sizes)
        self.model.check(self.model.symbol("argument_shape")(*where, None, byref(count)))
        return timing.aligned(np.zeros(count.value, DTYPES[self.tensors[argument].type]))

    def loop(self, name: str = "repeatIngot", *more: object) -> timing.Repeat:
        function = self.model.symbol("call_sized"), self.model.handle, self.index
        return timing.loop(name, *function, self.sizes, self.pointers, *more)

    def results(self) -> dict[str, Array]:
        results: dict[str, Array] = {}
        for index in range(self.input_count, len(self.tensors)):
            # A result whose shape depends on data is followed by that shape.
            count = math.prod(self.arrays[index + 1]) if self.shapes[index].is_bound else None
            results.setdefault(self.tensors[index].name.decode(), self.arrays[index][:count].copy())
        return results


@contextmanager
def load(workload: Workload, path: Path, threads: int) -> Iterator[timing.Loop]:
    """Calls what `ingot run` calls, and times the training step if there is one."""
    model, values = Model(path, threads), workload.inputs()
    try:
        # Where a call has steps, the first one shows their shape.
        feeds = [value[0] for value in values] if workload.tokens else values
        calls = {
            function.name.decode(): Call(model, i, dict(zip(workload.feeds, feeds, strict=False)))
            for i, function in enumerate(model.functions)
        }
        loops = {name: calls[name].loop() for name in ("init", "step", "run") if name in calls}
        if workload.tokens:
            tokens = model.symbol("reset"), values[0].ctypes, workload.tokens
            loops["run"] = calls["run"].loop("repeatIngotTokens", *tokens)
        for repeat in loops.values():
            model.check(repeat(1))
        results = calls["run"].results()
        timed = loops["step" if workload.trains else "run"]
        yield timing.Loop([results[name] for name in workload.results], timed)
    finally:
        model.symbol("destroy")(model.handle)
