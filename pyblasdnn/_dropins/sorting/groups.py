"""Runs one of NumPy's routines on groups of lines, so that each line gets exactly what it would have."""

from collections.abc import Callable, Sequence
from itertools import product

from numpy import ndarray

from pyblasdnn._dropins.common import copy_into, empty, on_team, threads_that_fit, threads_worth
from pyblasdnn._dropins.sorting.tuned import tuned

Index = tuple[int | slice, ...]


def cut(shape: Sequence[int], most: int) -> list[Index]:
    """Even pieces with at most that many items."""
    inner = 1
    for axis in reversed(range(len(shape))):
        if inner * shape[axis] > most:
            count = -(-shape[axis] // max(1, most // inner))
            ends = [shape[axis] * index // count for index in range(count + 1)]
            return [(*outer, slice(*ends[i : i + 2])) for *outer, i in product(*map(range, shape[:axis]), range(count))]
        inner *= shape[axis]
    return [()]


def as_lines(axis: int, *arrays: ndarray) -> list[ndarray]:
    """With that axis last, and the others in the memory order of the first array."""
    strides = arrays[0].strides
    order = sorted((each for each in range(len(strides)) if each != axis), key=lambda each: -abs(strides[each]))
    return [each.transpose(*order, axis) for each in arrays]


def threads_for(a: ndarray) -> int:
    return threads_worth(a.size, tuned.min_dropin_shared_sort_items)


def threads_with_room(a: ndarray, axis: int, item_bytes: int, whole_bytes: int) -> int:
    """How many threads may each hold that much for every item of a group, beside operands of `whole_bytes`."""
    group_items = max(a.shape[axis], tuned.sorted_group_bytes // a.itemsize)
    return threads_that_fit(threads_for(a), group_items * item_bytes, whole_bytes)


def on_groups(
    routine: Callable[[ndarray], ndarray | None], a: ndarray, axis: int, result: ndarray | None, threads: int
) -> None:
    """`routine` works along the last axis: in place, or else it returns its part of the result."""
    lines, targets = as_lines(axis, a, a if result is None else result)
    length = a.shape[axis]
    count = a.size // length
    rounds = -(-count // (threads * max(1, tuned.sorted_group_bytes // (length * a.itemsize))))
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
