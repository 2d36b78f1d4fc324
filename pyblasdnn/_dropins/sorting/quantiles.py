"""Attempts at medians and quantiles. NumPy's own code does their arithmetic."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    MODEST,
    array,
    attempt,
    integer,
    require,
    require_gain,
    require_idle_threads,
    require_one_order,
)
from pyblasdnn._dropins.common import clock_if_traced, copy_into, empty, floats_in, record_taken
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.sorting import groups
from pyblasdnn._dropins.sorting.attempts import EXCHANGED
from pyblasdnn._dropins.sorting.disposable import CopiedAsDisposable, disposable
from pyblasdnn._dropins.sorting.tuned import tuned
from pyblasdnn._importing import import_module
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.tracing import untraced

_NAN_FORMS = import_module("numpy.lib._nanfunctions_impl")
_PLAIN_FORMS = import_module("numpy.lib._function_base_impl")
LEAST_LINES = 8
LINES_THAT_REPAY_THE_GIL = 20_000  # which each of our NumPy calls lets go of, and NumPy's loop over short lines keeps


def _on_a_copy(function: Any, a: Any, out: Any, overwrite_input: Any, *arguments: object, **keywords: object) -> Any:
    """Run NumPy's function so that it partitions a disposable copy. Its warnings and errors are the call's own."""
    array(a, EXCHANGED)
    require(out is None and overwrite_input is False)
    require_one_order(a)
    return function._implementation(a.view(CopiedAsDisposable), *arguments, **keywords)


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


def _of_sorted_lines(of_a_line: Any, options: tuple[Any, ...]) -> Callable[[ndarray], ndarray]:
    """What takes many lines without NaNs at once, and gives a row for each."""
    if of_a_line is _NAN_FORMS._nanmedian1d:
        require(options == (False,))
        return lambda lines: np.median._implementation(lines, 1, overwrite_input=True)
    require(of_a_line is _NAN_FORMS._nanquantile_1d, Declined.NO_COPY)
    q, overwrite_input, method, weights, *is_weak = options
    require(overwrite_input is False and weights is None and q.ndim < 2 and q.size and q.dtype.kind in "iuf")
    return lambda lines: _PLAIN_FORMS._quantile_unchecked(lines, q, 1, None, True, method, False, None, *is_weak).T


def _fill(results: ndarray, group: ndarray, of_lines: Callable[[ndarray], ndarray]) -> None:
    lines = empty(group.shape, group.dtype)
    copy_into(lines, group)
    lines = lines.reshape(len(results), -1)
    lines.sort()
    counts = lines.shape[1] - np.count_nonzero(np.isnan(lines), axis=1)
    for count in set(counts.tolist()):
        chosen = np.flatnonzero(counts == count)
        results[chosen] = of_lines(disposable(lines[chosen, :count]))


def _along_last_axis(
    lines: ndarray, of_a_line: Callable[[ndarray], Any], of_lines: Callable[[ndarray], ndarray]
) -> ndarray:
    pieces = groups.cut(lines.shape[:-1], tuned.piece_bytes // (lines.shape[-1] * lines.itemsize))
    # NumPy warns of each line that is all NaN, in its caller's name.
    require(not any(np.isnan(lines[index]).all(-1).any() for index in pieces), Declined.SPECIAL_VALUES)
    first = np.asarray(of_a_line(lines[(0,) * (lines.ndim - 1)]))
    result = np.zeros(lines.shape[:-1] + first.shape, first.dtype)
    for index in pieces:
        _fill(result[index].reshape(-1, *first.shape), lines[index], of_lines)
    return result


@attempt
def apply_along_axis(of_a_line: Any, axis: Any, a: Any, /, *options: Any) -> Any:
    """The nan- forms call Python for each line. We take together the lines that have as many numbers."""
    started, of_lines = clock_if_traced(), _of_sorted_lines(of_a_line, options)
    axis = integer(axis, 0, array(a, EXCHANGED).ndim - 1)
    require_gain(a.size // a.shape[axis] >= LEAST_LINES)
    if a.size // a.shape[axis] < LINES_THAT_REPAY_THE_GIL:
        require_idle_threads()
    largest, nans, has_negative_zero = floats_in(a)
    require(largest < MODEST and nans <= {"+"} and not has_negative_zero, Declined.SPECIAL_VALUES)
    compute = partial(_along_last_axis, np.moveaxis(a, axis, -1), lambda line: of_a_line(line, *options), of_lines)
    try:
        result = untraced(with_float_errors, "raise", compute)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES
    record_taken(of_a_line.__name__.strip("_1d"), "selection", "lines with as many NaNs go together", a.dtype, started)
    outer = a.ndim - 1
    return result.transpose(*range(axis), *range(outer, result.ndim), *range(axis, outer))
