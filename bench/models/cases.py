"""Makes a workload of a conformance case: a model that somebody else exported."""

import importlib
import json
from pathlib import Path

import numpy as np

from bench.workload import Array, Workload, fetch_flags

# The module whose `save_case` writes what the rivals get.
FORMATS = {".onnx": "onnx", ".tflite": "tflite"}


def read_numbered(path: Path) -> list[Array]:
    with np.load(path) as arrays:
        return [arrays[str(index)] for index in range(len(arrays))]


def build(folder: Path, source: Path) -> None:
    case = json.loads((source / "case.json").read_text())
    model = (source / case["model"]).resolve()
    values = read_numbered(source / "inputs.npz")
    fetches = case["fetch"]
    workload = Workload(folder, str(model), case["inputs"], list(fetches), fetch_flags(fetches))
    if grad := case.get("grad"):
        workload.flags += ["--grad", grad["of"], *(w for n in grad["wrt"] for w in ("--wrt", n))]
        workload.results += [f"grad:{name}" for name in grad["wrt"]]
    workload.atol, workload.steps_off = case.get("atol", 1e-5), case.get("steps_off", 0)
    if case.get("quantised"):
        workload.rtol = case.get("rtol", 1e-4)
    module = importlib.import_module(f"bench.models.{FORMATS.get(model.suffix, 'tensorflow')}")
    workload.cost = module.save_case(folder, model, case, values)
    workload.save(values, read_numbered(source / "expected.npz"))
