"""Times runtimes against each other: each in its own process, in many short turns."""

import importlib
import os
import statistics
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from bench.timing import Instance
from bench.worker import Worker
from bench.workload import BenchError, Workload

# After these turns, a rival that takes this many times as long as the best one gets no more.
TRIAL_TURNS, HOPELESS = 3, 1.5


@dataclass
class Entry:
    """A runtime, and what it is to load. It ends with the time of each turn, or with a failure."""

    runtime: str
    label: str
    """Tells a runtime's setups apart."""
    module: str
    workload: Workload
    path: Path
    threads: int
    options: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    has_results: bool = True
    times: list[float] = field(default_factory=list)
    failure: str | None = None

    @property
    def title(self) -> str:
        return f"{self.runtime} ({self.label})" if self.label else self.runtime

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


class Seat:
    """In a worker, the one model that it has loaded."""

    cleanup = ExitStack()
    instance: Instance


def load(entry: Entry) -> None:
    Seat.cleanup.close()
    module = importlib.import_module(entry.module)
    loading = module.load(entry.workload, entry.path, entry.threads, *entry.options)
    Seat.instance = Seat.cleanup.enter_context(loading)
    if entry.has_results:
        entry.workload.check(Seat.instance.results, entry.path.name)


def turn(clock: str) -> float:
    return Seat.instance.turn(clock)


class Referee:
    """Keeps a worker for each setup, all pinned to the same cores."""

    def __init__(self, log: Path, cores: int, clock: str, turns: int) -> None:
        # The last cores, since the first one serves most interrupts.
        self.cpus = sorted(os.sched_getaffinity(0))[-cores:]
        self.log, self.clock, self.turns = log, clock, turns
        self.workers: dict[str, Worker] = {}

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    def worker(self, title: str, settings: Mapping[str, str]) -> Worker:
        common = {"OMP_NUM_THREADS": str(len(self.cpus)), "OPENBLAS_NUM_THREADS": "1"}
        return self.workers.setdefault(title, Worker(self.log, self.cpus, {**common, **settings}))

    def probe(self, function: str) -> float:
        """Measures the machine with a function of bench.timing."""
        return float(self.worker("", {}).call("bench.timing", function, self.clock))

    def ask(self, entry: Entry, function: str, argument: object) -> None:
        worker = self.worker(entry.title, entry.settings)
        try:
            if (seconds := worker.call(__name__, function, argument)) is not None:
                entry.times.append(seconds / (entry.workload.tokens or 1))
        except BenchError as error:
            entry.failure = str(error)
        if entry.threads > 1:
            worker.pause()

    def time(self, own: Sequence[Entry], rivals: Sequence[Entry]) -> None:
        """The Nth times of all entries are taken together, so the machine's drift is the same."""
        for entry in *own, *rivals:
            if not entry.failure:
                self.ask(entry, "load", entry)
        for number in range(self.turns):
            rivals = [rival for rival in rivals if not rival.failure]
            if number == TRIAL_TURNS and rivals:
                best = min(rival.seconds for rival in rivals)
                rivals = [rival for rival in rivals if min(rival.times) < HOPELESS * best]
            playing = [entry for entry in (*own, *rivals) if not entry.failure]
            for entry in reversed(playing) if number % 2 else playing:
                self.ask(entry, "turn", self.clock)
