# RUN: %python %s
"""Data files as people save them give the clean file's result, or a message with the cause."""

import io
import re

import numpy as np

from files import enter_scratch_folder, ingot, same, write
from graphs import Graph, normal, shape

enter_scratch_folder()
g = Graph()
x = g.Placeholder(name="x", dtype=np.float32, shape=shape(-1, 3))
g.Identity(x, name="same")
g.MatMul(x, g.constant(normal(3, 2), name="w"), name="logits")
count = g.Placeholder(name="count", dtype=np.int8, shape=shape(-1))
g.Mul(x, g.ExpandDims(g.Cast(count, DstT=np.float32), 1), name="scaled")
write("model.pbtxt", g.text())
ROWS = "0.5,-2,1e3,dog\n1.25,0,7,cat\n3,4.125,-0.5,dog\n"
CLEAN = "a,b,c,label\n" + ROWS
VALUES = np.float32([[0.5, -2, 1000], [1.25, 0, 7], [3, 4.125, -0.5]])


def call(command, text, *flags, status=0):
    data = f"--data={write('data.csv', text)}"
    return ingot(command, "model.pbtxt", data, "--target=reference", *flags, status=status)


def read(text, *flags, fetch="same"):
    table = call("run", text, f"--fetch={fetch}", *flags).stdout
    return np.loadtxt(io.StringIO(table), np.float32, delimiter=",", skiprows=1, ndmin=2)


def refused(text, message, *flags):
    errors = call("train", text, "--loss=cross-entropy:logits", *flags, status=1).stderr
    assert message in errors, errors


for text in (
    CLEAN,
    CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    CLEAN.replace(",", "\t").encode("utf-16"),
    CLEAN.replace("\n", "\r").rstrip(),
    "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1e3", "1.000,0"),
    CLEAN.replace(",", ";").replace(".", ",").replace("1e3", "1\u202f000,0"),
    CLEAN.replace("1e3", "1'000"),
    "Pets, by size\n\n" + CLEAN.replace(",", " | ").replace("\n", "\n\n"),
    "Report,,,\n# made by a script\n" + CLEAN.replace("\n", ",,\n,,,\n"),
    re.sub("[^,\n]+", r'"\g<0>"', CLEAN).replace("1e3", "1,000"),
    ",A,B,C,Label\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS.split())),
    CLEAN.replace("cat\n", "cat\na,b,c,label\n"),
):
    same(read(text), VALUES)
same(read(ROWS, "--column=x=1..3"), VALUES)
same(read(CLEAN, "--column=x=c,a..b"), VALUES[:, [2, 0, 1]])
same(read("id,p1,p2,p3\nx,1,TRUE,+3\n", "--column=x=p*"), [[1, 1, 3]])
same(read('a,b,c\n"1,234",5,6\n', "--decimal=comma"), [[1.234, 5, 6]])
same(read("a,Count,b,c\n1,2.0,2,3\n", fetch="scaled"), [[2, 4, 6]])
lines = call("run", CLEAN, "--fetch=same", "--classes=p,q,r").stdout.splitlines()
assert lines[:2] == ["class,same_0,same_1,same_2", "r,0.5,-2,1000"], lines

for old, new, message in (
    ("7", "7kg", "data.csv:3:3: error: row 3, column 'c': '7kg' is not a number"),
    ("7", "7 50", "'7 50' is not a number"),
    ("7", "", "row 3, column 'c': the cell is empty"),
    ("7", "NaN", "'NaN' is a missing value"),
    ("7", "1e39", "too large for float32"),
    ("7", '"7,5"', "has a decimal comma, but the file's numbers have a point"),
    ("7", "7,5", "row 3 has 5 cells, but there are 4 columns"),
    (",7", "", "row 3 has 3 cells"),
    ("7", '"7', "row 3 has a quote that is not closed"),
    ("cat", "", "row 3, column 'label': the label is missing"),
    ("cat", "dog", "the model has 2 classes, but the labels have 1: 'dog'"),
    ("cat", "1", "row 2, column 'label': 'dog' is not a number"),
    ("label", "pet", "as in --labels 'pet'"),
    ("a,", "label,", "columns 1 and 4 are both called 'label'"),
    (ROWS, "", "there are no rows"),
    (ROWS, "1,2,3,0\n1,2,3,2\n", "row 3, column 'label': 2 is not a class from 0 to 1"),
    (ROWS, "1,2,3,0.5\n", "0.5 is not a class"),
    (ROWS, '"1,234",2,3,0\n', "'1,234' may have a fraction or thousands"),
):
    refused(CLEAN.replace(old, new), message)
refused("id,a,b,c,label\n1,2,3,4,0\n", "which 4 columns do not fit")
refused(CLEAN, "there is no column 'z'", "--column=x=a..z")
refused(CLEAN, "row 3, column 'label': 'cat' is none of the classes", "--classes=dog,fox")
for cell, message in ("1.5", "is not an integer"), ("300", "300 does not fit in the int8"):
    errors = call("run", f"a,b,c,count\n1,2,3,{cell}\n", "--fetch=scaled", status=1).stderr
    assert "row 2, column 'count'" in errors and message in errors, errors

# A validation file may have its columns in another order, and only some of the classes.
write("other.csv", "label,c,b,a\ndog,1e3,-2,0.5\n")
write("first.csv", "a,b,c,label\n0.5,-2,1e3,dog\n")
TRAIN = "--loss=cross-entropy:logits"
lines = [call("train", CLEAN, TRAIN, f"--validation={name}.csv") for name in ("other", "first")]
assert lines[0].stdout.split()[:-2] == lines[1].stdout.split()[:-2]
assert "the classes are 'cat' and 'dog'" in lines[0].stderr

# Single arrays, whether or not they can be mapped.
for values in VALUES, np.asfortranarray(VALUES), VALUES.astype(">f8"):
    np.save("values.npy", values)
    flags = ["model.pbtxt", "--data=values.npy", "--fetch=same", "--target=reference", "--batch=2"]
    ingot("run", *flags, "-o", "results.npz")
    same(np.load("results.npz")["same"], VALUES)
np.save("values.npy", np.where(VALUES == 7, np.nan, VALUES))
message = "values.npy: error: row 1, column 2 (counted from 0): nan is not a finite number"
refused("label\n0\n1\n0\n", message, "--data=x=values.npy")
