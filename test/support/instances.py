"""Calls the functions of one instance of a compiled model, for tests of what it keeps."""

from __future__ import annotations

import ctypes
import itertools
import os
import shlex

import numpy as np

from files import ingot
from graphs import Array

_numbers = itertools.count()


class Instance:
    """Compiles a model into the current folder, and loads it into this process."""

    def __init__(self, model: str, flags: str) -> None:
        self.name = f"net{next(_numbers)}"
        words = shlex.split(f"{flags} {os.environ.get('INGOT_TEST_FLAGS', '')}")
        self.summary = ingot("compile", model, "--name", self.name, "--emit=shared", *words).stdout
        self.library = ctypes.CDLL(f"./lib{self.name}.so")
        self.handle = ctypes.c_void_p()
        assert self._function("create")(None, ctypes.byref(self.handle)) == 0

    def _function(self, name: str) -> ctypes._NamedFuncPointer:
        return getattr(self.library, f"{self.name}_{name}")

    def attempt(self, function: str, *arguments: int | Array) -> str | None:
        """Takes the C function's arguments, and gives the message if it fails."""
        words = [
            ctypes.c_void_p(x.ctypes.data) if isinstance(x, np.ndarray) else ctypes.c_int64(x)
            for x in arguments
        ]
        if self._function(function)(self.handle, *words) == 0:
            return None
        last_error = self._function("last_error")
        last_error.restype = ctypes.c_char_p
        return str(last_error(self.handle).decode())

    def call(self, function: str, *arguments: int | Array) -> None:
        message = self.attempt(function, *arguments)
        assert message is None, message

    def expect(self, function: str, *arguments: int | Array, gives: Array) -> None:
        """For a function with one result, of float32."""
        result = np.full(gives.shape, np.nan, np.float32)
        self.call(function, *arguments, result)
        np.testing.assert_allclose(result, gives, rtol=1e-4, atol=1e-5)
