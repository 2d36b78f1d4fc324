"""Totals of the calls at each place, in memory that does not grow with the run."""

import os
import sys
from collections import Counter, defaultdict
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from pyblasdnn._cli.report.profile import Calls, Promotion
from pyblasdnn._dropins.declined import ADVICE
from pyblasdnn._runtime.stacks import Place, activity_of, outside_us, place_of
from pyblasdnn._runtime.tracing import Record

MOST_SHAPES = 3
_ADVISED = {reason.value: f"{reason.value}: {advice}" for reason, advice in ADVICE.items()}
_NUMPY = os.path.dirname(np.__file__) + os.sep


class Source(NamedTuple):
    """What the calls of one row of a table have in common."""

    place: Place
    op: str
    dtype: Any
    is_ours: bool
    detail: str


def _caller() -> FrameType:
    """Return the frame that made the call which has just ended."""
    return outside_us(sys._getframe()) or sys._getframe()


def _outside_numpy(frame: FrameType) -> Place:
    while frame.f_back and frame.f_code.co_filename.startswith(_NUMPY):
        frame = frame.f_back
    return place_of(frame)


def _shape_of(x: np.ndarray) -> str:
    return "x".join(map(str, x.shape))


class Tally:
    """Hears of calls through `set_tally`. Each stands for `count` of them."""

    def __init__(self) -> None:
        self._counts: Counter[Source] = Counter()
        self._seconds: defaultdict[Source, float] = defaultdict(float)
        self._largest: dict[Place, tuple[int, str]] = {}  # the items, and the shapes
        self._promotions: dict[tuple[Place, str], Promotion] = {}
        # Of calls that the engine or an inner loop took, which no sample can tell from others.
        self.unmarked_seconds: defaultdict[Place, float] = defaultdict(float)
        self.declined_seconds: defaultdict[Place, float] = defaultdict(float)

    def add(self, call: Record, count: int, is_attempt: bool) -> None:
        """Count a record, at the innermost line outside NumPy."""
        frame = _caller()
        is_ours = call.backend not in ("numpy", "scipy")
        if is_ours:
            detail = f"{call.backend}: {call.kernel}"
        else:
            detail = _ADVISED.get(call.reason, call.reason)
            self.declined_seconds[place_of(frame)] += count * call.seconds
        if is_ours and not is_attempt:
            self.unmarked_seconds[place_of(frame)] += count * call.seconds
        source = Source(_outside_numpy(frame), call.op, call.dtype, is_ours, detail)
        self._seconds[source] += count * call.seconds
        self._counts[source] += count

    def see_operands(self, op: str, operands: list[Any], result: Any, count: int) -> None:
        """Note the shapes of the largest call at each place, and any loss of single precision."""
        if operands and type(operands[0]) in (list, tuple):
            operands = operands[0][:MOST_SHAPES]
        # Seen as plain arrays, so that no code of a subclass runs.
        arrays = [
            np.ndarray.view(x, np.ndarray) for x in operands if issubclass(type(x), np.ndarray)
        ]
        arrays = [x for x in arrays if x.ndim][:MOST_SHAPES]
        frame = _caller()
        place = _outside_numpy(frame)
        items = sum(x.size for x in arrays)
        if items > self._largest.get(place, (0, ""))[0]:
            self._largest[place] = items, ", ".join(map(_shape_of, arrays))

        is_double = type(result) is np.ndarray and result.dtype.char in "dD"
        if is_double and any(x.dtype.char in "fF" for x in arrays):
            own = activity_of(frame).own
            described = ", ".join(f"{x.dtype} {_shape_of(x)}" for x in arrays)
            found = self._promotions.get((own, op)) or Promotion(own.site, op, described, 0, 0)
            self._promotions[own, op] = found._replace(
                number=found.number + count, megabytes=found.megabytes + count * result.nbytes / 1e6
            )

    def calls(self) -> list[Calls]:
        """Return the totals so far."""
        return [
            Calls(
                op=source.op,
                dtype="" if source.dtype is None else str(source.dtype),
                is_ours=source.is_ours,
                detail=source.detail,
                site=source.place.site,
                shapes=self._largest.get(source.place, (0, ""))[1],
                number=count,
                seconds=self._seconds[source],
            )
            for source, count in dict(self._counts).items()
        ]

    def promotions(self) -> list[Promotion]:
        """Return the lines that have turned float32 into float64 so far."""
        return list(self._promotions.values())
