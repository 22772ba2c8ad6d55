"""A model's shared library as a file, and the compilation that wrote it."""

from __future__ import annotations

import glob
import mmap
import os
import platform
import re
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path

from ingot import _native
from ingot._command import Error, StrPath, run
from ingot._flags import Flags, joined


def _find_name(path: Path) -> str:
    """The prefix of a library's symbols. The file may have been renamed."""
    try:
        with path.open("rb") as file:
            magic = file.read(4)
            if magic == b"!<ar":
                raise Error(
                    f"{path}: a static library cannot be loaded; compile it with --emit shared"
                )
            if magic == b"\x7fELF":
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
                    if found := re.search(rb"\0(\w+)_write_variable\0", contents):
                        return found[1].decode()
    except OSError as problem:
        raise Error(f"{path}: cannot read the file: {problem.strerror}") from None
    raise Error(f"{path}: this is no library that 'ingot compile' wrote")


def instantiate(path: Path, threads: int, seed: int, device: int) -> _native.Instance:
    if threads < 1 or device < 0:
        raise Error("threads must be at least 1, and device at least 0")
    name = _find_name(path)
    weights = path.with_name(f"{name}.weights")
    # The loader answers a path that it has seen with the library that was there then.
    with tempfile.TemporaryDirectory() as folder:
        (link := Path(folder, path.name)).symlink_to(path)
        try:
            return _native.Instance(bytes(link), bytes(weights), name, threads, seed, device)
        except Error as error:
            raise Error(str(error).replace(str(link), str(path))) from None


def stamp(*paths: Path) -> dict[Path, tuple[int, int]]:
    """The size and time of the files that are read for each path: itself, those below it, an ONNX
    model's external data, or those of a checkpoint with that prefix."""
    files: list[Path] = []
    for path in paths:
        files += path.rglob("*") if path.is_dir() else [path, Path(f"{path}.npz")]
        files += path.parent.glob(f"{glob.escape(path.name)}[._]data*")
    return {own: (own.stat().st_size, own.stat().st_mtime_ns) for own in files if own.is_file()}


class Compilation:
    """A model that has been compiled into a temporary folder, and how to do that again."""

    def __init__(self, model: StrPath, keywords: Mapping[str, object]) -> None:
        self.model, self.cwd = os.fspath(model), os.getcwd()
        self.folder = Path(tempfile.mkdtemp(prefix="ingot-"))
        weakref.finalize(self, _remove, self.folder, os.getpid())
        self.spell = Flags("compile", self.folder)
        self.flags = self.spell(keywords)
        if self.flags.keys() & {"--output", "--emit"}:
            raise Error(
                "compile() writes no files; give the folder and emit= to the model's save()"
            )
        self.output = self.folder / "output"
        self.stamps = self._stamp()
        run(self._command(self.flags, self.output))

    @property
    def library(self) -> Path | None:
        """None if it is for another platform."""
        return next(self.output.glob("*.so")) if _runs_here(self.flags) else None

    def save(self, folder: StrPath, keywords: Mapping[str, object]) -> None:
        flags = self.flags | self.spell(keywords)
        # The name is in every symbol, so even a change of that needs the compiler.
        if flags == self.flags:
            return _copy_files(self.output, Path(folder))
        now = self._stamp()
        if changed := [path for path, before in self.stamps.items() if now.get(path) != before]:
            raise Error(
                f"{changed[0]} has changed since compile(), and save() must compile again for "
                "another name or other flags; give those to compile()"
            )
        run(self._command(flags, Path(folder).absolute()), cwd=self.cwd)

    def _command(self, flags: dict[str, list[str]], folder: Path) -> list[str]:
        defaults = {"--emit": ["--emit=shared"]} if _runs_here(flags) else {}
        return ["compile", *joined(defaults | flags), f"--output={folder}", "--", self.model]

    def _stamp(self) -> dict[Path, tuple[int, int]]:
        paths = [self.model, *self.spell.files_in(self.flags)]
        return stamp(*(Path(self.cwd, path) for path in paths))


def _runs_here(flags: Mapping[str, list[str]]) -> bool:
    here = re.compile(rf"--triple={platform.machine()}-(\w+-)?linux(-gnu)?")
    return all(here.fullmatch(word) for word in flags.get("--triple", []))


def _copy_files(source: Path, folder: Path) -> None:
    """Replaces the files, since writing into a library would change it where it is loaded."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            for copy in [shutil.copy(file, staging) for file in source.iterdir()]:
                os.replace(copy, folder / Path(copy).name)
    except OSError as problem:
        raise Error(f"{folder}: cannot save the model: {problem.strerror}") from None


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # After a fork, the parent still needs the files.
        shutil.rmtree(folder, ignore_errors=True)
