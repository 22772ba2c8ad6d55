# REQUIRES: aarch64-runner
# RUN: rm -rf %t && %python %s %t
"""AArch64 under qemu: kernels in a shared library, and the choice of a processor in a static one."""

import os
import sys
from pathlib import Path

from graphs import Graph
from libraries import call
from portable import DENSE_SOURCE, Dense, add_kernels, run_integers

TRIPLE = ("--triple", "aarch64-linux-gnu")

g = Graph()
add_kernels(g)
g.check("--target", "cpu", *TRIPLE, "--threads", 2, "--runner", "ingot-runner-aarch64")

# One library has both forms of a product of bytes, and the older processor has no dot product.
for cpu in "cortex-a53", "neoverse-n1":
    os.environ["QEMU_CPU"] = cpu
    run_integers("aarch64", ["sdot", "sadalp"], *TRIPLE, "--cpu", "generic", "--cpu", "cortex-a76")
del os.environ["QEMU_CPU"]

folder = Path(sys.argv[1])
program = folder / "dense"


def link(*flags: str) -> Dense:
    dense = Dense(folder, *flags)
    sources = [DENSE_SOURCE, "-I", folder, folder / "libdense.a", "-lm"]
    call("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static", *sources, "-o", program)
    return dense


dense = link(*TRIPLE, "--cpu", "cortex-a72", "--cpu", "neoverse-v1", "--cpu", "cortex-a76")
assert "fmla" in call("llvm-objdump", "-d", folder / "libdense.a")
for cpu, chosen in (
    ("cortex-a53", "cortex-a72"),
    ("neoverse-n1", "cortex-a76"),
    ("max", "neoverse-v1"),
):
    dense.check("qemu-aarch64", "-cpu", cpu, "-d", "in_asm", "-D", folder / "trace", program)
    assert f"run.{chosen}" in (folder / "trace").read_text(), cpu

# On Linux with glibc, one processor only tunes.
link(*TRIPLE, "--cpu", "cortex-a76").check("qemu-aarch64", "-cpu", "cortex-a53", program)

# The archives for Android and for musl take nothing that glibc lacks, so they can run with that.
link("--triple", "aarch64-linux-musl").check("qemu-aarch64", program)
dense = link("--triple", "aarch64-linux-android", "--cpu", "cortex-a76")
dense.check("qemu-aarch64", program)
refusal = call("qemu-aarch64", "-cpu", "cortex-a72", program, *dense.files, status=3)
assert "lacks instructions of cortex-a76" in refusal
