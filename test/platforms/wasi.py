# REQUIRES: node, wasi-libc
# RUN: rm -rf %t && %python %s %t
"""A static library in a WASI program."""

import sys
from pathlib import Path

from portable import run_static

run_static("wasm", Path(sys.argv[1]))
