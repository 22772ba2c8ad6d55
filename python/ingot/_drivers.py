"""Keeps an OpenCL driver's LLVM apart from any other in the process.

TensorFlow puts the symbols of its own LLVM into the loader's global scope, which comes first when a
library is bound. A driver such as PoCL would then call into both LLVMs, and crash. The OpenCL
loader has no way to prevent that, but it gets the same copy of a driver that is loaded already.
"""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ingot._command import warn

# llvm::errs(), which every version has.
_LLVM_SYMBOL = "_ZN4llvm4errsEv"


def _list_drivers() -> Iterator[str]:
    """The libraries that ocl-icd or Khronos's loader would load."""
    yield from filter(None, os.environ.get("OCL_ICD_FILENAMES", "").split(":"))
    folders = [os.environ.get("OPENCL_VENDOR_PATH") or "/etc/OpenCL/vendors"]
    folders.append(f"{sys.prefix}/etc/OpenCL/vendors")  # conda's
    choice = os.environ.get("OCL_ICD_VENDORS", "")
    if os.path.isdir(choice):
        files = sorted(Path(choice).glob("*.icd"))
    elif choice.endswith(".icd"):
        files = [Path(folders[0], choice), Path(choice)]
    elif choice:
        yield choice
        return
    else:
        files = [file for folder in folders for file in sorted(Path(folder).glob("*.icd"))]
    for file in files:
        with contextlib.suppress(OSError):
            yield os.fsdecode(file.read_bytes().strip())


def _has_own_malloc() -> bool:
    # Every allocator has this too. `malloc` itself may be a stub in a Python that is not PIE.
    used, libc = (ctypes.CDLL(name).malloc_usable_size for name in (None, "libc.so.6"))
    return ctypes.cast(used, ctypes.c_void_p).value != ctypes.cast(libc, ctypes.c_void_p).value


@functools.cache
def load_drivers() -> None:
    # Bound now, a driver cannot find an LLVM that comes later.
    mode = os.RTLD_NOW
    if hasattr(ctypes.CDLL(None), _LLVM_SYMBOL):
        if not _has_own_malloc():
            mode |= os.RTLD_DEEPBIND
        else:
            # A driver that prefers its own libraries would free this malloc's memory with libc's.
            warn(
                "this process has an LLVM, such as TensorFlow's, and a malloc of its own, so an "
                "OpenCL driver that uses LLVM may crash; load the model before that library"
            )
    for driver in _list_drivers():
        # The OpenCL loader passes over a broken driver too.
        with contextlib.suppress(OSError):
            ctypes.CDLL(driver, mode)
