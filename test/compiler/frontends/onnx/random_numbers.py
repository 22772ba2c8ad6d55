# RUN: %python %s
"""Random numbers have the right distributions, and a seed makes them repeatable."""

import numpy as np

from onnx_models import OnnxGraph

COUNT = 20000

g = OnnxGraph()
ones = g.feed(np.ones(COUNT, np.float32))
dropped = g.Dropout(ones, 0.25, g.feed(True), seed=3, outputs=2)
draws = {
    "uniform": g.RandomUniform(shape=[COUNT], low=2.0, high=4.0, seed=1.5),
    "again": g.RandomUniformLike(ones, low=2.0, high=4.0, seed=1.5),
    "normal": g.RandomNormalLike(ones, mean=3.0, scale=2.0),
    "other": g.RandomNormal(shape=[COUNT], dtype=np.float64),
    "coins": g.Bernoulli(g.Mul(ones, 0.3), dtype=np.bool_),
    "classes": g.Multinomial(np.log([[0.1, 0.2, 0.7]]), sample_size=COUNT),
    "dropped": dropped,
    "mask": dropped[1],
    "inference": g.Dropout(ones, 0.25, g.feed(False)),
    "default": g.Dropout(ones, outputs=2)[1],
}
results = g.run(list(draws.values()))
r = {name: results[str(tensor)] for name, tensor in draws.items()}

assert 2 <= r["uniform"].min() < 2.01 and 3.99 < r["uniform"].max() < 4
assert np.array_equal(r["uniform"], r["again"])
assert abs(r["normal"].mean() - 3) < 0.06 and abs(r["normal"].std() - 2) < 0.06
assert r["other"].dtype == np.float64 and abs(np.corrcoef(r["normal"], r["other"])[0, 1]) < 0.03
assert r["coins"].dtype == bool and abs(r["coins"].mean() - 0.3) < 0.015
assert np.allclose(np.bincount(r["classes"][0]) / COUNT, [0.1, 0.2, 0.7], atol=0.015)
assert abs(r["mask"].mean() - 0.75) < 0.015 and np.allclose(r["dropped"], r["mask"] / 0.75)
assert np.all(r["inference"] == 1) and r["default"].all()

g.check_error(g.Dropout(ones, 1.0, True), "a ratio in [0, 1)", flags=["--target", "reference"])
