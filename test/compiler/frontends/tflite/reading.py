# RUN: %python %s
"""Weights after the flatbuffer, and files that are damaged."""

from collections.abc import Callable

import numpy as np

from files import enter_scratch_folder, refused, run, same, write
from tflite_models import Fields, TfliteGraph

enter_scratch_folder()
VALUES = np.float32([1, -2, 3])


def small(change: Callable[[Fields, Fields], object] = lambda *_: None) -> bytes:
    """`y = -c`, after a change to the fields of the model or of its subgraph."""
    g = TfliteGraph()
    g.output(g.NEG(g.constant(VALUES, "c"), name="y"))
    change(g.model, g.current)
    return g.serialize()


outside = small(lambda model, _: model.update(buffers=[{}, {"offset": 1024, "size": 12}]))
same(run(write("model", outside.ljust(1024, b"\0") + VALUES.tobytes()))["y"], -VALUES)


def with_op(op: str) -> bytes:
    return small(lambda model, _: model.update(operator_codes=[{"builtin_code": op}]))


bad_level = {"format": "SPARSE_CSR", "array_segments_type": "Int32Vector"}
bad_level |= {"array_segments": {"values": [0, 1]}, "array_indices_type": "Int32Vector"}
sparsity = {
    "traversal_order": [0],
    "dim_metadata": [bad_level | {"array_indices": {"values": [3]}}],
}

for contents, text in (
    (small()[:60], "damaged or cut short"),
    (outside, "beyond the end of the file"),
    (small(lambda model, _: model.update(version=2)), "schema version 2"),
    (small(lambda model, _: model.update(subgraphs=[])), "no subgraph 0"),
    (small(lambda model, _: model.update(operator_codes=[])), "no operator code 0"),
    (small(lambda model, _: model.update(buffers=[{}])), "'c' has no buffer 1"),
    (with_op("WHILE"), "call themselves"),
    (with_op("LSTM"), "'y' (LSTM)"),
    (small(lambda _, graph: graph.update(outputs=[2])), "no tensor 2"),
    (small(lambda _, graph: graph.update(inputs=[1])), "'y' is computed twice"),
    (
        small(lambda _, graph: graph["operators"][0].update(inputs=[1])),
        "used before it is computed",
    ),
    (small(lambda _, graph: graph["operators"][0].update(inputs=[-1])), "'y' (NEG) needs"),
    (
        small(lambda _, graph: graph["tensors"][0].update(shape=[4])),
        "needs 16 bytes, but it has 12",
    ),
    (small(lambda _, graph: graph["tensors"][0].update(shape=[1] * 17)), "more than 16 axes"),
    (small(lambda _, graph: graph["tensors"][0].update(sparsity=sparsity)), "sparse indices"),
    (small(lambda _, graph: graph["tensors"][1].update(type="INT32")), "declared as int32"),
):
    refused(write("model", contents), text)
