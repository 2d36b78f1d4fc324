"""Attempts at ndimage's zooms, shifts, affine transforms and `map_coordinates`."""

from typing import Any, NamedTuple

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    dense,
    integer,
    require,
    require_alike_nans,
    require_apart,
    require_finite,
    require_gain,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters.enums import Edge
from pyblasdnn._dropins.filters.images import OUTPUTS, as_stored, edge_and_fill
from pyblasdnn._dropins.filters.interpolation import Mapping, warp
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.type_codes import INDICES

FARTHEST = 2**29  # indices are held in 32 bits
LEAST_SHARE_INSIDE = 0.7
MOST_ITEMS_A_POINT = 30  # searching more for NaNs takes longer than SciPy takes for a point


class Points(NamedTuple):
    """Where in the source each item of the target lies."""

    mapping: Mapping
    coordinates: Any = None  # if they are listed: a row for each axis of the source
    matrix: Any = None
    shift: Any = None
    half: float = 0  # 0.5 for a zoom that measures from the edges of pixels


class Sampling(NamedTuple):
    """How the source is interpolated."""

    order: int
    edge: Edge
    fill: float
    padding: int  # the items that ndimage has added before the source along each axis
    limits: tuple[int, int] | None  # of an integer target


def _sampling(
    source: ndarray, output: ndarray, order: Any, mode: Any, cval: Any, padding: Any
) -> Sampling:
    """Check the arguments that every warp has."""
    order = integer(order, 0, 5)
    require(order in (0, 1, 3), Declined.OPTION)
    require(source.ndim <= 3 and output.ndim <= 3, Declined.LIMITS)
    require(min(source.shape) > order, Declined.TOO_SMALL)
    require(max(source.shape) < FARTHEST, Declined.LIMITS)
    require(source.dtype.char in ("d" if order == 3 else "BHfd"), Declined.DTYPE)
    if source.dtype.kind == "f":
        require_gain(source.size < MOST_ITEMS_A_POINT * output.size, Declined.NO_FASTER)
    require_apart(output, source)
    edge, fill = edge_and_fill(mode, cval)
    require_alike_nans(source, fill)
    limits = None
    if output.dtype.kind in "iu":
        limits = np.iinfo(output.dtype).min, np.iinfo(output.dtype).max
    # A reflected coordinate just below 0 can round to -1, which takes the fill in any mode.
    return Sampling(order, edge, float(cval), integer(padding, 0, FARTHEST), limits)


def _computed_points(
    output: ndarray, mapping: Mapping, matrix: ndarray, shift: ndarray, half: float = 0
) -> Points:
    """Return points that follow from the target's indices, unless some may lie too far out."""
    require_finite(matrix, shift, below=FARTHEST)
    reach = sum(output.shape)
    if mapping == Mapping.ZOOMED:
        reach += abs(shift).sum()
    require((abs(matrix).sum() + 1) * reach < FARTHEST, Declined.LIMITS)
    return Points(mapping, matrix=matrix, shift=shift, half=half)


def _listed_points(output: ndarray, coordinates: Any, rank: int) -> Points:
    """Return the points of `map_coordinates`, unless some lie too far out."""
    require(array(coordinates, "bBhHfd" + INDICES).shape == (rank, *output.shape), Declined.SHAPES)
    require(output.ndim == 1 or coordinates[0].flags.c_contiguous, Declined.LAYOUT)
    require_apart(output, coordinates)
    require_finite(coordinates, below=FARTHEST)
    if coordinates.dtype.char in INDICES:
        require(coordinates.min() > -FARTHEST and coordinates.max() < FARTHEST, Declined.LIMITS)
    return Points(Mapping.LISTED, coordinates.reshape(rank, -1))


def _warp(source: ndarray, output: ndarray, points: Points, sampling: Sampling) -> Any:
    """Fill the output, and return what the attempt does."""
    target = as_stored(output)[(np.newaxis,) * (3 - output.ndim)]
    warp(source, target, points, sampling)
    return taken(None, "spline", "weights in vectors, and no walk through tables", source.dtype)


def _share_inside(source: ndarray, target: ndarray, zooms: ndarray, shifts: ndarray) -> float:
    """Estimate the share of the points, at (index + shift) * zoom, that fall inside the source."""
    share = 1.0
    axes = zip(source.shape, target.shape, zooms.tolist(), shifts.tolist(), strict=True)
    for length, count, zoom, shift in axes:
        low, high = sorted([shift * zoom, (count + shift) * zoom])
        if high > low:
            share *= max(0, min(high, length) - max(low, 0)) / (high - low)
    return share


def zoom_shift(
    input: Any,
    zoom: Any,
    shift: Any,
    output: Any,
    order: Any,
    mode: Any,
    cval: Any,
    padding: Any,
    by_pixels: Any,
    /,
) -> Any:
    """Zoom and shift an image along each of its axes. Either may be None."""
    source = as_stored(array(input))
    rank = source.ndim
    require(array(output, OUTPUTS, is_written=True).ndim == rank, Declined.SHAPES)
    half = 0.5 if zoom is not None and integer(by_pixels) else 0
    zooms = np.ones(rank) if zoom is None else dense(zoom, "d")
    shifts = np.zeros(rank) if shift is None else dense(shift, "d")
    require(zooms.shape == shifts.shape == (rank,), Declined.SHAPES)
    if integer(mode) != Edge.CONSTANT:
        # SciPy folds each row and each column inside once, where we fold every point.
        share = _share_inside(source, output, zooms, shifts)
        require_gain(share > LEAST_SHARE_INSIDE, Declined.NO_FASTER)
    sampling = _sampling(source, output, order, mode, cval, padding)
    points = _computed_points(output, Mapping.ZOOMED, np.diag(zooms), shifts, half)
    return _warp(source, output, points, sampling)


def geometric_transform(
    input: Any,
    function: Any,
    coordinates: Any,
    matrix: Any,
    shift: Any,
    output: Any,
    order: Any,
    mode: Any,
    cval: Any,
    padding: Any,
    _arguments: Any,
    _keywords: Any,
    /,
) -> Any:
    """Interpolate an image at listed coordinates, or at an affine map of the output's indices."""
    source = as_stored(array(input))
    require(function is None, Declined.OPTION)
    require((coordinates is None) != (matrix is None), Declined.ARGUMENTS)
    array(output, OUTPUTS, is_written=True)
    sampling = _sampling(source, output, order, mode, cval, padding)
    if coordinates is not None:
        return _warp(source, output, _listed_points(output, coordinates, source.ndim), sampling)
    require(dense(matrix, "d").shape == (source.ndim, output.ndim), Declined.SHAPES)
    require(dense(shift, "d").shape == (source.ndim,), Declined.SHAPES)
    mapping = Mapping.SHIFT_FIRST if scipy_is_from(1, 16) else Mapping.SHIFT_LAST
    return _warp(source, output, _computed_points(output, mapping, matrix, shift), sampling)
