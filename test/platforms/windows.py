# REQUIRES: windows, x86_64
# RUN: rm -rf %t && %python %s %t %cmake %build
"""Under Wine: DLLs and static libraries, for MinGW and for Microsoft's ABI."""

import sys
from pathlib import Path

from libraries import call
from platforms import PLATFORMS
from portable import DENSE_SOURCE, Dense, run_sample, run_static

folder, windows = Path(sys.argv[1]), PLATFORMS["windows"]
run_sample("windows", "--external-weights")
run_static("windows", folder / "gnu")

dense = Dense(folder, "--triple", "x86_64-w64-mingw32", "--emit", "shared")
dense.check(*windows.command(windows.link(DENSE_SOURCE, folder / "libdense.dll.a")))

# With a MinGW toolchain, CMake's function links the import library and installs the DLL.
cmake, prefix, project = sys.argv[2], folder / "prefix", folder / "project"
call(cmake, "--install", sys.argv[3], "--prefix", prefix, "--component", "Unspecified")
settings = {
    "CMAKE_SYSTEM_NAME": "Windows",
    "CMAKE_SYSTEM_PROCESSOR": "AMD64",
    "CMAKE_C_COMPILER": windows.compiler,
    "CMAKE_PREFIX_PATH": prefix,
    "MODEL": folder / "dense.pbtxt",
}
source = Path(__file__).parent / "Inputs/project"
call(cmake, source, "-B", project, "-GNinja", *(f"-D{k}={v}" for k, v in settings.items()))
call(cmake, "--build", project)
call(cmake, "--install", project, "--prefix", project)
assert "dense.dll" in call("llvm-readobj", "--coff-imports", project / "bin/program.exe")
dense.check(*windows.command(project / "bin/program.exe"))

MSVC = "x86_64-windows-msvc"
dense = Dense(folder / "msvc", "--triple", MSVC, "--emit", "shared")
dense.check(*windows.command(windows.link(DENSE_SOURCE, folder / "msvc/dense.lib")))
run_sample("windows", triple=MSVC)

# Microsoft's libraries are not here, so the archive is linked with MinGW's lists of what they have.
Dense(folder, "--triple", MSVC)
LIBRARIES = [f"/usr/x86_64-w64-mingw32/lib/lib{name}.a" for name in ("kernel32", "ucrtbase")]
link = ["lld-link", "/dll", "/noentry", "/export:dense_run", f"/out:{folder}/linked.dll"]
call(*link, "/alternatename:_fltused=dense_run", folder / "dense.lib", *LIBRARIES)
