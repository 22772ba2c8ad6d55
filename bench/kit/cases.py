"""Conformance cases: folders with a model, `case.json`, `inputs.npz` and `expected.npz`.

The arrays are named "0", "1" and so on. bench/README.md has the keys of `case.json`.
"""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from bench.device import open_device
from bench.kit.library import Model, ModelError
from bench.workload import Array, BenchError

FILES = "case.json", "inputs.npz", "expected.npz"


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.keys: dict[str, Any] = json.loads((folder / "case.json").read_text())

    def arrays(self, file: str, names: list[str]) -> dict[str, Array]:
        if not names:
            return {}
        with np.load(self.folder / file) as arrays:
            return {name: arrays[str(index)] for index, name in enumerate(names)}

    def inputs(self) -> dict[str, Array]:
        return self.arrays("inputs.npz", self.keys.get("inputs", []))

    def expected(self) -> dict[str, Array]:
        gradients = [f"grad:{name}" for name in self.keys.get("grad", {}).get("wrt", [])]
        return self.arrays("expected.npz", [*self.keys.get("fetch", []), *gradients])

    def selection(self, scratch: Path) -> list[str]:
        """The arguments that tell `ingot` what to compile. Some name files in `scratch`."""
        words = [str(self.folder / self.keys["model"])]
        for index, (name, value) in enumerate(self.inputs().items()):
            np.save(scratch / f"{index}.npy", value)
            words += ["--input", f"{name}={scratch / f'{index}.npy'}"]
        for key in "fetch", "init", "step":
            words += [word for name in self.keys.get(key, []) for word in (f"--{key}", name)]
        if grad := self.keys.get("grad"):
            words += ["--grad", grad["of"], *(w for name in grad["wrt"] for w in ("--wrt", name))]
        if "checkpoint" in self.keys:
            words += ["--checkpoint", str(self.folder / self.keys["checkpoint"])]
        return words

    def accepts_error(self, message: str) -> bool:
        texts = self.keys.get("error", self.keys.get("or_error"))
        return texts is not None and all(text in message for text in texts)

    def compare(self, name: str, got: Array, want: Array) -> None:
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            raise BenchError(f"{name} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
        if want.dtype.kind == "f":
            tolerances = self.keys.get("rtol", 1e-4), self.keys.get("atol", 1e-5)
            close = np.isclose(got.astype(float), want.astype(float), *tolerances, equal_nan=True)
        elif "steps_off" in self.keys:
            close = abs(got.astype(np.int64) - want.astype(np.int64)) <= self.keys["steps_off"]
        else:
            close = got == want
        if (wrong := np.flatnonzero(~close)).size:
            raise BenchError(
                f"{name} differs in {wrong.size} of {want.size} elements; "
                f"element {wrong[0]} is {got.flat[wrong[0]]}, not {want.flat[wrong[0]]}"
            )


def check(device: str, folder: Path) -> None:
    """Runs a case of the kit, and raises BenchError unless it passes."""
    case = Case(folder)
    try:
        with closing(Model(folder, open_device(device).queue)) as model:
            results = model.run(case.inputs(), case.keys.get("steps", 1))
    except ModelError as error:
        if case.accepts_error(str(error)):
            return
        raise
    if "error" in case.keys:
        raise BenchError("it ran, but should have failed")
    for name, want in case.expected().items():
        case.compare(name, results[name], want)
