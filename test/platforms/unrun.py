# RUN: rm -rf %t && %python %s %t
"""Libraries for Android and Apple's systems, which cannot run here, and what is refused."""

import re
import sys
from pathlib import Path

from libraries import call, compile_graph, dense_layer
from portable import Dense, compile_sample, imports_of

folder = Path(sys.argv[1])

compile_sample(folder, "--triple", "aarch64-linux-android", "--emit", "shared")
headers = call("llvm-readelf", "--segments", "--dynamic", folder / "libsample.so")
assert set(re.findall(r"LOAD .* (0x\w+)\n", headers)) == {"0x4000"}, headers
start, size = re.search(r"GNU_RELRO +\w+ (\w+) \w+ \w+ (\w+)", headers).groups()
assert (int(start, 16) + int(size, 16)) % 0x4000 == 0, headers
assert re.findall(r"NEEDED.*\[(.*)]", headers) == ["libm.so", "libc.so"], headers
# Both systems keep this register for themselves.
assert not re.search(r"\b[xw]18\b", call("llvm-objdump", "-d", folder / "libsample.so"))

for system, version in ("macos", "12.0"), ("ios", "16.1"):
    if system == "macos":
        compile_sample(folder, "--triple", "arm64-apple-macos")
    else:
        Dense(folder, "--triple", "arm64-apple-ios16.1", "--cpu", "apple-a7", "--cpu", "apple-a13")
    name = "sample" if system == "macos" else "dense"
    library = folder / f"lib{name}.a"
    commands = call("llvm-objdump", "--macho", "--private-headers", library)
    assert f"platform {system}" in commands and f"minos {version}" in commands, commands
    assert not re.search(r"\b[xw]18\b", call("llvm-objdump", "-d", library))
    imports = imports_of(library)
    of_system = {"___stderrp", "___sincos_stret", "___sincosf_stret"}
    assert {name for name in imports if name.startswith("__")} <= of_system, imports
    link = ["ld64.lld", "-dylib", "-arch", "arm64", "-platform_version", system, version, version]
    allowed = [word for name in imports for word in ("-U", name)]
    call(
        *link,
        "-fatal_warnings",
        "-fixup_chains",
        "-all_load",
        library,
        *allowed,
        "-o",
        folder / "linked",
    )
    assert f"_{name}_run" in call("llvm-nm", "--extern-only", folder / "linked")

g = dense_layer(2, 3, 4)[0]
for flags, status, text in [
    ("--triple arm64e-apple-ios", 1, "the triples are x86_64-linux-gnu, "),
    ("--triple armv7-linux-gnueabi", 1, "cannot compile for"),
    ("--triple thumbv7em-none-eabi", 1, "cannot compile for"),
    ("--triple arm64-apple-ios --emit shared", 2, "can only be static"),
    ("--triple x86_64-windows-gnu --target opencl", 1, "not x86_64-windows-gnu"),
    ("--triple thumbv7em-none-eabihf --cpu cortex-m55", 1, "try cortex-m4, cortex-m7"),
    ("--triple thumbv7em-none-eabihf --cpu cortex-m4 --cpu cortex-m7", 1, "give one --cpu"),
    ("--triple armv7-linux-gnueabihf --cpu cortex-m4", 1, "is not a processor for"),
]:
    assert text in compile_graph(g, folder, "refused", *flags.split(), status=status), flags
