"""Attempts at medians and quantiles. NumPy's own code does their arithmetic."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    MODEST,
    array,
    integer,
    require,
    require_gain,
    require_idle_threads,
    require_no_nan_or_negative_zero,
)
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.floats import floats_in
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.python_tasks import copy_into
from pyblasdnn._dropins.sorting import groups
from pyblasdnn._dropins.sorting.attempts import EXCHANGED
from pyblasdnn._dropins.sorting.disposable import CopiedAsDisposable, disposable
from pyblasdnn._engine import tuned
from pyblasdnn._importing import import_module
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.tracing import untraced

_NAN_FORMS = import_module("numpy.lib._nanfunctions_impl")
_PLAIN_FORMS = import_module("numpy.lib._function_base_impl")
LEAST_LINES = 8
# Which each of our NumPy calls lets go of, and NumPy's loop over short lines keeps.
LINES_THAT_REPAY_THE_GIL = 20_000


def _on_a_copy(
    function: Any, a: Any, out: Any, overwrite_input: Any, *arguments: object, **keywords: object
) -> Any:
    """Run NumPy's function so that it partitions a disposable copy.

    Its warnings and errors are the call's own. A trace shows the partition.
    """
    array(a, EXCHANGED)
    require(out is None and overwrite_input is False, Declined.OPTION)
    require_no_nan_or_negative_zero(a)
    return function._implementation(a.view(CopiedAsDisposable), *arguments, **keywords)


def median(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: Any = False, keepdims: Any = False
) -> Any:
    """Take a median."""
    return _on_a_copy(np.median, a, out, overwrite_input, axis, keepdims=keepdims)


def _require_plain_quantiles(q: Any) -> None:
    is_plain = type(q) in (int, float, list, tuple, np.ndarray) or isinstance(q, np.generic)
    require(is_plain, Declined.NOT_NDARRAY)


def quantile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: Any = False,
    method: Any = "linear",
    keepdims: Any = False,
) -> Any:
    """Take quantiles."""
    _require_plain_quantiles(q)
    return _on_a_copy(
        np.quantile, a, out, overwrite_input, q, axis, method=method, keepdims=keepdims
    )


def percentile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: Any = False,
    method: Any = "linear",
    keepdims: Any = False,
) -> Any:
    """Take percentiles."""
    _require_plain_quantiles(q)
    return _on_a_copy(
        np.percentile, a, out, overwrite_input, q, axis, method=method, keepdims=keepdims
    )


def _of_sorted_lines(of_a_line: Any, options: tuple[Any, ...]) -> Callable[[ndarray], ndarray]:
    """Return a function that does for many lines without NaNs what `of_a_line` does for one."""
    if of_a_line is _NAN_FORMS._nanmedian1d:
        require(options == (False,), Declined.OPTION)  # overwrite_input
        return lambda lines: np.median._implementation(lines, 1, overwrite_input=True)
    require(of_a_line is _NAN_FORMS._nanquantile_1d, Declined.NO_COPY)
    q, overwrite_input, method, weights, *is_weak = options
    require(overwrite_input is False and weights is None, Declined.OPTION)
    require(q.ndim < 2 and q.size, Declined.SHAPES)
    require(q.dtype.kind in "iuf", Declined.DTYPE)
    # The axis, out, overwrite_input, the method, keepdims and the weights.
    arguments = (1, None, True, method, False, None, *is_weak)
    return lambda lines: _PLAIN_FORMS._quantile_unchecked(lines, q, *arguments).T


def _fill(results: ndarray, group: ndarray, of_lines: Callable[[ndarray], ndarray]) -> None:
    """Compute a group's results. Sorting puts each line's NaNs last, where they are cut off."""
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
    """Compute each line's result, in pieces of bounded size."""
    pieces = groups.cut(
        lines.shape[:-1], tuned.piece_bytes.value // (lines.shape[-1] * lines.itemsize)
    )
    # NumPy warns of each line that is all NaN, in its caller's name.
    require(
        not any(np.isnan(lines[index]).all(-1).any() for index in pieces), Declined.SPECIAL_VALUES
    )
    first = np.asarray(of_a_line(lines[(0,) * (lines.ndim - 1)]))
    result = np.zeros(lines.shape[:-1] + first.shape, first.dtype)
    for index in pieces:
        _fill(result[index].reshape(-1, *first.shape), lines[index], of_lines)
    return result


def apply_along_axis(of_a_line: Any, axis: Any, a: Any, /, *options: Any) -> Any:
    """Serve the nan- forms, which would call Python for each line.

    Lines that hold as many numbers are taken together.
    """
    of_lines = _of_sorted_lines(of_a_line, options)
    axis = integer(axis, 0, array(a, EXCHANGED).ndim - 1)
    line_count = a.size // a.shape[axis]
    require_gain(line_count >= LEAST_LINES, Declined.TOO_SMALL)
    if line_count < LINES_THAT_REPAY_THE_GIL:
        require_idle_threads()
    largest, nans, has_negative_zero = floats_in(a)
    require(largest < MODEST and nans <= {"+"} and not has_negative_zero, Declined.SPECIAL_VALUES)

    lines = np.moveaxis(a, axis, -1)
    compute = partial(_along_last_axis, lines, lambda line: of_a_line(line, *options), of_lines)
    try:
        result = untraced(with_float_errors, "raise", compute)
    except FloatingPointError:
        return Declined.SPECIAL_VALUES
    # The axes of a line's result take the place of the line's.
    outer = a.ndim - 1
    result = result.transpose(*range(axis), *range(outer, result.ndim), *range(axis, outer))
    op = "nanmedian" if of_a_line is _NAN_FORMS._nanmedian1d else "nanquantile"
    return taken(result, "selection", "lines with as many NaNs go together", a.dtype, op)
