"""Whether any of many arrays overlap, without comparing every pair."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np


class Span(NamedTuple):
    """The addresses from `low` up to `high` that the array numbered `owner` reaches.
    Its axes are listed as (stride, length).
    """

    low: int
    high: int
    owner: int
    axes: list[tuple[int, int]]


def _spans(arrays: Sequence[np.ndarray]) -> list[Span]:
    """Return the span of each array that has items."""
    spans = []
    for owner, array in enumerate(arrays):
        if array.size and array.itemsize:
            axes = [
                (abs(stride), n)
                for stride, n in zip(array.strides, array.shape, strict=True)
                if n > 1 and stride
            ]
            spans.append(Span(*np.lib.array_utils.byte_bounds(array), owner, axes))
    return spans


def _clusters(spans: list[Span]) -> Iterator[list[Span]]:
    """Yield the groups of two or more whose ranges meet."""
    group: list[Span] = []
    end = 0
    for span in sorted(spans):
        if group and span.low >= end:
            if len(group) > 1:
                yield group
            group = []
        end = max(end, span.high) if group else span.high
        group.append(span)
    if len(group) > 1:
        yield group


def _suspects(spans: list[Span]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of owners that may overlap.
    Slices of one array interleave, but lie apart modulo its row stride, and so on inward.
    """
    for group in _clusters(spans):
        period = max((stride for span in group for stride, _ in span.axes), default=0)
        if not period:
            yield from combinations(sorted({span.owner for span in group}), 2)
            continue
        folded = []
        for low, high, owner, axes in group:
            width = high - low - sum(stride * (n - 1) for stride, n in axes if stride == period)
            start, inner = (
                (low - group[0].low) % period,
                [axis for axis in axes if axis[0] != period],
            )
            folded.append(Span(start, start + width, owner, inner))
            if start + width > period:  # it wraps round
                folded.append(Span(start - period, start + width - period, owner, inner))
        yield from _suspects(folded)


def check_apart(targets: Sequence[np.ndarray]) -> None:
    """Raise ValueError if any two of the targets share memory."""
    for first, second in _suspects(_spans(targets)):
        if np.shares_memory(targets[first], targets[second]):
            raise ValueError(f"out[{first}] and out[{second}] overlap")


def any_overlap(targets: Sequence[np.ndarray], inputs: Sequence[np.ndarray]) -> bool:
    """Whether a target may overlap an input, by address ranges alone.
    A false alarm costs only a copy.
    """
    reach = [0, 0]  # of the inputs and of the targets that start earlier
    spans = [
        (span, side) for side, arrays in enumerate((inputs, targets)) for span in _spans(arrays)
    ]
    for span, is_target in sorted(spans):
        if reach[not is_target] > span.low:
            return True
        reach[is_target] = max(reach[is_target], span.high)
    return False
