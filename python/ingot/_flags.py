"""Keywords as flags. The program's own help says which flags there are and what each takes."""

import difflib
import functools
import os
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from ingot._command import Error, run
from ingot._tensor import to_array

_HELP_LINE = re.compile(r"^  (?:-\w,)?(--\S+)(?: (?!Needs:|Excludes:)(\S+))?", re.MULTILINE)
_FILE_FORM = re.compile(r"FILE|PREFIX|VALUE|\.np[yz]")


@functools.cache
def _flags_of(command: str) -> dict[str, str]:
    """Each flag with the word that stands for its value, such as NAME=LO..HI; empty for none."""
    lines = _HELP_LINE.findall(run([command, "--help"]))
    return {flag: form for flags, form in lines for flag in flags.split(",") if "_" not in flag}


def _find_flag(command: str, keyword: str) -> str:
    flags, flag = _flags_of(command), "--" + keyword.replace("_", "-")
    for candidate in flag, flag.removesuffix("s"), flag.removesuffix("es"):
        if candidate in flags and candidate != "--help":
            return candidate
    if flag.startswith("--mlir-"):
        return flag
    nearest = difflib.get_close_matches(keyword, [name[2:].replace("-", "_") for name in flags], 1)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"see 'ingot {command} --help'"
    raise Error(f"{command} has no keyword '{keyword}'; {advice}")


def _is_array(value: object) -> bool:
    return not isinstance(value, np.generic) and any(
        hasattr(value, name) for name in ("__array__", "__dlpack__")
    )


class Flags:
    """Spells the keywords of a command. Arrays become files in `folder`."""

    def __init__(self, command: str, folder: Path) -> None:
        self.command, self.folder = command, folder

    def __call__(self, keywords: Mapping[str, object]) -> dict[str, list[str]]:
        """The words for each flag."""
        words: dict[str, list[str]] = {}
        for keyword, value in keywords.items():
            flag = _find_flag(self.command, keyword)
            words.setdefault(flag, []).extend(self._spell(flag, value))
        return words

    def files_in(self, flags: Mapping[str, list[str]]) -> Iterator[str]:
        """The values that may be paths of files to read."""
        for flag, words in flags.items():
            if _FILE_FORM.search(form := _flags_of(self.command).get(flag, "")):
                yield from (word.split("=", 1 + form.count("="))[-1] for word in words)

    def _spell(self, flag: str, value: object) -> Iterator[str]:
        form = _flags_of(self.command).get(flag, "")
        if value is None or isinstance(value, bool | np.bool_):
            if value and form:
                raise Error(f"{flag} takes a value, {form}, and not True")
            yield from [flag] if value else []
        elif isinstance(value, Mapping) and "=" in form:
            for name, own in value.items():
                yield f"{flag}={name}" + ("" if own is None else f"={self._text(own, form)}")
        elif (
            isinstance(value, Iterable) and not isinstance(value, str | Mapping) and "," not in form
        ):
            for item in value:
                yield from self._spell(flag, item)
        else:
            yield f"{flag}={self._text(value, form)}"

    def _text(self, value: object, form: str) -> str:
        if isinstance(value, Mapping):
            return self._save_archive(value)
        if _is_array(value) or (isinstance(value, list | tuple) and _FILE_FORM.search(form)):
            np.save(path := self._new_file(".npy"), to_array(value))
            return path
        if isinstance(value, list | tuple):
            sizes = ("?" if size in (None, -1) else str(size) for size in value)
            return (".." if ".." in form else ",").join(sizes)
        if isinstance(value, bool | np.bool_):
            return str(value).lower()
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)

    def _save_archive(self, arrays: Mapping[str, object]) -> str:
        # np.savez would take an array that is called "file" for its own argument.
        with zipfile.ZipFile(path := self._new_file(".npz"), "w") as archive:
            for name, value in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, to_array(value))
        return path

    def _new_file(self, suffix: str) -> str:
        descriptor, path = tempfile.mkstemp(suffix, dir=self.folder)
        os.close(descriptor)
        return path


def joined(flags: Mapping[str, list[str]]) -> list[str]:
    return [word for words in flags.values() for word in words]
