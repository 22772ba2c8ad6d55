# RUN: %python %s
"""The flags --size and --constant, and what `inspect` and `export` make of them."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run, same, write
from graphs import Graph, normal, shape

enter_scratch_folder()
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, -1))
g.Tile(x, g.Pack(1, g.Placeholder(name="times", dtype=np.int32, shape=shape())), name="tiled")
g.Mul(x, g.Placeholder(name="scale", dtype=np.float32, shape=shape(4)), name="scaled")
g.ConcatV2(x, x, 1, name="twice")
g.Where(x, name="places")
g.Neg(g.Placeholder(name="row", dtype=np.float32, shape=shape(1, 4)), name="negated")
write("m.pbtxt", g.text())
a, scale = normal(3, 4), normal(4)
np.save("a.npy", a)
np.save("scale.npy", scale)


def results(flags):
    return run("m.pbtxt", *flags.split(), x=a)


def refuse(status, flags, *texts):
    message = ingot("compile", "m.pbtxt", *flags.split(), status=status).stderr
    assert all(text in message for text in texts), message


# A name is given by each call, fixed by --size, or fixed by the input.
for sizes in ("--size n=1..9 --size m=0..4", "--size n=3 --size m=4..4", ""):
    same(results(f"--fetch twice --feed x=n,m {sizes}")["twice"], np.tile(a, 2))
ingot("compile", "m.pbtxt", *shlex.split("--fetch twice --feed x=n,m --size m=1..4 --size n=1..9"))
assert "int64_t m, int64_t n," in " ".join(Path("m.h").read_text().split())

# Of the sizes that a placeholder fixes, a name replaces only the first.
flags = ("--fetch=negated", "--feed=row=n,4", "--size=n=1..9")
same(run("m.pbtxt", *flags, row=a)["negated"], -a)
refuse(1, "--fetch negated --feed row=1,n --size n=1..9", "takes the shape [1,4]")

refuse(1, "--fetch twice", "open shape [?,?]", "--feed x=batch,length --size batch=1..MAX")
refuse(2, "--feed x=n,4", "'n'", "add --size n=1..MAX")
refuse(1, "--feed x=n,4 --size n=4..9 --input x=a.npy", "[3,4]", "4..9")
refuse(1, "--feed x=n,n --size n=1..9 --input x=a.npy", "[3,4]", "'n' 3")
refuse(1, "--feed x=n,5 --size n=1..9 --input x=a.npy", "[3,4]", "[n,5]")
refuse(2, "--feed x=length,4 --size length=1..9 --size lenght=2", "did you mean 'length'")
refuse(2, "--feed x=n,4 --size n=1..9 --size n=2", "'n' twice")
refuse(2, "--feed x=int,4 --size int=1..9", "C cannot take 'int'")
refuse(2, "--feed x=?,batch --size batch=1..9", "'batch'")
refuse(2, "--feed x=2n,4", "write a shape")
for bounds in ("n", "n=", "n=1..", "n=..4", "n=9..1", "n=-1..4", "n=1..99999999999999", "=1..2"):
    refuse(2, f"--feed x=n,4 --size {bounds}", f"--size {bounds}:")

# A constant can give a shape. A number fills the feed, in its type.
same(results("--fetch tiled --constant times=3")["tiled"], np.tile(a, 3))
same(results("--fetch scaled --constant scale=2")["scaled"], a * 2)
same(results("--fetch scaled --constant scale=scale.npy")["scaled"], a * scale)
for value in ("1.5", "3000000000", "nan"):
    refuse(1, f"--fetch tiled --feed x=3,4 --constant times={value}", "int32", "cannot hold")
refuse(1, "--fetch scaled --feed x=3,4 --constant scale=a.npy", "[4]", "[3,4]")
refuse(1, "--fetch twice --constant x=1", "no fixed shape")
refuse(1, "--fetch twice --feed x=3,4 --constant tims=1", "did you mean 'times'")
refuse(2, "--constant times=three", "NAME=NUMBER")
refuse(2, "--constant times=1 --constant times=2", "second value")

FLAGS = shlex.split("--feed x=n,4 --size n=1..9 --constant times=2 --fetch tiled --fetch places")
report = json.loads(ingot("inspect", "m.pbtxt", *FLAGS, "--json").stdout)
given, found = report["sizes"]
assert given == {"name": "n", "lowest": 1, "highest": 9, "depends_on_data": False}, given
assert found["depends_on_data"] and found["highest"] == 36, found
assert [output["shape"] for output in report["outputs"]] == [["n", 8], [found["name"], 2]], report
assert "--size n=1..9 --constant times=2" in report["command"], report
subprocess.run(report["command"], shell=True, capture_output=True, check=True)
assert "float32[n,8]" in ingot("inspect", "m.pbtxt", *FLAGS).stdout
assert "--size length=1..256" in ingot("inspect", "m.pbtxt", "--fetch=twice").stdout

for flags in ([], ["--kernels"]):
    ingot("export", "m.pbtxt", *FLAGS, *flags, "-o", "m.dot")
    assert "[n,4]" in Path("m.dot").read_text()
ingot("export", "m.pbtxt", *FLAGS, "-o", "part.pb")
same(run("part.pb", "--fetch=tiled", x=a)["tiled"], np.tile(a, 2))
