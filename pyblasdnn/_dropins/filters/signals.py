"""Attempts at scipy.signal's compiled filters, and at NumPy's `correlate`. They compute in the result's dtype."""

from math import gcd
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    attempt,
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
from pyblasdnn._dropins.filters import codes, native, stencils
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.filters.tuned import tuned
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._ops.float_errors import with_float_errors

VALID, SAME, FULL = range(3)
BOUNDARIES = {0: codes.CONSTANT, 4: codes.REFLECT, 8: codes.WRAP}
MOST_DELAYS = 4096
LONGEST_SUM = 2048  # of `correlate`, which in NumPy is no running sum


def _real_result(*arrays: ndarray) -> Any:
    dtype = np.result_type(*(each.dtype for each in arrays))
    require(dtype.char in "fd", Declined.DTYPE)
    return dtype


@attempt
def convolve2d(image: Any, kernel: Any, flips: Any, mode: Any, boundary: Any, fillvalue: Any, /) -> ndarray:
    require(array(image).ndim == array(kernel).ndim == 2 and integer(boundary) in BOUNDARIES)
    dtype, mode, flips = _real_result(image, kernel), integer(mode, VALID, FULL), integer(flips, 0, 1)
    fill = np.array([0.0 if boundary else number(fillvalue)])
    require_finite(fill[~np.isnan(fill)], below=1e38)
    require(not 0 < abs(fill[0]) < 1e-37)
    require_alike_nans(image, kernel, fill)
    shape = [length + (mode - SAME) * (size - 1) for length, size in zip(image.shape, kernel.shape, strict=True)]
    require(min(shape) > 0, Declined.SHAPES)
    before = [(0, size // 2 if flips else (size - 1) // 2, size - 1)[mode] for size in kernel.shape]
    places = np.indices(kernel.shape).reshape(2, -1).T
    combining = codes.WEIGHED_IN_FOURS if scipy_is_from(1, 16) else codes.WEIGHED
    weights = kernel.astype(dtype).astype(float).ravel()
    taps = Taps(
        combining, places[:: -1 if flips else 1], BOUNDARIES[boundary], fill.astype(dtype), weights, row=kernel.shape[1]
    )
    result = empty(shape, dtype)
    stencils.apply("signal.convolve2d", image, result, kernel.shape, before, taps._replace(keeps_gil=True))
    return result


@attempt
def correlate(a: Any, v: Any, mode: Any, /) -> ndarray:
    """`np.convolve` has reversed `v`."""
    require(array(a).ndim == array(v).ndim == 1, Declined.SHAPES)
    require(len(v) <= min(len(a), LONGEST_SUM), Declined.LIMITS)
    require(type(mode) in (str, int) and mode in ("valid", "same", "full", VALID, SAME, FULL))
    dtype, size = _real_result(a, v), len(v)
    mode = ("valid", "same", "full").index(mode) if type(mode) is str else mode
    require_finite(v)
    result = empty([len(a) + (mode - SAME) * (size - 1)], dtype)
    require_gain(len(result) >= size, Declined.NO_FASTER)
    weights, fill = v.astype(dtype).astype(float), np.zeros(1, dtype)
    taps = Taps(codes.WEIGHED_IN_FOURS, np.arange(size)[:, None], codes.CONSTANT, fill, weights, row=size)
    stencils.apply("correlate", a, result, [size], [(0, size // 2, size - 1)[mode]], taps)
    return result


@attempt
def upfirdn(data: Any, weights: Any, out: Any, up: Any, down: Any, axis: Any, mode: Any, cval: Any, /) -> ndarray:
    """The weights come phase by phase, each reversed. `out` holds zeros."""
    code = array(data, "fd").dtype.char
    require(dense(weights, code).ndim == 1 and array(out, code, is_written=True).ndim == data.ndim)
    up, down, axis = integer(up, 1), integer(down, 1), integer(axis, 0, data.ndim - 1)
    require(integer(mode) == 0 and number(cval) == 0 and len(weights) % up == 0)
    require(all(data.shape[each] == out.shape[each] for each in range(data.ndim) if each != axis), Declined.SHAPES)
    require_apart(out, data, weights)
    depth, lanes, least = len(weights) // up, native.STRIP // data.itemsize, down // gcd(up, down)
    # A longer block stages fewer items twice, so long as the line fills every lane.
    advance = least * max(1, min(max(4 * depth, 64), data.shape[axis] // lanes) // least)
    require((2 * (advance + depth) + advance * up // down) * native.STRIP <= native.ROOM, Declined.LIMITS)
    require_gain(3 * data.shape[axis] >= lanes * advance and 3 * depth * up >= down, Declined.NO_FASTER)
    require_finite(weights)
    require_alike_nans(data, weights)
    offsets = np.arange(depth) * native.STRIP
    native.resample("signal.upfirdn", data, out, axis, weights.astype(float), up, down, advance, offsets)
    return out


def _require_lines(x: ndarray, axis: int, delays: int) -> None:
    require_gain(x.size // x.shape[axis] >= tuned.min_dropin_filter_lines, Declined.NO_FASTER)
    require(0 < delays <= MOST_DELAYS, Declined.NO_FASTER)


@attempt
def sosfilt(sos: Any, x: Any, state: Any, /) -> None:
    """It filters the rows of `x` in place."""
    code = dense(x, "fd", is_written=True).dtype.char
    require(x.ndim == dense(sos, code, is_written=True).ndim == 2 and sos.shape[1] == 6)
    require(dense(state, code, is_written=True).shape == (len(x), len(sos), 2))
    require_apart(x, sos, state)
    require_apart(state, sos)
    _require_lines(x, 1, 2 * len(sos))
    require_no_nans(sos, x, state)
    coefficients, fill = sos.astype(float), np.zeros(1, code)
    native.recur("signal.sosfilt", x, x, 1, codes.SECTIONS, 2 * len(sos), coefficients, fill, state=state)


@attempt
def lfilter(b: Any, a: Any, x: Any, axis: Any, initial: Any = ..., /) -> Any:
    given = [array(b), array(a), array(x)] + ([] if initial is ... else [array(initial)])
    dtype, axis = _real_result(*given), integer(axis, -x.ndim, x.ndim - 1) % x.ndim
    require(b.ndim == a.ndim == 1 and a[0] != 0 and x.shape[axis] > 1 and native.converts(x.dtype, dtype))
    delays = max(len(a), len(b)) - 1
    require(initial is ... or initial.shape == (*x.shape[:axis], delays, *x.shape[axis + 1 :]), Declined.SHAPES)
    _require_lines(x, axis, delays)
    require_no_nans(*given)
    coefficients = np.zeros((2, delays + 1), dtype)
    coefficients[0, : len(b)], coefficients[1, : len(a)] = b, a
    coefficients = with_float_errors("ignore", np.divide, coefficients, coefficients[1, 0])
    require_no_nans(coefficients)
    result, state = empty(x.shape, dtype), None if initial is ... else initial.astype(dtype, order="C")
    weights, fill = coefficients.astype(float), np.zeros(1, dtype)
    native.recur("signal.lfilter", x, result, axis, codes.DIRECT_FORM, delays, weights, fill, state=state)
    return result if state is None else (result, state)
