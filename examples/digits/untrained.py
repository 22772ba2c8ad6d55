#!/usr/bin/python3
"""Writes the digit classifier with random weights, and the data for `ingot train` to teach it."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from train import DARKEST, HIDDEN_UNITS, PIXELS, Array, graph  # type: ignore[import-not-found]

CLASSES = 10


def write_tables(folder: Path, images: Array, labels: Array) -> None:
    train_x, test_x, train_y, test_y = train_test_split(images, labels, random_state=0)
    header = ",".join([*(f"pixel{index}" for index in range(PIXELS)), "digit"])
    for name, x, y in ("train.csv", train_x, train_y), ("test.csv", test_x, test_y):
        rows = np.column_stack([x / DARKEST, y])
        np.savetxt(folder / name, rows, "%g", delimiter=",", header=header, comments="")
    np.savetxt(folder / "test.txt", np.column_stack([test_y, test_x]), "%d")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="DIR")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)

    random = np.random.default_rng(0)
    layers = [(PIXELS, HIDDEN_UNITS), (HIDDEN_UNITS, CLASSES)]
    kernels = [random.normal(0, np.sqrt(2 / shape[0]), shape) for shape in layers]
    biases = [np.zeros(shape[1]) for shape in layers]
    (folder / "untrained.pbtxt").write_text("".join(graph(kernels, biases)))
    write_tables(folder, *load_digits(return_X_y=True))


if __name__ == "__main__":
    main()
