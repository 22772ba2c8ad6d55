# REQUIRES: x86_64, qemu
# RUN: rm -rf %t && %python %s %t
"""A library runs the best of its forms that the processor can, and refuses one that can run none."""

import sys
from pathlib import Path

import numpy as np

from libraries import build, call, compile_graph, dense_layer

folder = Path(sys.argv[1])
g, x, y = dense_layer(20, 30, 50)


def program_for(*cpus: str) -> Path:
    compile_graph(g, folder, "dense", "--fetch", "y", *(f"--cpu={cpu}" for cpu in cpus))
    x.tofile(folder / "x")
    return build(Path(__file__).parent / "Inputs/dense.c", folder, "dense")


def run_on(cpu: str, program: Path) -> bytes:
    call("qemu-x86_64", "-cpu", cpu, program, folder / "x", folder / "y")
    np.testing.assert_allclose(np.fromfile(folder / "y", np.float32), y.ravel(), atol=1e-5)
    return (folder / "y").read_bytes()


program = program_for("x86-64", "skylake-avx512", "x86-64-v3")
assert "zmm" in call("llvm-objdump", "-d", program)
without_fma, with_fma = run_on("qemu64", program), run_on("Haswell", program)
assert without_fma != with_fma

program = program_for("x86-64-v3")
assert run_on("Haswell", program) == with_fma
refusal = call("qemu-x86_64", "-cpu", "Nehalem", program, folder / "x", folder / "y", status=3)
assert "lacks instructions of x86-64-v3" in refusal
