"""SciPy's own filters on the team, each on some of the lines. sharing.py says when."""

from collections.abc import Callable
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, dense, integer, require, require_apart
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters.enums import Edge
from pyblasdnn._dropins.sharing import is_too_small, original, share_out, shared, size_of

NDIMAGE = "scipy.ndimage._nd_image"
MANY_LINES = 16
ITEM_WORK = 4  # reading and writing an item costs about so many multiply-adds
WINDOWS_IN_A_BAND = 4  # so that the rows which two pieces both compute are few


def _share_lines(
    compute: Callable[[tuple[slice, ...]], object],
    x: ndarray,
    axis: int,
    work: float,
    copied_bytes: int = 0,
) -> None:
    """Call `compute` with indices that part the lines along an axis of x among them."""
    others = [each for each in range(x.ndim) if each != axis and x.shape[each] > 1]
    require(others, Declined.NO_FASTER)
    # The outermost axis, unless it is too short to part evenly.
    parted = max(others, key=lambda each: (min(x.shape[each], MANY_LINES), abs(x.strides[each])))
    whole_axes = (slice(None),) * parted
    share_out(lambda piece: compute((*whole_axes, piece)), x.shape[parted], work, copied_bytes)


def _filter_lines(
    name: str, input: Any, kernel: Any, axis: Any, output: Any, options: tuple, taps: int
) -> Any:
    """Share out one of ndimage's filters along an axis, which may write over its input."""
    work = size_of(input) * (taps + ITEM_WORK)
    if is_too_small(work):
        return Declined.TOO_SMALL
    if isinstance(kernel, ndarray):
        require_apart(array(output), kernel)
    require(array(input).shape == array(output, is_written=True).shape, Declined.SHAPES)
    if input is not output:
        require_apart(output, input)
    axis = integer(axis, 0, input.ndim - 1)
    run = original(f"{NDIMAGE}:{name}")

    def compute(lines: tuple[slice, ...]) -> None:
        run(input[lines], kernel, axis, output[lines], *options)

    _share_lines(compute, input, axis, work)
    return shared(None, input.dtype)


