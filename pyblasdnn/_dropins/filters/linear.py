"""Attempts at ndimage's correlations, uniform filter and spline prefilter. All compute in double."""

from math import prod
from sys import float_info
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import attempt, dense, integer, require, require_alike_nans, require_finite, require_gain
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import codes, native, stencils
from pyblasdnn._dropins.filters.images import edge_and_fill, items_before, on_one_axis, operands, window_before
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.filters.tuned import tuned
from pyblasdnn._dropins.hooks.versions import scipy_is_from

# The roots inside the unit circle of the sampled B-spline of each order.
POLES = {
    2: [-0.1715728752538099],
    3: [-0.2679491924311227],
    4: [-0.36134122590022016, -0.013725429297339121],
    5: [-0.4305753470999738, -0.04309628820326465],
}
LONGEST_LINE = native.ROOM // 128  # as whole vectors, it fills half the room


def _folded(weights: list[float]) -> tuple[int, list[int]]:
    """How ndimage combines them, and in what order. It pairs those that match to within a rounding."""
    size, middle = len(weights), len(weights) // 2
    for combining, sign in ((codes.WEIGHED_EVEN, 1), (codes.WEIGHED_ODD, -1)):
        if size % 2 and all(abs(weights[-1 - i] - sign * weights[i]) <= float_info.epsilon for i in range(middle)):
            return combining, [middle, *(place for i in range(middle) for place in (i, size - 1 - i))]
    return codes.WEIGHED, [size - 1, *range(size - 1)]


@attempt
def correlate1d(input: Any, weights: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /) -> None:
    source, target = operands(input, output, by_lines=True)
    require(dense(weights, "d").ndim == 1)
    axis, before = integer(axis, 0, source.ndim - 1), items_before(len(weights), origin)
    edge, fill = edge_and_fill(mode, cval)
    require_finite(weights)
    require_alike_nans(source, weights, fill)
    combining, order = _folded(weights.tolist())
    taps = Taps(combining, stencils.along(axis, source.ndim, order), edge, fill, weights[order], start=-0.0)
    window, leads = on_one_axis(source.ndim, axis, len(weights), 1), on_one_axis(source.ndim, axis, before, 0)
    stencils.apply("ndimage.correlate1d", source, target, window, leads, taps)


@attempt
def correlate(input: Any, weights: Any, output: Any, mode: Any, cval: Any, origins: Any, /) -> None:
    source, target = operands(input, output)
    before, (edge, fill) = window_before(source, dense(weights, "d"), origins), edge_and_fill(mode, cval)
    require_finite(weights)
    require_alike_nans(source, weights, fill)
    counts = abs(weights) > float_info.epsilon
    require(counts.any())
    taps = Taps(codes.WEIGHED, np.argwhere(counts), edge, fill, weights[counts])
    stencils.apply("ndimage.correlate", source, target, weights.shape, before, taps)


def _require_lines(source: ndarray, target: ndarray, axis: int, halo: int) -> None:
    require_gain(source.size // source.shape[axis] >= tuned.min_dropin_filter_lines, Declined.NO_FASTER)
    require(source.shape[axis] + halo <= LONGEST_LINE, Declined.LIMITS)
    require(native.converts(np.dtype(float), target.dtype), Declined.DTYPE)


@attempt
def uniform_filter1d(input: Any, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /) -> None:
    source, target = operands(input, output, by_lines=True)
    size, axis, (edge, fill) = integer(size, 1), integer(axis, 0, source.ndim - 1), edge_and_fill(mode, cval)
    before = items_before(size, origin)
    _require_lines(source, target, axis, size)
    require_alike_nans(source, fill)
    native.recur("ndimage.uniform_filter1d", source, target, axis, codes.RUNNING_MEAN, size, fill, fill, edge, before)


@attempt
def spline_filter1d(input: Any, order: Any, axis: Any, output: Any, mode: Any, /) -> None:
    source, target = operands(input, output, by_lines=True)
    poles, axis, (edge, fill) = POLES[integer(order, 2, 5)], integer(axis, 0, source.ndim - 1), edge_and_fill(mode, 0)
    require(source.shape[axis] > 1, Declined.NO_FASTER)
    _require_lines(source, target, axis, 0)
    require_alike_nans(source)
    reflected = codes.REFLECTED_SPLINE if scipy_is_from(1, 18) else codes.OLDER_REFLECTED_SPLINE
    ends = {codes.GRID_WRAP: codes.WRAPPED_SPLINE, codes.NEAREST: reflected, codes.REFLECT: reflected}
    coefficients = np.array([prod((1 - pole) * (1 - 1 / pole) for pole in poles), *poles])
    recursion = ends.get(edge, codes.MIRRORED_SPLINE)
    native.recur("ndimage.spline_filter1d", source, target, axis, recursion, len(poles), coefficients, fill)
