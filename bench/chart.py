"""Draws the speed-ups over the best rival as bars on a logarithmic axis."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from bench.report import Report, ratio

FASTER, SLOWER = "#2b6cb0", "#c05621"
INCHES_PER_BAR = 0.24
MARGIN_IN_BARS = 5
LABEL_ROOM = 1.5


def draw(report: Report, path: Path) -> None:
    groups = [
        (group, speedups)
        for group in report.groups
        if (speedups := {row.workload: row.speedup.value for row in group.rows if row.speedup})
    ]
    if not groups:
        return
    heights = [len(speedups) + MARGIN_IN_BARS for _, speedups in groups]
    figure = Figure(figsize=(8, INCHES_PER_BAR * sum(heights) + 0.5), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    everything = [1, *(value for _, speedups in groups for value in speedups.values())]
    for panel, (group, speedups) in zip(panels, groups, strict=True):
        values = list(speedups.values())
        colors = [FASTER if value >= 1 else SLOWER for value in values]
        bars = panel.barh(list(speedups), [value - 1 for value in values], left=1, color=colors)
        panel.bar_label(bars, [ratio(value) for value in values], padding=3)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set_title(
            f"{group.title}\n{group.summary()}", loc="left", fontsize="small", wrap=True
        )
        panel.set_xscale("log", base=2)
        panel.set_xlim(min(everything) / LABEL_ROOM, max(everything) * LABEL_ROOM)
        panel.set_ylim(len(values) - 0.4, -0.6)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("ingot's speed over the best rival's")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ingot"}):
        figure.savefig(path, metadata={"Date": None})
