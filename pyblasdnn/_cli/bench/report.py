"""The kernels' results as tables. A ratio is a peer's time over ours."""

from itertools import groupby
from operator import itemgetter
from statistics import geometric_mean
from typing import Any

from pyblasdnn._cli.text import Tables

Case = dict[str, Any]


def _duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def ratio_of(case: Case) -> float:
    """Return our speed over that of the fastest peer."""
    return min(case["ratios"].values())


def by_family(cases: list[Case]) -> list[list[Case]]:
    return [list(group) for _, group in groupby(cases, itemgetter("family"))]


def share_of_limit(case: Case) -> float:
    return case["limit_seconds"] / case["seconds"]["ours"]


def _family_row(cases: list[Case]) -> list[str]:
    ratios = [ratio_of(case) for case in cases]
    return [cases[0]["family"], f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}"]


def _case_row(case: Case) -> list[str]:
    ratios, ours = case["ratios"], case["seconds"]["ours"]
    return [
        case["case"],
        case["kernel"],
        _duration(ours),
        *(f"{ratios[peer]:.2f}" if peer in ratios else "" for peer in ("numpy", "scipy", "torch")),
        f"{ratio_of(case):.2f}",
        f"{share_of_limit(case):.0%}" if case["limit_seconds"] else "",
    ]


def _scaling_rows(cases: list[Case]) -> list[list[str]]:
    rows = []
    for family, members in groupby(cases, itemgetter("family")):
        group = list(members)
        threads = [case["one_thread_time"] for case in group]
        growth = [c["larger_time"] / c["larger_work"] for c in group]
        limit = [
            c["larger_limit_seconds"] / c["limit_seconds"] / c["larger_work"]
            for c in group
            if c["limit_seconds"]
        ]
        extra = max(case["extra_bytes"] or 0 for case in group) / 2**20
        rows.append(
            [
                family,
                *(f"{geometric_mean(x):.2f}" if x else "" for x in (threads, growth, limit)),
                f"{extra:.1f}",
            ]
        )
    return rows


def kernel_tables(results: dict[str, Any]) -> Tables:
    """Return the tables of the machine, the cases, the families and their scaling."""
    cases = results["cases"]
    return {
        ("Machine", ""): list(results["machine"].items()),
        ("Case", "Kernel", "Time", "NumPy", "SciPy", "PyTorch", "Fastest peer", "Of limit"): [
            *map(_case_row, cases)
        ],
        ("Family", "Ratio", "Worst case"): [_family_row(group) for group in by_family(cases)],
        (
            "Family",
            "All threads / 1",
            "Time per work at 10x",
            "The limit's, at 10x",
            "Extra MB at 10x",
        ): (_scaling_rows([case for case in cases if "larger_time" in case])),
    }
