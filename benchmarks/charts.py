"""The benchmark's results as charts. They need matplotlib."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

from pyblasdnn._cli.bench.report import by_family, ratio_of


def _save(figure: Any, axes: Any, path: Path, label: str, results: dict[str, Any]) -> None:
    from matplotlib import rc_context

    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=label, title=results["machine"]["CPU"])
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def draw_families(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    families = by_family(results["cases"])[::-1]
    figure = Figure(figsize=(8, 1.2 + 0.32 * len(families)), layout="constrained")
    axes = figure.subplots()
    for row, cases in enumerate(families):
        ratios = [ratio_of(case) for case in cases]
        bar = axes.barh(row, geometric_mean(ratios) - 1, left=1, color="#9ecae1")
        (dots,) = axes.plot(ratios, [row] * len(ratios), ".", color="#08519c")
    if families:
        axes.legend([bar, dots], ["geometric mean", "case"], loc="upper right")
    axes.set_yticks(range(len(families)), [cases[0]["family"] for cases in families])
    _save(figure, axes, path, "times the speed of the fastest peer", results)


def draw_jobs(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    jobs = sorted(results["jobs"], key=lambda job: job["gain"])
    figure = Figure(figsize=(7, 1.2 + 0.3 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [job["job"] for job in jobs], [job["gain"] - 1 for job in jobs], left=1, color="#3182bd"
    )
    axes.bar_label(bars, [f"{job['gain']:.2f}x" for job in jobs], padding=3)
    axes.set_xlim(0.9, 1.6 * max((job["gain"] for job in jobs), default=1))
    _save(figure, axes, path, "times faster under the patch, with no edits", results)
