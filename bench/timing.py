"""Times the loops of native.c, in short turns."""

import ctypes
import functools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from bench.workload import Array, BenchError

# Makes that many calls, and returns how many failed.
Repeat = Callable[[int], int]

CLOCKS: dict[str, Callable[[], float]] = {"wall": time.perf_counter, "cpu": time.process_time}

# Long enough that the one Python call in a sample is about a thousandth of it.
SAMPLE_SECONDS = 0.002
# Long enough to win back the caches from the last runtime, and too short for the machine to drift.
TURN_SECONDS = 0.02
# A call this long loses next to nothing to cold caches, so it needs no other before it.
LONG_CALL_SECONDS = 0.05
MIN_SAMPLES = 5
PEAK_SECONDS = 0.2
CACHE_LINE = 64


@functools.cache
def native(name: str = "native.c", *flags: str) -> ctypes.CDLL:
    """A C file of this folder, compiled for this processor."""
    with tempfile.TemporaryDirectory() as scratch:
        library, source = f"{scratch}/native.so", Path(__file__).parent / name
        common = ["-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-o", library]
        subprocess.run([os.environ.get("CC", "cc"), *common, source, *flags], check=True)
        return ctypes.CDLL(library)


def loop(name: str, *arguments: object, library: ctypes.CDLL | None = None) -> Repeat:
    """The loop `name` of native.c or `library`, with all of its arguments but the first."""
    function = (library or native())[name]
    function.restype = ctypes.c_long
    return lambda calls: int(function(ctypes.c_long(calls), *arguments))


def aligned(value: Array) -> Array:
    """A row-major copy that starts on a cache line."""
    raw = np.empty(value.nbytes + CACHE_LINE, np.uint8)
    copy: Array = np.ndarray(value.shape, value.dtype, raw.data, -raw.ctypes.data % CACHE_LINE)
    copy[...] = value
    return copy


def elapsed(repeat: Repeat, calls: int, clock: str = "wall") -> float:
    start = CLOCKS[clock]()
    failures = repeat(calls)
    seconds = CLOCKS[clock]() - start
    if failures:
        raise BenchError("a call failed")
    return seconds


def calls_per_sample(repeat: Repeat, clock: str = "wall") -> int:
    calls = 1
    while elapsed(repeat, calls, clock) < SAMPLE_SECONDS:
        calls *= 2
    return calls


def samples(repeat: Repeat, seconds: float, clock: str = "wall") -> list[float]:
    """Times of one warm call, taken over about `seconds`."""
    repeat(1)
    calls = calls_per_sample(repeat, clock)
    times: list[float] = []
    while len(times) < MIN_SAMPLES or sum(times) * calls < seconds:
        times.append(elapsed(repeat, calls, clock) / calls)
    return times


class Instance(Protocol):
    """A model that a runtime has loaded, and has called once."""

    @property
    def results(self) -> Sequence[Array]:
        """Those of the first call."""

    def turn(self, clock: str) -> float:
        """The seconds of one warm call, over about `TURN_SECONDS`."""


@dataclass
class Loop:
    """An instance that a loop in C calls. `overhead` is the part of a call that does not count."""

    results: Sequence[Array]
    repeat: Repeat
    overhead: float = 0
    calls: int = 0

    def turn(self, clock: str) -> float:
        self.calls = self.calls or calls_per_sample(self.repeat, clock)
        times = [elapsed(self.repeat, self.calls, clock)]
        while times[0] < LONG_CALL_SECONDS and (len(times) < 2 or sum(times) < TURN_SECONDS):
            times.append(elapsed(self.repeat, self.calls, clock))
        return statistics.median(times[1:] or times) / self.calls - self.overhead


def median_seconds(repeat: Repeat, seconds: float, clock: str = "wall") -> float:
    return statistics.median(samples(repeat, seconds, clock))


def median_call_seconds(call: Callable[[], object], seconds: float) -> float:
    """For a call that waits for a device, beside which Python's microsecond or two is little."""

    def repeat(calls: int) -> int:
        for _ in range(calls):
            call()
        return 0

    return median_seconds(repeat, seconds)


def peak_flops(clock: str) -> float:
    """The float32 operations a second that one core can do."""
    fastest = min(samples(loop("repeatMultiplyAdds"), PEAK_SECONDS, clock))
    return int(native().flopsPerRound()) / fastest
