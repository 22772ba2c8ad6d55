"""Checks that the workloads would keep a GPU busy. It compiles them, and needs no device."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.ingot import selection
from bench.prepare import prepare
from bench.suites import named
from bench.worker import run_program
from bench.workload import STANDARD, BenchError, Workload

ROOT = Path(__file__).parent.parent
LARGE_OPERATIONS, FEWEST_ITEMS, LONGEST_CHAIN = 10_000_000, 16384, 4096
TRAINED, TRAINING_BATCHES = "resnet50", (1, 32)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run launches", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", default=STANDARD, metavar="NAME", help="default: all")
    add("--ingot", default=str(ROOT / "build/bin/ingot"), help="the compiler")
    add("--work", type=Path, default=ROOT / "bench/work", help="where the models are kept")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(STANDARD):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    return options


def list_selections(workload: Workload) -> Iterator[tuple[str, list[str]]]:
    name = workload.folder.name
    yield f"`{name}`", selection(workload)
    for batch in TRAINING_BATCHES if name == TRAINED else ():
        shape = ",".join(map(str, [batch, *workload.inputs()[0].shape[1:]]))
        words = [str(workload.folder / workload.model), *workload.flags]
        words += ["--feed", f"{workload.feeds[0]}={shape}", "--loss", "cross-entropy"]
        yield f"training `{name}`, batch {batch}", words


def report(ingot: str, title: str, words: Sequence[str]) -> bool:
    """Prints a row, and tells whether it is within the limits."""
    functions = json.loads(run_program([ingot, "launches", *words, "--json"]))["functions"]
    steps = [[s for s in function["steps"] if s["kind"] == "launch"] for function in functions]
    launches = [launch for function in steps for launch in function]
    items = [launch["items"] for launch in launches if launch["operations"] > LARGE_OPERATIONS]
    chain = max(launch["chain"] for launch in launches)
    fewest = f"{min(items):,}" if items else "-"
    print(f"| {title} | {max(map(len, steps))} | {fewest} | {chain:,} |", flush=True)
    return all(count >= FEWEST_ITEMS for count in items) and chain <= LONGEST_CHAIN


def main() -> None:
    options = parse_options()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    prepare(work, named("standard", options.workloads))
    print("| workload | launches | fewest items of a large launch | longest chain |")
    print("| --- | ---: | ---: | ---: |")
    beyond = [
        title
        for name in options.workloads
        for title, words in list_selections(Workload.load(work / name))
        if not report(options.ingot, title, words)
    ]
    if beyond:
        raise BenchError(f"beyond the limits: {'; '.join(beyond)}")


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
