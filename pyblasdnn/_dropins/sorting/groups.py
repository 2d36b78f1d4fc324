"""Runs one of NumPy's routines on groups of lines, so that each gets what it would have."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product

from numpy import ndarray

from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.python_tasks import copy_into, on_team, threads_that_fit, threads_worth
from pyblasdnn._dropins.sorting import tuned

Index = tuple[int | slice, ...]


def cut(shape: Sequence[int], most: int) -> list[Index]:
    """Return the indices of even pieces of an array, each with at most that many items."""
    inner = 1
    for axis in reversed(range(len(shape))):
        if inner * shape[axis] > most:
            count = -(-shape[axis] // max(1, most // inner))
            ends = [shape[axis] * index // count for index in range(count + 1)]
            slices = [slice(start, stop) for start, stop in pairwise(ends)]
            outer_ranges = [range(length) for length in shape[:axis]]
            return list(product(*outer_ranges, slices))
        inner *= shape[axis]
    return [()]


def as_lines(axis: int, *arrays: ndarray) -> list[ndarray]:
    """View the arrays with that axis last, and the others in the first one's memory order."""
    strides = arrays[0].strides
    others = [each for each in range(len(strides)) if each != axis]
    others.sort(key=lambda each: -abs(strides[each]))
    return [x.transpose(*others, axis) for x in arrays]


def threads_for(a: ndarray) -> int:
    """Return how many threads it repays to sort this array."""
    return threads_worth(a.size, tuned.min_dropin_sorted_items_a_team.value)


def threads_with_room(a: ndarray, axis: int, item_bytes: int, whole_bytes: int) -> int:
    """Return how many threads may each hold `item_bytes` for every item of a group.

    The operands and the result have `whole_bytes` between them.
    """
    group_items = max(a.shape[axis], tuned.sorted_group_bytes.value // a.itemsize)
    return threads_that_fit(threads_for(a), group_items * item_bytes, whole_bytes)


def on_groups(
    routine: Callable[[ndarray], ndarray | None],
    a: ndarray,
    axis: int,
    result: ndarray | None,
    threads: int,
) -> None:
    """Run a routine on the lines along an axis, in groups that stay in cache.

    It works along the last axis: in place, or else it returns its part of the result.
    """
    lines, targets = as_lines(axis, a, a if result is None else result)
    length = a.shape[axis]
    count = a.size // length
    group_lines = max(1, tuned.sorted_group_bytes.value // (length * a.itemsize))
    rounds = -(-count // (threads * group_lines))
    pieces = cut(lines.shape[:-1], -(-count // (threads * rounds)))

    def task(index: int) -> None:
        group = staged = lines[pieces[index]]
        # NumPy would copy each strided line by itself, with a cache line for each item.
        if group.strides[-1] != a.itemsize and group.size > length:
            staged = empty(group.shape, a.dtype)
            copy_into(staged, group)
        found = routine(staged)
        if found is not None or staged is not group:
            copy_into(targets[pieces[index]], staged if found is None else found)

    on_team(task, len(pieces), threads)
