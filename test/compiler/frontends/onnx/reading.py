# RUN: %python %s
"""ONNX files: the ways a tensor is stored, external data, local functions, and damage."""

import os
import struct

import numpy as np

from files import enter_scratch_folder, ingot, refused, run, same, write
from onnx_models import OnnxGraph, attribute, field, node_proto, tensor_proto

enter_scratch_folder()
PAIR = np.array([1.5, -2], np.float32)


def model(*fields, path="model.onnx", extras=b"", opset=21):
    """A file whose graph has these fields, and the output 'y'."""
    g = OnnxGraph(opset, local=1)
    g.body, g.extras = b"".join(fields) + field(12, field(1, "y")), extras
    return write(path, g.serialize())


def node(*arguments, **keywords):
    return field(1, node_proto(*arguments, **keywords))


def stored(array, data=None, name="y"):
    return field(5, tensor_proto(array, name, data))


# A list may be wider than its elements, and holds a float16 as its bits.
for array, data in [
    (PAIR, field(4, 1.5, -2.0)),
    (np.array([-3, 7], np.int8), field(5, -3, 7)),
    (np.array([True, False]), field(5, 1, 0)),
    (PAIR.astype(np.float16), field(5, 0x3E00, 0xC000)),
    (np.array([-(2**62), 1]), field(7, -(2**62), 1)),
    (np.array([2**32 - 1], np.uint32), field(11, 2**32 - 1)),
    (PAIR.astype(np.float64), field(10, struct.pack("<2d", 1.5, -2))),
]:
    same(run(model(stored(array, data)))["y"], array, array.dtype)
refused(model(stored(PAIR, field(4, 1.0))), "'y'", "1 elements", "[2]")
refused(model(stored(PAIR, field(9, b"abc"))), "'y'", "3 bytes")
refused(model(field(5, field(1, 2**40, 2**40) + field(2, 1) + field(8, "y"))), "limit")
refused(model(field(5, field(2, 8) + field(6, "text") + field(8, "y"))), "'y'", "string")


def sparse(indices):
    parts = field(1, tensor_proto(PAIR, "y")) + field(2, tensor_proto(np.array(indices)))
    return model(field(15, parts + field(3, 2, 2)))


same(run(sparse([1, 2]))["y"], [[0, 1.5], [-2, 0]])
same(run(sparse([[0, 0], [1, 1]]))["y"], [[1.5, 0], [0, -2]])
refused(sparse([[0, 0], [0, 2]]), "index outside")


def external(location, **keys):
    entries = (field(1, key) + field(2, str(value)) for key, value in keys.items())
    data = field(13, field(1, "location") + field(2, location), *entries) + field(14, 1)
    return model(stored(PAIR, data), path="folder/model.onnx")


write("folder/below/data", b"skip" + PAIR.tobytes())
write("outside", PAIR.tobytes())
os.symlink("../outside", "folder/link")
same(run(external("below/data", offset=4, length=8))["y"], PAIR)
same(run(external("below/data", offset=4))["y"], PAIR)
ingot("export", "folder/model.onnx", "-o", "whole.onnx")
same(run("whole.onnx")["y"], PAIR)
for location in "../outside", os.path.abspath("outside"), "link":
    refused(external(location), "'y'", "outside the model's folder")
refused(external("absent"), "absent", "missing")
refused(external("below/data", offset=8), "past the end")
refused(external("below/data", offset="four"), "no number")


def function(name, *nodes, defaults=()):
    """Takes 'a' and an optional 'b', and gives 'c'."""
    edges = field(4, "a", "b") + field(5, "c")
    return field(
        25, field(1, name) + edges + field(7, *nodes) + field(10, "local") + field(11, *defaults)
    )


def refer(name, to):
    return field(1, name) + field(20, 1) + field(21, to)


# An attribute goes through two calls, or comes from the default. 'b' is left out.
LIBRARY = function(
    "Leak",
    node_proto("LeakyRelu", ["a"], ["t"], refer("alpha", "slope")),
    node_proto("Clip", ["t", "b"], ["c"]),
    defaults=[attribute("slope", 0.25)],
) + function(
    "Twice",
    node_proto("Leak", ["a"], ["t"], refer("slope", "first"), domain="local"),
    node_proto("Leak", ["t"], ["c"], domain="local"),
)
call = node("Twice", ["t"], ["y"], attribute("first", 0.5), domain="local", name="call")
path = model(stored(PAIR, name="t"), call, extras=LIBRARY)
same(run(path)["y"], [1.5, -0.25])
same(run(path, "--fetch", "call/t")["call/t"], [1.5, -1])
endless = function("Twice", node_proto("Twice", ["a"], ["c"], domain="local"))
refused(model(stored(PAIR, name="t"), call, extras=endless), "call itself")

# Nodes may be out of order, and need no names.
first, second = node("Neg", ["x"], ["t"]), node("Abs", ["t"], ["y"])
same(run(model(second, first, stored(PAIR, name="x")))["y"], [1.5, 2])
refused(model(second, node("Neg", ["y"], ["t"])), "cycle")
refused(model(second), "uses 't'")
refused(model(stored(PAIR), stored(PAIR)), "'y' twice")
refused(model(stored(PAIR), opset=1000), "opset 1000")
odd = node("Neg", ["x"], ["y"], attribute("broadcast", 1), name="flip")
refused(model(odd, stored(PAIR, name="x")), "'flip' (Neg)", "'broadcast'")

# No part of a file that stops before its opsets passes for a model.
with open(model(second, first, stored(PAIR, name="x")), "rb") as file:
    whole = file.read()
for length in range(3, whole.index(b"test") + 5, 7):
    refused(write("cut.onnx", whole[:length]), "cut short")
