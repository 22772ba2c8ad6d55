# RUN: %python %s --every 12
"""The recorded ops give the same results when every axis of their feeds is a run-time size.

An op that needs a number must say so, and name the flag that gives one. The test follows that advice.
"""

from __future__ import annotations

import argparse
import re
from dataclasses import replace

from op_cases import RECORDINGS, Case, find_failures, load

# The room on either side of a recorded size.
MARGIN = 2
# docs/ops.md says that a NaN spreads otherwise through the gradient of ScaleAndTranslate.
DIFFERENT = "spoiled_scaling"
ADVICE = re.compile(r"fix it with --size (\w+)=N")


def with_open_sizes(case: Case, shares_names: bool) -> tuple[Case, dict[str, int]]:
    """Names each axis, by its size or by its place. Also gives the value of each name."""
    sizes, flags = {}, []
    for number, (feed, value) in enumerate(case.feeds.items()):
        names = [
            f"{case.name}_{size}" if shares_names else f"{case.name}_{number}_{axis}"
            for axis, size in enumerate(value.shape)
        ]
        sizes |= dict(zip(names, value.shape, strict=True))
        flags += [f"--feed={feed}={','.join(names)}"] if names else []
    # The placeholders forget their shapes.
    nodes = re.sub(
        r'(op: "Placeholder(?:V2)?" .*?)attr \{ key: "shape" value \{ shape \{(?: dim \{ size: -?\d+ \})+ \} \} \}',
        r"\1",
        case.nodes,
    )
    return replace(case, nodes=nodes, flags=flags), sizes


def find_problem(case: Case, shares_names: bool) -> str | None:
    case, sizes = with_open_sizes(case, shares_names)
    bounds = {name: f"{max(size - MARGIN, 0)}..{size + MARGIN}" for name, size in sizes.items()}
    while True:
        flags = case.flags + [f"--size={name}={bound}" for name, bound in bounds.items()]
        failures = find_failures([case], flags)
        if not failures:
            return None
        message = failures[0][1]
        advised = {name for name in ADVICE.findall(message) if ".." in bounds[name]}
        if not advised or not message.startswith("exit status 1\n"):
            return message
        bounds |= {name: str(sizes[name]) for name in advised}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take one case of so many")
    parser.add_argument("--only", default="", help="a pattern for the names of the cases")
    parser.add_argument("--flip", action="store_true", help="name each case's axes the other way")
    options = parser.parse_args()
    cases = [case for path in sorted(RECORDINGS.glob("*.xz")) for case in load(path)]
    cases = [case for case in cases if not case.name.startswith(DIFFERENT)]
    failures = 0
    for turn, case in enumerate(cases[:: options.every], options.flip):
        if re.search(options.only, case.name) and (problem := find_problem(case, turn % 2 == 0)):
            print(f"{case.name}: {problem}", flush=True)
            failures += 1
    assert cases, "nothing is recorded"
    assert not failures, f"{failures} cases fail"


main()
