"""Attempts at scipy.signal's compiled filters, and at NumPy's `correlate`.

They compute in the result's dtype.
"""

from math import gcd
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    dense,
    integer,
    number,
    require,
    require_alike_nans,
    require_apart,
    require_finite,
    require_gain,
    require_no_nans,
)
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import recurrences, staging, stencils, tuned
from pyblasdnn._dropins.filters.enums import Combining, Edge, Recursion
from pyblasdnn._dropins.filters.resampling import resample
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._ops.float_errors import with_float_errors

# The numbers are those of both libraries.
VALID, SAME, FULL = range(3)
MODES = {"valid": VALID, "same": SAME, "full": FULL}
BOUNDARIES = {0: Edge.CONSTANT, 4: Edge.REFLECT, 8: Edge.WRAP}

MOST_DELAYS = 4096
LONGEST_SUM = 2048  # of `correlate`, which in NumPy is no running sum


def _real_result(*arrays: ndarray) -> Any:
    """Return the dtype of the result, which must be float32 or float64."""
    dtype = np.result_type(*(each.dtype for each in arrays))
    require(dtype.char in "fd", Declined.DTYPE)
    return dtype


def _result_length(length: int, size: int, mode: int) -> int:
    """Return the length of a convolution with a kernel of this size."""
    return length + (mode - SAME) * (size - 1)


def _items_before(size: int, mode: int, leans_back: bool = True) -> int:
    """Return how far a kernel reaches back. In mode "same", one of even size leans to one side."""
    if mode == SAME:
        return size // 2 if leans_back else (size - 1) // 2
    return size - 1 if mode == FULL else 0


def convolve2d(
    image: Any, kernel: Any, flips: Any, mode: Any, boundary: Any, fillvalue: Any, /
) -> Any:
    """Convolve two matrices, or without `flips` correlate them."""
    require(array(image).ndim == array(kernel).ndim == 2, Declined.SHAPES)
    require(integer(boundary) in BOUNDARIES, Declined.ARGUMENTS)
    dtype = _real_result(image, kernel)
    mode = integer(mode, VALID, FULL)
    flips = bool(integer(flips, 0, 1))
    fill = np.array([0.0 if boundary else number(fillvalue)])
    # SciPy converts the fill, and judges one that overflows or vanishes.
    require_finite(fill[~np.isnan(fill)], below=1e38)
    require(not 0 < abs(fill[0]) < 1e-37, Declined.SPECIAL_VALUES)
    require_alike_nans(image, kernel, fill)
    shape = [_result_length(image.shape[axis], kernel.shape[axis], mode) for axis in (0, 1)]
    require(min(shape) > 0, Declined.SHAPES)

    places = np.indices(kernel.shape).reshape(2, -1).T
    taps = Taps(
        combining=Combining.WEIGHED_IN_FOURS if scipy_is_from(1, 16) else Combining.WEIGHED,
        places=places[::-1] if flips else places,
        edge=BOUNDARIES[boundary],
        fill=fill.astype(dtype),
        weights=kernel.astype(dtype).astype(float).ravel(),
        row=kernel.shape[1],
        keeps_gil=True,
    )
    before = [_items_before(size, mode, leans_back=flips) for size in kernel.shape]
    result = empty(shape, dtype)
    stencils.apply(image, result, kernel.shape, before, taps)
    return taken(result, *stencils.KERNEL, image.dtype)


def correlate(a: Any, v: Any, mode: Any, /) -> Any:
    """Correlate two vectors. `np.convolve` calls this, once it has reversed `v`."""
    require(array(a).ndim == array(v).ndim == 1, Declined.SHAPES)
    size = len(v)
    require(size <= min(len(a), LONGEST_SUM), Declined.LIMITS)
    require(type(mode) in (str, int), Declined.ARGUMENTS)
    mode = integer(MODES.get(mode, mode), VALID, FULL)
    dtype = _real_result(a, v)
    require_finite(v)
    length = _result_length(len(a), size, mode)
    require_gain(length >= size, Declined.NO_FASTER)

    taps = Taps(
        combining=Combining.WEIGHED_IN_FOURS,
        places=np.arange(size)[:, np.newaxis],
        edge=Edge.CONSTANT,
        fill=np.zeros(1, dtype),
        weights=v.astype(dtype).astype(float),
        row=size,
    )
    result = empty([length], dtype)
    stencils.apply(a, result, [size], [_items_before(size, mode)], taps)
    return taken(result, *stencils.KERNEL, a.dtype)


