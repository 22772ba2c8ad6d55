# REQUIRES: x86_64
# RUN: rm -rf %t && %python %s %t
"""A library takes from glibc only what 2.17 had, going by the versions of this machine's symbols."""

import re
import sys
from pathlib import Path

from libraries import call
from portable import Dense, compile_sample, imports_of

folder = Path(sys.argv[1])
paths = [call("cc", f"-print-file-name={name}").strip() for name in ("libc.so.6", "libm.so.6")]
symbols = re.findall(r"(\w+)@@?GLIBC_2\.(\d+)", call("llvm-nm", "-D", *paths))
old = {name for name, minor in symbols if int(minor) <= 17}

compile_sample(folder, "--cpu", "x86-64", "--external-weights")
Dense(folder, "--target", "opencl")
imports = imports_of(folder / "libsample.a") | imports_of(folder / "libdense.a")
assert {"pthread_create", "tan", "clFinish"} <= imports
newer = {name for name in imports - old if not re.match("cl[A-Z]|_GLOBAL_OFFSET_TABLE_", name)}
assert not newer, newer
