# RUN: env PYTHONPATH=%root %python %s
"""The benchmark refuses wrong results, and compares ingot with the fastest rival."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

from bench.report import INGOT, Group, Ratio, Row, duration
from bench.turns import TRIAL_TURNS, Entry, Referee
from bench.workload import BenchError, Workload, check_result


class Script(Referee):
    """Gives each entry the time in its options, and fails the one that has none."""

    def __init__(self, turns):
        super().__init__(Path(), 1, "wall", turns)
        self.order = []

    def ask(self, entry, function, argument):
        if not entry.options:
            entry.failure = "wrong"
        elif function == "turn":
            entry.times.append(entry.options[0])
            self.order.append(entry.runtime)


class Verdicts(unittest.TestCase):
    def test_results_are_checked(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        scores, classes = np.float32([1, -100]), np.int64([100000])
        Workload(folder, "model.pb", [], ["scores", "classes"]).save([], [scores, classes])
        workload = Workload.load(folder)
        workload.check([scores + 0.001, classes])
        for wrong in scores + 0.1, scores * np.nan, scores[:1]:
            self.assertRaises(BenchError, workload.check, [wrong, classes])
        self.assertRaises(BenchError, workload.check, [scores, classes + 1])

    def test_a_quantised_result_has_its_own_tolerance(self):
        levels = np.int8([-128, 127])
        check_result("y", np.int8([-126, 125]), levels, steps=2)
        self.assertRaises(BenchError, check_result, "y", levels[::-1], levels, steps=2)
        scores = np.float32([1, 1000])
        check_result("y", scores + 0.1, scores)
        self.assertRaises(BenchError, check_result, "y", scores + 0.1, scores, 0.05, 1e-4)

    def test_a_file_may_have_its_own_results(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        workload, ours, theirs = (
            Workload(folder, "model.tflite", [], ["y"]),
            np.ones(2),
            np.zeros(2),
        )
        workload.save([], [ours])
        np.savez(folder / "model.onnx.npz", theirs)
        workload.check([ours], "model.tflite")
        workload.check([theirs], "model.onnx")
        self.assertRaises(BenchError, workload.check, [ours], "model.onnx")

    def test_runtimes_alternate_until_one_is_out(self):
        def enter(name, *seconds):
            return Entry(name, "", "", None, Path(), 1, seconds)

        referee = Script(TRIAL_TURNS + 2)
        referee.time([enter("i", 9)], [enter("a", 1), enter("b", 1.2), enter("S", 2), enter("W")])
        self.assertEqual("".join(referee.order), "iabS" + "Sbai" + "iabS" + "bai" + "iab")

    def test_interval_is_the_sign_tests(self):
        self.assertEqual(Ratio.of(range(1, 22)), Ratio(11, 6, 16))
        self.assertEqual(Ratio.of(range(1, 10)), Ratio(5, 2, 8))
        self.assertEqual(Ratio.of([3]), Ratio(3, 3, 3))

    def test_drift_cancels_in_a_ratio(self):
        row = Row("drifting", {INGOT: [1, 5, 9], "rival": [2, 10, 18]})
        self.assertEqual(row.speedup, Ratio(2, 2, 2))

    def test_mean_says_what_it_leaves_out(self):
        rows = [
            Row("won", {INGOT: [1], "slow": [20], "fast": [8]}),
            Row("lost", {INGOT: [2], "slow": [1]}),
            Row("failed", {"slow": [1]}),
        ]
        self.assertEqual(
            Group("", 0, rows).summary(),
            "Geometric mean 2.00 (2.00-2.00) and median 4.25 over 2 of 3; lowest 0.50 (lost).",
        )

    def test_the_cost_of_a_call_stays_out_of_the_means(self):
        call = Row("train_linreg", {INGOT: [1e-8], "rival": [3e-7]})
        short = Row("short", {INGOT: [1e-6], "rival": [8e-6]})
        work = Row("work", {INGOT: [1e-3], "rival": [2e-3]})
        every, long = Group("", 1e-5, [call, short, work]).summary().splitlines()
        self.assertRegex(every, "mean 4.00 .* over 2 of 3")
        self.assertRegex(long, "10 us or more: geometric mean 2.00 .* over 1 of 3")

    def test_the_tighter_limit_counts(self):
        row = Row("row", {INGOT: [4]}, limits={"FMA": 1, "memory": 3})
        self.assertEqual(row.describe_limit(), "75% memory")

    def test_rounding_carries_into_the_unit(self):
        self.assertEqual([duration(999.9e-6), duration(6.1e-7)], ["1 ms", "610 ns"])


unittest.main()
