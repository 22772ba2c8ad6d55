"""Compiles a model to native code, and calls it on NumPy arrays.

    model = ingot.compile("model.onnx", sizes={"batch_size": (1, 8)})
    results = model(input_ids=ids)

A keyword is the name of a flag of the `ingot` command, in the plural if the flag repeats.
"""

from ingot._command import Error
from ingot._function import Function
from ingot._model import Model, Variables, compile, load
from ingot._tensor import Tensor
from ingot._tools import evaluate, inspect, train

__all__ = [
    "Error",
    "Function",
    "Model",
    "Tensor",
    "Variables",
    "compile",
    "evaluate",
    "inspect",
    "load",
    "train",
]
