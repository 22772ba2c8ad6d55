#!/usr/bin/python3
"""Calls a compiled model with ctypes alone: classify.py libdigits.so samples.txt"""

import ctypes
import sys
from pathlib import Path

Pixels = ctypes.c_float * 64
Probabilities = ctypes.c_float * 10
DARKEST = 16


def main(library_path: str, samples_path: str) -> None:
    library = ctypes.CDLL(str(Path(library_path).resolve()))
    library.digits_last_error.restype = ctypes.c_char_p
    library.digits_destroy.restype = None

    model = ctypes.c_void_p()
    if library.digits_create(None, ctypes.byref(model)) != 0:
        sys.exit("error: cannot create the model")
    try:
        for line in Path(samples_path).read_text().splitlines():
            label, *ink = map(int, line.split())
            pixels = Pixels(*(value / DARKEST for value in ink))
            probabilities = Probabilities()
            if library.digits_run(model, pixels, probabilities) != 0:
                sys.exit(f"error: {library.digits_last_error(model).decode()}")
            guess = list(probabilities).index(max(probabilities))
            print(f"{label} looks like {guess}")
    finally:
        library.digits_destroy(model)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
