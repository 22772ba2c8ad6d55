from collections.abc import Hashable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# The name, the ingot_type, the largest shape, its formulas if it varies, and whether the next
# argument gets the true shape.
TensorRecord: TypeAlias = tuple[str, int, tuple[int, ...], list[str], int]
# The name, each size with its bounds, the number of inputs, and the inputs and outputs.
FunctionRecord: TypeAlias = tuple[str, list[tuple[str, int, int]], int, list[TensorRecord]]

class Instance:
    def __init__(
        self, path: bytes, weights: bytes, name: str, threads: int, seed: int, device: int, /
    ) -> None: ...
    def describe(self) -> tuple[list[FunctionRecord], list[TensorRecord]]: ...
    def reset(self) -> None: ...
    def read_variable(self, name: bytes, into: NDArray[Any], /) -> None: ...
    def write_variable(self, name: bytes, value: NDArray[Any], /) -> None: ...

class Binding:
    def __init__(
        self,
        instance: Instance,
        index: int,
        keys: tuple[Hashable, ...],
        dtypes: tuple[np.dtype[Any], ...],
        kinds: bytes,
        /,
    ) -> None: ...
    # None unless the library can read the inputs as they are.
    def call(
        self, positional: tuple[object, ...], named: dict[str, object], /
    ) -> dict[Any, NDArray[Any]] | None: ...
