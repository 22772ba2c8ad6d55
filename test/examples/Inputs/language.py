"""Writes a stand-in for what examples/language/export.py does, and what the example should print.

The model has one layer of causal attention, with random weights. NumPy runs it without a cache.
"""

import sys
from pathlib import Path

import numpy as np

from graphs import Array, normal
from onnx_models import OnnxGraph

WORDS = [b"%d\n" % token for token in range(15)] + [b""]
WIDTH, PROMPT, STEPS = 8, [3, 1, 4, 1, 5], 20
EMBEDDING, POSITIONS, HEAD = normal(len(WORDS), WIDTH), normal(64, WIDTH), normal(WIDTH, len(WORDS))
QUERY, KEY, VALUE = normal(3, WIDTH, WIDTH) / WIDTH**0.5


def build() -> OnnxGraph:
    g = OnnxGraph()
    tokens = g.feed([PROMPT], "tokens", [1, "length"])
    past = [g.feed(normal(1, 0, WIDTH), f"past_{index}", [1, "past", WIDTH]) for index in (0, 1)]
    before, length = (g.Gather(g.Shape(each), 1) for each in (past[0], tokens))
    positions = g.Range(before, g.Add(before, length), 1)
    x = g.Add(g.Gather(EMBEDDING, tokens), g.Gather(POSITIONS, positions))
    keys, values = (
        g.Concat(past[index], g.MatMul(x, weights), axis=1, name=f"present_{index}")
        for index, weights in enumerate([KEY, VALUE])
    )
    query = g.MatMul(g.Gather(x, [-1], axis=1), QUERY)
    shares = g.Softmax(g.MatMul(query, g.Transpose(keys, perm=[0, 2, 1])))
    g.output(g.MatMul(g.MatMul(shares, values), HEAD, name="logits"), keys, values)
    return g


def logits_after(tokens: list[int]) -> Array:
    x = EMBEDDING[tokens] + POSITIONS[: len(tokens)]
    powers = np.exp(x @ KEY @ (x[-1] @ QUERY))
    return powers / powers.sum() @ x @ VALUE @ HEAD


folder = Path(sys.argv[1])
build().save(folder)
(folder / "vocabulary.txt").write_bytes(b"".join(b"%d:%b\n" % (len(word), word) for word in WORDS))
tokens = list(PROMPT)
while len(tokens) < len(PROMPT) + STEPS and WORDS[tokens[-1]]:
    tokens.append(int(logits_after(tokens).argmax()))
(folder / "expected.txt").write_bytes(b"".join(WORDS[t] for t in tokens[len(PROMPT) :]) + b"\n")
