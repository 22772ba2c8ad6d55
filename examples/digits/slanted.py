#!/usr/bin/python3
"""Writes the digits in italics, which the classifier has never seen, to fine-tune it on."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from untrained import write_tables  # type: ignore[import-not-found]

# How far each row of an image moves to the right.
SHIFTS = 2, 1, 1, 0, 0, -1, -1, -2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="DIR")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)

    digits = load_digits()
    rows = [np.roll(digits.images[:, row], shift, axis=1) for row, shift in enumerate(SHIFTS)]
    write_tables(folder, np.hstack(rows), digits.target)


if __name__ == "__main__":
    main()
