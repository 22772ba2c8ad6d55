# RUN: %python %s
"""Tree ensembles, against a walk of each tree."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphs import Array, Tensor, normal
from onnx_models import OnnxGraph

random = np.random.default_rng(1)
MODES = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}
# Features and thresholds are drawn from the same few numbers, so that there are ties.
POINTS = np.array(
    [-np.inf, -1.5, -0.0, 0, 1e-30, 0.25, np.nextafter(np.float32(0.25), 1), 2, np.inf], np.float32
)
rows = random.choice(np.append(POINTS, np.float32(np.nan)), (67, 5))


@dataclass
class Decision:
    mode: str
    feature: int
    value: float
    accepts_nan: bool
    children: list["Decision | dict[int, float]"]


Tree = Decision | dict[int, float]


def grow(depth: int, targets: list[int], low: float = -1) -> Tree:
    if depth == 0 or random.random() < 0.1:
        return {target: float(np.float32(random.uniform(low, 1))) for target in targets}
    mode, value = str(random.choice(list(MODES))), float(random.choice(POINTS))
    children = [grow(depth - 1, targets, low) for _ in range(2)]
    return Decision(mode, int(random.integers(5)), value, random.random() < 0.5, children)


def votes(trees: list[Tree], targets: int) -> Array:
    """As [rows, trees, targets], with NaN for none."""
    result = np.full((len(rows), len(trees), targets), np.nan, np.float32)
    for row, each in zip(rows, result, strict=True):
        for node, weights in zip(trees, each, strict=True):
            while isinstance(node, Decision):
                x = row[node.feature]
                passes = MODES[node.mode](x, node.value) or (node.accepts_nan and np.isnan(x))
                node = node.children[int(passes)]
            weights[list(node)] = list(node.values())
    return result


def attributes(trees: list[Tree], prefix: str) -> dict[str, Any]:
    nodes, weights = [], []
    for tree, root in enumerate(trees):
        queue = [root]
        for number, node in enumerate(queue):
            if isinstance(node, Decision):
                test = (node.mode, node.feature, node.value, int(node.accepts_nan))
                nodes.append((tree, number, *test, len(queue), len(queue) + 1))
                queue += node.children
            else:
                nodes.append((tree, number, "LEAF", 0, 0.0, 0, 0, 0))
                weights += [(tree, number, *vote) for vote in node.items()]
    keys = (
        "treeids nodeids modes featureids values missing_value_tracks_true falsenodeids truenodeids"
    )
    names = [f"nodes_{key}" for key in keys.split()]
    names += [f"{prefix}_{key}" for key in ("treeids", "nodeids", "ids", "weights")]
    return dict(zip(names, [*zip(*nodes, strict=True), *zip(*weights, strict=True)], strict=True))


def regress(trees: list[Tree], targets: int, **more: Any) -> Tensor:
    options = attributes(trees, "target") | more
    return g.TreeEnsembleRegressor(x, domain="ai.onnx.ml", n_targets=targets, **options)


def classify(trees: list[Tree], labels: list[int], **more: Any) -> Tensor:
    options = attributes(trees, "class") | {"classlabels_int64s": labels} | more
    return g.TreeEnsembleClassifier(x, domain="ai.onnx.ml", outputs=2, **options)


g = OnnxGraph()
x = g.feed(rows, "x")
forest = [grow(7, [0, 2]) for _ in range(9)] + [grow(0, [2])]
each = votes(forest, 3)
g.expect(regress(forest, 3, aggregate_function="AVERAGE"), np.nansum(each, 1) / np.float32(10))
for name, function in {"MIN": np.fmin, "MAX": np.fmax}.items():
    y = regress(forest, 3, aggregate_function=name, base_values=[1.0, 2.0, 3.0])
    g.expect(y, np.nan_to_num(function.reduce(each, 1)) + np.array([1, 2, 3], np.float32))

boosted = [grow(4, [tree % 3]) for tree in range(12)]
powers = np.exp(np.nansum(votes(boosted, 3), 1))
y = classify(boosted, [7, 8, 9], post_transform="SOFTMAX")
g.expect(y, powers.argmax(1) + 7)
g.expect(y[1], powers / powers.sum(1, keepdims=True))

# Two classes with one score: a margin, and a probability.
boosted = [grow(3, [0]) for _ in range(5)]
margin = votes(boosted, 1).sum(1) + np.float32(0.5)
y = classify(boosted, [4, 6], post_transform="LOGISTIC", base_values=[0.5])
g.expect(y, np.where(margin[:, 0] > 0, 6, 4))
g.expect(y[1], 1 / (1 + np.exp(np.hstack([margin, -margin]))))
single = [grow(3, [0], low=0)]
chance = votes(single, 1).sum(1)
y = classify(single, [4, 6])
g.expect(y, np.where(chance[:, 0] > 0.5, 6, 4))
g.expect(y[1], np.hstack([1 - chance, chance]))
g.check("--feed", "x=?,5")
g.check("--feed", "x=rows,5", "--size", "rows=1..100", "--target", "reference")

y = regress(boosted, 1)
g.check_error(y, "no derivative", flags=["--grad", y, "--wrt", "x"])
stump: list[Tree] = [Decision("BRANCH_LT", 0, 0.0, False, [{0: 1.0}, {0: 2.0}])]
g.check_error(regress(stump, 1, nodes_truenodeids=[0, 0, 0]), "cycle")
g.check_error(regress(stump, 1, nodes_truenodeids=[3, 0, 0]), "does not have")
g.check_error(regress(stump, 1, nodes_featureids=[5, 0, 0]), "feature 5")
g.check_error(regress(stump, 1, nodes_featureids=[0]), "one length")
g.check_error(regress(stump, 1, target_ids=[0, 1]), "target")
g.check_error(regress(stump, 2**40), "weights")
g.check_error(classify(stump, [], classlabels_strings=["no", "yes"]), "strings")

# Sets, doubles, and a child that two nodes share.
g = OnnxGraph(ai_onnx_ml=5)
values = np.array([0.1, np.nextafter(0.1, 1), 3, 4, 5, 7, np.nan, *normal(5)])
y = g.TreeEnsemble(
    g.feed(values[:, None]),
    domain="ai.onnx.ml",
    n_targets=1,
    tree_roots=[0],
    nodes_modes=np.array([6, 0], np.uint8),
    nodes_featureids=[0, 0],
    nodes_splits=np.array([0, 0.1], np.float64),
    nodes_missing_value_tracks_true=[1, 0],
    membership_values=np.array([7, 3, 4, np.nan], np.float64),
    nodes_truenodeids=[0, 0],
    nodes_trueleafs=[1, 1],
    nodes_falsenodeids=[1, 1],
    nodes_falseleafs=[0, 1],
    leaf_targetids=[0, 0],
    leaf_weights=np.array([10, 20], np.float64),
)
g.expect(y, np.where(np.isin(values, [3, 4, 7]) | ~(values > 0.1), 10.0, 20.0)[:, None])
g.check()
