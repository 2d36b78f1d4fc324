"""Attempts at the compiled transforms behind scipy.fft. Each calls the original on slices.

With an axis that is not transformed, each slice has the whole transform. Otherwise the axes are
taken one by one, in the original's order. ducc, from SciPy 1.18, rounds the lines that are left
over after whole vectors differently. So only the last slice has any.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import gcd, prod
from sys import modules
from typing import Any, NamedTuple

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    integer,
    require,
    require_apart,
    require_gain,
    require_idle_threads,
)
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.fft import tuned
from pyblasdnn._dropins.fft.sharing import working_bytes
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.python_tasks import on_team, threads_that_fit
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.team import get_num_threads

MOST_LANES = 8
LEAST_WIDTH = 4


class Pass(NamedTuple):
    """A transform along some axes, which can be cut along any other."""

    transform: Callable[[ndarray, ndarray], object]  # from the first into the second
    axes: Sequence[int]
    source: ndarray
    target: ndarray
    scale: float = 1


def _unit_along(step: Pass, axis: int) -> int:
    """Return the width of the thinnest slice along an axis whose lines fill whole vectors."""
    line_counts = []
    for operand in (step.source, step.target):
        for along in step.axes:
            line_counts.append(operand.size // operand.shape[axis] // operand.shape[along])
    unit = MOST_LANES // gcd(MOST_LANES, *line_counts)
    return max(unit, LEAST_WIDTH) if unit > 1 else 1


def _cuts(step: Pass, threads: int) -> tuple[int, list[int]]:
    """Return the outermost axis that can be shared out evenly, and the ends of its slices.

    There are no ends if no axis serves.
    """
    for axis, length in enumerate(step.target.shape):
        if axis in step.axes:
            continue
        unit = _unit_along(step, axis)
        units = length // unit
        tasks_per_thread = tuned.fft_tasks_per_thread.value if units >= 8 * threads else 1
        count = min(units, threads * tasks_per_thread)
        if count > 1 and (units >= 2 * threads or units % count == 0):
            return axis, [units * index // count * unit for index in range(count)] + [length]
    return 0, []


def _run(step: Pass, threads: int) -> None:
    """Run a pass on the team, or whole if it cannot be cut."""
    axis, ends = _cuts(step, threads)
    indices = [(*[slice(None)] * axis, slice(*pair)) for pair in pairwise(ends)] or [()]
    slices = [(step.source[index], step.target[index]) for index in indices]

    def task(index: int) -> None:
        source, target = slices[index]
        step.transform(source, target)
        if step.scale != 1:
            parts = target.view(target.real.dtype)
            with_float_errors("ignore", np.multiply, parts, step.scale, parts)

    on_team(task, len(slices), threads)


def _threads_for(whole: Pass) -> int:
    """Return how many threads a transform repays and has room for. Decline if that is one."""
    require_gain(get_num_threads() > 1, Declined.ONE_THREAD)
    repaid = 2 * whole.source.size // max(1, tuned.min_dropin_scipy_fft_items.value)
    threads = max(2, min(get_num_threads(), repaid))
    require_idle_threads()
    lengths = [max(whole.source.shape[axis], whole.target.shape[axis]) for axis in whole.axes]
    thread_bytes = max(map(working_bytes, lengths))
    threads = threads_that_fit(threads, thread_bytes, whole.source.nbytes + whole.target.nbytes)
    require(threads > 1, Declined.PEAK)
    return threads


def _share(whole: Pass, passes: Callable[[], list[Pass]]) -> Any:
    """Run a transform on the team: in slices if it can be cut, or else as its passes."""
    threads = _threads_for(whole)
    steps = [whole]
    _, ends = _cuts(whole, threads)
    if not ends:
        require(len(whole.axes) > 1, Declined.NO_FASTER)
        require(whole.source.flags.c_contiguous, Declined.LAYOUT)
        require(whole.target.flags.c_contiguous, Declined.LAYOUT)
        require(min(whole.source.shape + whole.target.shape) > 1, Declined.NO_FASTER)
        steps = passes()
    for step in steps:
        _run(step, threads)
    reason = "SciPy's own routine, shared out"
    return taken(whole.target, "scipy_on_team", reason, whole.source.dtype)


def _checked_axes(a: Any, codes: str, axes: Any, norm: Any, workers: Any) -> list[int]:
    """Check the arguments that every transform has. Returns its axes, counted from 0."""
    require(array(a, codes).ndim > 1, Declined.NO_FASTER)
    require(type(axes) in (list, tuple, range) and len(axes), Declined.ARGUMENTS)
    require(integer(workers) == 1, Declined.OPTION)
    integer(norm, 0, 2)
    listed = [integer(axis, -a.ndim, a.ndim - 1) % a.ndim for axis in axes]
    require(len(set(listed)) == len(listed), Declined.ARGUMENTS)
    return listed


def _result(a: ndarray, out: Any, shape: Sequence[int], dtype: Any) -> ndarray:
    """Return `out` if it suits, or a new array."""
    if out is None:
        return empty(shape, np.dtype(dtype))
    require(array(out, np.dtype(dtype).char, is_written=True).shape == tuple(shape), Declined.OUT)
    if out is not a:
        require_apart(out, a)
    return out


def _scale(norm: int, real: ndarray, axes: Sequence[int]) -> Any:
    """Return the factor of a norm. The first pass applies it, or the last if its result is real."""
    count = np.longdouble(prod(real.shape[axis] for axis in axes))
    factors = [1, 1 / np.sqrt(count), 1 / count]
    return real.real.dtype.type(factors[norm])


def _complex_passes(
    axes: Sequence[int], forward: bool, source: ndarray, target: ndarray
) -> list[Pass]:
    """Return a pass for each axis of a complex transform, in the original's order."""
    order = list(axes)
    if scipy_is_from(1, 18) and source is not target and source.ndim - 1 in order:
        # ducc starts with the contiguous axis.
        place = order.index(source.ndim - 1)
        order[0], order[place] = order[place], order[0]

    def along(axis: int, start: ndarray) -> Pass:
        return Pass(lambda x, y: _module().c2c(x, [axis], forward, 0, y), [axis], start, target)

    return [along(order[0], source), *(along(axis, target) for axis in order[1:])]


