# RUN: %python %s
"""One library gives, at several sizes, what test/oracle/record_sizes.py recorded from TensorFlow."""

import sys

from op_cases import load
from sized_cases import SIZED_RECORDINGS, find_mismatches

paths = [SIZED_RECORDINGS / f"{name}.xz" for name in sys.argv[1:]]
paths = paths or sorted(SIZED_RECORDINGS.glob("*.xz"))
assert paths, "nothing is recorded"
problems = [problem for path in paths for problem in find_mismatches(load(path))]
assert not problems, "\n".join(problems)
