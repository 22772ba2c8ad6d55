#!/usr/bin/python3
"""Compiles the digit classifier, and calls it on a batch: classify.py digits.pbtxt samples.txt"""

import sys

import numpy as np

import ingot

DARKEST = 16


def main(model_path: str, samples_path: str) -> None:
    model = ingot.compile(model_path, feeds={"pixels": (None, 64)}, fetches=["probabilities"])
    samples = np.loadtxt(samples_path, np.float32)
    results = model(pixels=samples[:, 1:] / DARKEST)
    for label, guess in zip(samples[:, 0], results["probabilities"].argmax(axis=1), strict=True):
        print(f"{label:.0f} looks like {guess}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
