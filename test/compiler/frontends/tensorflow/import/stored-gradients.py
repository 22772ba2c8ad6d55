# RUN: %python %s
"""The rules that a SavedModel stores, against TensorFlow's results from before it was saved."""

import os
import shlex
from pathlib import Path

import numpy as np

from files import enter_scratch_folder, ingot

MODEL = Path(__file__).resolve().parent / "Inputs" / "stored-gradients"
RESULTS = np.load(MODEL / "results.npz")
enter_scratch_folder()
for feed in "xz":
    np.save(f"{feed}.npy", RESULTS[feed])


def check(signature, *flags, wrt=("x", "z")):
    flags = flags or tuple(shlex.split(os.getenv("INGOT_TEST_FLAGS", "")))
    flags += ("--input", "x=x.npy", "--input", "z=z.npy", "--fetch", "y", "--grad", "y")
    flags += tuple(f"--wrt={name}" for name in wrt)
    ingot("run", MODEL, "--signature", signature, *flags, "-o", "out.npz")
    for name in ("y", *(f"grad:{name}" for name in wrt)):
        actual, expected = np.load("out.npz")[name], RESULTS[f"{signature}/{name}"]
        np.testing.assert_allclose(actual, expected, 1e-4, 1e-5, err_msg=f"{signature} {name}")


for signature in ("captures", "reversal"):
    check(signature, wrt=("x", "z", "weights"))
for signature in ("only_for_rule", "control_flow", "outer_capture", "recomputed", "table"):
    check(signature)
for signature in ("reversal", "table"):
    check(signature, "--feed", "x=?,3", "--feed", "z=?,3")

# A feed that only a rule uses is not needed without a gradient.
ingot("run", MODEL, "--signature", "only_for_rule", "--input", "x=x.npy", "-o", "out.npz")
np.testing.assert_allclose(np.load("out.npz")["y"], RESULTS["only_for_rule/y"], 1e-6)

# The rules outlast opening the calls, which naming an inner tensor does, and freezing.
x, z = RESULTS["x"], RESULTS["z"]
INPUTS = ("--input", "x=x.npy", "--input", "z=z.npy", "-o", "out.npz")
ingot("run", MODEL, "--signature=only_for_rule", *INPUTS, "--grad=Square", "--wrt=x")
np.testing.assert_allclose(np.load("out.npz")["grad:x"], 2 * x * z, 1e-5)
for signature in ("captures", "table"):
    ingot("export", MODEL, "--signature", signature, "-o", "frozen.pb")
    ingot("run", "frozen.pb", *INPUTS, "--fetch=y", "--grad=y", "--wrt=x")
    expected = RESULTS[f"{signature}/grad:x"]
    np.testing.assert_allclose(np.load("out.npz")["grad:x"], expected, 1e-4, 1e-5)

# Training follows the reversed gradient too.
np.savez("data.npz", x=x, z=z)
flags = ("--loss=y", "--data=data.npz", "--batch=4", "--optimizer=sgd", "--learning-rate=1")
ingot("train", MODEL, "--signature=reversal", *flags, "-o", "trained.pb")
ingot("run", "trained.pb", "--fetch=weights", "-o", "out.npz")
expected = np.float32([0.5, -1, 0.25]) - RESULTS["reversal/grad:weights"] / x.size
np.testing.assert_allclose(np.load("out.npz")["weights"], expected, 1e-4)
