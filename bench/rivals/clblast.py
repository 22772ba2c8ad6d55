"""CLBlast's SGEMM on the first OpenCL device, with its operands already there."""

import ctypes
from ctypes import byref, c_float, c_int, c_size_t, c_uint64, c_void_p

import numpy as np

from bench.timing import median_seconds
from bench.workload import BenchError, Workload

ALL_DEVICES = c_uint64(0xFFFFFFFF)
COPY_HOST_MEMORY = c_uint64(1 << 5)
ROW_MAJOR, NOT_TRANSPOSED = c_int(101), c_int(111)


def measure(workload: Workload, seconds: float) -> float:
    cl, blas = ctypes.CDLL("libOpenCL.so.1"), ctypes.CDLL("libclblast.so.1")

    def create(name: str, *arguments: object) -> c_void_p:
        function = cl[name]
        function.restype = c_void_p
        if not (handle := function(*arguments, None)):
            raise BenchError(f"{name} failed")
        return c_void_p(handle)

    platform, device = c_void_p(), c_void_p()
    cl.clGetPlatformIDs(1, byref(platform), None)
    cl.clGetDeviceIDs(platform, ALL_DEVICES, 1, byref(device), None)
    context = create("clCreateContext", None, 1, byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, c_uint64(0))

    lhs, rhs = workload.inputs()
    result = np.zeros((len(lhs), rhs.shape[1]), np.float32)
    a, b, c = (
        create("clCreateBuffer", context, COPY_HOST_MEMORY, c_size_t(x.nbytes), x.ctypes)
        for x in (lhs, rhs, result)
    )
    m, n, k, start = map(c_size_t, (*result.shape, len(rhs), 0))
    arguments = [ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, m, n, k, c_float(1)]
    arguments += [a, start, k, b, start, n, c_float(0), c, start, n]

    def fails() -> bool:
        return bool(blas.CLBlastSgemm(*arguments, byref(queue), None) or cl.clFinish(queue))

    time = median_seconds(lambda calls: sum(fails() for _ in range(calls)), seconds)
    size = c_size_t(result.nbytes)
    cl.clEnqueueReadBuffer(queue, c, 1, start, size, result.ctypes, 0, None, None)
    workload.check([result])
    return time
