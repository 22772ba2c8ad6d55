"""Writes TensorFlow graphs as text, runs them through `ingot run` and compares the results.

    g = Graph()
    x = g.feed(a := normal(2, 3))
    g.expect(g.Sum(x, 1, keep_dims=True), a.sum(1, keepdims=True))
    g.expect(g.TopKV2(x, 2)[1], np.argsort(-a)[:, :2])
    g.check()

Any attribute of a `Graph` that starts with a capital or an underscore and a capital adds a node of
that op. Its inputs are tensors, or values that become constants: Python's floats are float32 and
its integers int32. `INGOT_TEST_FLAGS` holds more flags for every run, such as `--target opencl`.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]

DERIVATIVES = ("grad:", "jacobian:", "hessian:", "row_jacobian:", "row_hessian:")
_TYPE_NAMES = {"float16": "HALF", "float32": "FLOAT", "float64": "DOUBLE", "void16": "BFLOAT16"}
BFLOAT16 = np.dtype("V2")
"""NumPy lacks the type, and saves it as two opaque bytes."""
_generator = np.random.default_rng(0)


def normal(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    """Random numbers that are the same in every run."""
    return np.asarray(_generator.standard_normal(shape)).astype(dtype)


def integers(low: int, high: int, *shape: int, dtype: DTypeLike = np.int32) -> Array:
    """Random integers from `low` up to but not including `high`."""
    return np.asarray(_generator.integers(low, high, shape)).astype(dtype)


def to_bfloat16(value: ArrayLike) -> Array:
    """The nearest bfloat16, or the even one of two."""
    real = np.asarray(value, np.float32)
    bits = real.view(np.uint32).astype(np.int64)
    rounded = np.where(np.isnan(real), 0x7FC0, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    return rounded.astype(np.uint16).view(BFLOAT16)


def from_bfloat16(value: Array) -> Array:
    return np.asarray(value.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)


@dataclass(frozen=True)
class Raw:
    """An attribute's value as protobuf text, such as `Raw('func { name: "body" }')`."""

    text: str


def _dims(sizes: Sequence[int]) -> str:
    return " ".join(f"dim {{ size: {size} }}" for size in sizes)


def shape(*sizes: int) -> Raw:
    """An attribute that is a shape; -1 is an unknown size."""
    return Raw(f"shape {{ {_dims(sizes)} }}")


def as_array(value: ArrayLike) -> Array:
    """The value, with TensorFlow's default types for Python's numbers."""
    array = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic):
        return array
    if array.size == 0 or array.dtype.kind == "i":
        return array.astype(np.int32)
    return array.astype(np.float32) if array.dtype.kind == "f" else array


def _type_name(dtype: DTypeLike) -> str:
    name = np.dtype(dtype).name
    return "DT_" + _TYPE_NAMES.get(name, name.upper())


def _field(value: Any) -> str:
    """One value of an attribute, as a field of `AttrValue`."""
    if isinstance(value, Raw):
        return value.text
    if isinstance(value, bool | np.bool_):
        return f"b: {str(value).lower()}"
    if isinstance(value, int | np.integer):
        return f"i: {value}"
    if isinstance(value, float | np.floating):
        return f"f: {float(value)!r}"
    if isinstance(value, str):
        return f's: "{value}"'
    if isinstance(value, list | tuple):
        return "list { " + " ".join(map(_field, value)) + " }"
    if isinstance(value, np.ndarray):
        content = "".join(f"\\{byte:03o}" for byte in value.tobytes())
        return (
            f"tensor {{ dtype: {_type_name(value.dtype)} tensor_shape {{ {_dims(value.shape)} }} "
            f'tensor_content: "{content}" }}'
        )
    return f"type: {_type_name(value)}"


@dataclass(frozen=True)
class Tensor:
    """An output of a node. Index it for the node's other outputs."""

    node: str
    port: int = 0

    def __getitem__(self, port: int) -> Tensor:
        return Tensor(self.node, port)

    def __str__(self) -> str:
        return f"{self.node}:{self.port}" if self.port else self.node


