# RUN: %python %s
"""A large model stays readable: short names, a narrow profile and a folded picture."""

import re
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, run, same, write
from graphs import Graph, normal

enter_scratch_folder()
SCOPE, BLOCKS = "StatefulPartitionedCall_1/a_model_with_a_long_name", 30

g = Graph()
y = g.feed(x := normal(2, 8), name="serving_default_x")
for block in range(BLOCKS):
    layer = f"{SCOPE}/block_{block}_{'of_many_' * 8}"
    z = g.MatMul(y, normal(8, 8) / 4, name=f"{layer}dense/MatMul")
    z = g.BiasAdd(z, normal(8), name=f"{layer}dense/BiasAdd")
    gate = g.Erfc(g.Neg(z, name=f"{layer}gelu/Neg"), name=f"{layer}gelu/Erfc")
    y = g.Mul(z, gate, name=f"{layer}gelu/Mul")
y = g.Softmax(y, name=f"{SCOPE}/last")
g.GatherV2(y, g.feed(np.int32(5), name="row"), 0, name=f"{SCOPE}/pick")
signature = (
    'signature_def { key: "serving_default" value { '
    'inputs { key: "features" value { name: "serving_default_x" } } '
    f'outputs {{ key: "scores" value {{ name: "{y}" }} }} }} }}'
)
write("model/saved_model.pbtxt", f"meta_graphs {{ graph_def {{ {g.text()} }} {signature} }}")

# A name in a message can be selected.
short = "a_model_with_a_long_name/"
same(
    run("model", f"--fetch={short}last:0", features=x)[f"{short}last:0"],
    run("model", features=x)["scores"],
)
np.save("row.npy", np.int32(5))
flags = ["--input=features=features.npy", "--input=row=row.npy", "--target=reference"]
assert f"'{short}pick'" in ingot("run", "model", f"--fetch={SCOPE}/pick", *flags, status=1).stderr

lines = (
    ingot("bench", "model", "--profile", "--milliseconds=5").stdout.split("\n\n")[0].splitlines()
)
shares = [float(re.search(r"([\d.]+)%", line)[1]) for line in lines[1:]]
assert len(shares) > BLOCKS and shares == sorted(shares, reverse=True), shares
assert max(map(len, lines)) <= 100 and not any("long_name" in line for line in lines), lines

first = f"{SCOPE}/block_0_{'of_many_' * 8}gelu/Mul"
flags = [f"--fetch={first}", f"--grad={first}", "--wrt=features", "--name=net", "--remarks"]
remarks = ingot(
    "compile", "model", *flags, f"--c-name={first}=y", "--c-name=grad:features=dx"
).stderr
assert re.search("not fused: the gradient needs the input of 'a_model.*gelu/Erfc'", remarks), (
    remarks
)
assert re.search(r"const float \*features,\s+float \*y,\s+float \*dx\)", Path("net.h").read_text())
assert (
    "the arguments are 'features'"
    in ingot("compile", "model", *flags, "--c-name=z=y", status=2).stderr
)


def boxes(*flags):
    ingot("export", "model", "-o", "model.dot", *flags)
    return re.findall("label=<<b>(.*?)</b>(?:<br/>([^<>]*))?", Path("model.dot").read_text())


assert [op for op, _ in boxes()] == [
    "Placeholder",
    "MatMul, BiasAdd",
    "Neg, Erfc, Mul",
    f"{BLOCKS - 1} more like the 2 above, up to",
    "Softmax",
]
assert (boxes()[0][1], boxes()[-1][1]) == ("features", "scores")
assert len(boxes("--unfold")) == 2 + 5 * BLOCKS
