"""llama.cpp, from the installation that INGOT_BENCH_LLAMA names."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bench import timing
from bench.suites import LANGUAGE_CAPACITY
from bench.workload import BenchError, Workload

PREFIX = "INGOT_BENCH_LLAMA"


def library() -> ctypes.CDLL:
    prefix = Path(os.environ.get(PREFIX, "/usr/local")).resolve()
    if not (prefix / "include/llama.h").exists():
        raise BenchError(f"there is no {prefix}/include/llama.h; set {PREFIX}")
    folders = (
        f"-I{prefix}/include",
        f"-L{prefix}/lib",
        f"-Wl,--disable-new-dtags,-rpath,{prefix}/lib",
    )
    return timing.native("rivals/llama.c", *folders, "-lllama", "-lggml")


def check_build(llama: ctypes.CDLL) -> None:
    """Some packages, such as conda-forge's, are built without AVX, and would be no fair rival."""
    llama.llama_print_system_info.restype = ctypes.c_char_p
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    if has_avx2 and b"AVX2 = 1" not in llama.llama_print_system_info():
        raise BenchError(f"this llama.cpp does not use AVX2; build it here, and set {PREFIX}")


@contextmanager
def load(workload: Workload, path: Path, threads: int, *options: str) -> Iterator[timing.Loop]:
    llama, tokens = library(), workload.inputs()[0].astype(np.int32)
    llama.openModel.restype = ctypes.c_void_p
    llama.llama_get_logits_ith.restype = ctypes.POINTER(ctypes.c_float)
    opened = llama.openModel(bytes(path), threads, LANGUAGE_CAPACITY, "flash" in options)
    if not opened:
        raise BenchError(f"cannot load {path}")
    context = ctypes.c_void_p(opened)
    try:
        check_build(llama)
        repeat = timing.loop("repeatTokens", context, tokens.ctypes, tokens.size, library=llama)
        timing.elapsed(repeat, 1)
        logits = llama.llama_get_logits_ith(context, -1)
        shape = workload.expected()[0].shape
        yield timing.Loop([np.ctypeslib.as_array(logits, shape).copy()], repeat)
    finally:
        llama.closeModel(context)
