"""Compares ONNX's ops with ONNX Runtime, on drawn shapes and attributes.

    onnx_networks.py [--sizes] [--gradients] [--count N] [--seed N] [PATTERN] [-- FLAGS]

It needs `onnx`, `onnxruntime`, `PYTHONPATH=test/support` and `ingot` on the path. PATTERN picks
draws by name. With `--sizes`, the batch and the lengths are given at run time. With `--gradients`,
the derivative in a random direction is compared with ONNX Runtime's difference quotient. FLAGS go
to `ingot run`.
"""

from __future__ import annotations

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnx_quantized_draws  # noqa: F401  # It adds to `DRAWS`.
import onnx_tensor_draws  # noqa: F401  # So does this.
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_network_draws import DRAWS, Array, Case, Dice, Fed, Size

from graphs import find_mismatch

STEP = 4e-3
"""Of a difference quotient in float32."""


def feeds_of(case: Case) -> dict[str, Fed]:
    return {f"{case.name}_x{i}": x for i, x in enumerate(case.inputs) if isinstance(x, Fed)}


def outputs_of(case: Case) -> list[str]:
    return [f"{case.name}_y{index}" for index in range(case.outputs)]


def model_of(cases: list[Case], *, is_sized: bool) -> onnx.ModelProto:
    graph = helper.make_graph([], "drawn", [], [])
    for case in cases:
        names = ["" if x is None else f"{case.name}_x{i}" for i, x in enumerate(case.inputs)]
        for name, x in zip(names, case.inputs, strict=True):
            if isinstance(x, Fed):
                dims = [n.name if is_sized and isinstance(n, Size) else int(n) for n in x.sizes]
                kind = helper.np_dtype_to_tensor_dtype(x.value.dtype)
                graph.input.append(helper.make_tensor_value_info(name, kind, dims))
            elif x is not None:
                graph.initializer.append(numpy_helper.from_array(np.asarray(x), name))
        domain, _, op = case.op.rpartition(".")
        graph.node.append(
            helper.make_node(
                op, names, outputs_of(case), case.name, None, domain, **case.attributes
            )
        )
        graph.output.extend(map(helper.make_empty_tensor_value_info, outputs_of(case)))
    opsets = [helper.make_opsetid("", cases[0].opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def rounds_twice(case: Case) -> bool:
    """Whether the op scales to levels, by factors that it may multiply in any order."""
    return re.search("QLinear|QGemm", case.op) is not None


def are_near(actual: Array, expected: Array) -> bool:
    """Whether levels differ only as they do next to ties: seldom, and by one step."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape) or actual.itemsize > 1:
        return False
    steps = np.abs(actual.astype(int) - expected)
    return bool(steps.max() <= 1 and steps.sum() <= 1 + steps.size / 1000)


class Oracle:
    """What ONNX Runtime gives for a case."""

    def __init__(self, case: Case) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.case = case
        self.model = model_of([case], is_sized=False)
        self.session = onnxruntime.InferenceSession(self.model.SerializeToString(), options)
        self.feeds = {name: x.value for name, x in feeds_of(case).items()}
        self.outputs = self.session.run(None, self.feeds)

    def find_wrong_output(self, results: dict[str, Array]) -> str | None:
        problem = self._find_difference(results, self.outputs)
        # Where ONNX Runtime departs from the standard, ONNX's own evaluator decides.
        with contextlib.suppress(Exception):
            if problem:
                standard = ReferenceEvaluator(self.model).run(None, self.feeds)
                return self._find_difference(results, standard) and problem
        return problem

    def _find_difference(self, results: dict[str, Array], outputs: list[Array]) -> str | None:
        for name, expected in zip(outputs_of(self.case), outputs, strict=True):
            problem = find_mismatch(results[name], expected, 2e-4, 2e-4)
            if problem and not (rounds_twice(self.case) and are_near(results[name], expected)):
                return f"{name} {problem}"
        return None

    def find_wrong_gradient(self, name: str, gradient: Array) -> str | None:
        direction = np.random.default_rng(0).standard_normal(gradient.shape).astype(gradient.dtype)

        def total(step: float) -> float:
            moved = self.feeds | {name: np.asarray(self.feeds[name] + step * direction)}
            return float(self.session.run(None, moved)[0].sum(dtype=np.float64))

        expected, actual = (total(STEP) - total(-STEP)) / (2 * STEP), (gradient * direction).sum()
        # A kink within the step shows as a small share of the gradient's norm.
        is_close = abs(actual - expected) <= 0.05 * (np.linalg.norm(gradient) + 1)
        return None if is_close else f"the slope by {name} is {actual}, not {expected}"


def run(cases: list[Case], flags: list[str], *, is_sized: bool) -> dict[str, Array] | str:
    """The results, or the error."""
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model_of(cases, is_sized=is_sized), model := Path(folder, "model.onnx"))
        command = ["ingot", "run", str(model), "-o", f"{folder}/out.npz", *flags]
        feeds = {name: x for case in cases for name, x in feeds_of(case).items()}
        for name, x in feeds.items():
            np.save(f"{folder}/{name}.npy", x.value)
            command += ["--input", f"{name}={folder}/{name}.npy"]
        sizes = {n.name: n for x in feeds.values() for n in x.sizes if isinstance(n, Size)}
        for name, size in sizes.items() if is_sized else ():
            command += ["--size", f"{name}={size.lowest}..{size.highest}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return f"status {done.returncode}: {done.stderr.strip()[:400]}"
        return dict(np.load(f"{folder}/out.npz"))


def check(oracles: list[Oracle], options: argparse.Namespace) -> int:
    """Runs the cases as one model, reports those that fail, and counts them."""
    flags, by = list(options.flags), []
    if options.gradients:
        by = [name for name, value in oracles[0].feeds.items() if value.dtype == np.float32]
        flags += [word for name in outputs_of(oracles[0].case) for word in ("--fetch", name)]
        flags += ["--grad", outputs_of(oracles[0].case)[0], *(f"--wrt={name}" for name in by)]
    results = run([oracle.case for oracle in oracles], flags, is_sized=options.sizes)
    if isinstance(results, str) and len(oracles) > 1:
        return sum(check([oracle], options) for oracle in oracles)
    failures = 0
    for oracle in oracles:
        if isinstance(results, str):
            problems = [results]
        else:
            found = [oracle.find_wrong_output(results)]
            found += [oracle.find_wrong_gradient(name, results[f"grad:{name}"]) for name in by]
            problems = [problem for problem in found if problem]
        if problems:
            print(f"{oracle.case}\n    {problems[0]}", flush=True)
            failures += 1
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--sizes", action="store_true")
    parser.add_argument("--gradients", action="store_true")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    onnxruntime.set_default_logger_severity(4)
    failures = 0
    for name, draw in DRAWS.items():
        if not re.search(options.pattern, name):
            continue
        # The cases of one model share an opset, and there is one gradient to a model.
        models: dict[int, list[Oracle]] = {}
        for seed in range(options.seed, options.seed + options.count):
            case = draw(Dice(f"{name}{seed}"))
            try:
                oracle = Oracle(case)
            except Exception:  # ONNX Runtime's errors have no common base.
                continue
            if not options.gradients or oracle.outputs[0].dtype == np.float32:
                models.setdefault(seed if options.gradients else case.opset, []).append(oracle)
        failed = sum(check(oracles, options) for oracles in models.values())
        print(f"{name}: {failed} of {sum(map(len, models.values()))} differ", flush=True)
        failures += failed
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
