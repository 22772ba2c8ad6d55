"""Writes TFLite models through `flatc`, for the tools of graphs.py.

    g = TfliteGraph()
    x = g.feed(a := normal(2, 3))
    g.expect(g.ADD(x, x, AddOptions={"fused_activation_function": "RELU"}), np.maximum(2 * a, 0))
    g.check()

An op's keyword that ends in `Options` holds its options. `gives` lists the types of its outputs, by
default one float32: each is a NumPy type, or the fields of a tensor.
"""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from graphs import Graph, Tensor, as_array

SCHEMA = Path(__file__).parents[2] / "compiler/frontends/tflite/schema.fbs"
FIRST_VERSIONS = {"BROADCAST_TO": 2}
Fields = dict[str, Any]


def flatc(fields: Fields, *arguments: object) -> bytes:
    """A flatbuffer of the schema in `arguments`, or with `--flexbuffers` one without."""
    with tempfile.TemporaryDirectory() as name:
        source = Path(name) / "data.json"
        source.write_text(json.dumps(fields))
        subprocess.run(["flatc", "-b", "-o", name, *map(str, arguments), source], check=True)
        return source.with_suffix(".bin").read_bytes()


def typed(dtype: DTypeLike, *shape: int) -> Fields:
    return {"type": np.dtype(dtype).name.upper(), "shape": shape}


def quantized(dtype: DTypeLike, scale: ArrayLike, zero: int = 0, axis: int = 0) -> Fields:
    scales = np.ravel(scale).tolist()
    parameters = {"scale": scales, "zero_point": [zero] * len(scales), "quantized_dimension": axis}
    return {"type": typed(dtype)["type"], "quantization": parameters}


class TfliteGraph(Graph):
    def __init__(self) -> None:
        super().__init__()
        self.model: Fields = {"version": 3, "operator_codes": [], "subgraphs": [], "buffers": [{}]}
        self.current = self._add_subgraph()
        self.indices: dict[str, int] = {}

    def _add_subgraph(self) -> Fields:
        subgraph: Fields = {"tensors": [], "inputs": [], "outputs": [], "operators": []}
        self.model["subgraphs"].append(subgraph)
        return subgraph

    def tensor(self, fields: Fields, name: str | None = None) -> Tensor:
        """One that nothing computes yet."""
        name = name or f"tensor_{len(self.indices)}"
        self.indices[name] = len(self.current["tensors"])
        self.current["tensors"].append({"name": name, **fields})
        return Tensor(name)

    def constant(self, value: ArrayLike, name: str | None = None, **fields: Any) -> Tensor:
        array = as_array(value)
        self.model["buffers"].append({"data": list(array.tobytes())})
        buffer = {"buffer": len(self.model["buffers"]) - 1}
        return self.tensor(typed(array.dtype, *array.shape) | buffer | fields, name)

    def state(self, *shape: int, name: str | None = None, **fields: Any) -> Tensor:
        return self.tensor(typed(np.float32, *shape) | {"is_variable": True} | fields, name)

    def _input(self, fields: Fields, name: str | None = None) -> Tensor:
        self.current["inputs"].append(len(self.current["tensors"]))
        return self.tensor(fields, name)

    def feed(self, value: ArrayLike, name: str | None = None, **fields: Any) -> Tensor:
        array = as_array(value)
        tensor = self._input(typed(array.dtype, *array.shape) | fields, name)
        self.feeds[tensor.node] = array
        return tensor

    def node(  # type: ignore[override]
        self,
        op: str,
        *inputs: Tensor | ArrayLike | None,
        name: str | None = None,
        gives: Sequence[Fields | DTypeLike] = (np.float32,),
        custom: bytes | None = None,
        **options: Fields,
    ) -> Tensor:
        """`custom` has the options of a custom op."""
        edges = [x if x is None or isinstance(x, Tensor) else self.constant(x) for x in inputs]
        first = Tensor(name or f"{op}_{len(self.indices)}")
        outputs = [
            self.tensor(kind if isinstance(kind, dict) else typed(kind), str(first[port]))
            for port, kind in enumerate(gives)
        ]
        operator: Fields = {
            "opcode_index": len(self.model["operator_codes"]),
            "inputs": [-1 if x is None else self.indices[str(x)] for x in edges],
            "outputs": [self.indices[str(x)] for x in outputs],
        }
        for kind, fields in options.items():
            slot = "builtin_options_2" if kind.startswith("Stable") else "builtin_options"
            operator |= {f"{slot}_type": kind, slot: fields}
        code: Fields = {"builtin_code": op, "version": FIRST_VERSIONS.get(op, 1)}
        if custom is not None:
            code = {"builtin_code": "CUSTOM", "custom_code": op}
            operator["custom_options"] = list(custom)
        self.model["operator_codes"].append(code)
        self.current["operators"].append(operator)
        return first

    def output(self, *tensors: Tensor) -> None:
        self.current["outputs"] += [self.indices[str(tensor)] for tensor in tensors]

    def subgraph(self, build: Callable[..., Sequence[Tensor]], *inputs: Fields) -> int:
        """The index of a subgraph whose outputs `build` makes from its inputs."""
        index, outer = len(self.model["subgraphs"]), self.current
        self.current = self._add_subgraph()
        self.output(*build(*map(self._input, inputs)))
        self.current = outer
        return index

    def serialize(self) -> bytes:
        return flatc(self.model, SCHEMA)

    def save(self, folder: Path) -> Path:
        (folder / "model.tflite").write_bytes(self.serialize())
        return folder / "model.tflite"
