# RUN: rm -rf %t && env POCL_DEVICES="basic pthread" %python %s %t
"""Of two devices, a model gets the better one that can take it."""

import sys
from pathlib import Path

import numpy as np

from devices import build_program, compile_averages
from libraries import call

folder = Path(sys.argv[1])
compile_averages(folder, "doubles", "--feed", "x=1,512", dtype=np.float64)
call(build_program("choice.c", folder, "doubles"))