def _block_length(data: ndarray, axis: int, depth: int, up: int, down: int) -> int:
    """Return how many inputs each lane takes at once, with `depth` weights in a phase."""
    lanes = staging.STRIP // data.itemsize
    period = down // gcd(up, down)  # after so many inputs, the phases repeat
    # A longer block stages fewer items twice, so long as the line fills every lane.
    wanted = min(max(4 * depth, 64), data.shape[axis] // lanes)
    inputs = period * max(1, wanted // period)
    strips = 2 * (inputs + depth) + inputs * up // down
    require(strips * staging.STRIP <= staging.ROOM, Declined.LIMITS)
    require_gain(3 * data.shape[axis] >= lanes * inputs, Declined.NO_FASTER)
    require_gain(3 * depth * up >= down, Declined.NO_FASTER)  # or most inputs are never read
    return inputs


def upfirdn(
    data: Any, weights: Any, out: Any, up: Any, down: Any, axis: Any, mode: Any, cval: Any, /
) -> Any:
    """Upsample, filter and downsample along an axis.

    The weights come phase by phase, each reversed. `out` holds zeros.
    """
    code = array(data, "fd").dtype.char
    require(dense(weights, code).ndim == 1, Declined.SHAPES)
    require(array(out, code, is_written=True).ndim == data.ndim, Declined.SHAPES)
    up = integer(up, 1)
    down = integer(down, 1)
    axis = integer(axis, 0, data.ndim - 1)
    require(integer(mode) == 0 and number(cval) == 0, Declined.OPTION)  # padding with zeros
    require(len(weights) % up == 0, Declined.SHAPES)
    others = [each for each in range(data.ndim) if each != axis]
    require(all(data.shape[each] == out.shape[each] for each in others), Declined.SHAPES)
    require_apart(out, data, weights)
    depth = len(weights) // up
    advance = _block_length(data, axis, depth, up, down)
    require_finite(weights)
    require_alike_nans(data, weights)
    offsets = np.arange(depth) * staging.STRIP
    resample(data, out, axis, weights.astype(float), up, down, advance, offsets)
    return taken(out, "polyphase", "each lane takes a block of the line", data.dtype)


def _require_lines(x: ndarray, axis: int, delays: int) -> None:
    """Decline unless there are channels enough, and a recursion of modest order."""
    lines = x.size // x.shape[axis]
    require_gain(lines >= tuned.min_dropin_filter_lines.value, Declined.NO_FASTER)
    require(0 < delays <= MOST_DELAYS, Declined.NO_FASTER)


def sosfilt(sos: Any, x: Any, state: Any, /) -> Any:
    """Filter the rows of `x` in place, by sections of second order."""
    code = dense(x, "fd", is_written=True).dtype.char
    require(x.ndim == dense(sos, code, is_written=True).ndim == 2, Declined.SHAPES)
    require(sos.shape[1] == 6, Declined.SHAPES)
    require(dense(state, code, is_written=True).shape == (len(x), len(sos), 2), Declined.SHAPES)
    require_apart(x, sos, state)
    require_apart(state, sos)
    delays = 2 * len(sos)
    _require_lines(x, 1, delays)
    require_no_nans(sos, x, state)
    fill = np.zeros(1, code)
    recurrences.recur(x, x, 1, Recursion.SECTIONS, delays, sos.astype(float), fill, state=state)
    return taken(None, *recurrences.KERNEL, x.dtype)


def _normalised(b: ndarray, a: ndarray, dtype: Any) -> ndarray:
    """Return b and a as rows of one length, divided by a[0] in that dtype."""
    coefficients = np.zeros((2, max(len(a), len(b))), dtype)
    coefficients[0, : len(b)] = b
    coefficients[1, : len(a)] = a
    coefficients = with_float_errors("ignore", np.divide, coefficients, coefficients[1, 0])
    require_no_nans(coefficients)
    return coefficients.astype(float)


def lfilter(b: Any, a: Any, x: Any, axis: Any, initial: Any = ..., /) -> Any:
    """Filter along an axis. With an initial state, the final one is returned too."""
    given = [array(b), array(a), array(x)]
    if initial is not ...:
        given.append(array(initial))
    dtype = _real_result(*given)
    axis = integer(axis, -x.ndim, x.ndim - 1) % x.ndim
    require(b.ndim == a.ndim == 1 and x.shape[axis] > 1, Declined.SHAPES)
    require(a[0] != 0, Declined.ARGUMENTS)
    require(staging.converts(x.dtype, dtype), Declined.DTYPE)
    delays = max(len(a), len(b)) - 1
    if initial is not ...:
        require(initial.shape == (*x.shape[:axis], delays, *x.shape[axis + 1 :]), Declined.SHAPES)
    _require_lines(x, axis, delays)
    require_no_nans(*given)

    weights = _normalised(b, a, dtype)
    state = None if initial is ... else initial.astype(dtype, order="C")
    y = empty(x.shape, dtype)
    fill = np.zeros(1, dtype)
    recurrences.recur(x, y, axis, Recursion.DIRECT_FORM, delays, weights, fill, state=state)
    return taken(y if state is None else (y, state), *recurrences.KERNEL, x.dtype)
