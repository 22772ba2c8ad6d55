# RUN: %python %s
"""TfIdfVectorizer: grams with skips, in rows of any length."""

import numpy as np

from graphs import integers
from onnx_models import OnnxGraph

GRAMS = [(1,), (2,), (0, 1), (2, 2), (0, 0, 1)]
COLUMNS, WEIGHTS = [4, 0, 1, 3, 2], [0.5, 2.0, 3.0, 4.0, 5.0]


def count(row, gram):
    steps = (1, 2, 3) if len(gram) > 1 else (1,)
    return sum(
        tuple(row[at::step][: len(gram)]) == gram for at in range(len(row)) for step in steps
    )


for length, flags in (40, ()), (2, ("--size", "length=0..50")):
    g = OnnxGraph()
    x = g.feed(rows := integers(0, 3, 3, length), sizes=[3, "length"])
    counts = np.zeros((3, 5), np.float32)
    counts[:, COLUMNS] = [[count(row, gram) for gram in GRAMS] for row in rows]
    weights = np.float32(WEIGHTS)
    for mode, shortest, expected in [
        ("TF", 2, counts * np.float32([0, 1, 1, 1, 0])),
        ("IDF", 1, (counts > 0) * weights),
        ("TFIDF", 1, counts * weights),
    ]:
        y = g.TfIdfVectorizer(
            x,
            mode=mode,
            min_gram_length=shortest,
            max_gram_length=3,
            max_skip_count=2,
            pool_int64s=[token for gram in GRAMS for token in gram],
            ngram_counts=[0, 2, 6],
            ngram_indexes=COLUMNS,
            weights=WEIGHTS,
        )
        g.expect(y, expected)
    g.check(*flags)
