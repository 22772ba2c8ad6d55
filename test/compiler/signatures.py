# RUN: %python %s
# RUN: env INGOT_TEST_FLAGS="--target opencl" %python %s
"""Several signatures in one library share its weights, variables and state."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, refused, write
from graphs import Graph, normal, shape
from instances import Instance

enter_scratch_folder()


def save(g, **signatures):
    """Each signature is its inputs and its outputs, by key."""

    def entries(side, tensors):
        return " ".join(
            f'{side} {{ key: "{k}" value {{ name: "{v}" }} }}' for k, v in tensors.items()
        )

    text = "".join(
        f'signature_def {{ key: "{key}" value {{ {entries("inputs", inputs)} '
        f"{entries('outputs', outputs)} }} }}"
        for key, (inputs, outputs) in signatures.items()
    )
    write("saved/saved_model.pbtxt", f"meta_graphs {{ graph_def {{ {g.text()} }} {text} }}")
    return "saved"


g = Graph()
w = normal(64, 64) / 8
weights = g.constant(w)


def placeholder(name, *sizes):
    return g.Placeholder(name=name, dtype=np.float32, shape=shape(*sizes))


prompt, token, past = placeholder("a", -1, 64), placeholder("b", 1, 64), placeholder("c", -1, 64)
first = g.MatMul(prompt, weights)
later = g.ConcatV2(past, g.MatMul(token, weights), 0)
prefill = ({"x": prompt}, {"present": first, "y": g.Sum(first, 0)})
decode = ({"x": token, "past": past}, {"present": later, "y": g.Max(later, 0)})
model = save(g, prefill=prefill, decode=decode, step=prefill)
FLAGS = (
    "--signature prefill --signature decode --feed x=length,64 --feed past=past,64 "
    "--size length=1..5 --size past=0..8 --state past=present"
)
net = Instance(model, FLAGS)
kilobytes = float(re.search(r"([\d.]+) kB of weights", net.summary)[1])
assert kilobytes < 1.5 * w.nbytes / 1000, net.summary
for length in (5, 2):
    seen = normal(length, 64)
    net.expect("prefill", length, seen, gives=(seen @ w).sum(0))
    for a in normal(3, 1, 64):
        seen = np.concatenate([seen, a])
        net.expect("decode", a, gives=(seen @ w).max(0))
header = Path(f"{net.name}.h").read_text()
assert "*decode_x" not in header and "decode_x_count = 64;" in header, header

# One signature is still NAME_run.
Instance(model, "--signature prefill --feed x=3,64 --fetch y").expect(
    "run", seen[:3], gives=(seen[:3] @ w).sum(0)
)

report = json.loads(ingot("inspect", model, *FLAGS.split(), "--json").stdout)
outputs = {output["name"]: output["shape"] for output in report["outputs"]}
assert outputs["decode:present"] == ["past + 1", 64] and outputs["prefill:y"] == [64], outputs
subprocess.run(report["command"], shell=True, capture_output=True, check=True)

both = ("--signature=prefill", "--feed=prefill:x=2,64")
refused(model, "'prefill' twice", flags=("--signature=prefill", *both))
refused(model, "NAME_step", flags=("--signature=step", "--step=a", *both))
refused(model, "as in 'decode:a'", flags=("--signature=decode", *both, "--fetch=a"))
refused(model, "single --signature", flags=("--signature=decode", *both, "--grad=y", "--wrt=x"))

# One function sets a variable, and the other reads it.
g = Graph()
total = g.VarHandleOp(name="total", dtype=np.float32, shape=shape(3), shared_name="total")
x = placeholder("x", 3)
done = g.Identity(x, after=[g.AssignVariableOp(total, x)])
read = g.ReadVariableOp(total, dtype=np.float32)
model = save(g, get=({}, {"y": read}), set=({"x": x}, {"y": done}))
net = Instance(model, "--signature get --signature set")
for a in normal(2, 3):
    net.expect("set", a, gives=a)
    net.expect("get", gives=a)

# Variables may have the names of functions, and of kernels.
g = Graph()
names = ("step", "step()", "init", "run", "update", "k0")
counters = [g.VariableV2(name=name, dtype=np.float32, shape=shape(3)) for name in names]
g.NoOp(name="start", after=[g.Assign(each, np.float32([1, 2, 3])) for each in counters])
g.NoOp(name="count", after=[g.AssignAdd(each, np.float32([1, 1, 1])) for each in counters])
g.AddN(*counters, name="y")
model, flags = write("counters.pbtxt", g.text()), "--init start --step count --fetch y"
net = Instance(model, flags)
net.call("init")
net.call("step")
net.expect("run", gives=np.float32([2, 3, 4]) * len(names))
