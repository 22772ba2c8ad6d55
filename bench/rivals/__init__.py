"""The other runtimes. Each module has `measure(workload, path, threads, seconds)`.

It loads the model in `path`, checks the results, and returns the seconds that one warm call takes.
"""

import importlib.util
from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import BenchError

XLA_GRAPH = "xla.pb"


@dataclass
class Rival:
    """`conversion` is the file in a workload's folder that it loads, unless it takes a GraphDef."""

    title: str
    module: str
    package: str
    conversion: str | None = None
    settings: dict[str, str] = field(default_factory=dict)


def tensorflow(title: str, *, onednn: bool) -> Rival:
    settings = {"TF_ENABLE_ONEDNN_OPTS": str(int(onednn))}
    return Rival(title, "tensorflow", "tensorflow-cpu", None, settings)


def xla(title: str, *, thunks: bool) -> Rival:
    settings = {"XLA_FLAGS": f"--xla_cpu_use_thunk_runtime={str(thunks).lower()}"}
    return Rival(title, "tensorflow", "tensorflow-cpu", XLA_GRAPH, settings)


RIVALS = {
    "onnxruntime": Rival("ONNX Runtime", "onnxruntime", "onnxruntime", "model.onnx"),
    "litert": Rival("LiteRT", "litert", "ai-edge-litert", "model.tflite"),
    "xla": xla("XLA", thunks=True),
    "xla-classic": xla("XLA classic", thunks=False),
    "onednn": tensorflow("TF oneDNN", onednn=True),
    "eigen": tensorflow("TF Eigen", onednn=False),
    "iree": Rival("IREE", "iree", "iree-base-runtime", "model.vmfb"),
}

# Without oneDNN, TensorFlow takes longer to load the large models than any other rival.
DEFAULT_RIVALS = [name for name in RIVALS if name != "eigen"]


def installed_file(package: str, pattern: str) -> Path:
    """A file of a Python package, found without importing the package."""
    spec = importlib.util.find_spec(package)
    for folder in (spec and spec.submodule_search_locations) or []:
        for path in Path(folder).glob(pattern):
            return path
    raise BenchError(f"{package} has no {pattern}; install bench/requirements.txt")
