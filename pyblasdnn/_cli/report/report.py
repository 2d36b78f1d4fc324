"""Where the whole of a run went: what we took, what we declined, and what we do not reach."""

import atexit
import os
import sys
from collections import Counter, defaultdict
from time import perf_counter
from typing import NamedTuple

import numpy as np

from pyblasdnn._cli.report.hints import hint_for
from pyblasdnn._cli.report.memory import memory_saved
from pyblasdnn._cli.report.sampler import Sampler
from pyblasdnn._cli.text import columns
from pyblasdnn._dropins.declined import ADVICE
from pyblasdnn._dropins.patching import limitations
from pyblasdnn._runtime.stacks import OURS, Place, outside_us
from pyblasdnn._runtime.tracing import Record, set_tally

MOST_ROWS = 10
LEAST_SHARE = 0.005
SMALL_STEPS = "(Python and small calls)"
_ADVISED = {reason.value: f"{reason.value}: {advice}" for reason, advice in ADVICE.items()}
_NOT_CALL_SITES = (os.path.dirname(np.__file__) + os.sep, OURS)


class Source(NamedTuple):
    """What the calls of one row have in common."""

    place: Place
    op: str
    dtype: object
    is_ours: bool
    detail: str


def _table(
    title: str, header: tuple[str, ...], sides: str, rows: list[tuple[str, ...]]
) -> list[str]:
    """Return the lines of a table of the first rows, or none if it is empty."""
    return ["", title, *columns([header, *rows[:MOST_ROWS]], sides)] if rows else []


class Report:
    """Totals for each kind of call at each site, in memory that does not grow with the run."""

    def __init__(self, started: float, main_thread: int) -> None:
        self.started, self.start_up = started, perf_counter() - started
        self.totals: defaultdict[Source, list[float]] = defaultdict(lambda: [0, 0.0])
        self.taken_at: defaultdict[Place, float] = defaultdict(float)
        self.sampler = Sampler(main_thread)

    def add(self, call: Record, count: int) -> None:
        """Count a record, which stands for `count` calls, at the program's line that made it."""
        frame = site = outside_us(sys._getframe()) or sys._getframe()
        while site.f_back and site.f_code.co_filename.startswith(_NOT_CALL_SITES):
            site = site.f_back
        is_ours = call.backend not in ("numpy", "scipy")
        detail = (
            f"{call.backend}: {call.kernel}" if is_ours else _ADVISED.get(call.reason, call.reason)
        )
        total = self.totals[
            Source(Place(site.f_code, site.f_lasti), call.op, call.dtype, is_ours, detail)
        ]
        total[0] += count
        total[1] += count * call.seconds
        if is_ours:
            self.taken_at[Place(frame.f_code, frame.f_lasti)] += count * call.seconds

    def _largest(self, is_ours: bool, group_by_site: bool) -> list[tuple[Source, int, float]]:
        """Return the calls taken or declined, by site or by kind, with the longest first."""
        groups: dict[object, tuple[Source, int, float]] = {}
        for source, (calls, seconds) in sorted(
            self.totals.copy().items(), key=lambda item: -item[1][1]
        ):
            if source.is_ours == is_ours:
                key = source.place.site if group_by_site else source[1:]
                first, earlier_calls, earlier_seconds = groups.get(key, (source, 0, 0.0))
                groups[key] = first, earlier_calls + int(calls), earlier_seconds + seconds
        return sorted(groups.values(), key=lambda group: -group[2])

    def _sampled(self) -> tuple[float, float, Counter[tuple[str, ...]], Counter[tuple[str, ...]]]:
        """Return the seconds in imports and in our calls, and the rest by line and by call."""
        at: defaultdict[Place, float] = defaultdict(float)
        for (activity, is_exact), seconds in self.sampler.seconds.items():
            at[activity.innermost] += seconds * is_exact
        importing, taken = self.start_up, 0.0
        lines: Counter[tuple[str, ...]] = Counter()
        calls: Counter[tuple[str, ...]] = Counter()
        for (activity, is_exact), seconds in self.sampler.seconds.items():
            place = activity.innermost
            # Samples are few, so a call that we mostly took counts as ours altogether.
            if is_exact and place in self.taken_at and self.taken_at[place] > at[place] / 4:
                taken += seconds
            elif activity.is_importing:
                importing += seconds
            else:
                text = place.text if is_exact else SMALL_STEPS
                is_own = place == activity.own
                name = activity.function or (
                    text if is_own and is_exact and text else place.code.co_qualname
                )
                calls[name, "" if name == text else text] += seconds  # type: ignore[assignment]
                lines[activity.own.site, text if is_own else activity.own.text] += seconds  # type: ignore[assignment]
        return importing, taken, lines, calls

    def __str__(self) -> str:
        elapsed = perf_counter() - self.started
        importing, taken, lines, calls = self._sampled()
        sites = self._largest(True, True)

        def top(found: Counter[tuple[str, ...]]) -> list[tuple[str, ...]]:
            return [
                (f"{each / elapsed:.1%}", *key)
                for key, each in found.most_common()
                if each > LEAST_SHARE * elapsed
            ]

        def kinds(is_ours: bool) -> list[tuple[str, ...]]:
            return [
                (
                    source.op,
                    "" if source.dtype is None else str(source.dtype),
                    f"{count:,}",
                    f"{1e3 * seconds:.2f}",
                    source.place.site,
                    source.detail,
                )
                for source, count, seconds in self._largest(is_ours, False)
            ]

        taken_sites: list[tuple[str, ...]] = [
            (f"{seconds / elapsed:.1%}", source.place.site, source.op, f"{count:,}")
            for source, count, seconds in sites
        ]
        header = ("call", "dtype", "calls", "ms", "mostly at")
        taken_calls = sum(count for _, count, _ in sites)
        hinted = [(*row, hint_for(*row[1:])) for row in top(calls)]
        return "\n".join(
            [
                "pyblasdnn report",
                f"Total time {elapsed:.2f} s: {taken / elapsed:.0%} in "
                f"{taken_calls:,} calls that "
                f"pyblasdnn took, {importing / elapsed:.0%} in start-up and imports, and "
                f"{max(0, 1 - (taken + importing) / elapsed):.0%} not reached.",
                *filter(None, [memory_saved(), limitations()]),
                *_table("Top lines not reached", ("share", "site", "running"), "><<", top(lines)),
                *_table(
                    "Top calls not reached",
                    ("share", "call", "inside it", "hint"),
                    "><<<",
                    hinted,
                ),
                *_table(
                    "Top sites taken", ("share", "site", "mostly", "calls"), "><<>", taken_sites
                ),
                *_table("Calls taken", (*header, "kernel"), "<<>><<", kinds(True)),
                *_table("Large calls declined", (*header, "reason"), "<<>><<", kinds(False)),
                "",
                "`pyblasdnn compare` measures the gain.",
            ]
        )


def report_at_exit(started: float, main_thread: int) -> None:
    """Start to collect, and print the report when this process ends."""
    report, pid = Report(started, main_thread), os.getpid()
    set_tally(report.add)

    def finish() -> None:
        set_tally(None)
        if os.getpid() == pid:
            report.sampler.stop()
            print(report, file=sys.stderr)

    atexit.register(finish)
