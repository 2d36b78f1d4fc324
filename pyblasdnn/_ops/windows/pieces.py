"""The geometry of sliding windows, and the cutting of a result into pieces that stay in cache."""

from collections.abc import Sequence
from math import prod
from operator import index
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyblasdnn._engine.layer import tuned
from pyblasdnn._engine.tuned import min_parallel_work

MOST_ITEMS = 2**31 - 1  # along an axis, or in a window: oneDNN's kernels count in 32 bits
MOST_RESULT_ITEMS = 2**38

# A piece is a row of integers, as the engine's struct is: its first index along each of five axes,
# its length along each, and the address and layout of its filters.
FIRST_CHANNEL = 4
LENGTHS = 5
FILTERS = 10


class Window(NamedTuple):
    """A window along one axis, with the padding before and after the input."""

    size: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def span(self) -> int:
        """The inputs from its first tap to its last."""
        return (self.size - 1) * self.dilation + 1

    def reach(self, outputs: int) -> int:
        """Return how many inputs so many outputs in a row read."""
        return (outputs - 1) * self.stride + self.span


class Plan(NamedTuple):
    """The shape of a result, and how it is cut for the team."""

    shape: tuple[int, ...]
    pieces: NDArray[np.intp]
    threads: int
    filters: Sequence[NDArray] = ()  # that the pieces point into


def per_axis(value: Any, rank: int, name: str, least: int) -> tuple[int, ...]:
    """Read an argument that is one integer for all the axes of space, or one for each."""
    try:
        listed = tuple(
            map(index, value if isinstance(value, Sequence) or np.ndim(value) else [value])
        )
    except TypeError:
        raise TypeError(f"{name} must be an integer or a sequence of them, not {value!r}") from None
    if len(listed) not in (1, rank) or not all(least <= each <= MOST_ITEMS for each in listed):
        raise ValueError(
            f"{name} must be 1 or {rank} integers from {least} to {MOST_ITEMS}, not {value!r}"
        )
    return listed * (rank // len(listed))


def result_space(shape: tuple[int, ...], windows: Sequence[Window]) -> tuple[int, ...]:
    """Return the result's length along each axis of space."""
    padded = tuple(
        length + each.before + each.after for length, each in zip(shape[2:], windows, strict=True)
    )
    spans = tuple(each.span for each in windows)
    if 0 in shape[1:] or any(span > length for span, length in zip(spans, padded, strict=True)):
        raise ValueError(
            f"x has shape {shape}, which is {padded} with its padding "
            f"and has no room for windows {spans}"
        )
    if prod(spans) * shape[1] > MOST_ITEMS:
        raise ValueError(
            f"windows {spans} over x of shape {shape} span more than {MOST_ITEMS} items"
        )
    return tuple(
        (length - each.span) // each.stride + 1
        for length, each in zip(padded, windows, strict=True)
    )


def in_five_axes(shape: Sequence[int]) -> list[int]:
    """Turn (batch, channels, *space) into (batch, depth, height, width, channels)."""
    return [shape[0], *[1] * (5 - len(shape)), *shape[2:], shape[1]]


def is_channels_last(x: NDArray) -> bool:
    return x.transpose(0, *range(2, x.ndim), 1).flags.c_contiguous


def threads_for(work: float, team: int) -> int:
    return max(1, min(team, int(2 * work / max(1, min_parallel_work.value))))


def cut(
    source: Sequence[int],
    result: Sequence[int],
    windows: Sequence[Window],
    slab: int,
    is_staged: bool,
    threads: int,
) -> NDArray[np.intp]:
    """Cut a result into pieces of `slab` channels. Both shapes have five axes.

    Outer axes are cut first, so that a piece of a dense input is dense too.
    """
    if prod(max(1, length) for length in result) > MOST_RESULT_ITEMS:
        raise MemoryError(f"the result would have more than {MOST_RESULT_ITEMS} items")
    windows = [Window(1, 1, 1, 0, 0)] * (4 - len(windows)) + list(windows)
    sides = [max(1, length) for length in result[:4]] + [slab]

    def counts() -> list[int]:
        return [-(-length // side) for length, side in zip(result, sides, strict=True)]

    def is_too_large() -> bool:
        if 4 * prod(sides) > tuned.window_piece_bytes.value:
            return True
        reach = [each.reach(side) for each, side in zip(windows, sides, strict=False)]
        is_whole = [side == length for side, length in zip(sides[:4], result, strict=False)]
        is_dense = all(is_whole[axis + 1] for axis in range(3) if prod(reach[: axis + 1]) > 1)
        most_read = tuned.window_staged_bytes.value if is_staged or not is_dense else MOST_ITEMS
        if 4 * prod(reach) * source[4] > most_read:
            return True
        # Each thread should have as many pieces, unless they all have several.
        count = prod(counts())
        return count < threads or (count % threads != 0 and count < 4 * threads)

    for axis in range(4):
        while sides[axis] > 1 and is_too_large():
            sides[axis] = -(-sides[axis] // 2)

    # They are listed slab by slab, so that its filters stay in cache.
    *outer, slabs = counts()
    numbers = np.indices([slabs, *outer]).reshape(5, -1)
    first = np.roll(numbers, -1, 0).T * sides
    lengths = np.minimum(sides, result - first)
    no_filters = np.zeros((len(first), 2), np.intp)
    return np.ascontiguousarray(np.c_[first, lengths, no_filters])
