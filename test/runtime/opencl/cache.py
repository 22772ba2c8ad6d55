# RUN: rm -rf %t && %python %s %t
"""A built program is kept on disk, and built again if the file is of no use."""

import os
import sys
from pathlib import Path

from devices import build_program, compile_averages
from libraries import call

folder = Path(sys.argv[1])
compile_averages(folder, "cached", "--feed", "x=1,512")
program = build_program("cache.c", folder, "cached")


def compiles(*words: str) -> bool:
    return int(call(program, *words)) > 0


cache = folder / "new/folder"
os.environ["INGOT_CACHE_DIR"] = str(cache)
assert compiles() and not compiles()
(file,) = cache.iterdir()
whole = file.read_bytes()
middle = len(whole) // 2
flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
for damaged in (b"", whole[:middle], flipped, whole + b"\0"):
    file.write_bytes(damaged)
    assert compiles() and not compiles()
assert compiles("refuse binaries")
assert list(cache.iterdir()) == [file]

for no_folder in ("", str(file / "below")):
    os.environ["INGOT_CACHE_DIR"] = no_folder
    assert compiles()

del os.environ["INGOT_CACHE_DIR"]
os.environ["XDG_CACHE_HOME"] = str(folder)
assert compiles() and (folder / "ingot" / file.name).exists()
