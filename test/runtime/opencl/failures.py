# RUN: rm -rf %t && %python %s %t
"""Whatever a device lacks, and whichever call fails, there is a clear error and no leak."""

import os
import sys
from pathlib import Path

import numpy as np

from devices import build_program, compile_averages
from libraries import call

folder = Path(sys.argv[1])
compile_averages(folder, "both", "--feed", "x=1,512")
compile_averages(folder, "gpu", "--feed", "x=1,512", "--schedules", "gpu")
compile_averages(folder, "doubles", "--feed", "x=1,512", dtype=np.float64)
os.environ["INGOT_CACHE_DIR"] = str(folder / "cache")
call(build_program("failures.c", folder, "both", "gpu", "doubles"))
