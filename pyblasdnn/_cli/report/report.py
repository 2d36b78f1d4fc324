"""Where the whole of a run went: what we took, what we declined, and what we do not reach."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pyblasdnn._cli.report.hints import hint_for
from pyblasdnn._cli.report.profile import Calls, Profile, Stretch
from pyblasdnn._cli.text import columns

MOST_ROWS = 10
LEAST_SHARE = 0.005
LEAST_REUSED_BYTES = 8 << 20

Rows = list[tuple[str, ...]]


def _table(title: str, header: tuple[str, ...], sides: str, rows: Rows) -> list[str]:
    """Return the lines of a table of the first rows, or none if it is empty."""
    return ["", title, *columns([header, *rows[:MOST_ROWS]], sides)] if rows else []


def _shares(seconds: dict[tuple[str, ...], float], total: float) -> Rows:
    """Return a row for each key that has a share worth telling, with the largest first."""
    ordered = sorted(seconds.items(), key=lambda item: -item[1])
    return [(f"{each / total:.1%}", *key) for key, each in ordered if each > LEAST_SHARE * total]


def _added_up(
    stretches: list[Stretch], key: Callable[[Stretch], Any], seconds: Callable[[Stretch], float]
) -> dict[tuple[str, ...], float]:
    totals: dict[tuple[str, ...], float] = defaultdict(float)
    for stretch in stretches:
        totals[key(stretch)] += seconds(stretch)
    return totals


def _by_kind(calls: list[Calls]) -> list[Calls]:
    """Join the calls that differ only in their place, under the costliest. The longest go first."""
    joined: dict[tuple[str, ...], Calls] = {}
    for each in sorted(calls, key=lambda each: -each.seconds):
        kind = each.op, each.dtype, each.detail
        found = joined.get(kind, each._replace(number=0, seconds=0))
        joined[kind] = found._replace(
            number=found.number + each.number, seconds=found.seconds + each.seconds
        )
    return sorted(joined.values(), key=lambda each: -each.seconds)


def _call_rows(calls: list[Calls]) -> Rows:
    return [
        (x.op, x.dtype, x.shapes, f"{x.number:,}", f"{1e3 * x.seconds:.2f}", x.site, x.detail)
        for x in _by_kind(calls)
    ]


def _promotion_rows(profiles: Sequence[Profile]) -> Rows:
    found = [each for profile in profiles for each in profile.promotions]
    found.sort(key=lambda each: -each.megabytes)
    return [(x.site, x.op, x.operands, f"{x.number:,}", f"{x.megabytes:,.1f}") for x in found]


def _remarks(profiles: Sequence[Profile]) -> list[str]:
    """Return the lines on reused memory, and on what the patch left off."""
    remarks = sorted({profile.limitations for profile in profiles} - {""})
    reused = sum(profile.reused_bytes for profile in profiles)
    if reused >= LEAST_REUSED_BYTES:
        remarks.insert(
            0,
            f"`memory` reused {reused / 1e9:.3g} GB of freed arrays. "
            "`pyblasdnn compare --only memory` measures what that saves.",
        )
    return remarks


def report_on(profiles: Sequence[Profile]) -> str:
    """Return the report on some processes. Of several, the time that they wait is left out."""
    if not profiles:
        return "pyblasdnn report: no process imported NumPy under the patch"
    stretches = [each for profile in profiles for each in profile.stretches]
    total = sum(profile.seconds for profile in profiles)
    heading = f"Total time {total:.2f} s"
    if len(profiles) > 1:
        total -= sum(each.idle_seconds for each in stretches)
        stretches = [each for each in stretches if not each.idle_seconds]
        heading = f"Total time {total:.2f} s of work in {len(profiles)} processes"
    importing = sum(profile.import_seconds for profile in profiles)
    taken = sum(each.taken_seconds for each in stretches)

    def left(stretch: Stretch) -> float:
        return stretch.seconds - stretch.taken_seconds

    lines = _added_up(stretches, lambda x: (x.site, x.running), left)
    lines["(start-up and imports)", ""] = importing
    functions = _shares(_added_up(stretches, lambda x: (x.call, x.inside), left), total)
    hinted = [(*row, hint_for(*row[1:])) for row in functions]
    lines_taken = _added_up(stretches, lambda x: (x.site, x.running), lambda x: x.taken_seconds)
    calls = [each for profile in profiles for each in profile.calls]
    ours = [each for each in calls if each.is_ours]
    declined = [each for each in calls if not each.is_ours]

    of_lines = ("share", "site", "running")
    of_calls = ("call", "dtype", "shapes", "calls", "ms", "mostly at")
    of_promotions = ("site", "call", "operands", "calls", "MB of results")
    return "\n".join(
        [
            "pyblasdnn report",
            f"{heading}: {taken / total:.0%} in calls that pyblasdnn took, "
            f"{importing / total:.0%} in start-up and imports, and "
            f"{max(0, 1 - (taken + importing) / total):.0%} not reached.",
            *_remarks(profiles),
            *_table("Top lines not reached", of_lines, "><<", _shares(lines, total)),
            *_table(
                "Top calls not reached", ("share", "call", "inside it", "hint"), "><<<", hinted
            ),
            *_table("Top lines taken", of_lines, "><<", _shares(lines_taken, total)),
            *_table("Large calls taken", (*of_calls, "kernel"), "<<<>><<", _call_rows(ours)),
            *_table("Large calls declined", (*of_calls, "reason"), "<<<>><<", _call_rows(declined)),
            *_table(
                "float32 turned into float64", of_promotions, "<<<>>", _promotion_rows(profiles)
            ),
            "",
            "`pyblasdnn compare` measures the gain.",
        ]
    )
