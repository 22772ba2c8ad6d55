# RUN: rm -rf %t && %python %s %t %cmake %root
"""The triple and the processor that `ingot_add_model` takes from each kind of toolchain."""

import sys
from pathlib import Path

from libraries import call

folder, cmake, root = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
folder.mkdir(parents=True)
script = folder / "print.cmake"
script.write_text(f"""
cmake_policy(VERSION 3.16)
include({root}/cmake/IngotPlatform.cmake)
_ingot_processor(cpu)
_ingot_triple(triple "${{cpu}}")
_ingot_library(file needed "${{triple}}" net FALSE)
string(JOIN " " line ${{triple}} ${{cpu}} ${{file}} ${{needed}})
message("${{line}}")
""")

for system, processor, setting, expected in [
    ("Linux", "x86_64", "CROSSCOMPILING=", "libnet.a m pthread"),
    ("Linux", "x86_64", "C_COMPILER=/bin/musl-gcc", "x86_64-linux-musl libnet.a m pthread"),
    (
        "Linux",
        "arm",
        "C_FLAGS=-mcpu=cortex-a7",
        "armv7-linux-gnueabihf cortex-a7 libnet.a m pthread",
    ),
    ("Android", "aarch64", "C_FLAGS=", "aarch64-linux-android libnet.a m"),
    ("Windows", "AMD64", "C_FLAGS=-march=znver4", "x86_64-windows-gnu znver4 libnet.a"),
    ("Windows", "AMD64", "C_COMPILER_TARGET=x86_64-pc-windows-msvc", "x86_64-windows-msvc net.lib"),
    ("Darwin", "arm64", "OSX_DEPLOYMENT_TARGET=13.0", "arm64-apple-macos13.0 libnet.a"),
    ("iOS", "aarch64", "OSX_SYSROOT=iphonesimulator", "aarch64-apple-ios-simulator libnet.a"),
    ("WASI", "wasm32", "C_FLAGS=", "wasm32-wasip1 libnet.a"),
    ("Generic", "arm", "C_FLAGS=-mcpu=cortex-m7", "thumbv7em-none-eabihf cortex-m7 libnet.a m"),
    ("Generic", "cortex-m55", "C_FLAGS=", "thumbv8.1m.main-none-eabihf cortex-m55 libnet.a m"),
]:
    settings = [
        "CROSSCOMPILING=1",
        f"SYSTEM_NAME={system}",
        f"SYSTEM_PROCESSOR={processor}",
        setting,
    ]
    printed = call(cmake, *(f"-DCMAKE_{each}" for each in settings), "-P", script)
    assert printed.strip() == expected, printed
