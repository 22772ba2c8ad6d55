"""Draws the speed-ups over the best rival as bars on a logarithmic axis."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from bench.report import Report, ratio, summary

FASTER, SLOWER = "#2b6cb0", "#c05621"
INCHES_PER_BAR = 0.24
MARGIN_IN_BARS = 4
LABEL_ROOM = 1.5


def draw(report: Report, path: Path) -> None:
    groups = {
        title: rows for title, rows in report.groups().items() if any(r.speedup for r in rows)
    }
    if not groups:
        return
    heights = [len(rows) + MARGIN_IN_BARS for rows in groups.values()]
    figure = Figure(figsize=(8, INCHES_PER_BAR * sum(heights) + 0.5), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    everything = [1, *(row.speedup for row in report.rows if row.speedup)]
    for panel, (title, rows) in zip(panels, groups.items(), strict=True):
        speedups = {row.workload: row.speedup for row in rows if row.speedup}
        values = list(speedups.values())
        colors = [FASTER if value >= 1 else SLOWER for value in values]
        bars = panel.barh(list(speedups), [value - 1 for value in values], left=1, color=colors)
        panel.bar_label(bars, [ratio(value) for value in values], padding=3)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set_title(f"{title}\n{summary(rows)}", loc="left", fontsize="medium")
        panel.set_xscale("log", base=2)
        panel.set_xlim(min(everything) / LABEL_ROOM, max(everything) * LABEL_ROOM)
        panel.set_ylim(len(values) - 0.4, -0.6)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("ingot's speed over the best rival's")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ingot"}):
        figure.savefig(path, metadata={"Date": None})
