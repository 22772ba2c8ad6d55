# REQUIRES: musl, x86_64
# RUN: rm -rf %t && %python %s %t
"""A shared library and a static one, with musl."""

import sys
from pathlib import Path

from portable import run_sample, run_static

run_sample("musl")
run_static("musl", Path(sys.argv[1]))
