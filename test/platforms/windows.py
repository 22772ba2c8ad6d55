# REQUIRES: windows, x86_64
# RUN: rm -rf %t && %python %s %t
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

MSVC = "x86_64-windows-msvc"
dense = Dense(folder / "msvc", "--triple", MSVC, "--emit", "shared")
dense.check(*windows.command(windows.link(DENSE_SOURCE, folder / "msvc/dense.lib")))
run_sample("windows", triple=MSVC)

# Microsoft's libraries are not here, so the archive is linked with MinGW's lists of what they have.
Dense(folder, "--triple", MSVC)
LIBRARIES = [f"/usr/x86_64-w64-mingw32/lib/lib{name}.a" for name in ("kernel32", "ucrtbase")]
link = ["lld-link", "/dll", "/noentry", "/export:dense_run", f"/out:{folder}/linked.dll"]
call(*link, "/alternatename:_fltused=dense_run", folder / "dense.lib", *LIBRARIES)
