#!/usr/bin/python3
"""Trains a 64-32-10 classifier on scikit-learn's 8x8 digits, and writes it as a text GraphDef."""

import argparse
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

PIXELS = 64
DARKEST = 16
HIDDEN_UNITS = 32

Array = NDArray[Any]


def attribute(key: str, value: str) -> str:
    return f'attr {{ key: "{key}" value {{ {value} }} }}'


def node(name: str, op: str, *lines: str) -> str:
    body = "\n".join([f'name: "{name}"', f'op: "{op}"', *lines])
    return f"node {{\n{textwrap.indent(body, '  ')}\n}}\n"


def operation(name: str, op: str, *inputs: str) -> str:
    return node(name, op, *(f'input: "{x}"' for x in inputs), attribute("T", "type: DT_FLOAT"))


def dimensions(shape: Sequence[int]) -> str:
    return " ".join(f"dim {{ size: {size} }}" for size in shape)


def constant(name: str, value: Array) -> str:
    numbers = textwrap.fill(
        ", ".join(f"{number:.5f}" for number in value.flat),
        width=96,
        initial_indent="  ",
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    shape = f"tensor_shape {{ {dimensions(value.shape)} }}"
    tensor = f"tensor {{\n  dtype: DT_FLOAT {shape} float_val: [\n{numbers}\n] }}"
    return node(name, "Const", attribute("dtype", "type: DT_FLOAT"), attribute("value", tensor))


def dense(name: str, x: str, kernel: Array, bias: Array) -> Iterator[str]:
    yield constant(f"{name}/kernel", kernel)
    yield constant(f"{name}/bias", bias)
    yield operation(f"{name}/MatMul", "MatMul", x, f"{name}/kernel")
    yield operation(f"{name}/BiasAdd", "BiasAdd", f"{name}/MatMul", f"{name}/bias")


def graph(kernels: Sequence[Array], biases: Sequence[Array]) -> Iterator[str]:
    yield "# Written by train.py. A pixel goes from 0, which is blank, to 1.\n"
    shape = attribute("shape", f"shape {{ {dimensions([1, PIXELS])} }}")
    yield node("pixels", "Placeholder", attribute("dtype", "type: DT_FLOAT"), shape)
    yield from dense("hidden", "pixels", kernels[0], biases[0])
    yield operation("hidden/Relu", "Relu", "hidden/BiasAdd")
    yield from dense("scores", "hidden/Relu", kernels[1], biases[1])
    yield operation("probabilities", "Softmax", "scores/BiasAdd")
    yield "versions { producer: 27 }\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent, metavar="DIR")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)

    images, labels = load_digits(return_X_y=True)
    train_x, test_x, train_y, test_y = train_test_split(images, labels, random_state=0)
    model = MLPClassifier([HIDDEN_UNITS], learning_rate_init=0.01, random_state=0)
    model.fit(train_x / DARKEST, train_y)
    accuracy = model.score(test_x / DARKEST, test_y)
    print(f"{accuracy:.1%} right on {len(test_y)} images that it was not trained on")

    (folder / "digits.pbtxt").write_text("".join(graph(model.coefs_, model.intercepts_)))
    digits, first = np.unique(test_y, return_index=True)
    np.savetxt(folder / "samples.txt", np.column_stack([digits, test_x[first]]), "%d")


if __name__ == "__main__":
    main()
