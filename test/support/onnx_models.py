"""Writes ONNX models, with no package, and checks them as `graphs.Graph` does TensorFlow's.

    g = OnnxGraph(opset=17)
    x = g.feed(a := normal(2, 3))
    g.expect(g.ReduceSum(x, [1]), a.sum(1, keepdims=True))
    g.expect(g.TopK(x, [2], outputs=2)[1], np.argsort(-a)[:, :2])
    g.check()

Python's integers are int64, and an input that is `None` is left out. `domain="com.microsoft"` picks a
node's domain. An attribute may be a `Message`, such as the one that `subgraph` gives.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from graphs import Array, Graph, Tensor, as_array

_TYPE_CODES = "-fBbHhil-?edIL"
"""NumPy's letter for each of ONNX's element types."""
Sizes = Sequence[int | str]


class Message(bytes):
    """A GraphProto, as the value of an attribute."""


def _varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )


def field(number: int, *values: float | str | bytes) -> bytes:
    """A protobuf field, once for each value."""
    encoded = b""
    for value in values:
        if isinstance(value, float | np.floating):
            encoded += _varint(number << 3 | 5) + struct.pack("<f", value)
        elif isinstance(value, str | bytes):
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
        else:
            encoded += _varint(number << 3) + _varint(int(value))
    return encoded


def element_type(dtype: DTypeLike) -> int:
    return _TYPE_CODES.index(np.dtype(np.dtype(dtype).name).char)


def tensor_proto(array: Array, name: str = "", data: bytes | None = None) -> bytes:
    """`data` has fields that take the place of the raw elements."""
    head = field(1, *array.shape) + field(2, element_type(array.dtype)) + field(8, name)
    return head + (field(9, array.tobytes()) if data is None else data)


def value_info(name: str, dtype: DTypeLike, sizes: Sizes) -> bytes:
    dims = field(1, *(field(2 if isinstance(size, str) else 1, size) for size in sizes))
    return field(1, name) + field(2, field(1, field(1, element_type(dtype)) + field(2, dims)))


def attribute(name: str, value: Any) -> bytes:
    if isinstance(value, type | np.dtype):
        value = element_type(value)
    is_list = isinstance(value, list | tuple)
    values = list(value) if is_list else [value]
    if isinstance(value, Message):
        number, kind = 6, 5
    elif isinstance(value, np.ndarray):
        number, kind, values = 5, 4, [tensor_proto(value)]
    elif any(isinstance(element, str) for element in values):
        number, kind = 4, 3
    elif any(isinstance(element, float | np.floating) for element in values):
        number, kind, values = 2, 1, [float(element) for element in values]
    else:
        number, kind = 3, 2
    # A list's field and kind both come five after those of its element.
    return field(1, name) + field(number + 5 * is_list, *values) + field(20, kind + 5 * is_list)


def node_proto(
    op: str, inputs: Sequence[str], outputs: Sequence[str], *attributes: bytes, **fields: str
) -> bytes:
    """`fields` may have a name and a domain."""
    edges = field(1, *inputs) + field(2, *outputs) + field(3, fields.get("name", ""))
    return edges + field(4, op) + field(5, *attributes) + field(7, fields.get("domain", ""))


def _as_onnx_array(value: ArrayLike) -> Array:
    array = as_array(value)
    is_plain = not isinstance(value, np.ndarray | np.generic) and array.dtype == np.int32
    return np.asarray(value, np.int64) if is_plain else array


class OnnxGraph(Graph):
    def __init__(self, opset: int = 21, **domains: int) -> None:
        """`domains` has other domains' versions, with underscores for dots."""
        super().__init__()
        self.opsets = {"": opset, "ai.onnx.ml": 3, "com.microsoft": 1}
        self.opsets |= {name.replace("_", "."): version for name, version in domains.items()}
        self.body = b""
        """The fields of the graph that is being written."""
        self.extras = b""
        """More fields of the model, such as functions."""
        self._count = 0

    def _name(self, stem: str) -> str:
        self._count += 1
        return f"{stem}_{self._count}"

    def node(  # type: ignore[override]
        self,
        op: str,
        *inputs: Tensor | ArrayLike | None,
        name: str | None = None,
        outputs: int = 1,
        domain: str = "",
        **attributes: Any,
    ) -> Tensor:
        edges = [
            "" if x is None else str(x if isinstance(x, Tensor) else self.constant(x))
            for x in inputs
        ]
        first = Tensor(name or self._name(op))
        names = [str(first[port]) for port in range(outputs)]
        encoded = [attribute(key, value) for key, value in attributes.items()]
        self.body += field(
            1, node_proto(op, edges, names, *encoded, name=first.node, domain=domain)
        )
        return first

    def constant(self, value: ArrayLike, name: str | None = None) -> Tensor:
        """An initializer."""
        name = name or self._name("constant")
        self.body += field(5, tensor_proto(_as_onnx_array(value), name))
        return Tensor(name)

    def feed(self, value: ArrayLike, name: str | None = None, sizes: Sizes | None = None) -> Tensor:
        """An input. `sizes` is its declared shape, in which a string names an axis."""
        name = name or self._name("input")
        array = self.feeds[name] = _as_onnx_array(value)
        self.body += field(
            11, value_info(name, array.dtype, array.shape if sizes is None else sizes)
        )
        return Tensor(name)

    def output(self, *tensors: Tensor) -> None:
        """Makes tensors the graph's own outputs. Any other can be fetched too."""
        self.body += field(12, *(field(1, str(tensor)) for tensor in tensors))

    def subgraph(self, build: Callable[..., Sequence[Tensor]], inputs: int = 0) -> Message:
        """A branch or a body, of the nodes that `build` adds to get its outputs from its inputs."""
        outer, self.body = self.body, b""
        arguments = [Tensor(self._name("argument")) for _ in range(inputs)]
        self.body += field(11, *(field(1, argument.node) for argument in arguments))
        self.output(*build(*arguments))
        inner, self.body = self.body, outer
        return Message(inner + field(2, self._name("graph")))

    def expect(
        self, result: Tensor | str, value: ArrayLike, rtol: float = 1e-4, atol: float = 1e-5
    ) -> None:
        super().expect(result, _as_onnx_array(value), rtol, atol)

    def serialize(self) -> bytes:
        opsets = (field(1, domain) + field(2, version) for domain, version in self.opsets.items())
        return (
            field(1, 10) + field(7, self.body + field(2, "test")) + field(8, *opsets) + self.extras
        )

    def save(self, folder: Path) -> Path:
        (folder / "model.onnx").write_bytes(self.serialize())
        return folder / "model.onnx"
