# RUN: rm -rf %t && %python %s %t
"""Whatever its tensors are called, a model's header is valid C and C++."""

import sys
from pathlib import Path

import numpy as np

from graphs import Graph
from libraries import STRICT, call, compile_graph

NAMES = [
    *["int", "class", "model", "batch", "errno", "linux", "NULL", "size_t", "run", "names_run"],
    *["a/b", "A/b", "a_b", "a_b_2", "0a", "__x__", "é", "λ", 'say "*/"', "/* ??/", "back\\"],
]

g = Graph()
x = g.feed(np.zeros((1, 2), np.float32), name="x")
flags = ["--feed", "x=?,2", "--fetch", "x", "--fetch", "x"]
for index, name in enumerate(NAMES):
    dtype = [np.bool_, np.float16, np.uint64, np.float64][index % 4]
    g.Cast(x, DstT=dtype, name="".join(f"\\{byte:03o}" for byte in name.encode()))
    flags += ["--fetch", name]

folder = Path(sys.argv[1])
compile_graph(g, folder, "names", *flags)
source = folder / "use.c"
source.write_text(
    '#include <errno.h>\n#include <stdio.h>\n#include "names.h"\n#include "names.h"\n'
)
for compiler in ("cc", "clang"):
    for language, standard in (("c", "c99"), ("c++", "c++17"), ("c++", "c++20")):
        call(compiler, "-x", language, f"-std={standard}", *STRICT, "-fsyntax-only", source)
