"""CLBlast's SGEMM and its convolution, with their operands already on the device."""

import ctypes
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np

from bench.device import Buffer, Device, call, open_device
from bench.operations import Convolution, Operation, Product
from bench.timing import median_call_seconds
from bench.workload import Array, BenchError, Workload

ROW_MAJOR, NOT_TRANSPOSED, CROSS_CORRELATION = 101, 111, 151
START = c_size_t(0)


def time_routine(name: str, queue: c_void_p, arguments: list[object], seconds: float) -> float:
    routine = ctypes.CDLL("libclblast.so.1")[name]

    def run() -> None:
        if code := routine(*arguments, byref(queue), None):
            raise BenchError(f"{name} failed with error {code}")
        call("clFinish", queue)

    return median_call_seconds(run, seconds)


def time_product(device: Device, lhs: Array, rhs: Array, seconds: float) -> tuple[float, Array]:
    zeros = np.zeros((len(lhs), rhs.shape[1]), np.float32)
    a, b, c = (Buffer(device, value) for value in (lhs, rhs, zeros))
    m, n, k = map(c_size_t, (*zeros.shape, len(rhs)))
    arguments: list[object] = [ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, m, n, k, c_float(1)]
    arguments += [a, START, k, b, START, n, c_float(0), c, START, n]
    return time_routine("CLBlastSgemm", device.queue, arguments, seconds), c.read()


def time_convolution(
    device: Device, conv: Convolution, images: Array, weights: Array, seconds: float
) -> tuple[float, Array]:
    """In CLBlast's own layout, with the channels first."""
    zeros = np.zeros((conv.batch, conv.filters, conv.side, conv.side), np.float32)
    values = images.transpose(0, 3, 1, 2), weights.transpose(3, 2, 0, 1), zeros
    x, w, y = (Buffer(device, value) for value in values)
    stride = dilation = 1
    squares = conv.side, conv.window, conv.window // 2, stride, dilation
    sizes = [conv.channels, *(size for size in squares for _ in "yx"), conv.filters, conv.batch]
    arguments = [CROSS_CORRELATION, *map(c_size_t, sizes), x, START, w, START, y, START]
    time = time_routine("CLBlastSconvgemm", device.queue, arguments, seconds)
    return time, y.read().transpose(0, 2, 3, 1)


def time_operation(
    device: str, operation: Operation, lhs: Array, rhs: Array, seconds: float
) -> tuple[float, Array]:
    """The time of a call, and its result."""
    if isinstance(operation, Product):
        return time_product(open_device(device), lhs, rhs, seconds)
    return time_convolution(open_device(device), operation, lhs, rhs, seconds)


def measure(workload: Workload, seconds: float) -> float:
    lhs, rhs = workload.inputs()
    time, result = time_product(Device(), lhs, rhs, seconds)
    workload.check([result])
    return time