def find_mismatch(actual: Array, expected: Array, rtol: float, atol: float) -> str | None:
    """How two results differ, if they do. Only floats have a tolerance."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    if expected.dtype == BFLOAT16:
        actual, expected = from_bfloat16(actual), from_bfloat16(expected)
    if expected.dtype.kind == "f":
        same = np.isclose(actual, expected, rtol, atol, equal_nan=True)
    else:
        same = actual == expected
    if np.all(same):
        return None
    first = tuple(int(index) for index in np.argwhere(~np.asarray(same))[0])
    return (
        f"differs in {np.sum(~same)} of {expected.size} elements; "
        f"at {first} it is {actual[first]}, not {expected[first]}"
    )


class Graph:
    """A graph, the values of its feeds, and what its fetches should be."""

    def __init__(self) -> None:
        self.nodes: list[str] = []
        self.library = ""
        self.feeds: dict[str, Array] = {}
        self.expected: dict[str, tuple[Array, float, float]] = {}

    def __getattr__(self, op: str) -> Callable[..., Tensor]:
        if not op.removeprefix("_")[0].isupper():
            raise AttributeError(op)
        return partial(self.node, op)

    def node(
        self,
        op: str,
        *inputs: Tensor | ArrayLike,
        name: str | None = None,
        after: Sequence[Tensor] = (),
        **attributes: Any,
    ) -> Tensor:
        """Adds a node, with control edges from the nodes in `after`."""
        edges = [str(x if isinstance(x, Tensor) else self.constant(x)) for x in inputs]
        edges += [f"^{x.node}" for x in after]
        name = name or f"{op.lstrip('_')}_{len(self.nodes)}"
        fields = [f'name: "{name}"', f'op: "{op}"', *(f'input: "{edge}"' for edge in edges)]
        for key, value in attributes.items():
            fields.append(f'attr {{ key: "{key}" value {{ {_field(value)} }} }}')
        self.nodes.append(f"node {{ {' '.join(fields)} }}\n")
        return Tensor(name)

    def constant(self, value: ArrayLike, name: str | None = None) -> Tensor:
        if isinstance(value, str):
            text = Raw(f'tensor {{ dtype: DT_STRING tensor_shape {{}} string_val: "{value}" }}')
            return self.node("Const", name=name, dtype=Raw("type: DT_STRING"), value=text)
        array = as_array(value)
        return self.node("Const", name=name, dtype=array.dtype, value=array)

    def feed(self, value: ArrayLike, name: str | None = None) -> Tensor:
        """A placeholder, whose value the compiler does not know."""
        array = as_array(value)
        tensor = self.node("Placeholder", name=name, dtype=array.dtype, shape=shape(*array.shape))
        self.feeds[tensor.node] = array
        return tensor

    def expect(
        self, result: Tensor | str, value: ArrayLike, rtol: float = 1e-4, atol: float = 1e-5
    ) -> None:
        """Makes `check` fetch a tensor, or look at a result such as `grad:x`, and compare it."""
        self.expected[str(result)] = (as_array(value), rtol, atol)

    def text(self) -> str:
        return "".join(self.nodes) + self.library + "versions { producer: 2129 }\n"

    def save(self, folder: Path) -> Path:
        (folder / "model.pbtxt").write_text(self.text())
        return folder / "model.pbtxt"

    def write(self, folder: Path) -> list[str]:
        """Saves the graph and its feeds, and returns the arguments that name them."""
        arguments = [str(self.save(folder))]
        for index, (name, value) in enumerate(self.feeds.items()):
            np.save(folder / f"{index}.npy", value)
            arguments += ["--input", f"{name}={folder / f'{index}.npy'}"]
        return arguments

    def _run(
        self, fetches: Sequence[Tensor | str], flags: Sequence[object], status: int
    ) -> tuple[dict[str, Array], str]:
        with tempfile.TemporaryDirectory() as name:
            output = Path(name) / "out.npz"
            command = ["ingot", "run", *self.write(Path(name)), "-o", str(output)]
            command += [word for fetch in fetches for word in ("--fetch", str(fetch))]
            command += map(str, flags)
            if "--target" not in command:
                command += shlex.split(os.environ.get("INGOT_TEST_FLAGS", ""))
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert done.returncode == status, f"exit status {done.returncode}\n{done.stderr}"
            return dict(np.load(output)) if status == 0 else {}, done.stderr

    def run(self, fetches: Sequence[Tensor | str], *flags: object) -> dict[str, Array]:
        """The results of `ingot run`, by name."""
        return self._run(fetches, flags, 0)[0]

    def check(self, *flags: object) -> str:
        """Runs once, compares all that is expected, and returns what went to standard error."""
        assert self.expected, "nothing is expected"
        fetches = [name for name in self.expected if not name.startswith(DERIVATIVES)]
        results, messages = self._run(fetches, flags, 0)
        problems = [
            f"{name} {problem}"
            for name, expected in self.expected.items()
            if (problem := find_mismatch(results[name], *expected))
        ]
        assert not problems, "\n".join(problems)
        return messages

    def check_error(self, fetch: Tensor | str, *texts: str, flags: Sequence[object] = ()) -> None:
        """Expects that fetching a tensor fails, with each of the texts in the message."""
        messages = self._run([fetch], flags, 1)[1]
        for text in texts:
            assert text in messages, f"no '{text}' in:\n{messages}"
