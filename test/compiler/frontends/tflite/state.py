# RUN: %python %s
"""Resource variables and the state of fused recurrent ops last from one call to the next."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder, refused, run, same
from graphs import normal
from instances import Instance
from tflite_models import TfliteGraph, typed

INPUTS = Path(__file__).resolve().parent / "Inputs"
enter_scratch_folder()


def expect_two_calls(model: str, feeds: list[str], fetch: str) -> None:
    recorded = np.load(INPUTS / f"{model}.npz")
    flags = "".join(f"--feed {feed} " for feed in feeds) + f"--fetch {fetch}"
    instance = Instance(str(INPUTS / f"{model}.tflite"), flags)
    for call in ("out", "again"):
        arguments = [recorded[f"in:{feed}"] for feed in feeds]
        instance.expect("run", *arguments, gives=recorded[f"{call}:{fetch}"])


expect_two_calls("variables", ["x"], "after")
expect_two_calls("recurrent", ["steps"], "full_lstm")
expect_two_calls("recurrent", ["row"], "svdf")

# State that is fixed to zeros serves any batch.
g = TfliteGraph()
x, w = g.feed(normal(1, 3), "x", shape_signature=[-1, 3]), normal(2, 3)
g.output(g.RNN(x, w, normal(2, 2), [0.0, 0.0], g.state(1, 2, name="h"), name="y"))
rows = normal(4, 3)
refused(g.save(Path()), "'y' (RNN)", "--constant h=0", flags=("--feed", "x=4,3"))
np.testing.assert_allclose(run(g.save(Path()), "--constant", "h=0", x=rows)["y"], rows @ w.T, 1e-5)

# An assignment that no result needs runs, unless the graph is cut before or after it.
g = TfliteGraph()
x = g.feed(a := normal(2), "x")
handle = g.VAR_HANDLE(gives=[{"type": "RESOURCE"}], VarHandleOptions={"shared_name": "last"})
early = g.NEG(x, name="early")
g.ASSIGN_VARIABLE(handle, g.Unknown(early, custom=b"", name="unknown"), gives=[])
g.output(g.ABS(g.NEG(early, name="middle"), name="late", gives=[typed(np.float32, 2)]))
model = g.save(Path())
refused(model, "'unknown' (Unknown)")
same(run(model, "--fetch", "early", x=a)["early"], -a)
same(run(model, middle=a)["late"], np.abs(a))

g = TfliteGraph()
handle = g.VAR_HANDLE(gives=[{"type": "RESOURCE"}], VarHandleOptions={"shared_name": "unset"})
g.check_error(g.READ_VARIABLE(handle), "reads 'unset' before anything assigns it")
