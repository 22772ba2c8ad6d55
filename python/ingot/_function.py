"""One function of a compiled model."""

from __future__ import annotations

import math
from typing import Any

from ingot import _native
from ingot._command import Error
from ingot._tensor import Array, Tensor


class Function:
    """Takes its inputs by name or in order, and gives a dict of new arrays."""

    name: str
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    sizes: dict[str, tuple[int, int]]
    """The bounds of each size that the inputs' shapes give."""

    def __init__(
        self, instance: _native.Instance, index: int, record: _native.FunctionRecord
    ) -> None:
        self.name, sizes, input_count, arguments = record
        self.sizes = {name: (lowest, highest) for name, lowest, highest in sizes}
        tensors = [Tensor._of(argument) for argument in arguments]
        # A result whose shape depends on data is followed by that shape, which gets no name here.
        self._bounded = {i + 1: own[0] for i, own in enumerate(arguments) if own[-1]}
        keys = tuple(i if i in self._bounded else own.name for i, own in enumerate(tensors))
        named = [tensor for i, tensor in enumerate(tensors) if i not in self._bounded]
        self.inputs = {tensor.name: tensor for tensor in named[:input_count]}
        self.outputs = {tensor.name: tensor for tensor in named[input_count:]}
        self._parameters = tensors[:input_count]
        dtypes = tuple(tensor.dtype for tensor in tensors)
        kinds = "".join(dtype.kind for dtype in dtypes).encode()
        self._try = _native.Binding(instance, index, keys, dtypes, kinds).call

    def __call__(self, /, *positional: object, **named: object) -> dict[str, Array]:
        return self._call(positional, named)

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, own.values())) for own in (self.inputs, self.outputs))
        return f"{self.name}({inputs}) -> ({outputs})"

    def _call(self, positional: tuple[object, ...], named: dict[str, object]) -> dict[str, Array]:
        results = self._try(positional, named)
        if results is None:
            results = self._try(self._prepare(positional, named), {})
            assert results is not None
        if self._bounded:
            self._trim(results)
        return results

    def _prepare(
        self, positional: tuple[object, ...], named: dict[str, object]
    ) -> tuple[Array, ...]:
        """The inputs in order, in the form that the library reads."""
        names = [tensor.name for tensor in self._parameters]
        takes = f"{self.name} takes {', '.join(map(str, self._parameters)) or 'nothing'}"
        if len(positional) > len(names):
            raise Error(f"{len(positional)} inputs are too many; {takes}")
        rest = names[len(positional) :]
        for name in named:
            if name not in rest:
                problem = "is given twice" if name in names else "is no input"
                raise Error(f"'{name}' {problem}; {takes}")
        if missing := [name for name in rest if name not in named]:
            raise Error(f"'{missing[0]}' has no value; {takes}")
        values = [*positional, *(named[name] for name in rest)]
        sizes: dict[str | None, tuple[int, str]] = {}
        return tuple(
            tensor._take(value, sizes)
            for tensor, value in zip(self._parameters, values, strict=True)
        )

    def _trim(self, results: dict[Any, Array]) -> None:
        for key, name in self._bounded.items():
            room, shape = results[name], results.pop(key).tolist()
            # A call with a batch of no rows writes nothing.
            if self.outputs[name].shape[0] is not None or len(room) > 0:
                results[name] = room.reshape(-1)[: math.prod(shape)].reshape(shape)
