"""Compiles graphs to libraries, and builds and runs C and C++ programs that use them."""

from __future__ import annotations

import subprocess
from pathlib import Path

import numpy as np

from graphs import Array, Graph, normal

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def call(*command: object, status: int = 0) -> str:
    """Runs a program, checks its exit status, and returns all that it wrote."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    output = done.stdout + done.stderr
    assert done.returncode == status, f"{words} ended with {done.returncode}\n{output}"
    return output


def compile_graph(graph: Graph, folder: Path, name: str, *flags: object, status: int = 0) -> str:
    """Writes NAME.pbtxt, NAME.h and libNAME.a to a folder, and returns ingot's messages."""
    folder.mkdir(parents=True, exist_ok=True)
    model = folder / f"{name}.pbtxt"
    model.write_text(graph.text())
    return call("ingot", "compile", model, "--name", name, "-o", folder, *flags, status=status)


def build(source: Path, folder: Path, *names: str, flags: tuple[str, ...] = ()) -> Path:
    """Links a program with the models of those names, by the documented link line."""
    compiler = ["cc", "-std=c99"] if source.suffix == ".c" else ["c++", "-std=c++17"]
    program = folder / source.stem
    libraries = [folder / f"lib{name}.a" for name in names]
    inputs = [source, "-I", folder, *libraries, "-lm", "-lpthread"]
    call(*compiler, *STRICT, *flags, *inputs, "-o", program)
    return program


def dense_layer(rows: int, inputs: int, outputs: int) -> tuple[Graph, Array, Array]:
    """The graph of y = tanh(x w), a value for x, and the y that it gives."""
    g = Graph()
    x, w = normal(rows, inputs), normal(inputs, outputs) / np.float32(inputs**0.5)
    g.Tanh(g.MatMul(g.feed(x, name="x"), w, name="product"), name="y")
    return g, x, np.tanh(x @ w)
