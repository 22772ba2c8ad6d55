"""A compiled model, ready to be called."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ingot import _native
from ingot._command import Error, StrPath, warn
from ingot._function import Function
from ingot._library import Compilation, instantiate, stamp
from ingot._tensor import Array, Tensor


class Variables(Mapping[str, Array]):
    """A model's variables. Reading one copies it out, and assigning to one copies it in."""

    def __init__(self, instance: _native.Instance, records: list[_native.TensorRecord]) -> None:
        self._instance = instance
        self._records = {record[0]: record for record in records}

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def __contains__(self, name: object) -> bool:
        return name in self._records

    def __getitem__(self, name: str) -> Array:
        record = self._records[name]
        value = np.empty(record[2], Tensor._of(record).dtype)
        self._instance.read_variable(os.fsencode(name), value)
        return value

    def __setitem__(self, name: str, value: object) -> None:
        array = Tensor._of(self._records[name])._take(value, {})
        self._instance.write_variable(os.fsencode(name), array)


class Model:
    """What `compile` and `load` give. Calling it calls its function `run`. Any other, such as
    `step` or a signature, is an attribute, and an item of `functions`.

    It takes one call at a time, so threads that should not wait for each other each need a `copy`.
    """

    def __init__(self, source: Compilation | Path, threads: int, seed: int, device: int) -> None:
        self._source, self._options = source, (threads, seed, device)
        self._library = source if isinstance(source, Path) else source.library
        self._functions: dict[str, Function] = {}
        self._run: Function | None = None
        if self._library:
            self._stamps = stamp(self._library)
            self._instance = instantiate(self._library, threads, seed, device)
            functions, variables = self._instance.describe()
            for index, record in enumerate(functions):
                self._functions[record[0]] = Function(self._instance, index, record)
            self._variables = Variables(self._instance, variables)
            self._run = self._functions.get("run")

    def __call__(self, /, *positional: object, **named: object) -> dict[str, Array]:
        return (self._run or self._main)._call(positional, named)

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_") or name not in self._functions:
            raise AttributeError(f"the model has no function '{name}'")
        return self._functions[name]

    def __repr__(self) -> str:
        return f"<ingot.Model {'; '.join(map(repr, self._functions.values()))}>"

    @property
    def functions(self) -> Mapping[str, Function]:
        self._check_loaded()
        return self._functions

    @property
    def variables(self) -> Variables:
        self._check_loaded()
        return self._variables

    @property
    def inputs(self) -> Mapping[str, Tensor]:
        return self._main.inputs

    @property
    def outputs(self) -> Mapping[str, Tensor]:
        return self._main.outputs

    @property
    def sizes(self) -> Mapping[str, tuple[int, int]]:
        return self._main.sizes

    def reset(self) -> None:
        """Puts variables, state and random streams back to how they were at first."""
        self._check_loaded()
        self._instance.reset()

    def copy(self) -> Model:
        """A fresh instance, which shares only the code and the weights."""
        if self._library and stamp(self._library) != self._stamps:
            raise Error(f"{self._library} has changed since it was loaded")
        return Model(self._source, *self._options)

    def save(self, folder: StrPath, name: str | None = None, **flags: object) -> None:
        """Writes NAME.h and libNAME.so, or with `emit="static"` libNAME.a.

        Any flag of `compile` takes the place of what was given there, such as `triple`.
        """
        if isinstance(self._source, Path):
            raise Error(f"the model was loaded and not compiled here; copy {self._source}")
        self._source.save(folder, flags | {"name": name} if name else flags)
        if self._library and self._variables and self._has_changed():
            warn(
                "the saved library starts with the model's first variables and state, and not with "
                "their values now; to keep trained weights, use ingot.train"
            )

    def _has_changed(self) -> bool:
        def read(model: Model, name: str) -> bytes | None:
            try:
                return model.variables[name].tobytes()
            except Error:  # Nothing has set it.
                return None

        fresh = self.copy()
        return any(read(self, name) != read(fresh, name) for name in self._variables)

    def _check_loaded(self) -> None:
        if not self._library:
            raise Error("code for that triple cannot run on this machine; it can only be saved")

    @property
    def _main(self) -> Function:
        if self._run or len(self.functions) == 1:
            return self._run or next(iter(self._functions.values()))
        raise Error(f"choose one of the model's functions: {', '.join(self._functions)}")


def compile(
    model: StrPath, /, *, threads: int = 1, seed: int = 0, device: int = 0, **flags: object
) -> Model:
    """Compiles a model's file or folder with the flags of `ingot compile`, and loads it."""
    return Model(Compilation(model, flags), threads, seed, device)


def load(library: StrPath, /, *, threads: int = 1, seed: int = 0, device: int = 0) -> Model:
    """Loads a shared library that `ingot compile` or `Model.save` wrote, and so runs its code."""
    return Model(Path(library).absolute(), threads, seed, device)
