"""Times ingot beside other runtimes, on the same models in one run, and checks every result."""

import argparse
import os
import platform
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

from bench.measure import Bench, setups
from bench.prepare import prepare, refusal
from bench.report import INGOT, Group, Report
from bench.rivals import RIVALS
from bench.suites import Suite, make_suites
from bench.timing import CLOCKS
from bench.turns import Referee
from bench.workload import DESCRIPTION, Workload

ROOT = Path(__file__).parent.parent


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def numbers(text: str) -> list[int]:
    return [int(word) for word in words(text)]


def absolute(text: str) -> Path:
    return Path(text).resolve()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    suites = " ".join(dict.fromkeys(suite.name for suite in make_suites([], None)))
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"workloads, patterns, or of: {suites} (all)")
    add("--rivals", type=words, default=list(RIVALS), help=f"of {','.join(RIVALS)} (all)")
    add("--threads", type=numbers, help="like 1,2 (each suite's own)")
    add("--turns", type=int, default=21, help="for each runtime (21)")
    add("--clock", choices=CLOCKS, default="wall", help="cpu suits a busy machine, on one thread")
    add("--reuse", action="store_true", help="time only the rival that was best in earlier runs")
    add("--ingot", type=absolute, default=ROOT / "build/bin/ingot", help="the program to time")
    add("--ingot-flags", type=shlex.split, default=[], help="more flags for `ingot compile`")
    add("--rivals-only", action="store_true", help="leave ingot out")
    add("--prepare-only", action="store_true", help="build and convert the models, and stop")
    add("--work", type=absolute, default=ROOT / "bench/work", help="where the models are kept")
    add("--cases", type=absolute, action="append", default=[], help="a folder of public models")
    add("--language", type=absolute, metavar="DIR", help="what examples/language/export.py wrote")
    add("--markdown", type=absolute, metavar="FILE", help="write the tables")
    add("--json", type=absolute, metavar="FILE", help="write every time, and every failure")
    add("--svg", type=absolute, metavar="FILE", help="write a chart")
    add("-v", "--verbose", action="store_true", help="print each `ingot compile` command")
    return parser


def choose(suites: list[Suite], names: list[str]) -> Iterator[Suite]:
    for suite in suites:
        recipes = {
            workload: recipe
            for workload, recipe in suite.recipes.items()
            if any(name == suite.name or fnmatch(workload, name) for name in names)
        }
        if recipes:
            yield replace(suite, recipes=recipes)


def parse_options() -> tuple[argparse.Namespace, list[Suite]]:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    every = make_suites(options.cases, options.language)
    for name in options.names:
        if not any(choose(every, [name])):
            parser.error(f"'{name}' matches no workload; some need --cases or --language")
    if unknown := set(options.rivals) - set(RIVALS):
        parser.error(f"no such rival: {', '.join(sorted(unknown))}")
    most = 1 if options.clock == "cpu" else len(os.sched_getaffinity(0))
    if options.threads is not None and not set() < set(options.threads) <= {*range(1, most + 1)}:
        parser.error(f"--threads takes numbers from 1 to {most} here, with this clock")
    if options.turns < 1:
        parser.error("--turns must be at least 1")
    if not (options.rivals_only or options.prepare_only or options.ingot.is_file()):
        parser.error(f"{options.ingot} is not built; run make")
    suites = []
    for suite in choose(every, options.names or ["*"]):
        counts = suite.threads if suite.baseline else options.threads or suite.threads
        if possible := [count for count in counts if (suite.cores or count) <= most]:
            suites.append(replace(suite, threads=possible))
        else:
            print(
                f"leaving out {suite.name}: it needs more cores, by the wall clock", file=sys.stderr
            )
    return options, suites


def processor() -> str:
    lines = [line.split(":", 1) for line in Path("/proc/cpuinfo").read_text().splitlines()]
    facts = {line[0].strip(): line[-1].strip() for line in lines}
    if "model name" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def run(options: argparse.Namespace, suites: list[Suite], scratch: Path) -> Report:
    def start_referee(cores: int) -> closing[Referee]:
        return closing(Referee(options.work / "run.log", cores, options.clock, options.turns))

    (options.work / "run.log").write_text("")
    with start_referee(1) as referee:
        bench = Bench(options, scratch, referee.probe("peak_flops"))
    packages = [rival.package for suite in suites for rival, _ in setups(suite, options)]
    versions = {package: version(package) for package in packages if package}
    report = Report(processor(), bench.peak_flops, options.clock, versions)
    for suite in suites:
        folders = [options.work / name for name in suite.recipes]
        workloads = [Workload.load(each) for each in folders if (each / DESCRIPTION).exists()]
        for threads in suite.threads:
            with start_referee(suite.cores or threads) as referee:
                rows = [bench.measure(suite, each, threads, referee) for each in workloads]
            title = f"{suite.title}, {threads} thread{'s' if threads > 1 else ''}"
            report.groups.append(Group(title, suite.shortest, rows))
    return report


def prepare_all(options: argparse.Namespace, suites: list[Suite]) -> bool:
    """Whether every workload could be made."""
    options.work.mkdir(parents=True, exist_ok=True)
    complete = True
    for suite in suites:
        files = dict.fromkeys(setup.file for _, setup in setups(suite, options))
        prepare(options.work, suite.recipes, files)
        for name in suite.recipes:
            if (reason := refusal(options.work / name / DESCRIPTION)) is not None:
                print(f"error: cannot make {name}: {reason}", file=sys.stderr)
                complete = False
    return complete


def main() -> int:
    options, suites = parse_options()
    complete = prepare_all(options, suites)
    if options.prepare_only:
        return int(not complete)
    with tempfile.TemporaryDirectory() as scratch:
        report = run(options, suites, Path(scratch))
    print(report.to_markdown(), end="")
    if options.markdown:
        options.markdown.write_text(report.to_markdown())
    if options.json:
        options.json.write_text(report.to_json())
    if options.svg:
        from bench.chart import draw  # Matplotlib takes a second to import.

        draw(report, options.svg)
    failed = any(INGOT in row.failures for group in report.groups for row in group.rows)
    return int(failed or not complete)


if __name__ == "__main__":
    sys.exit(main())
