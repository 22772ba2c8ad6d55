# RUN: rm -rf %t && %python %s %t
"""An app's own queue and buffers, a batch size given at run time, and several threads."""

import sys
from pathlib import Path

from devices import build_program, compile_averages
from libraries import call

folder = Path(sys.argv[1])
compile_averages(folder, "averages", "--feed", "x=?,512")
call(build_program("embedding.c", folder, "averages", spies=False))

exported = call("llvm-nm", "--extern-only", "--defined-only", "-j", folder / "libaverages.a")
assert all(symbol.startswith("averages") for symbol in exported.split()), exported
