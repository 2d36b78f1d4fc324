"""Attempts at medians and quantiles. NumPy's own code does their arithmetic."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import MODEST, array, attempt, integer, require, require_gain
from pyblasdnn._dropins.common import clock_if_traced, copy_into, empty, floats_in, record_taken
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.sorting import groups
from pyblasdnn._dropins.sorting.attempts import EXCHANGED, reading_ranks
from pyblasdnn._dropins.sorting.tuned import tuned
from pyblasdnn._importing import import_module
from pyblasdnn._runtime.tracing import current_thread, diverted

_NAN_FORMS = import_module("numpy.lib._nanfunctions_impl")
_PLAIN_FORMS = import_module("numpy.lib._function_base_impl")
LEAST_LINES = 8


def _reading_ranks(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    reading_ranks.add(current_thread())
    try:
        return function(*arguments, **keywords)
    finally:
        reading_ranks.discard(current_thread())


def _on_a_copy(function: Any, a: Any, out: Any, overwrite_input: Any, *arguments: object, **keywords: object) -> Any:
    """It then partitions a copy that nobody else sees."""
    array(a, EXCHANGED + "L")
    require(out is None and overwrite_input is False)
    try:
        return _reading_ranks(function._implementation, a, *arguments, **keywords)
    except (TypeError, ValueError, IndexError):
        return Declined.ARGUMENTS


@attempt
def median(a: Any, axis: Any = None, out: Any = None, overwrite_input: Any = False, keepdims: Any = False) -> Any:
    return _on_a_copy(np.median, a, out, overwrite_input, axis, keepdims=keepdims)


def _quantile(function: Any) -> Callable[..., Any]:
    def quantile(
        a: Any, q: Any, axis: Any = None, out: Any = None, overwrite_input: Any = False, method: Any = "linear",
        keepdims: Any = False,
    ) -> Any:  # fmt: skip
        require(type(q) in (int, float, list, tuple, np.ndarray) or isinstance(q, np.generic), Declined.NOT_NDARRAY)
        return _on_a_copy(function, a, out, overwrite_input, q, axis, method=method, keepdims=keepdims)

    return attempt(quantile)


quantile, percentile = _quantile(np.quantile), _quantile(np.percentile)


def _of_sorted_lines(of_a_line: Any, options: tuple[Any, ...]) -> Callable[[NDArray], NDArray]:
    """What takes many lines without NaNs at once, and gives a row for each."""
    if of_a_line is _NAN_FORMS._nanmedian1d:
        require(options == (False,))
        return lambda lines: np.median(lines, 1, overwrite_input=True)
    require(of_a_line is _NAN_FORMS._nanquantile_1d, Declined.NO_COPY)
    q, overwrite_input, method, weights, *is_weak = options
    require(overwrite_input is False and weights is None and q.ndim < 2 and q.size and q.dtype.kind in "iuf")
    return lambda lines: _PLAIN_FORMS._quantile_unchecked(lines, q, 1, None, True, method, False, None, *is_weak).T


def _fill(results: NDArray, group: NDArray, of_lines: Callable[[NDArray], NDArray]) -> None:
    lines = empty(group.shape, group.dtype)
    copy_into(lines, group)
    lines = lines.reshape(len(results), -1)
    lines.sort()
    counts = lines.shape[1] - np.count_nonzero(np.isnan(lines), axis=1)
    for count in set(counts.tolist()):
        chosen = np.flatnonzero(counts == count)
        results[chosen] = _reading_ranks(of_lines, lines[chosen, :count])


@attempt
def apply_along_axis(of_a_line: Any, axis: Any, a: Any, /, *options: Any) -> Any:
    """The nan- forms call Python for each line. We take together the lines that have as many numbers."""
    started, of_lines = clock_if_traced(), _of_sorted_lines(of_a_line, options)
    axis = integer(axis, 0, array(a, EXCHANGED).ndim - 1)
    require_gain(a.size // a.shape[axis] >= LEAST_LINES)
    largest, nans, has_negative_zero = floats_in(a)
    require(largest < MODEST and nans <= {"+"} and not has_negative_zero, Declined.SPECIAL_VALUES)
    lines = np.moveaxis(a, axis, -1)
    pieces = groups.cut(lines.shape[:-1], tuned.piece_bytes // (a.shape[axis] * a.itemsize))
    with diverted(id), np.errstate(all="raise"):
        # NumPy warns of each line that is all NaN, in its caller's name.
        require(not nans or not any(np.isnan(lines[index]).all(-1).any() for index in pieces), Declined.SPECIAL_VALUES)
        try:
            first = np.asarray(of_a_line(lines[(0,) * (a.ndim - 1)], *options))
            result = np.zeros(lines.shape[:-1] + first.shape, first.dtype)
            for index in pieces:
                _fill(result[index].reshape(-1, *first.shape), lines[index], of_lines)
        except (ValueError, FloatingPointError) as error:
            return Declined.ARGUMENTS if isinstance(error, ValueError) else Declined.SPECIAL_VALUES
    record_taken(of_a_line.__name__.strip("_1d"), "selection", "lines with as many NaNs go together", a.dtype, started)
    outer = a.ndim - 1
    return result.transpose(*range(axis), *range(outer, result.ndim), *range(axis, outer))
