"""The benchmark's results as Markdown tables."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from statistics import geometric_mean
from typing import Any

from pyblasdnn._cli.bench.families import FLOOR
from pyblasdnn._cli.bench.jobs import INTEGER_JOB

Case = dict[str, Any]
AT_LIMIT = 0.9  # a case at this share of its limit is met, whatever its target


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def ratio_of(case: Case) -> float:
    return min(case["ratios"].values())


def by_family(cases: list[Case]) -> list[list[Case]]:
    return [list(group) for _, group in groupby(cases, itemgetter("family"))]


def _share_of_limit(case: Case) -> float:
    return case["limit_seconds"] / case["seconds"]["ours"]


def _family_verdict(cases: list[Case]) -> str:
    """A case at its limit counts as no less than the target."""
    target, floor = cases[0]["target"], cases[0]["floor"]
    if not cases[0]["is_measurable"]:
        return "not measurable here"
    ratios = [max(ratio_of(case), target if _share_of_limit(case) >= AT_LIMIT else 0) for case in cases]
    return "met" if geometric_mean(ratios) >= target - 1e-9 and min(ratios) >= floor else "MISSED"


def _family_row(cases: list[Case]) -> list[str]:
    ratios = [ratio_of(case) for case in cases]
    figures = f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}", f"{cases[0]['target']:g}"
    return [cases[0]["family"], *figures, _family_verdict(cases)]


def _job_rows(jobs: list[dict[str, Any]]) -> list[list[str]]:
    rows = []
    for job in jobs:
        target = ">= 10" if job["job"] == INTEGER_JOB else ">= 0.95"
        parts = [f"{ratio:.2f}" for ratio in job["parts"].values()]
        rows.append([job["job"], f"{job['gain']:.2f}", *parts, target, _verdict(job["gain"], target)])
    if others := [job for job in jobs if job["job"] != INTEGER_JOB]:
        mean = geometric_mean(job["gain"] for job in others)
        parts = [f"{geometric_mean(job['parts'][part] for job in others):.2f}" for part in others[0]["parts"]]
        rows.append(
            ["geometric mean, but for the integer job", f"{mean:.2f}", *parts, ">= 1.6", _verdict(mean, ">= 1.6")]
        )
    return rows


def _case_row(case: Case) -> list[str]:
    ratios, ours = case["ratios"], case["seconds"]["ours"]
    is_loss = ratio_of(case) < FLOOR and _share_of_limit(case) < AT_LIMIT and case["is_measurable"]
    return [
        case["case"],
        case["kernel"],
        _duration(ours),
        *(f"{ratios[peer]:.2f}" if peer in ratios else "" for peer in ("numpy", "scipy", "torch")),
        f"{ratio_of(case):.2f}" + " LOSS" * is_loss,
        f"{_share_of_limit(case):.0%}" if case["limit_seconds"] else "",
    ]


def _scaling_rows(cases: list[Case]) -> list[list[str]]:
    rows = []
    for family, members in groupby(cases, itemgetter("family")):
        group = list(members)
        threads = [case["one_thread_time"] for case in group]
        growth = [c["larger_time"] / c["larger_work"] for c in group]
        limit = [c["larger_limit_seconds"] / c["limit_seconds"] / c["larger_work"] for c in group if c["limit_seconds"]]
        extra = max(case["extra_bytes"] or 0 for case in group) / 2**20
        rows.append(
            [family, *(f"{geometric_mean(x):.2f}" if x else "" for x in (threads, growth, limit)), f"{extra:.1f}"]
        )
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
        ("Family", "Ratio", "Worst case", "Target", ""): [_family_row(group) for group in by_family(cases)],
        ("Family", "All threads / 1", "Time per work at 10x", "The limit's, at 10x", "Extra MB at 10x"): (
            _scaling_rows([case for case in cases if "larger_time" in case])
        ),
        ("Job", "Gain", *(results["jobs"][0]["parts"] if results["jobs"] else ()), "Target", ""):
            _job_rows(results["jobs"]),
        ("Scenario", "Figure", "Target", ""): [
            [what, f"{figure:.6f}" if "cosine" in what else f"{figure:.2f}", target, _verdict(figure, target)]
            for what, figure, target in results["scenarios"]
        ],
    }  # fmt: skip
    return "\n\n".join(_table(header, rows) for header, rows in tables.items() if rows)
