"""Reads as many bytes as a workload moves, and takes turns like a runtime.

On a shared machine the bandwidth can halve within a second, so it says something about a runtime
only if both are measured together, and in the same way.
"""

import ctypes
import mmap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bench import timing
from bench.workload import Workload


def bytes_read(workload: Workload, threads: int) -> int:
    """The loop would skip what is less than a few vectors."""
    return max(workload.bytes_moved(), threads * mmap.PAGESIZE)


@contextmanager
def load(workload: Workload, _path: Path, threads: int) -> Iterator[timing.Loop]:
    """Each thread reads its own part, from the cache that holds it."""
    size, rounds = bytes_read(workload, threads) // threads, workload.tokens or 1
    parts = [timing.aligned(np.ones(size, np.uint8)) for _ in range(threads)]
    reads = [timing.loop("repeatReads", part.ctypes, ctypes.c_size_t(size)) for part in parts]
    with ThreadPoolExecutor(threads) as pool:

        def repeat(calls: int) -> int:
            return sum(pool.map(lambda read: read(calls * rounds), reads))

        yield timing.Loop([], repeat)
