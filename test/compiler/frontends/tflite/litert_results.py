# RUN: %python %s %S/Inputs --target reference
# RUN: %python %s %S/Inputs/layers_int8.tflite
# RUN: %python %s %S/Inputs/hybrid.tflite
"""Every op gives what LiteRT's reference kernels give. test/oracle/record_tflite.py recorded that.

usage: litert_results.py FOLDER_OR_MODEL [FLAGS...]
"""

import sys
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot
from graphs import Array, find_mismatch


def compare(model: Path, actual: Array, expected: Array) -> str | None:
    if model.stem.endswith(("int8", "int16")) and actual.shape == expected.shape:
        # LiteRT rounds twice, and for 16 bits takes some functions from tables.
        steps = 1 if expected.itemsize == 1 else 16
        return find_mismatch(actual.astype(float), expected.astype(float), 0, steps)
    return find_mismatch(actual, expected, 1e-4, 1e-5)


def find_problems(model: Path) -> list[str]:
    recorded, flags = dict(np.load(model.with_suffix(".npz"))), sys.argv[2:]
    for index, (name, value) in enumerate(recorded.items()):
        if name.startswith("in:"):
            np.save(f"{index}.npy", value)
            flags += ["--input", f"{name.removeprefix('in:')}={index}.npy"]
    ingot("run", model, *flags, "-o", "results.npz")
    results = {f"out:{name}": value for name, value in np.load("results.npz").items()}
    assert results.keys() == {name for name in recorded if name.startswith("out:")}, model
    return [
        f"{model.name}: {name} {problem}"
        for name, value in results.items()
        if (problem := compare(model, value, recorded[name]))
    ]


source = Path(sys.argv[1]).resolve()
models = sorted(source.glob("*.tflite")) or [source]
enter_scratch_folder()
problems = [problem for model in models for problem in find_problems(model)]
assert not problems, "\n".join(problems)
