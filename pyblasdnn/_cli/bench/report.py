"""The benchmark's results as Markdown tables and as a chart."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from pyblasdnn._cli.bench.families import FLOOR

Case = dict[str, Any]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def _ratio(case: Case) -> float:
    return min(case["ratios"].values())


def _families(cases: list[Case]) -> list[tuple[str, float, float, list[float]]]:
    groups = groupby(cases, itemgetter("family", "target", "floor"))
    return [(name, target, floor, [_ratio(case) for case in group]) for (name, target, floor), group in groups]


def _case_row(case: Case) -> list[str]:
    ratios, ours = case["ratios"], case["seconds"]["ours"]
    return [
        case["case"],
        case["kernel"],
        _duration(ours),
        *(f"{ratios[peer]:.2f}" if peer in ratios else "" for peer in ("numpy", "scipy", "torch")),
        f"{_ratio(case):.2f}" + " LOSS" * (_ratio(case) < FLOOR),
        f"{case['limit_seconds'] / ours:.0%}",
    ]


def _scaling_rows(cases: list[Case]) -> list[list[str]]:
    rows = []
    for family, members in groupby(cases, itemgetter("family")):
        group = list(members)
        threads = [case["one_thread_time"] for case in group]
        growth = [c["larger_time"] / c["larger_work"] for c in group]
        limit = [c["larger_limit_seconds"] / c["limit_seconds"] / c["larger_work"] for c in group]
        extra = max(case["extra_bytes"] or 0 for case in group) / 2**20
        rows.append([family, *(f"{geometric_mean(x):.2f}" for x in (threads, growth, limit)), f"{extra:.1f}"])
    return rows


def _verdict(figure: float, target: str) -> str:
    sign, bound = target.split()
    return "met" if (figure >= float(bound) if sign == ">=" else figure <= float(bound)) else "MISSED"


def as_markdown(results: dict[str, Any]) -> str:
    cases = results["cases"]
    tables = {
        ("Machine", ""): list(results["machine"].items()),
        ("Case", "Kernel", "Time", "NumPy", "SciPy", "PyTorch", "Fastest peer", "Of limit"): [
            _case_row(case) for case in cases
        ],
        ("Family", "Ratio", "Worst case", "Target", ""): [
            [
                name, f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}", f"{target:g}",
                "met" if geometric_mean(ratios) >= target and min(ratios) >= floor else "MISSED",
            ]
            for name, target, floor, ratios in _families(cases)
        ],
        ("Family", "All threads / 1", "Time per work at 10x", "The limit's, at 10x", "Extra MB at 10x"): (
            _scaling_rows([case for case in cases if "larger_time" in case])
        ),
        ("Scenario", "Figure", "Target", ""): [
            [what, f"{figure:.6f}" if "cosine" in what else f"{figure:.2f}", target, _verdict(figure, target)]
            for what, figure, target in results["scenarios"]
        ],
    }  # fmt: skip
    return "\n\n".join(_table(header, rows) for header, rows in tables.items() if rows)


def draw_chart(results: dict[str, Any], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    families = _families(results["cases"])[::-1]
    figure = Figure(figsize=(8, 1.2 + 0.32 * len(families)), layout="constrained")
    axes = figure.subplots()
    for row, (_, target, _, ratios) in enumerate(families):
        bar = axes.barh(row, geometric_mean(ratios) - 1, left=1, color="#9ecae1")
        (dots,) = axes.plot(ratios, [row] * len(ratios), ".", color="#08519c")
        (mark,) = axes.plot(target, row, "|", color="#cb181d", markersize=14)
    if families:
        axes.legend([bar, dots, mark], ["geometric mean", "case", "target"], loc="upper right")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(families)), [name for name, *_ in families])
    axes.set(xlabel="times the speed of the fastest peer", title=results["machine"]["CPU"])
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
