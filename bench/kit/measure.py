"""Checks and times the kit's benchmarks, with their arguments on the device."""

import importlib
import json
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bench import operations
from bench.device import Buffer, Device, open_device
from bench.kit.launches import KernelTime, install_hook, profile
from bench.kit.library import Model
from bench.report import INGOT
from bench.timing import median_call_seconds
from bench.workload import Array, BenchError, Workload, check_result

OPERATION_FILE = "operation.json"
# Their modules in bench.rivals.
RIVALS = {"CLBlast": "clblast", "cuBLAS or cuDNN": "cuda"}


@dataclass
class Measurement:
    """Each runtime that was tried has either `seconds` or a failure."""

    name: str
    flops: int = 0
    seconds: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    kernels: list[KernelTime] = field(default_factory=list)


def describe_device(device: str) -> str:
    return str(open_device(device))


def build_program(device: str, folder: Path) -> None:
    """Leaves a library's program in the cache."""
    install_hook()
    Model(folder, open_device(device).queue).close()


def time_library(
    device: Device,
    folder: Path,
    feeds: Mapping[str, Array],
    check: Callable[[dict[str, Array]], None],
    seconds: float,
) -> Measurement:
    """Times `step` if there is one, and otherwise `run`."""
    install_hook()
    with (
        closing(Model(folder, device.queue)) as model,
        closing(Model(folder, device.profiling_queue)) as profiled,
    ):
        check(model.run(feeds))
        profiled.run(feeds)
        name = "step" if "step" in model.functions else "run"
        function = model.functions[name]
        arrays = *function.inputs(feeds), *function.outputs().values()
        buffers = [Buffer(device, array) for array in arrays]
        return Measurement(
            folder.name,
            seconds={INGOT: median_call_seconds(model.bind(name, buffers), seconds)},
            kernels=profile(profiled.bind(name, buffers)),
        )


def measure_network(device: str, folder: Path, seconds: float) -> Measurement:
    workload = Workload.load(folder)
    feeds = dict(zip(workload.feeds, workload.inputs(), strict=False))

    def check(results: dict[str, Array]) -> None:
        workload.check([results[name] for name in workload.results])

    measurement = time_library(open_device(device), folder, feeds, check, seconds)
    measurement.flops = workload.flops
    return measurement


def measure_operation(device: str, folder: Path, seconds: float) -> Measurement:
    fields = json.loads((folder / OPERATION_FILE).read_text())
    operation = getattr(operations, fields.pop("kind"))(**fields)
    operands = operations.draw_operands(operation)
    expected = operation.compute(*(operand.astype(np.float64) for operand in operands))

    def check(results: dict[str, Array]) -> None:
        check_result("the result", results[operations.RESULT], expected)

    feeds = dict(zip(operations.FEEDS, operands, strict=True))
    measurement = time_library(open_device(device), folder, feeds, check, seconds)
    measurement.flops = operations.flops(operation)
    for rival, module in RIVALS.items():
        try:
            time_operation = importlib.import_module(f"bench.rivals.{module}").time_operation
            time, result = time_operation(device, operation, *operands, seconds)
            check_result("the result", result, expected)
            measurement.seconds[rival] = time
        except (BenchError, ImportError, OSError, RuntimeError) as error:
            measurement.failures[rival] = str(error)
    return measurement


def measure(device: str, folder: Path, seconds: float) -> Measurement:
    is_operation = (folder / OPERATION_FILE).exists()
    return (measure_operation if is_operation else measure_network)(device, folder, seconds)
