"""The type of an argument or a variable, and which values it takes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ingot._command import Error

if TYPE_CHECKING:
    from ingot._native import TensorRecord

Array = NDArray[Any]

# By their numbers in ingot_type.
_DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "V2"]
# NumPy itself has no bfloat16, and keeps one as two opaque bytes.
_BFLOAT16_BITS = np.dtype("V2")


def _find_dtype(number: int) -> np.dtype[Any]:
    dtype = np.dtype(_DTYPES[number])
    if dtype == _BFLOAT16_BITS:
        with suppress(ImportError):
            return np.dtype(import_module("ml_dtypes").bfloat16)
    return dtype


def to_array(value: Any) -> Array:
    """Shares the value's memory, if it has any to share."""
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        try:
            return np.from_dlpack(value)
        except Exception:
            # Older versions of NumPy and of DLPack lack booleans and read-only arrays.
            if not hasattr(value, "__array__"):
                raise
    return np.asarray(memoryview(value) if isinstance(value, bytes) else value)


def _describe(dtype: np.dtype[Any], shape: tuple[int | str | None, ...]) -> str:
    return f"{dtype.name}[{','.join('?' if size is None else str(size) for size in shape)}]"


@dataclass(frozen=True)
class Tensor:
    """A size is a number, a formula of named sizes, or None for a batch of any size."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | str | None, ...]

    @staticmethod
    def _of(record: TensorRecord) -> Tensor:
        name, number, largest, formulas, _ = record
        if number >= len(_DTYPES):
            raise Error(f"'{name}' has an element type that NumPy lacks")
        shape = tuple(
            None
            if size < 0
            else formulas[axis]
            if formulas and not formulas[axis].isdigit()
            else size
            for axis, size in enumerate(largest)
        )
        return Tensor(name, _find_dtype(number), shape)

    def __str__(self) -> str:
        return f"{self.name}: {_describe(self.dtype, self.shape)}"

    def _take(self, value: object, sizes: dict[str | None, tuple[int, str]]) -> Array:
        """The value as a dense array of this type. `sizes` has each size that an earlier argument
        gave, with that argument's name, and gets the ones that this gives."""
        try:
            array = to_array(value)
        except Exception as problem:
            raise Error(f"'{self.name}' cannot be read as an array: {problem}") from problem
        if type(value) in (bool, int, float, list, tuple):
            array = self._convert(array)
        if array.dtype == _BFLOAT16_BITS and self.dtype.kind == "V":
            array = array.view(self.dtype)
        wrong = f"'{self.name}' is given a {_describe(array.dtype, array.shape)}, but "
        expected = f"must be a {_describe(self.dtype, self.shape)}"
        if array.dtype.newbyteorder("=") != self.dtype:
            if self.dtype == _BFLOAT16_BITS:
                raise Error(f"{wrong}must be bfloat16; install ml_dtypes, which has that type")
            raise Error(f"{wrong}{expected}; convert it with astype('{self.dtype}')")
        if array.ndim != len(self.shape):
            raise Error(wrong + expected)
        for size, own in zip(self.shape, array.shape, strict=True):
            if isinstance(size, int):
                if size != own:
                    raise Error(wrong + expected)
            elif (first := sizes.setdefault(size, (own, self.name)))[0] != own:
                raise Error(f"{wrong}{size or 'the batch size'} is {first[0]} in '{first[1]}'")
        if self.dtype.kind == "V":
            # The buffer protocol has no bfloat16, and NumPy does not align opaque bytes.
            return np.require(array.view(np.uint16), None, ["C", "A"]).view(_BFLOAT16_BITS)
        return np.require(array, self.dtype, ["C_CONTIGUOUS", "ALIGNED"])

    def _convert(self, numbers: Array) -> Array:
        """Python's numbers have no width, so they take this type if that keeps their values."""
        if numbers.dtype.kind not in "biuf" or self.dtype == _BFLOAT16_BITS:
            return numbers
        with np.errstate(all="ignore"):
            converted = numbers.astype(self.dtype)
        kept = (
            np.isfinite(converted) == np.isfinite(numbers)
            if self.dtype.kind in "fV"
            else converted == numbers
        )
        if not np.all(kept):
            lost = numbers[~kept].flat[0]
            raise Error(f"'{self.name}' takes {self.dtype}, which cannot hold {lost}")
        return converted
