"""The time of each kernel, from the events that launches.c asks for."""

import ctypes
import functools
import statistics
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

from bench.device import call, text

HOOK = "liblaunches.so"
KERNEL_NAME, COMMAND_START, COMMAND_END = 0x1190, 0x1282, 0x1283
CALLS = 5

Listener = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_void_p)


@dataclass
class KernelTime:
    """`launches` and `seconds` are totals for one call of the model."""

    name: str
    items: int
    launches: int
    seconds: float


@functools.cache
def install_hook() -> c_void_p:
    """Gives the hook's pointer to a listener. Only libraries that are loaded later use the hook."""
    hook = ctypes.CDLL(str(Path(__file__).with_name(HOOK)), ctypes.RTLD_GLOBAL)
    return c_void_p.in_dll(hook, "onLaunch")


def take_seconds(event: c_void_p) -> float:
    start, end = c_uint64(), c_uint64()
    for key, time in (COMMAND_START, start), (COMMAND_END, end):
        call("clGetEventProfilingInfo", event, key, c_size_t(8), byref(time), None)
    call("clReleaseEvent", event)
    return (end.value - start.value) * 1e-9


def profile(run: Callable[[], None]) -> list[KernelTime]:
    """The kernels that `run` launches and waits for on a queue with profiling, slowest first."""
    events: dict[tuple[int, int], list[list[c_void_p]]] = {}

    def record(kernel: int, items: int, event: int) -> None:
        events.setdefault((kernel, items), [[] for _ in range(CALLS)])[turn].append(c_void_p(event))

    run()
    listener, pointer = Listener(record), install_hook()
    pointer.value = ctypes.cast(listener, c_void_p).value
    try:
        for turn in range(CALLS):  # noqa: B007 (`record` reads it)
            run()
    finally:
        pointer.value = None
    kernels = [
        KernelTime(
            text("clGetKernelInfo", c_void_p(kernel), KERNEL_NAME),
            items,
            len(calls[0]),
            statistics.median(sum(map(take_seconds, launches)) for launches in calls),
        )
        for (kernel, items), calls in events.items()
    ]
    return sorted(kernels, key=lambda kernel: -kernel.seconds)
