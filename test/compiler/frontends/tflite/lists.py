# RUN: %python %s
"""A loop that writes a list's items by two slices and a concatenation, as Keras' layers do."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, run, same
from graphs import Tensor, normal
from instances import Instance
from tflite_models import TfliteGraph, typed

enter_scratch_folder()
I32 = np.int32


def write_rows(gap: int) -> Path:
    """For each of three steps, `x = concat(x[:i], -x[0], x[i + gap:])`."""
    g = TfliteGraph()

    def vector(first: Tensor, rest: int) -> Tensor:
        wrapped = g.RESHAPE(first, I32([1]), gives=[I32])
        return g.CONCATENATION(wrapped, I32([rest, rest]), gives=[I32])

    def body(i: Tensor, x: Tensor) -> list[Tensor]:
        head = g.SLICE(x, I32([0, 0, 0]), vector(i, -1))
        tail = g.SLICE(x, vector(g.ADD(i, I32(gap), gives=[I32]), 0), I32([-1, -1, -1]))
        item = g.EXPAND_DIMS(g.NEG(g.GATHER(x, I32(0))), I32(0), gives=[typed(np.float32, 1, 1, 2)])
        return [g.ADD(i, I32(1), gives=[I32]), g.CONCATENATION(head, item, tail)]

    state = typed(I32), typed(np.float32)
    loop = {
        "cond_subgraph_index": g.subgraph(lambda i, _: [g.LESS(i, I32(3), gives=[bool])], *state),
        "body_subgraph_index": g.subgraph(body, *state),
    }
    x = g.feed(normal(1, 1, 2), "x", shape_signature=[-1, -1, 2])
    g.output(g.NEG(g.WHILE(I32(0), x, gives=state, WhileOptions=loop)[1], name="y"))
    return g.save(Path())


# The result's length is the input's, so the function has no argument for its shape.
a = normal(5, 4, 2)
written = [a[0], -a[0], -a[0]]
rows = Instance(str(write_rows(1)), "--feed x=length,4,2 --size length=1..9")
rows.expect("run", 5, a, gives=np.concatenate([written, -a[3:]]))
assert "outside its list" in (rows.attempt("run", 2, a, np.empty_like(a)) or "")

# This one inserts, and so is no write.
y = run(write_rows(0), x=a)["y"]
same(y, np.concatenate([written, -a]))
