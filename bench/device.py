"""As much of OpenCL's host API as the benchmarks need."""

import ctypes
import functools
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p

import numpy as np

from bench.workload import Array, BenchError

TYPE_GPU, TYPE_ALL = 1 << 2, 0xFFFFFFFF
DEVICE_NAME, DRIVER_VERSION = 0x102B, 0x102D
QUEUE_PROFILING = 1 << 1
COPY_HOST_MEMORY = 1 << 5
MAX_HANDLES, MAX_TEXT = 64, 1024


@functools.cache
def loader() -> ctypes.CDLL:
    return ctypes.CDLL("libOpenCL.so.1")


def call(name: str, *arguments: object) -> None:
    if code := loader()[name](*arguments):
        raise BenchError(f"{name} failed with OpenCL error {code}")


def create(name: str, *arguments: object) -> c_void_p:
    function, code = loader()[name], c_int()
    function.restype = c_void_p
    if not (handle := function(*arguments, byref(code))):
        raise BenchError(f"{name} failed with OpenCL error {code.value}")
    return c_void_p(handle)


def text(query: str, handle: c_void_p, key: int) -> str:
    answer = ctypes.create_string_buffer(MAX_TEXT)
    call(query, handle, key, c_size_t(MAX_TEXT), answer, None)
    return answer.value.decode(errors="replace")


def handles(query: str, *arguments: object) -> list[c_void_p]:
    """OpenCL reports an empty list as an error."""
    found, count = (c_void_p * MAX_HANDLES)(), c_uint()
    failed = loader()[query](*arguments, MAX_HANDLES, found, byref(count))
    return [] if failed else [c_void_p(handle) for handle in found[: count.value]]


class Device:
    """The first device with `name` in its name, GPUs before others, in a context of its own."""

    def __init__(self, name: str = "") -> None:
        matches = [
            device
            for kind in (TYPE_GPU, TYPE_ALL)
            for platform in handles("clGetPlatformIDs")
            for device in handles("clGetDeviceIDs", platform, c_uint64(kind))
            if name in text("clGetDeviceInfo", device, DEVICE_NAME)
        ]
        if not matches:
            raise BenchError("there is no OpenCL device" + (name and f" named like '{name}'"))
        self.id = matches[0]
        self.context = create("clCreateContext", None, 1, byref(self.id), None, None)
        self.queue, self.profiling_queue = (
            create("clCreateCommandQueue", self.context, self.id, c_uint64(properties))
            for properties in (0, QUEUE_PROFILING)
        )

    def __str__(self) -> str:
        keys = DEVICE_NAME, DRIVER_VERSION
        return ", driver ".join(text("clGetDeviceInfo", self.id, key) for key in keys)


@functools.cache
def open_device(name: str) -> Device:
    """One for a process, since a GPU's context takes longer to make than most cases to run."""
    return Device(name)


class Buffer:
    """A copy of an array on a device."""

    def __init__(self, device: Device, value: Array) -> None:
        self.device, self.shape, self.dtype = device, value.shape, value.dtype
        dense, flags = np.ascontiguousarray(value), c_uint64(COPY_HOST_MEMORY)
        self.size = c_size_t(dense.nbytes)
        # ctypes passes this attribute where it is given the object.
        self._as_parameter_ = create(
            "clCreateBuffer", device.context, flags, self.size, dense.ctypes
        )

    def __del__(self) -> None:
        if hasattr(self, "_as_parameter_"):
            call("clReleaseMemObject", self)

    def read(self) -> Array:
        value = np.empty(self.shape, self.dtype)
        place = self, True, c_size_t(0), self.size
        call("clEnqueueReadBuffer", self.device.queue, *place, value.ctypes, 0, None, None)
        return value
