"""Attempts at ndimage's correlations, uniform filter and spline prefilter, in double precision."""

from math import prod
from sys import float_info
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    dense,
    integer,
    require,
    require_alike_nans,
    require_finite,
    require_gain,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import staging, stencils, tuned
from pyblasdnn._dropins.filters.enums import Combining, Edge, Recursion
from pyblasdnn._dropins.filters.images import edge_and_fill, items_before, operands, window_before
from pyblasdnn._dropins.filters.recurrences import KERNEL, recur
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._dropins.interceptor import taken

# The roots inside the unit circle of the sampled B-spline of each order.
POLES = {
    2: [-0.1715728752538099],
    3: [-0.2679491924311227],
    4: [-0.36134122590022016, -0.013725429297339121],
    5: [-0.4305753470999738, -0.04309628820326465],
}
LONGEST_LINE = staging.ROOM // 128  # as whole vectors, it fills half the room


def _is_symmetric(weights: list[float], sign: int) -> bool:
    """Whether the weights equal their reverse times the sign, to within a rounding."""
    pairs = range(len(weights) // 2)
    return all(abs(weights[-1 - i] - sign * weights[i]) <= float_info.epsilon for i in pairs)


def _order_of_taps(weights: list[float]) -> tuple[Combining, list[int]]:
    """Return how ndimage combines these weights, and in what order.

    An odd number of symmetric ones start in the middle, and go on in pairs from the outside in. Any
    others start with the last.
    """
    last = len(weights) - 1
    if len(weights) % 2:
        paired = [last // 2]
        for i in range(last // 2):
            paired += [i, last - i]
        if _is_symmetric(weights, 1):
            return Combining.WEIGHED_EVEN, paired
        if _is_symmetric(weights, -1):
            return Combining.WEIGHED_ODD, paired
    return Combining.WEIGHED, [last, *range(last)]


def correlate1d(
    input: Any, weights: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /
) -> Any:
    """Correlate each line along an axis with the weights."""
    source, target = operands(input, output, by_lines=True)
    require(dense(weights, "d").ndim == 1, Declined.SHAPES)
    axis = integer(axis, 0, source.ndim - 1)
    before = items_before(len(weights), origin)
    edge, fill = edge_and_fill(mode, cval)
    require_finite(weights)
    require_alike_nans(source, weights, fill)
    combining, order = _order_of_taps(weights.tolist())
    places = stencils.places_along(axis, source.ndim, order)
    # The sum starts from its first term, to which adding -0.0 does nothing.
    taps = Taps(combining, places, edge, fill, weights[order], start=-0.0)
    stencils.apply_along(source, target, axis, len(weights), before, taps)
    return taken(None, *stencils.KERNEL, source.dtype)


def correlate(input: Any, weights: Any, output: Any, mode: Any, cval: Any, origins: Any, /) -> Any:
    """Correlate an image with a window of weights, of which ndimage skips the tiny ones."""
    source, target = operands(input, output)
    before = window_before(source, dense(weights, "d"), origins)
    edge, fill = edge_and_fill(mode, cval)
    require_finite(weights)
    require_alike_nans(source, weights, fill)
    is_used = abs(weights) > float_info.epsilon
    require(is_used.any(), Declined.EMPTY)
    taps = Taps(Combining.WEIGHED, np.argwhere(is_used), edge, fill, weights[is_used])
    stencils.apply(source, target, weights.shape, before, taps)
    return taken(None, *stencils.KERNEL, source.dtype)


def _require_lines(source: ndarray, target: ndarray, axis: int, halo: int) -> None:
    """Decline unless there are lines enough, and each can be staged whole."""
    lines = source.size // source.shape[axis]
    require_gain(lines >= tuned.min_dropin_filter_lines.value, Declined.NO_FASTER)
    require(source.shape[axis] + halo <= LONGEST_LINE, Declined.LIMITS)
    require(staging.converts(np.dtype(float), target.dtype), Declined.DTYPE)


def uniform_filter1d(
    input: Any, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /
) -> Any:
    """Take the running mean of each line along an axis."""
    source, target = operands(input, output, by_lines=True)
    size = integer(size, 1)
    axis = integer(axis, 0, source.ndim - 1)
    edge, fill = edge_and_fill(mode, cval)
    before = items_before(size, origin)
    _require_lines(source, target, axis, size)
    require_alike_nans(source, fill)
    recur(source, target, axis, Recursion.RUNNING_MEAN, size, np.zeros(0), fill, edge, before)
    return taken(None, *KERNEL, source.dtype)


def _spline_ends(edge: Edge) -> Recursion:
    """Return how the prefilter lets a line go on. It has fewer ways than there are modes."""
    if edge == Edge.GRID_WRAP:
        return Recursion.WRAPPED_SPLINE
    if edge not in (Edge.NEAREST, Edge.REFLECT):
        return Recursion.MIRRORED_SPLINE
    if scipy_is_from(1, 18):
        return Recursion.REFLECTED_SPLINE
    return Recursion.OLDER_REFLECTED_SPLINE


def spline_filter1d(input: Any, order: Any, axis: Any, output: Any, mode: Any, /) -> Any:
    """Turn each line along an axis into the coefficients of a spline through it."""
    source, target = operands(input, output, by_lines=True)
    poles = POLES[integer(order, 2, 5)]
    axis = integer(axis, 0, source.ndim - 1)
    edge, fill = edge_and_fill(mode, 0)
    require(source.shape[axis] > 1, Declined.NO_FASTER)
    _require_lines(source, target, axis, 0)
    require_alike_nans(source)
    gain = prod((1 - pole) * (1 - 1 / pole) for pole in poles)
    recur(source, target, axis, _spline_ends(edge), len(poles), np.array([gain, *poles]), fill)
    return taken(None, *KERNEL, source.dtype)
