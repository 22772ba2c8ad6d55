"""Checks the gradients of exported PyTorch models, by their inputs and weights, against autograd.

Needs PyTorch, onnx and onnxscript, and `ingot` on the path. Arguments go to `ingot run`.
"""

import itertools
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

TOLERANCE = 2e-4
"""Of a gradient's largest element."""


class Convolutional(nn.Module):
    """A layer of each kind that image networks have."""

    input_shape = (2, 3, 40, 40)

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 32, 5, 2, 2), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        )
        self.block = nn.Sequential(
            nn.Conv2d(32, 32, 3, padding=1, groups=32),
            nn.GroupNorm(4, 32),
            nn.SiLU(),
            nn.Conv2d(32, 32, 3, padding=2, dilation=2),
            nn.PReLU(32),
        )
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(32, 32, 1), nn.Hardsigmoid())
        self.grouped = nn.Conv2d(32, 32, 1, groups=2)
        self.spread = nn.ConvTranspose2d(32, 8, 4, 2, 1)
        self.head = nn.Sequential(
            nn.ReflectionPad2d(1),
            nn.Conv2d(48, 16, 3),
            nn.InstanceNorm2d(16, affine=True),
            nn.Softmax(1),
            nn.AvgPool2d(4),
            nn.Flatten(),
            nn.Linear(400, 10),
        )

    def forward(self, x: Any) -> Any:
        x = self.stem(x)
        y = self.block(x)
        x = self.grouped(x + y * self.gate(y))
        x = x.unflatten(1, (2, 16)).transpose(1, 2).flatten(1, 2)
        larger = functional.interpolate(x, scale_factor=2, mode="bilinear")
        return self.head(torch.cat([self.spread(x), functional.pixel_shuffle(x, 2), larger], 1))


class Transformer(nn.Module):
    """An encoder and a causal decoder, with a convolution over time in front."""

    input_shape = (2, 12, 20)

    def __init__(self) -> None:
        super().__init__()
        self.front = nn.Conv1d(12, 64, 3, padding=1)
        self.positions = nn.Embedding(32, 64)
        self.encoder = nn.TransformerEncoderLayer(64, 4, 128, activation="gelu", batch_first=True)
        self.decoder = nn.TransformerDecoderLayer(64, 4, 128, batch_first=True, norm_first=True)
        self.head = nn.Linear(64, 10)

    def forward(self, x: Any) -> Any:
        length = x.shape[2]
        x = self.front(x).transpose(1, 2) + self.positions(torch.arange(length))
        future = torch.ones(length, length, dtype=torch.bool).triu(1)
        y = self.decoder(x, self.encoder(x), tgt_mask=future, tgt_is_causal=False)
        return self.head(y.mean(1))


class Loss(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        # Equal weights would be merged, and weights of one would hide a missing factor.
        for value in network.state_dict().values():
            if value.is_floating_point() and value.ndim == 1:
                value += 0.1 * torch.randn_like(value)

    def forward(self, x: Any, labels: Any) -> Any:
        return functional.cross_entropy(self.network(x), labels)


def export(model: Any, inputs: tuple[Any, ...], path: Path, dynamo: bool, optimize: bool) -> None:
    options = {"optimize" if dynamo else "do_constant_folding": optimize}
    names = {"input_names": ["x", "labels"], "output_names": ["loss"]}
    torch.onnx.export(model, inputs, path, dynamo=dynamo, verbose=False, **names, **options)


def kept_weights(model: Any, path: Path) -> dict[str, Any]:
    """Those that the exporter has not folded into others."""
    saved = {
        each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer
    }
    return {
        name: weight
        for name, weight in model.named_parameters()
        if np.array_equal(saved.get(name), weight.detach())
    }


def check(network: Any, dynamo: bool, optimize: bool, folder: Path) -> bool:
    torch.manual_seed(0)
    model, path = Loss(network()).eval(), folder / "model.onnx"
    feeds = {"x": torch.randn(network.input_shape, requires_grad=True)}
    feeds["labels"] = torch.randint(10, network.input_shape[:1])
    export(model, tuple(feeds.values()), path, dynamo, optimize)
    weights = kept_weights(model, path)
    assert optimize or len(weights) == len(list(model.parameters()))

    wrt = {"x": feeds["x"], **weights}
    command = ["ingot", "run", path, "--fetch=loss", "--grad=loss", "-o", folder / "out.npz"]
    command += [f"--wrt={name}" for name in wrt]
    for name, value in feeds.items():
        np.save(folder / name, value.detach())
        command.append(f"--input={name}={folder / name}.npy")
    subprocess.run([*command, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)

    loss = model(*feeds.values())
    gradients = torch.autograd.grad(loss, list(wrt.values()))
    expected = {"loss": loss.detach()}
    expected |= {f"grad:{name}": each for name, each in zip(wrt, gradients, strict=True)}
    # A bias in front of a normalisation has a gradient of zero, which is all rounding errors.
    floor = 0.01 * max(float(each.abs().max()) for each in gradients)
    with np.load(folder / "out.npz") as results:
        errors = {
            name: np.abs(results[name] - value.numpy()).max() / max(float(value.abs().max()), floor)
            for name, value in expected.items()
        }
    wrong = [name for name, error in errors.items() if not error <= TOLERANCE]
    print(
        f"{network.__name__}, {'dynamo' if dynamo else 'TorchScript'}{', optimised' * optimize}:",
        f"the input and {len(weights)} weights, off by at most {max(errors.values()):.1e}",
        *(f"\n  WRONG: {name}, by {errors[name]:.1e}" for name in wrong),
    )
    return not wrong


def main() -> int:
    warnings.simplefilter("ignore")
    cases = itertools.product([Convolutional, Transformer], [True, False], [True, False])
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(*case, Path(folder)) for case in cases]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
