"""A workload's folder, and the check that every result must pass.

workload.json   the fields of `Workload`
input_N.npy     the feeds, then for a training step the state that it starts from
expected.npz    the right results, in order
model.pb        the graph that ingot compiles (a public model stays where it is)
pure.pb         a TensorFlow model as a function from input_N to output_N, for the converters
model.onnx, model.tflite and so on: what the rivals load, with the inputs and results in order
model.onnx.npz  the right results of model.onnx, if it is quantised differently from ingot's file
nhwc/           the workload that a channels-first one was converted from
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DESCRIPTION = "workload.json"
GRAPH, PURE_GRAPH, XLA_GRAPH = "model.pb", "pure.pb", "xla.pb"
ONNX, TFLITE, IREE, GGUF = "model.onnx", "model.tflite", "model.vmfb", "model.gguf"
CHANNELS_LAST = "nhwc"

STANDARD = (
    "mlp_tiny",
    "mlp_mnist",
    "lenet",
    "ds_cnn",
    "mobilenet_v2",
    "resnet50",
    "bert_mini",
    "lstm",
    "matmul_1024",
    "elementwise_softmax",
    "grad_mlp",
    "train_linreg",
    "train_mlp",
    "train_cnn",
)

# As a share of a result's largest magnitude. Reordered float32 sums and Winograd stay well below
# this, while arithmetic in 16 bits does not.
TOLERANCE = 2e-4

# A quantised result that rounds differently somewhere has noise of its own, which puts it about
# the root of 2 times as far from the exact one as that is from float32's.
ROUNDING_MARGIN = 1.5


class BenchError(Exception):
    """A step failed for a reason that its message gives in full."""


def input_name(index: int) -> str:
    return f"input_{index}"


def output_name(index: int) -> str:
    return f"output_{index}"


def read_arrays(path: Path) -> list[Array]:
    with np.load(path) as arrays:
        return list(arrays.values())


def check_result(
    name: str, got: Array, want: Array, atol: float = 0, rtol: float | None = None, steps: int = 0
) -> None:
    """Integers may be `steps` off. Without `rtol`, floats have `TOLERANCE` beside `atol`."""
    if got.size != want.size:
        raise BenchError(f"{name} has shape {got.shape}, not {want.shape}")
    exact = want.astype(np.float64).ravel()
    error = np.abs(got.astype(np.float64).ravel() - exact)
    if want.dtype.kind != "f":
        limit = np.full_like(error, steps)
    elif rtol is None:
        limit = np.full_like(error, atol + TOLERANCE * np.abs(exact).max(initial=0))
    else:
        limit = atol + rtol * np.abs(exact)
    if not (error <= limit).all():  # Written so that a NaN fails.
        worst = np.argmax(error - limit)
        raise BenchError(f"{name} is off by {error[worst]:.3g}, more than {limit[worst]:.3g}")


def rounding_tolerance(exact: Array, unrounded: Array) -> float:
    """The `atol` of a quantised model, from its reference kernels' result and float32's."""
    return ROUNDING_MARGIN * float(np.abs(exact - unrounded).max())


@dataclass
class Cost:
    """What a model asks of the machine, counted from its file."""

    flops: int = 0
    """Twice the multiply-adds of products and direct convolutions; 0 if they cannot be counted."""
    weight_bytes: int = 0
    table_bytes: int = 0
    """The part of the weights of which a call only gathers some rows."""


@dataclass
class Workload:
    """`model`, `feeds`, `results` and the flags are spelled as ingot's command line spells them."""

    folder: Path
    model: str
    feeds: list[str]
    results: list[str]
    flags: list[str] = field(default_factory=list)
    size_flags: list[str] = field(default_factory=list)
    """These leave sizes to each call. Without them, the inputs fix every size."""
    state_count: int = 0
    tokens: int = 0
    """If a call generates, its number of steps. The input has one more axis for them, first."""
    cost: Cost = field(default_factory=Cost)
    atol: float = 0.0
    rtol: float | None = None
    steps_off: int = 0

    @property
    def trains(self) -> bool:
        return self.state_count > 0

    @property
    def input_count(self) -> int:
        return len(self.feeds) + self.state_count

    @property
    def flops(self) -> int:
        return self.cost.flops

    @staticmethod
    def load(folder: Path) -> "Workload":
        fields = json.loads((folder / DESCRIPTION).read_text())
        return Workload(folder, **fields | {"cost": Cost(**fields["cost"])})

    def save(self, inputs: Sequence[Array], expected: Sequence[Array]) -> None:
        for index, value in enumerate(inputs):
            np.save(self.input_path(index), value)
        np.savez(self.folder / "expected.npz", *expected)
        fields = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / DESCRIPTION).write_text(json.dumps(fields, indent=2) + "\n")

    def input_path(self, index: int) -> Path:
        return self.folder / f"{input_name(index)}.npy"

    def inputs(self) -> list[Array]:
        return [np.load(self.input_path(index)) for index in range(self.input_count)]

    def expected(self, file: str = "") -> list[Array]:
        own = self.folder / f"{file}.npz"
        return read_arrays(own if own.exists() else self.folder / "expected.npz")

    def bytes_moved(self) -> int:
        """What a call cannot avoid reading or writing."""
        arguments = sum(array.nbytes for array in (*self.inputs(), *self.expected()))
        return arguments + self.cost.weight_bytes - self.cost.table_bytes

    def check(self, results: Sequence[Array], file: str = "") -> None:
        """Raises BenchError unless `results` are the right ones for the model in `file`."""
        for name, got, want in zip(self.results, results, self.expected(file), strict=True):
            check_result(name, got, want, self.atol, self.rtol, self.steps_off)


def fetch_flags(names: Sequence[str]) -> list[str]:
    return [word for name in names for word in ("--fetch", name)]