def _module() -> Any:
    """Return the compiled module that holds SciPy's transforms."""
    if scipy_is_from(1, 18):
        return modules["scipy.fft._duccfft.pyduccfft"]
    return modules["scipy.fft._pocketfft.pypocketfft"]


def c2c(a: Any, axes: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> Any:
    """Transform real or complex items into complex ones."""
    axes = _checked_axes(a, "fdFD", axes, norm, workers)
    require(type(forward) is bool, Declined.ARGUMENTS)
    result = _result(a, out, a.shape, a.dtype.char.upper())

    def passes() -> list[Pass]:
        require(a.dtype.kind == "c", Declined.NO_FASTER)
        first, *rest = _complex_passes(axes, forward, a, result)
        return [first._replace(scale=_scale(norm, a, axes)), *rest]

    whole = Pass(lambda x, y: _module().c2c(x, axes, forward, norm, y), axes, a, result)
    return _share(whole, passes)


def r2c(a: Any, axes: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> Any:
    """Transform real items into half a spectrum, along the last of the axes."""
    axes = _checked_axes(a, "fd", axes, norm, workers)
    require(type(forward) is bool and out is None, Declined.ARGUMENTS)
    *others, last = axes
    shape = list(a.shape)
    shape[last] = shape[last] // 2 + 1
    result = _result(a, None, shape, a.dtype.char.upper())

    def passes() -> list[Pass]:
        first = Pass(lambda x, y: _module().r2c(x, [last], forward, 0, y), [last], a, result)
        rest = _complex_passes(others, forward, result, result)
        return [first._replace(scale=_scale(norm, a, axes)), *rest]

    whole = Pass(lambda x, y: _module().r2c(x, axes, forward, norm, y), axes, a, result)
    return _share(whole, passes)


def c2r(a: Any, axes: Any, length: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> Any:
    """Transform half a spectrum into real items, `length` of them along the last of the axes."""
    axes = _checked_axes(a, "FD", axes, norm, workers)
    require(type(forward) is bool and out is None, Declined.ARGUMENTS)
    *others, last = axes
    require(integer(length, 1) // 2 + 1 == a.shape[last], Declined.SHAPES)
    shape = list(a.shape)
    shape[last] = length
    result = _result(a, None, shape, a.dtype.char.lower())

    def to_real(x: ndarray, y: ndarray) -> None:
        _module().c2r(x, [last], length, forward, 0, y)

    def passes() -> list[Pass]:
        between = empty(a.shape, a.dtype)
        final = Pass(to_real, [last], between, result, _scale(norm, result, axes))
        return [*_complex_passes(others, forward, a, between), final]

    whole = Pass(lambda x, y: _module().c2r(x, axes, length, forward, norm, y), axes, a, result)
    return _share(whole, passes)


def _trigonometric(
    original: Any, a: Any, kind: Any, axes: Any, norm: Any, out: Any, workers: Any, orthogonal: Any
) -> Any:
    """Share out SciPy's cosine or sine transform."""
    axes = _checked_axes(a, "fd", axes, norm, workers)
    integer(kind, 1, 4)
    require(min(a.shape[axis] for axis in axes) > 1, Declined.SHAPES)
    require(isinstance(orthogonal, bool | None), Declined.ARGUMENTS)
    result = _result(a, out, a.shape, a.dtype)

    def along(some_axes: list[int], source: ndarray) -> Pass:
        def transform(x: ndarray, y: ndarray) -> None:
            original(x, kind, some_axes, norm, y, ortho=orthogonal)

        return Pass(transform, some_axes, source, result)

    def passes() -> list[Pass]:
        require(norm == 0, Declined.NO_FASTER)  # its scale falls between other factors
        return [along(axes[:1], a), *(along([axis], result) for axis in axes[1:])]

    return _share(along(axes, a), passes)


def dct(a: Any, kind: Any, axes: Any, norm: Any, out: Any, workers: Any, orthogonal: Any, /) -> Any:
    """Take a cosine transform."""
    return _trigonometric(_module().dct, a, kind, axes, norm, out, workers, orthogonal)


def dst(a: Any, kind: Any, axes: Any, norm: Any, out: Any, workers: Any, orthogonal: Any, /) -> Any:
    """Take a sine transform."""
    return _trigonometric(_module().dst, a, kind, axes, norm, out, workers, orthogonal)
