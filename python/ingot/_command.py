"""Runs the `ingot` program. The compiler is never loaded into Python, so its LLVM cannot meet
another, and its crash is only an exception."""

import itertools
import logging
import os
import re
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

StrPath = str | os.PathLike[str]

PROGRAM = Path(__file__).absolute().with_name("bin") / "ingot"

_SEVERITY = re.compile(r"(?:.*?: )??(note|warning|error|remark): ")


class Error(Exception):
    """Anything that ingot refuses or fails at, with the message that the command line gives."""

    __module__ = "ingot"


def warn(text: str) -> None:
    """Blames the line that called into the package."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    own = itertools.takewhile(lambda frame: frame.f_globals.get("__package__") == "ingot", frames)
    warnings.warn(text, stacklevel=len(list(own)) + 1)


def _severity(line: str) -> str | None:
    found = _SEVERITY.match(line)
    return found[1] if found else None


def _pass_on(messages: list[str]) -> None:
    for line in messages:
        if _severity(line) == "warning":
            warn(line.replace("warning: ", "", 1))
        elif _severity(line) == "note":
            logging.getLogger("ingot").info(line.replace("note: ", "", 1))
        else:
            print(line, file=sys.stderr)


def _explain(status: int, messages: list[str]) -> str:
    if status == -signal.SIGKILL:
        return "the compiler was killed, perhaps for lack of memory"
    if status < 0:
        return "\n".join([f"the compiler crashed ({signal.strsignal(-status)})", *messages])
    first = next((i for i, line in enumerate(messages) if _severity(line) == "error"), 0)
    return "\n".join(messages[first:]) or f"the compiler ended with status {status}"


def run(
    words: Sequence[str], on_line: Callable[[str], object] | None = None, cwd: str | None = None
) -> str:
    """The program's standard output, of which `on_line` gets each line as it comes."""
    lines = []
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            child = subprocess.Popen(
                [PROGRAM, *words], stdout=subprocess.PIPE, stderr=log, errors="replace", cwd=cwd
            )
        except OSError as problem:
            raise Error(f"cannot start the compiler: {problem}") from problem
        with child:
            try:
                for line in child.stdout or ():
                    lines.append(line)
                    if on_line:
                        on_line(line)
            except BaseException:
                # Training finishes its step and saves.
                child.terminate()
                child.communicate()
                raise
        log.seek(0)
        messages = log.read().splitlines()
    if child.returncode != 0:
        raise Error(_explain(child.returncode, messages))
    _pass_on(messages)
    return "".join(lines)
