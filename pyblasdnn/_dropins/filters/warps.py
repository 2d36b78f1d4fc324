"""Attempts at ndimage's zooms, shifts, affine transforms and `map_coordinates`."""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    attempt,
    dense,
    integer,
    require,
    require_alike_nans,
    require_apart,
    require_finite,
    require_gain,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import codes, native
from pyblasdnn._dropins.filters.images import OUTPUTS, as_stored, edge_and_fill
from pyblasdnn._dropins.hooks.versions import scipy_is_from

FARTHEST = 2**29  # indices are held in 32 bits
LEAST_SHARE_INSIDE = 0.7
MOST_ITEMS_A_POINT = 30  # a larger image takes longer to survey than SciPy takes for a point


def _warp(
    op: str, input: Any, output: Any, order: Any, mode: Any, cval: Any, padding: Any, mapping: int,
    coordinates: ndarray | None = None, matrix: Any = (), shift: Any = (), half: float = 0,
) -> None:  # fmt: skip
    source, order, padding = as_stored(input), integer(order, 0, 3), integer(padding, 0, FARTHEST)
    require(
        order != 2 and max(source.ndim, output.ndim) <= 3 and order < min(source.shape) <= max(source.shape) < FARTHEST
    )
    require(source.dtype.char in ("d" if order == 3 else "BHfd"), Declined.DTYPE)
    require_gain(source.dtype.kind != "f" or source.size < MOST_ITEMS_A_POINT * output.size, Declined.NO_FASTER)
    require_apart(output, source)
    edge, fill = edge_and_fill(mode, cval)
    if coordinates is None:
        require_finite(matrix, shift, below=FARTHEST)
        require((abs(matrix).sum() + 1) * (sum(output.shape) + abs(shift).sum() * (mapping == codes.ZOOMED)) < FARTHEST)
        matrix = [[0.0] * (3 - output.ndim) + row for row in matrix.tolist()]
    require_alike_nans(source, fill)
    limits = (np.iinfo(output.dtype).min, np.iinfo(output.dtype).max) if output.dtype.kind in "iu" else None
    target = as_stored(output)[(None,) * (3 - output.ndim)]
    # A reflected coordinate just below 0 can round to -1, which takes the fill in any mode.
    native.warp(
        op, source, target, order, edge, float(cval), limits, mapping, coordinates, matrix, shift, half, padding
    )


def _share_inside(source: ndarray, target: ndarray, zooms: ndarray, shifts: ndarray) -> float:
    """About how many of the target's points, at (index + shift) * zoom, fall inside the source."""
    share = 1.0
    for length, count, zoom, shift in zip(source.shape, target.shape, zooms.tolist(), shifts.tolist(), strict=True):
        low, high = sorted([shift * zoom, (count + shift) * zoom])
        if high > low:
            share *= max(0, min(high, length) - max(low, 0)) / (high - low)
    return share


@attempt
def zoom_shift(
    input: Any, zoom: Any, shift: Any, output: Any, order: Any, mode: Any, cval: Any, padding: Any, by_pixels: Any, /
) -> None:
    rank = array(input).ndim
    require(array(output, OUTPUTS, is_written=True).ndim == rank)
    require(all(each is None or dense(each, "d").shape == (rank,) for each in (zoom, shift)))
    matrix, half = (np.eye(rank), 0) if zoom is None else (np.diag(zoom), 0.5 * bool(integer(by_pixels)))
    offsets = np.zeros(rank) if shift is None else shift
    # SciPy moves each row and each column inside once, where we move every point.
    is_mostly_inside = _share_inside(input, output, matrix.diagonal(), offsets) > LEAST_SHARE_INSIDE
    require_gain(is_mostly_inside or integer(mode) == codes.CONSTANT, Declined.NO_FASTER)
    _warp("ndimage.zoom_shift", input, output, order, mode, cval, padding, codes.ZOOMED, None, matrix, offsets, half)


@attempt
def geometric_transform(
    input: Any, function: Any, coordinates: Any, matrix: Any, shift: Any, output: Any, order: Any, mode: Any, cval: Any,
    padding: Any, _arguments: Any, _keywords: Any, /,
) -> None:  # fmt: skip
    op, rank = "ndimage.geometric_transform", array(input).ndim
    require(function is None and (coordinates is None) != (matrix is None))
    array(output, OUTPUTS, is_written=True)
    if coordinates is None:
        require(dense(matrix, "d").shape == (rank, output.ndim) and dense(shift, "d").shape == (rank,))
        mapping = codes.SHIFT_FIRST if scipy_is_from(1, 16) else codes.SHIFT_LAST
        return _warp(op, input, output, order, mode, cval, padding, mapping, None, matrix, shift)
    require(array(coordinates, "bBhHilfd").shape == (rank, *output.shape), Declined.SHAPES)
    require(output.ndim == 1 or coordinates[0].flags.c_contiguous, Declined.LAYOUT)
    require_apart(output, coordinates)
    require_finite(coordinates, below=FARTHEST)
    require(coordinates.dtype.char not in "il" or -FARTHEST < coordinates.min() <= coordinates.max() < FARTHEST)
    return _warp(op, input, output, order, mode, cval, padding, codes.LISTED, coordinates.reshape(rank, -1))
