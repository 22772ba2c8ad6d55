"""A workload's folder, and the check that every result must pass.

workload.json   the fields of `Workload`
input_N.npy     the feeds, then for a training step the state that it starts from
expected.npz    TensorFlow's results, in order
model.pb        the graph that ingot compiles (a public model stays where it is)
pure.pb         the same computation as a function from input_N to output_N, for the converters
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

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


class BenchError(Exception):
    """A step failed for a reason that its message gives in full."""


def input_name(index: int) -> str:
    return f"input_{index}"


def output_name(index: int) -> str:
    return f"output_{index}"


def check_result(name: str, got: Array, want: Array, atol: float = 0) -> None:
    if got.size != want.size:
        raise BenchError(f"{name} has shape {got.shape}, not {want.shape}")
    error = np.abs(got.astype(np.float64).ravel() - want.ravel()).max(initial=0)
    exact = want.dtype.kind != "f"
    limit = 0 if exact else atol + TOLERANCE * np.abs(want).max(initial=0)
    if not error <= limit:  # Written so that a NaN fails.
        raise BenchError(f"{name} is off by {error:.3g}, more than {limit:.3g}")


@dataclass
class Workload:
    """`model`, `feeds`, `flags` and `results` are spelled as ingot's command line spells them."""

    folder: Path
    model: str
    feeds: list[str]
    results: list[str]
    flags: list[str] = field(default_factory=list)
    state_count: int = 0
    flops: int = 0
    atol: float = 0.0

    @property
    def trains(self) -> bool:
        return self.state_count > 0

    @property
    def input_count(self) -> int:
        return len(self.feeds) + self.state_count

    @staticmethod
    def load(folder: Path) -> "Workload":
        return Workload(folder, **json.loads((folder / "workload.json").read_text()))

    def save(self, inputs: Sequence[Array], expected: Sequence[Array]) -> None:
        for index, value in enumerate(inputs):
            np.save(self.input_path(index), value)
        np.savez(self.folder / "expected.npz", *expected)
        fields = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / "workload.json").write_text(json.dumps(fields, indent=2) + "\n")

    def input_path(self, index: int) -> Path:
        return self.folder / f"{input_name(index)}.npy"

    def inputs(self) -> list[Array]:
        return [np.load(self.input_path(index)) for index in range(self.input_count)]

    def expected(self) -> list[Array]:
        with np.load(self.folder / "expected.npz") as arrays:
            return list(arrays.values())

    def check(self, results: Sequence[Array]) -> None:
        """Raises BenchError unless `results` are the expected ones."""
        for name, got, want in zip(self.results, results, self.expected(), strict=True):
            check_result(name, got, want, self.atol)
