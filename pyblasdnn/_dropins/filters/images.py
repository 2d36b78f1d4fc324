"""What the attempts at ndimage's routines share. Their arguments are those of its compiled module."""

import os
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, integer, number, require, require_apart, require_idle_threads
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters.codes import CONSTANT, GRID_CONSTANT, NEAREST

MOST_TAPS_WITH_GIL = 160
READS_THAT_REPAY_THE_GIL = 30_000_000
OUTPUTS = "?bBhHifd"
IS_X86 = os.uname().machine == "x86_64"


def as_stored(x: ndarray) -> ndarray:
    """ndimage reads and writes a bool as any other byte."""
    return x.view(np.uint8) if x.dtype.char == "?" else x


def operands(input: Any, output: Any, by_lines: bool = False) -> tuple[ndarray, ndarray]:
    """A routine that works `by_lines` may write over its input."""
    source, target = array(input), array(output, OUTPUTS, is_written=True)
    require(source.shape == target.shape, Declined.SHAPES)
    # Those cast a negative double straight to an unsigned type, which wraps as ours does only on x86.
    require(IS_X86 or not by_lines or target.dtype.kind in "if", Declined.DTYPE)
    if not (by_lines and source is target):
        require_apart(target, source)
    return as_stored(source), as_stored(target)


def edge_and_fill(mode: Any, cval: Any) -> tuple[int, ndarray]:
    edge, fill = integer(mode, NEAREST, GRID_CONSTANT), number(cval)
    return edge, np.array([fill if edge in (CONSTANT, GRID_CONSTANT) else 0.0])


def items_before(size: int, origin: Any) -> int:
    return size // 2 + integer(origin, -(size // 2), (size - 1) // 2)


def on_one_axis(ndim: int, axis: int, value: int, otherwise: int) -> list[int]:
    return [value if each == axis else otherwise for each in range(ndim)]


def window_before(source: ndarray, window: ndarray, origins: Any, stops_early: bool = False) -> list[int]:
    """How far the window reaches back along each axis. `stops_early` if the original may read just one of its taps."""
    # NumPy lets go of the GIL for each step of planning a large window, which only a long call repays.
    least_reads = source.size * (1 if stops_early else window.size)
    if window.size > MOST_TAPS_WITH_GIL and least_reads < READS_THAT_REPAY_THE_GIL:
        require_idle_threads()
    require(type(origins) in (list, tuple) and len(origins) == window.ndim == source.ndim)
    before = [items_before(size, origin) for size, origin in zip(window.shape, origins, strict=True)]
    # Further out than this, ndimage reflects some indices to a place outside the array.
    require(all(lead <= 3 * length or length == 1 for lead, length in zip(before, source.shape, strict=True)))
    return before
