"""Links C programs for other platforms, and runs them in emulators.

As a program it is the runner of such a platform: `platforms.py PLATFORM LIBRARY NAME ...`.
"""

from __future__ import annotations

import fcntl
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Platform:
    triple: str
    compiler: str
    emulator: str

    def link(self, source: Path, library: Path, *flags: object) -> Path:
        """A shared library must have the name that ingot gives it. The program lies beside it."""
        program = library.with_name(f"{source.stem}.exe")
        words = [*shlex.split(self.compiler), source, "-I", library.parent, library, "-lm", *flags]
        if library.suffix == ".so":
            words.append("-Wl,-rpath,$ORIGIN")
        subprocess.run([*map(str, words), "-O1", "-o", program], check=True)
        return program

    def command(self, program: Path, *arguments: object) -> list[str]:
        if self.emulator == "wine":
            start_wine()
        return [*shlex.split(self.emulator), str(program), *map(str, arguments)]


def cortex_m(triple: str, flags: str, board: str, hertz: int, flash: int, ram: int) -> Platform:
    """Flash is at 0, and 16 MiB of RAM at `ram`. An instruction takes a nanosecond."""
    memory = {"flash": 0, "flash_size": flash, "ram": ram, "ram_size": 16 << 20}
    symbols = "".join(f",--defsym=__{name}={value}" for name, value in memory.items())
    return Platform(
        triple,
        f"arm-none-eabi-gcc {flags} -mfloat-abi=hard -DCLOCK_HERTZ={hertz} --specs=picolibc.specs "
        f"--oslib=semihost --crt0=semihost -Wl,-z,noexecstack,--defsym=__stack_size=65536{symbols}",
        f"qemu-system-arm -M {board} -icount shift=0 -display none -monitor none -serial none "
        "-semihosting -kernel",
    )


PLATFORMS = {
    "musl": Platform("x86_64-linux-musl", "musl-gcc", ""),
    "armv7": Platform(
        "armv7-linux-gnueabihf",
        "clang --target=arm-linux-gnueabihf -fuse-ld=lld -pthread",
        "qemu-arm -L /usr/arm-linux-gnueabihf",
    ),
    "windows": Platform("x86_64-windows-gnu", "x86_64-w64-mingw32-gcc", "wine"),
    "wasm": Platform(
        "wasm32-wasip1",
        "clang --target=wasm32-wasi -Wno-deprecated --sysroot=/usr",
        f"node --no-warnings {shlex.quote(str(HERE / 'wasi.mjs'))}",
    ),
    "cortex-m4": cortex_m(
        "thumbv7em-none-eabihf", "-mcpu=cortex-m4", "mps2-an386", 25_000_000, 4 << 20, 0x21000000
    ),
    "cortex-m55": cortex_m(
        "thumbv8.1m.main-none-eabihf",
        "-mcpu=cortex-m55",
        "mps3-an547",
        32_000_000,
        512 << 10,
        0x60000000,
    ),
}


def start_wine() -> None:
    """Wine's server outlives a program, and would keep the pipes of whichever started it open."""
    prefix = Path(os.environ.setdefault("WINEPREFIX", str(HERE.parents[1] / ".cache/wine")))
    os.environ.update(WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=")
    prefix.mkdir(parents=True, exist_ok=True)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if subprocess.run(["wineserver", "-p15"], check=False, **quiet).returncode == 0:
            subprocess.run(["wineboot"], check=True, **quiet)


def serve(platform: str, library: str, name: str, threads: str, seed: str, *rest: str) -> int:
    """Speaks compiler/run/RunnerProtocol.h. `rest` is the device, and perhaps the weights."""
    socket = {"stdin": 3, "stdout": 3, "check": False}
    if platform == "wasm":
        command = ["node", HERE / "runner.mjs", library, name, seed, *rest[1:]]
        return subprocess.run(command, **socket).returncode

    machine = PLATFORMS[platform]
    pattern = {b"\x7fE": "lib{}.so", b"MZ": "{}.dll", b"!<": "lib{}.a"}
    with tempfile.TemporaryDirectory() as folder, open(library, "rb") as file:
        copy = Path(shutil.copy(library, Path(folder, pattern[file.read(2)].format(name))))
        flags = [
            f"-I{HERE.parents[1]}",
            f"-DNAME={name}",
            f"-DTHREADS={threads}",
            f"-DSEED={seed}U",
        ]
        flags += [f'-DWEIGHTS="{path}"' for path in rest[1:]]
        command = machine.command(machine.link(HERE / "runner.c", copy, *flags))
        return subprocess.run(command, **socket).returncode


if __name__ == "__main__":
    sys.exit(serve(*sys.argv[1:]))
