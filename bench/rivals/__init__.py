"""The other runtimes.

Each module has `load(workload, path, threads, *options)`, as bench/ingot.py has: a context manager
that gives a `timing.Instance` of the model in `path`.
"""

import importlib.util
from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import GGUF, IREE, ONNX, PURE_GRAPH, TFLITE, XLA_GRAPH, BenchError


@dataclass(frozen=True)
class Setup:
    """One way to run a rival: the file of a workload that it loads, and how."""

    label: str
    file: str
    options: tuple[str, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)
    """Environment variables."""
    only_quantised: bool = False


@dataclass(frozen=True)
class Rival:
    """Its time is that of its fastest setup whose result is right."""

    title: str
    module: str
    package: str | None
    setups: tuple[Setup, ...]


def tensorflow(label: str, *, onednn: bool) -> Setup:
    return Setup(label, PURE_GRAPH, settings={"TF_ENABLE_ONEDNN_OPTS": str(int(onednn))})


def xla(label: str, *, thunks: bool) -> Setup:
    flags = f"--xla_cpu_use_thunk_runtime={str(thunks).lower()}"
    return Setup(label, XLA_GRAPH, settings={"XLA_FLAGS": flags})


# Without VNNI, ONNX Runtime's uint8 by int8 products saturate. This stops that, but is slower.
UNSATURATED = Setup("x64quantprecision", ONNX, ("session.x64quantprecision",), only_quantised=True)

RIVALS = {
    "onnxruntime": Rival(
        "ONNX Runtime", "onnxruntime", "onnxruntime", (Setup("", ONNX), UNSATURATED)
    ),
    "litert": Rival("LiteRT", "litert", "ai-edge-litert", (Setup("", TFLITE),)),
    "openvino": Rival(
        "OpenVINO", "openvino", "openvino", (Setup("ONNX", ONNX), Setup("TFLite", TFLITE))
    ),
    "xla": Rival(
        "XLA",
        "tensorflow",
        "tensorflow-cpu",
        (xla("thunks", thunks=True), xla("classic", thunks=False)),
    ),
    "tensorflow": Rival(
        "TensorFlow",
        "tensorflow",
        "tensorflow-cpu",
        (tensorflow("oneDNN", onednn=True), tensorflow("Eigen", onednn=False)),
    ),
    "iree": Rival("IREE", "iree", "iree-base-runtime", (Setup("", IREE),)),
    "llama": Rival(
        "llama.cpp",
        "llama",
        None,
        (Setup("Q8_0", GGUF), Setup("Q8_0, flash attention", GGUF, ("flash",))),
    ),
}


def installed_file(package: str, pattern: str) -> Path:
    """A file of a Python package, found without importing the package."""
    spec = importlib.util.find_spec(package)
    for folder in (spec and spec.submodule_search_locations) or []:
        for path in Path(folder).glob(pattern):
            return path
    raise BenchError(f"{package} has no {pattern}; install bench/requirements.txt")
