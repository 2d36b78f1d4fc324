"""What the attempts at ndimage's routines share. Their arguments are its compiled module's."""

from typing import Any

from numpy import ndarray

from pyblasdnn._backends.native.kernels import IS_X86
from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    integer,
    number,
    require,
    require_apart,
    require_idle_threads,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters.enums import Edge
from pyblasdnn._dropins.type_codes import INT32

MOST_TAPS_WITH_GIL = 160
READS_THAT_REPAY_THE_GIL = 30_000_000
OUTPUTS = "?bBhHfd" + INT32


def as_stored(x: ndarray) -> ndarray:
    """View bools as bytes, which is how ndimage reads and writes them."""
    return x.view(np.uint8) if x.dtype.char == "?" else x


def operands(input: Any, output: Any, by_lines: bool = False) -> tuple[ndarray, ndarray]:
    """Return the source and the target.

    A routine that works `by_lines` may write over its input.
    """
    source = array(input)
    target = array(output, OUTPUTS, is_written=True)
    require(source.shape == target.shape, Declined.SHAPES)
    if by_lines and not IS_X86:
        # Those cast a negative double straight to an unsigned type, which wraps as ours does only
        # on x86.
        require(target.dtype.kind in "if", Declined.DTYPE)
    if not (by_lines and source is target):
        require_apart(target, source)
    return as_stored(source), as_stored(target)


def edge_and_fill(mode: Any, cval: Any) -> tuple[Edge, ndarray]:
    """Return how the image goes on, and its constant as an array, which is 0 where it is unused."""
    edge = Edge(integer(mode, Edge.NEAREST, Edge.GRID_CONSTANT))
    fill = number(cval)
    if edge not in (Edge.CONSTANT, Edge.GRID_CONSTANT):
        fill = 0.0
    return edge, np.array([fill])


def items_before(size: int, origin: Any) -> int:
    """Return how far a window of this size and origin reaches back."""
    return size // 2 + integer(origin, -(size // 2), (size - 1) // 2)


def window_before(
    source: ndarray, window: ndarray, origins: Any, stops_early: bool = False
) -> list[int]:
    """Return how far a window reaches back along each axis.

    With `stops_early`, the original may read just one of its taps.
    """
    # NumPy lets go of the GIL for each step of planning a large window, which only a long call
    # repays.
    least_reads = source.size if stops_early else source.size * window.size
    if window.size > MOST_TAPS_WITH_GIL and least_reads < READS_THAT_REPAY_THE_GIL:
        require_idle_threads()
    require(type(origins) in (list, tuple), Declined.ARGUMENTS)
    require(len(origins) == window.ndim == source.ndim, Declined.SHAPES)
    before = []
    for length, size, origin in zip(source.shape, window.shape, origins, strict=True):
        before.append(items_before(size, origin))
        # Further out than this, ndimage reflects some indices to a place outside the array.
        require(before[-1] <= 3 * length or length == 1, Declined.LIMITS)
    return before
