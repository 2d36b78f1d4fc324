"""`pyblasdnn run --report`: how much of a program we took, where, and what was left to NumPy."""

import atexit
import os
import sys
from collections import defaultdict
from contextlib import ExitStack
from time import perf_counter
from types import FrameType
from typing import NamedTuple

import numpy as np

import pyblasdnn
from pyblasdnn._cli.text import columns
from pyblasdnn._dropins.declined import ADVICE
from pyblasdnn._dropins.patching import limitations
from pyblasdnn._runtime.tracing import Record, listening

MOST_ROWS = 10
_ADVISED = {reason.value: f"{reason.value}: {advice}" for reason, advice in ADVICE.items()}
_NOT_CALL_SITES = tuple(os.path.dirname(package.__file__ or "") + os.sep for package in (np, pyblasdnn))


class Source(NamedTuple):
    """What the calls of one row have in common."""

    file: str
    line: int
    op: str
    dtype: object
    is_ours: bool
    detail: str


def _site(source: Source) -> str:
    path = source.file.rpartition(f"site-packages{os.sep}")[2].removeprefix(os.getcwd() + os.sep)
    return f"{path}:{source.line}"


class Report:
    """Totals for each kind of call at each site, so that a long run needs no more memory than a short one."""

    def __init__(self, started: float) -> None:
        self.started = started
        self.totals: defaultdict[Source, list[float]] = defaultdict(lambda: [0, 0.0])

    def add(self, call: Record) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename.startswith(_NOT_CALL_SITES):
            frame = frame.f_back
        file, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("?", 0)
        is_ours = call.backend not in ("numpy", "scipy")
        detail = f"{call.backend}: {call.kernel}" if is_ours else _ADVISED.get(call.reason, call.reason)
        total = self.totals[Source(file, line, call.op, call.dtype, is_ours, detail)]
        total[0] += 1
        total[1] += call.seconds

    def _largest(self, is_ours: bool, group_by_site: bool) -> list[tuple[Source, int, float]]:
        groups: dict[object, tuple[Source, int, float]] = {}
        for source, (calls, seconds) in sorted(self.totals.copy().items(), key=lambda item: -item[1][1]):
            if source.is_ours == is_ours:
                key = source[:2] if group_by_site else source[2:]
                first, earlier_calls, earlier_seconds = groups.get(key, (source, 0, 0.0))
                groups[key] = first, earlier_calls + int(calls), earlier_seconds + seconds
        return sorted(groups.values(), key=lambda group: -group[2])

    def __str__(self) -> str:
        elapsed = perf_counter() - self.started
        sites, kinds, left = self._largest(True, True), self._largest(True, False), self._largest(False, False)
        taken = sum(seconds for *_, seconds in sites)
        lines = [
            "pyblasdnn report",
            f"Total time {elapsed:.2f} s. pyblasdnn took {sum(calls for _, calls, _ in sites):,} calls, "
            f"which ran for {taken:.2f} s: {taken / elapsed:.0%} of the total.",
            *filter(None, [limitations()]),
        ]
        if sites:
            rows = [
                (f"{seconds / elapsed:.1%}", _site(source), source.op, f"{calls:,}") for source, calls, seconds in sites
            ]
            lines += ["", "Top call sites", *columns([("share", "site", "mostly", "calls"), *rows[:MOST_ROWS]], "><<>")]
        for title, outcome, groups in (
            ("Taken", "accelerated", kinds),
            ("Largest calls left to NumPy", "delegated", left),
        ):
            header = ("call", "dtype", "outcome", "calls", "ms", "mostly at", "kernel" if groups is kinds else "reason")
            table = [
                (
                    source.op,
                    "" if source.dtype is None else str(source.dtype),
                    outcome,
                    f"{calls:,}",
                    f"{1e3 * seconds:.2f}",
                    _site(source),
                    source.detail,
                )
                for source, calls, seconds in groups[:MOST_ROWS]
            ]
            if table:
                lines += ["", title, *columns([header, *table], "<<<>><<")]
        lines += ["", "Small calls are not listed. `pyblasdnn compare` measures the gain."]
        return "\n".join(lines)


def report_at_exit(started: float) -> None:
    report, listener, pid = Report(started), ExitStack(), os.getpid()
    listener.enter_context(listening(report.add, None))

    def finish() -> None:
        listener.close()
        if os.getpid() == pid:
            print(report, file=sys.stderr)

    atexit.register(finish)
