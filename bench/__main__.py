"""Times ingot beside other runtimes, on the same models in one run, and checks every result."""

import argparse
import os
import platform
import shlex
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench.prepare import prepare, public_cases, refusal
from bench.report import INGOT, Report, Row, duration, ratio
from bench.rivals import DEFAULT_RIVALS, RIVALS, Rival
from bench.worker import Worker
from bench.workload import STANDARD, BenchError, Workload

ROOT = Path(__file__).parent.parent

Measure = Callable[[Workload], float]


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def numbers(text: str) -> list[int]:
    return [int(word) for word in words(text)]


def absolute(text: str) -> Path:
    return Path(text).resolve()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", help=f"standard, public, or names: {' '.join(STANDARD)} (all)")
    add(
        "--rivals",
        type=words,
        default=DEFAULT_RIVALS,
        help=f"of {','.join(RIVALS)} (all but eigen)",
    )
    add("--threads", type=numbers, default=[1, 2], help="1,2; public models run at the first only")
    add("--seconds", type=float, default=0.25, help="how long to time each rival (0.25)")
    add("--ingot", type=absolute, default=ROOT / "build/bin/ingot", help="the program to time")
    add("--ingot-flags", type=shlex.split, default=[], help="more flags for it")
    add("--rivals-only", action="store_true", help="leave ingot out")
    add("--prepare-only", action="store_true", help="build and convert the models, and stop")
    add("--work", type=absolute, default=ROOT / "bench/work", help="where the models are kept")
    add("--cases", type=absolute, default=ROOT.parent / "shared/cases/real", help="public models")
    add("--markdown", type=absolute, metavar="FILE", help="write the tables")
    add("--json", type=absolute, metavar="FILE", help="write every time, and every failure")
    add("--svg", type=absolute, metavar="FILE", help="write a chart")
    return parser


def parse_options() -> argparse.Namespace:
    parser = make_parser()
    options = parser.parse_args()
    options.public = public_cases(options.cases)
    suites = {"standard": list(STANDARD), "public": list(options.public)}
    names = [name for word in options.workloads or suites for name in suites.get(word, [word])]
    options.workloads = list(dict.fromkeys(names))
    if unknown := set(names) - {*STANDARD, *options.public}:
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    if unknown := set(options.rivals) - set(RIVALS):
        parser.error(f"no such rival: {', '.join(sorted(unknown))}")
    cores = len(os.sched_getaffinity(0))
    if not options.threads or not all(1 <= count <= cores for count in options.threads):
        parser.error(f"--threads takes numbers from 1 to {cores}, the cores of this machine")
    if not (options.rivals_only or options.prepare_only or options.ingot.is_file()):
        parser.error(f"{options.ingot} is not built; run make")
    return options


def processor() -> str:
    lines = [line.split(":", 1) for line in Path("/proc/cpuinfo").read_text().splitlines()]
    facts = {line[0].strip(): line[-1].strip() for line in lines}
    if "model name" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def start_worker(options: argparse.Namespace, threads: int, settings: dict[str, str]) -> Worker:
    # The last cores, since the first one serves most interrupts.
    cpus = sorted(os.sched_getaffinity(0))[-threads:]
    common = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
    return Worker(options.work / "run.log", cpus, common | settings)


def measure_rival(
    rival: Rival, worker: Worker, threads: int, seconds: float, workload: Workload
) -> float:
    path = workload.folder / (rival.conversion or ("model.pb" if workload.trains else "pure.pb"))
    if reason := refusal(path):
        raise BenchError(f"cannot convert: {reason}")
    module = f"bench.rivals.{rival.module}"
    return float(worker.call(module, "measure", workload, path, threads, seconds))


def start_runtimes(
    options: argparse.Namespace, threads: int, cleanup: ExitStack
) -> dict[str, Measure]:
    runtimes: dict[str, Measure] = {}
    if not options.rivals_only:
        own = cleanup.enter_context(closing(start_worker(options, threads, {})))
        arguments = str(options.ingot), options.ingot_flags, threads
        runtimes[INGOT] = lambda workload: own.call("bench.ingot", "measure", workload, *arguments)
    for rival in (RIVALS[name] for name in options.rivals):
        worker = cleanup.enter_context(closing(start_worker(options, threads, rival.settings)))
        runtimes[rival.title] = partial(measure_rival, rival, worker, threads, options.seconds)
    return runtimes


def measure_row(workload: Workload, threads: int, runtimes: dict[str, Measure]) -> Row:
    """Times every runtime in turn, so that a machine whose speed drifts still gives fair ratios."""
    name = workload.folder.name
    row = Row(name, name not in STANDARD, threads, workload.flops)
    for title, measure in runtimes.items():
        try:
            row.seconds[title] = measure(workload)
        except BenchError as error:
            row.failures[title] = str(error)
    best = f"{row.best_rival} {duration(row.seconds[row.best_rival])}" if row.best_rival else "-"
    own = duration(row.seconds.get(INGOT))
    print(f"{name} on {threads}: ingot {own}, best {best}: {ratio(row.speedup)}", file=sys.stderr)
    for title, reason in row.failures.items():
        print(f"  {title}: {reason}", file=sys.stderr)
    return row


def load_workloads(options: argparse.Namespace) -> list[Workload]:
    folders = [options.work / name for name in options.workloads]
    files = dict.fromkeys(filter(None, (RIVALS[name].conversion for name in options.rivals)))
    prepare(folders, options.public, list(files), options.work / "prepare.log")
    workloads = []
    for folder in folders:
        if (reason := refusal(folder / "workload.json")) is None:
            workloads.append(Workload.load(folder))
        elif folder.name in STANDARD:
            sys.exit(f"error: cannot build {folder.name}: {reason}")
        else:
            print(f"leaving out {folder.name}: {reason}", file=sys.stderr)
    return workloads


def run(options: argparse.Namespace, workloads: list[Workload]) -> Report:
    (options.work / "run.log").write_text("")
    with closing(start_worker(options, 1, {})) as worker:
        peak = worker.call("bench.timing", "peak_flops")
    packages = (RIVALS[name].package for name in options.rivals)
    report = Report(processor(), peak, {package: version(package) for package in packages}, [])
    for threads in options.threads:
        with ExitStack() as cleanup:
            runtimes = start_runtimes(options, threads, cleanup)
            report.runtimes = list(runtimes)
            for workload in workloads:
                if workload.folder.name in STANDARD or threads == options.threads[0]:
                    report.rows.append(measure_row(workload, threads, runtimes))
    return report


def main() -> int:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    workloads = load_workloads(options)
    if options.prepare_only:
        return 0
    report = run(options, workloads)
    print(report.to_markdown(), end="")
    if options.markdown:
        options.markdown.write_text(report.to_markdown())
    if options.json:
        options.json.write_text(report.to_json())
    if options.svg:
        from bench.chart import draw  # Matplotlib takes a second to import.

        draw(report, options.svg)
    return int(any(INGOT in row.failures for row in report.rows))


if __name__ == "__main__":
    sys.exit(main())
