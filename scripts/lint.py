#!/usr/bin/python3
"""Runs clang-format, clang-tidy, ruff, mypy and structure.py on every file that git knows.

Nearly all of clang-tidy's time goes into walking MLIR's headers, so the sources that share their
flags are included into one file and checked together.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LLVM_VERSION = 22

# Large enough to make the headers' share small, and small enough to keep every core busy.
BATCH_SIZE = 24


def files(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, text=True).split("\0")
    return [name for name in names if Path(name).is_file()]


def succeeds(command: list[str]) -> bool:
    """Runs `command`, and shows its output if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def compile_errors(command: tuple[str, ...], source: Path) -> str:
    probe = [*command, "-fsyntax-only", "-Werror", "-ferror-limit=0", str(source)]
    return subprocess.run(probe, capture_output=True, text=True, check=False).stderr


@dataclass
class Batch:
    """Sources with one command line, which is the compiler and then its flags."""

    command: tuple[str, ...]
    sources: list[Path]

    def tidy(self) -> bool:
        if len(self.sources) == 1:
            return self.tidy_file(self.sources[0])
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
            joined.writelines(f'#include "{source}"\n' for source in self.sources)
            joined.flush()
            errors = compile_errors(self.command, Path(joined.name))
            if not errors:
                return self.tidy_file(Path(joined.name))
        # The local names of two files may clash. Those with errors get a batch of their own.
        lines = set(map(int, re.findall(rf"{re.escape(joined.name)}:(\d+)", errors)))
        evicted = [source for line, source in enumerate(self.sources, 1) if line in lines]
        if len(evicted) in (0, len(self.sources)):
            evicted = self.sources[:1]
        parts = evicted, [source for source in self.sources if source not in evicted]
        passed = [Batch(self.command, part).tidy() for part in parts]
        return all(passed)

    def tidy_file(self, path: Path) -> bool:
        tool = [f"clang-tidy-{LLVM_VERSION}", "--quiet", "--config-file=.clang-tidy"]
        return succeeds([*tool, str(path), "--", *self.command[1:]])


def compile_commands(build: Path) -> dict[Path, tuple[str, ...]]:
    """Each source's command line, less the trailing `-o OBJECT -c SOURCE`."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[Path(entry["file"]).resolve()] = tuple(words[: words.index("-o")])
    return commands


def standalone_command(source: Path, build: Path) -> tuple[str, ...]:
    """For what CMake does not compile: the examples and the tests' programs.

    They include headers that ingot wrote while the tests ran, and tests may reuse a name.
    """
    language = ("clang", "-std=gnu11") if source.suffix == ".c" else ("clang++", "-std=c++20")
    base = (f"{language[0]}-{LLVM_VERSION}", language[1], "-Wall", "-Wextra", f"-I{ROOT}")
    included = re.findall(r'^#include [<"](\w+\.h)[>"]', source.read_text(), re.MULTILINE)
    found = [sorted((build / "test").rglob(name)) for name in included]
    if "mpi.h" in included:
        found.append(sorted(Path("/usr/lib").glob("*/openmpi/include/mpi.h")))
    commands = [
        (*base, *(f"-isystem{header.parent}" for header in headers))
        for headers in itertools.product(*filter(None, found))
    ]
    return next((each for each in commands if not compile_errors(each, source)), commands[0])


def batches(build: Path) -> Iterator[Batch]:
    commands = compile_commands(build)
    groups: dict[tuple[str, ...], list[Path]] = {}
    # The benchmark's bridge to llama.cpp needs that rival's header.
    for source in (ROOT / name for name in files("*.c", "*.cpp", ":!bench/rivals/llama.c")):
        if source in commands and source.suffix == ".cpp":
            groups.setdefault(commands[source], []).append(source)
        else:
            yield Batch(commands.get(source) or standalone_command(source, build), [source])
    for command, sources in groups.items():
        for start in range(0, len(sources), BATCH_SIZE):
            yield Batch(command, sources[start : start + BATCH_SIZE])


def clang_tidy(build: Path) -> bool:
    largest_first = sorted(batches(build), key=lambda batch: -len(batch.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(Batch.tidy, largest_first)))


def clang_format(_: Path) -> bool:
    sources = files("*.c", "*.cpp", "*.h")
    return succeeds([f"clang-format-{LLVM_VERSION}", "--dry-run", "-Werror", *sources])


def structure(_: Path) -> bool:
    return succeeds([sys.executable, "scripts/structure.py"])


def ruff(_: Path) -> bool:
    return succeeds([sys.executable, "-m", "ruff", "check", *files("*.py", "*.pyi")])


def mypy(_: Path) -> bool:
    # The examples' scripts may share a name, so a module is named after its whole path.
    command = [sys.executable, "-m", "mypy", "--explicit-package-bases"]
    return succeeds([*command, *files("*.py", "*.pyi", ":!test/")])


LINTERS: dict[str, Callable[[Path], bool]] = {
    "clang-format": clang_format,
    "structure": structure,
    "ruff": ruff,
    "mypy": mypy,
    "clang-tidy": clang_tidy,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a tested build")
    parser.add_argument("--only", action="append", choices=LINTERS, help="run just this linter")
    options = parser.parse_args()
    build = options.build.resolve()
    os.chdir(ROOT)
    failed = []
    for name in options.only or LINTERS:
        print(name, flush=True)
        if not LINTERS[name](build):
            failed.append(name)
    if failed:
        print(f"error: see the findings of {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
