# RUN: %python %s
"""An embedding that is tied to the last product is stored once, in each form."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot, weight_bytes
from graphs import normal
from onnx_models import OnnxGraph
from rounding import four_bit_weights, round_input, round_weights

# The last panel is partly padding.
WORDS, WIDTH = 1001, 64
IDS = np.int64([[0, 1, 63, 64, 500, WORDS - 1, -1]])
enter_scratch_folder()


def check(table, head, rounded_table, rounded_head, form=None, target=()):
    """Gives the bytes that are stored for each element of the table."""
    flags = [*(["--quantize", form] if form else []), *target]
    g, x = OnnxGraph(), normal(3, WIDTH)
    rows = g.Gather(table, g.feed(IDS))
    scores = g.MatMul(g.feed(x), g.Transpose(head))
    g.output(rows, scores)
    g.expect(rows, rounded_table[IDS])
    g.expect(scores, round_input(form, x) @ rounded_head.T)
    g.check(*flags)
    return weight_bytes(ingot("compile", g.save(Path()), *flags).stdout) / table.size


table = normal(WORDS, WIDTH)
assert check(*4 * [table]) < 4.5
assert check(*4 * [table], target=["--target=opencl", "--schedules=gpu"]) < 4.5
for form, most in ("float16", 2.3), ("int8-weights", 1.3), ("int8", 1.4):
    assert check(table, table, *2 * [round_weights(form, table.T).T], form) < most, form
assert check(*4 * [four_bit_weights(WIDTH, WORDS).T], "int4-weights") < 0.85

other = table.copy()
other[-1, -1] += 1
assert check(table, other, table, other) > 7.9