def correlate1d(
    input: Any, weights: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /
) -> Any:
    """As `linear.correlate1d`."""
    require(type(weights) is ndarray, Declined.NOT_NDARRAY)
    options = mode, cval, origin
    return _filter_lines("correlate1d", input, weights, axis, output, options, weights.size // 2)


def uniform_filter1d(
    input: Any, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, /
) -> Any:
    """As `linear.uniform_filter1d`."""
    return _filter_lines("uniform_filter1d", input, size, axis, output, (mode, cval, origin), 2)


def spline_filter1d(input: Any, order: Any, axis: Any, output: Any, mode: Any, /) -> Any:
    """As `linear.spline_filter1d`."""
    return _filter_lines("spline_filter1d", input, order, axis, output, (mode,), 6)


def correlate(input: Any, weights: Any, output: Any, mode: Any, cval: Any, origins: Any, /) -> Any:
    """As `linear.correlate`. A piece is some bands of rows, and reads a window's height further."""
    work = size_of(input) * size_of(weights)
    if is_too_small(work):
        return Declined.TOO_SMALL
    require(array(input).shape == array(output, is_written=True).shape, Declined.SHAPES)
    require(array(weights).ndim == input.ndim, Declined.SHAPES)
    require_apart(output, input, weights)
    # A piece at one end does not hold the other.
    require(integer(mode) not in (Edge.WRAP, Edge.GRID_WRAP), Declined.OPTION)
    # Further out, ndimage reflects some indices to a place outside the array.
    require(all(map(int.__le__, weights.shape, input.shape)), Declined.LIMITS)
    reach = len(weights)
    bands = len(input) // (WINDOWS_IN_A_BAND * reach)
    require(bands > 1, Declined.NO_FASTER)
    run = original(f"{NDIMAGE}:correlate")

    def compute(piece: slice) -> None:
        first = len(input) * piece.start // bands
        stop = len(input) * piece.stop // bands
        first_read = max(0, first - reach)
        rows = input[first_read : stop + reach]
        result = np.empty(rows.shape, output.dtype)
        run(rows, weights, result, mode, cval, origins)
        output[first:stop] = result[first - first_read : stop - first_read]

    share_out(compute, bands, work, output.nbytes)
    return shared(None, input.dtype)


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
    """As `warps.geometric_transform`, at listed coordinates.

    An affine map would round differently from another origin.
    """
    require(function is None and matrix is None and shift is None, Declined.OPTION)
    array(output, is_written=True)
    require(array(coordinates).shape == (array(input).ndim, *output.shape), Declined.SHAPES)
    require_apart(output, input, coordinates)
    taps = (integer(order, 0, 5) + 1) ** input.ndim
    run = original(f"{NDIMAGE}:geometric_transform")
    options = order, mode, cval, padding, None, None

    def compute(piece: slice) -> None:
        run(input, None, coordinates[:, piece], None, None, output[piece], *options)

    share_out(compute, len(output), output.size * ITEM_WORK * (taps + ITEM_WORK))
    return shared(None, input.dtype)


def upfirdn(
    data: Any, weights: Any, out: Any, up: Any, down: Any, axis: Any, mode: Any, cval: Any, /
) -> Any:
    """As `signals.upfirdn`."""
    work = size_of(out) * (size_of(weights) // integer(up, 1) + ITEM_WORK)
    if is_too_small(work):
        return Declined.TOO_SMALL
    code = array(data, "fdFD").dtype.char
    require(array(out, code, is_written=True).ndim == data.ndim, Declined.SHAPES)
    axis = integer(axis, 0, data.ndim - 1)
    others = [each for each in range(data.ndim) if each != axis]
    require(all(data.shape[each] == out.shape[each] for each in others), Declined.SHAPES)
    require_apart(out, data, dense(weights, code))
    run = original("scipy.signal._upfirdn_apply:_apply")

    def compute(lines: tuple[slice, ...]) -> None:
        run(data[lines], weights, out[lines], up, down, axis, mode, cval)

    _share_lines(compute, data, axis, work)
    return shared(out, data.dtype)


def sosfilt(sos: Any, x: Any, state: Any, /) -> Any:
    """As `signals.sosfilt`."""
    work = size_of(x) * size_of(sos)
    if is_too_small(work):
        return Declined.TOO_SMALL
    code = dense(x, "fdFD", is_written=True).dtype.char
    require(x.ndim == dense(sos, code).ndim == 2, Declined.SHAPES)
    require(dense(state, code, is_written=True).shape == (len(x), len(sos), 2), Declined.SHAPES)
    require_apart(x, sos, state)
    require_apart(state, sos)
    run = original("scipy.signal._sosfilt:_sosfilt")
    share_out(lambda piece: run(sos, x[piece], state[piece]), len(x), work)
    return shared(None, x.dtype)


def lfilter(b: Any, a: Any, x: Any, axis: Any, initial: Any = ..., /) -> Any:
    """As `signals.lfilter`."""
    delays = max(size_of(a), size_of(b)) - 1
    work = size_of(x) * (2 * delays + ITEM_WORK)
    if is_too_small(work):
        return Declined.TOO_SMALL
    states = [] if initial is ... else [array(initial)]
    dtype = np.result_type(*(array(each).dtype for each in (b, a, x, *states)))
    require(dtype.char in "fd", Declined.DTYPE)
    axis = integer(axis, -x.ndim, x.ndim - 1) % x.ndim
    require(b.ndim == a.ndim == 1 and x.shape[axis] > 1, Declined.SHAPES)
    require(a[0] != 0, Declined.ARGUMENTS)
    state_shape = (*x.shape[:axis], delays, *x.shape[axis + 1 :])
    require(all(each.shape == state_shape for each in states), Declined.SHAPES)
    run = original("scipy.signal._sigtools:_linear_filter")
    y = empty(x.shape, dtype)
    final = empty(state_shape, dtype)

    def compute(lines: tuple[slice, ...]) -> None:
        if states:
            y[lines], final[lines] = run(b, a, x[lines], axis, initial[lines])
        else:
            y[lines] = run(b, a, x[lines], axis)

    _share_lines(compute, x, axis, work, y.nbytes)
    return shared((y, final) if states else y, x.dtype)
