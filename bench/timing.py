"""Times the loops of native.c."""

import ctypes
import functools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.workload import Array, BenchError

# Makes that many calls, and returns how many failed.
Repeat = Callable[[int], int]

# Long enough that the one Python call in a sample is less than a thousandth of it.
SAMPLE_SECONDS = 0.005
MIN_SAMPLES = 5
PEAK_SECONDS = 0.5
CACHE_LINE = 64


@functools.cache
def native() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as scratch:
        library = f"{scratch}/native.so"
        flags = ["-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC"]
        source = Path(__file__).with_name("native.c")
        subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", library], check=True)
        return ctypes.CDLL(library)


def loop(name: str, *arguments: object) -> Repeat:
    """The loop `name` of native.c, with all of its arguments but the first."""
    function = native()[name]
    function.restype = ctypes.c_long
    return lambda calls: int(function(ctypes.c_long(calls), *arguments))


def aligned(value: Array) -> Array:
    """A row-major copy that starts on a cache line."""
    raw = np.empty(value.nbytes + CACHE_LINE, np.uint8)
    copy: Array = np.ndarray(value.shape, value.dtype, raw.data, -raw.ctypes.data % CACHE_LINE)
    copy[...] = value
    return copy


def elapsed(repeat: Repeat, calls: int) -> float:
    start = time.perf_counter()
    failures = repeat(calls)
    seconds = time.perf_counter() - start
    if failures:
        raise BenchError("a call failed")
    return seconds


def samples(repeat: Repeat, seconds: float) -> list[float]:
    """Times of one warm call, taken over about `seconds`."""
    calls = 1
    elapsed(repeat, calls)
    while elapsed(repeat, calls) < SAMPLE_SECONDS:
        calls *= 2
    times: list[float] = []
    while len(times) < MIN_SAMPLES or sum(times) * calls < seconds:
        times.append(elapsed(repeat, calls) / calls)
    return times


def median_seconds(repeat: Repeat, seconds: float) -> float:
    return statistics.median(samples(repeat, seconds))


def median_call_seconds(call: Callable[[], object], seconds: float) -> float:
    """For a call that waits for a device, beside which Python's microsecond or two is little."""

    def repeat(calls: int) -> int:
        for _ in range(calls):
            call()
        return 0

    return median_seconds(repeat, seconds)


def peak_flops() -> float:
    """The float32 operations a second that one core can do."""
    return int(native().flopsPerRound()) / min(samples(loop("repeatMultiplyAdds"), PEAK_SECONDS))
