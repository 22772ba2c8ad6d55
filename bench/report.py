"""The results of a run, and their tables."""

import dataclasses
import json
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

INGOT = "ingot"

CONFIDENCE = 0.95
# It does next to nothing, so its ratio is that of two empty calls.
ONLY_A_CALL = "train_linreg"


@dataclass(frozen=True)
class Ratio:
    """A median, and an interval that holds the true one with `CONFIDENCE`."""

    value: float
    low: float
    high: float

    @staticmethod
    def of(samples: Iterable[float]) -> "Ratio":
        """The sign test's interval, which assumes nothing about the noise. Of fewer than six
        samples it is their range, with less confidence."""
        ordered = sorted(samples)
        count, outside, tail = len(ordered), 0, 1
        while (tail := tail + math.comb(count, outside + 1)) / 2**count <= (1 - CONFIDENCE) / 2:
            outside += 1
        return Ratio(statistics.median(ordered), ordered[outside], ordered[-1 - outside])

    def __str__(self) -> str:
        return f"{ratio(self.value)} ({ratio(self.low)}-{ratio(self.high)})"


@dataclass
class Row:
    """One workload at one thread count."""

    workload: str
    times: dict[str, list[float]] = field(default_factory=dict)
    """Of each turn, for each runtime's fastest setup whose result is right."""
    setups: dict[str, str] = field(default_factory=dict)
    """The labels of those."""
    failures: dict[str, str] = field(default_factory=dict)
    flops: int = 0
    limits: dict[str, float] = field(default_factory=dict)
    """The least time that each resource of the machine allows."""
    command: str = ""
    compile_seconds: dict[str, float] = field(default_factory=dict)
    """Of ingot, and then of a baseline with a library of its own."""
    file_weight_bytes: int = 0
    library_weight_bytes: int = 0

    def seconds(self, runtime: str | None) -> float | None:
        return statistics.median(self.times[runtime]) if runtime in self.times else None

    @property
    def best_rival(self) -> str | None:
        rivals = {name: statistics.median(own) for name, own in self.times.items() if name != INGOT}
        return min(rivals, key=rivals.__getitem__, default=None)

    @property
    def speedup(self) -> Ratio | None:
        """Each turn of the best rival is compared with ingot's turn beside it."""
        if INGOT not in self.times or not self.best_rival:
            return None
        pairs = zip(self.times[self.best_rival], self.times[INGOT], strict=False)
        return Ratio.of(theirs / ours for theirs, ours in pairs)

    def describe_best(self) -> str:
        name = self.best_rival or "-"
        return f"{name} ({self.setups[name]})" if self.setups.get(name) else name

    def describe_rate(self) -> str:
        seconds = self.seconds(INGOT)
        return f"{self.flops / seconds / 1e9:.1f}" if seconds and self.flops else "-"

    def describe_limit(self) -> str:
        if not (seconds := self.seconds(INGOT)) or not self.limits:
            return "-"
        resource = max(self.limits, key=self.limits.__getitem__)
        return f"{self.limits[resource] / seconds:.0%} {resource}"

    def describe_weights(self) -> str:
        known = self.library_weight_bytes and self.file_weight_bytes
        return ratio(self.library_weight_bytes / self.file_weight_bytes) if known else "-"


COLUMNS: dict[str, Callable[[Row], str]] = {
    "best rival": Row.describe_best,
    "speed-up": lambda row: str(row.speedup or "-"),
    "Gop/s": Row.describe_rate,
    "of limit": Row.describe_limit,
    "weights": Row.describe_weights,
    "compile": lambda row: " vs ".join(map(duration, row.compile_seconds.values())) or "-",
}


@dataclass
class Group:
    """The rows that share a mean."""

    title: str
    shortest: float
    rows: list[Row] = field(default_factory=list)

    def summary(self) -> str:
        rated = [row for row in self.rows if row.workload != ONLY_A_CALL]
        long = [row for row in rated if (row.seconds(row.best_rival) or 0) >= self.shortest]
        lines = [f"{describe_mean(rated, len(self.rows))}."]
        if any(row.speedup and row not in long for row in rated):
            mean = describe_mean(long, len(self.rows)).lower()
            lines += [f"Where the best rival takes {duration(self.shortest)} or more: {mean}."]
        return "\n".join(lines)

    def to_markdown(self) -> str:
        names = dict.fromkeys(name for row in self.rows for name in row.times)
        runtimes = sorted(names, key=lambda name: name != INGOT)
        body = [
            [
                f"`{row.workload}`",
                *(duration(row.seconds(name)) for name in runtimes),
                *(cell(row) for cell in COLUMNS.values()),
            ]
            for row in self.rows
        ]
        rows = table(["workload", *runtimes, *COLUMNS], body)
        return f"### {self.title}\n\n{rows}\n\n{self.summary()}"


@dataclass
class Report:
    processor: str
    peak_flops: float
    clock: str
    versions: dict[str, str]
    groups: list[Group] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2) + "\n"

    def to_markdown(self) -> str:
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        peak = f"FMA peak of one core {self.peak_flops / 1e9:.0f} GFLOP/s"
        head = f"{self.processor}; {peak}; {self.clock} clock.\n{versions}".strip()
        return "\n\n".join([head, *(group.to_markdown() for group in self.groups)]) + "\n"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    rounded = float(f"{seconds:.3g}")
    for unit, size in ("s", 1.0), ("ms", 1e-3), ("us", 1e-6):
        if rounded >= size:
            return f"{rounded / size:.3g} {unit}"
    return f"{rounded / 1e-9:.3g} ns"


def ratio(value: float) -> str:
    return f"{value:.2f}" if value >= 0.1 else f"{value:.2g}"


def geometric_mean(ratios: Sequence[Ratio]) -> Ratio:
    """The rows are timed apart, so their errors add in quadrature."""
    mean = statistics.geometric_mean(each.value for each in ratios)
    below = math.hypot(*(math.log(each.value / each.low) for each in ratios)) / len(ratios)
    above = math.hypot(*(math.log(each.high / each.value) for each in ratios)) / len(ratios)
    return Ratio(mean, mean / math.exp(below), mean * math.exp(above))


def describe_mean(rows: Sequence[Row], total: int) -> str:
    speedups = {row.workload: row.speedup for row in rows if row.speedup}
    if not speedups:
        return "No speed-ups"
    values = {name: speedup.value for name, speedup in speedups.items()}
    lowest = min(values, key=values.__getitem__)
    return (
        f"Geometric mean {geometric_mean(list(speedups.values()))} and "
        f"median {ratio(statistics.median(values.values()))} over {len(values)} of {total}; "
        f"lowest {ratio(values[lowest])} ({lowest})"
    )


def table(header: list[str], body: Iterable[list[str]]) -> str:
    """Markdown that also lines up on a terminal."""
    lines = [header, *body]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])} |"
        for first, *rest in lines
    )
