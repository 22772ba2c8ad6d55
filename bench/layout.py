"""Times networks as channels-first ONNX beside their channels-last TensorFlow form."""

import argparse
import ctypes
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import tf2onnx

from bench.convert import ONNX_OPSET, tensor_names
from bench.graphs import read_graph
from bench.report import duration
from bench.standard import RECIPES
from bench.timing import aligned
from bench.worker import run_program
from bench.workload import Array, BenchError, Workload

ROOT = Path(__file__).parent.parent
NETWORKS = ("lenet", "ds_cnn", "mobilenet_v2", "resnet50")


def write_channels_first(workload: Workload, path: Path) -> None:
    inputs, outputs = tensor_names(workload)
    tf2onnx.convert.from_graph_def(
        read_graph(workload.folder / "pure.pb"),
        input_names=inputs,
        output_names=outputs,
        inputs_as_nchw=inputs,
        opset=ONNX_OPSET,
        output_path=path,
    )


class Instance:
    """A model that is compiled and loaded, and has given the right result for `x`."""

    def __init__(self, ingot: str, workload: Workload, model: Path, x: Array) -> None:
        folder = workload.folder / model.suffix[1:]
        flags = ["--emit", "shared", "--name", "model", "-o", str(folder)]
        run_program([ingot, "compile", str(model), *flags])
        self.library = ctypes.CDLL(str(folder / "libmodel.so"))
        self.handle = ctypes.c_void_p()
        if self.library.model_create(None, ctypes.byref(self.handle)):
            raise BenchError(f"cannot make an instance of {model.name}")
        self.x, self.y = aligned(x), aligned(np.zeros_like(workload.expected()[0]))
        self.time()
        workload.check([self.y])

    def time(self) -> float:
        """Of one call. Time in which the processor does other work does not count."""
        arguments = [ctypes.c_void_p(array.ctypes.data) for array in (self.x, self.y)]
        start = time.thread_time()
        if self.library.model_run(self.handle, *arguments):
            raise BenchError("a call failed")
        return time.thread_time() - start


def measure(ingot: str, name: str, folder: Path, turns: int) -> list[str]:
    RECIPES[name].build(folder)
    workload = Workload.load(folder)
    write_channels_first(workload, folder / "model.onnx")
    (x,) = workload.inputs()
    last = Instance(ingot, workload, folder / workload.model, x)
    first = Instance(ingot, workload, folder / "model.onnx", np.moveaxis(x, -1, 1))
    pairs = [(last.time(), first.time()) for _ in range(turns)]
    return [
        *(duration(statistics.median(times)) for times in zip(*pairs, strict=True)),
        f"{statistics.median(late / early for early, late in pairs):.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run layout", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"of {', '.join(NETWORKS)} (resnet50)")
    add("--turns", type=int, default=100, help="calls of each library (100)")
    add("--ingot", type=os.path.abspath, default=ROOT / "build/bin/ingot", help="what to time")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NETWORKS):
        parser.error(f"there is no network {min(unknown)}")
    print("| model | TensorFlow, NHWC | ONNX, NCHW | ratio |")
    print("| --- | ---: | ---: | ---: |")
    for name in options.names or ["resnet50"]:
        with tempfile.TemporaryDirectory() as folder:
            cells = measure(str(options.ingot), name, Path(folder), options.turns)
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
