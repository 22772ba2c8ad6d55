"""Makes one row of the report: enters the runtimes for a workload, and has them timed."""

import json
import operator
import shlex
import statistics
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import ingot, memory
from bench.prepare import refusal
from bench.report import INGOT, Row, duration
from bench.rivals import RIVALS, Rival, Setup
from bench.suites import Suite
from bench.turns import Entry, Referee
from bench.worker import summarize
from bench.workload import BenchError, Workload


def setups(suite: Suite, options: Namespace) -> Iterator[tuple[Rival, Setup]]:
    for rival in (RIVALS[name] for name in suite.rivals if name in options.rivals):
        for setup in rival.setups:
            if suite.quantised or not setup.only_quantised:
                yield rival, setup


def fastest_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted((each for each in entries if not each.failure), key=lambda each: each.seconds)


class Bench:
    """Keeps its libraries in `scratch`, so that workloads with one command line share one."""

    def __init__(self, options: Namespace, scratch: Path, peak_flops: float) -> None:
        self.options, self.scratch, self.peak_flops = options, scratch, peak_flops
        self.libraries: dict[str, ingot.Library] = {}

    def command(self, workload: Workload) -> list[str]:
        words = ingot.selection(workload)
        return [str(self.options.ingot), "compile", *words, *self.options.ingot_flags]

    def library(self, workload: Workload) -> ingot.Library:
        command = self.command(workload)
        if (key := shlex.join(command)) not in self.libraries:
            folder = self.scratch / str(len(self.libraries))
            self.libraries[key] = ingot.compile_library(command, folder, self.options.clock)
        return self.libraries[key]

    def enter_ingot(self, title: str, workload: Workload, threads: int) -> Entry:
        entry = Entry(title, "", ingot.__name__, workload, Path(), threads)
        try:
            entry.path = self.library(workload).path
        except BenchError as error:
            entry.failure = summarize(str(error))
        return entry

    def enter_rivals(self, suite: Suite, workload: Workload, threads: int) -> Iterator[Entry]:
        if base := suite.baseline:
            yield self.enter_ingot(base.title, base.vary(workload), base.threads)
        for rival, setup in setups(suite, self.options):
            path, module = workload.folder / setup.file, f"bench.rivals.{rival.module}"
            entry = Entry(rival.title, setup.label, module, workload, path, threads)
            entry.options, entry.settings = setup.options, setup.settings
            if (reason := refusal(path)) is not None:
                entry.failure = f"cannot convert: {reason}"
            if entry.failure or path.exists():
                yield entry

    def time(self, referee: Referee, own: list[Entry], rivals: list[Entry], record: Path) -> None:
        """`record` keeps each rival's last time, or null if it failed."""
        earlier = json.loads(record.read_text()) if record.exists() else {}
        if self.options.reuse and all(rival.title in earlier for rival in rivals):
            right = [rival for rival in rivals if earlier[rival.title]]
            rivals[:] = sorted(right, key=lambda rival: earlier[rival.title])[:1]
            return referee.time(own, rivals)
        referee.time(own, rivals)
        verdicts = {rival.title: None if rival.failure else rival.seconds for rival in rivals}
        record.write_text(json.dumps(earlier | verdicts, indent=2) + "\n")

    def limits(self, workload: Workload, own: Entry, reading: Entry) -> dict[str, float]:
        limits = {"FMA": workload.flops / self.peak_flops / reading.threads}
        if not reading.failure:
            needed = workload.bytes_moved() / memory.bytes_read(workload, reading.threads)
            share = statistics.median(map(operator.truediv, reading.times, own.times))
            limits["memory"] = needed * share * own.seconds
        return limits

    def measure(self, suite: Suite, workload: Workload, threads: int, referee: Referee) -> Row:
        own = [] if self.options.rivals_only else [self.enter_ingot(INGOT, workload, threads)]
        rivals = list(self.enter_rivals(suite, workload, threads))
        cores = len(referee.cpus)
        reading = Entry("memory", "", memory.__name__, workload, Path(), cores, has_results=False)
        record = workload.folder / f"{suite.name}_{threads}.json"
        self.time(referee, [reading, *own] if own else [], rivals, record)

        row = Row(workload.folder.name, flops=workload.flops)
        row.command = shlex.join(self.command(workload))
        row.failures = {each.title: each.failure for each in (*own, *rivals) if each.failure}
        for entry in fastest_first([*own, *rivals]):
            if entry.runtime not in row.times:
                row.times[entry.runtime], row.setups[entry.runtime] = entry.times, entry.label
        if INGOT in row.times:
            library = self.library(workload)
            row.compile_seconds[INGOT] = library.compile_seconds
            if (base := suite.baseline) and base.title in row.times:
                other = self.library(base.vary(workload))
                if other is not library:
                    row.compile_seconds[base.title] = other.compile_seconds
            row.limits = self.limits(workload, own[0], reading)
            # What is trained is not among a graph's constants.
            row.file_weight_bytes = 0 if workload.trains else workload.cost.weight_bytes
            row.library_weight_bytes = library.weight_bytes

        times = [f"{each.title} {duration(each.seconds)}" for each in fastest_first(own + rivals)]
        lines = [f"{row.workload} on {threads}: {row.speedup or '-'}; {', '.join(times)}"]
        lines += [f"{title}: {reason}" for title, reason in row.failures.items()]
        print(*lines, *[row.command] * self.options.verbose, sep="\n  ", file=sys.stderr)
        return row
