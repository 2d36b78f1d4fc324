"""Attempts at the compiled transforms behind scipy.fft. Each calls the original on slices.

With an axis that is not transformed, each slice has the whole transform. Otherwise the axes are taken one by one, in
the original's order. ducc, from SciPy 1.18, rounds the lines that are left over after whole vectors differently. So
only the last slice has any.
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
    attempt,
    integer,
    require,
    require_apart,
    require_gain,
    require_idle_threads,
)
from pyblasdnn._dropins.common import clock_if_traced, empty, on_team, record_taken, threads_that_fit
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.fft.rows import SCIPY_MODULES
from pyblasdnn._dropins.fft.sharing import working_bytes
from pyblasdnn._dropins.fft.tuned import tuned
from pyblasdnn._dropins.hooks.versions import scipy_is_from
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.team import get_num_threads

MOST_LANES = 8
LEAST_WIDTH = 4


class Pass(NamedTuple):
    transform: Callable[[ndarray, ndarray], object]  # from the first into the second
    axes: Sequence[int]
    source: ndarray
    target: ndarray
    scale: float = 1


def _cuts(step: Pass, threads: int) -> tuple[int, list[int]]:
    """The outermost axis that serves, and the ends of its slices. There are no ends if none does."""
    shape = step.target.shape
    for axis in (each for each in range(len(shape)) if each not in step.axes):
        lines = (
            each.size // each.shape[axis] // each.shape[along]
            for each in (step.source, step.target)
            for along in step.axes
        )
        unit = MOST_LANES // gcd(MOST_LANES, *lines)
        unit = max(unit, LEAST_WIDTH) if unit > 1 else 1
        units = shape[axis] // unit
        count = min(units, threads * (tuned.fft_tasks_per_thread if units >= 8 * threads else 1))
        if count > 1 and (units >= 2 * threads or units % count == 0):
            return axis, [units * index // count * unit for index in range(count)] + [shape[axis]]
    return 0, []


def _run(step: Pass, threads: int) -> None:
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


def _share(name: str, whole: Pass, passes: Callable[[], list[Pass]]) -> ndarray:
    started, threads = clock_if_traced(), get_num_threads()
    require_gain(threads > 1, Declined.ONE_THREAD)
    threads = max(2, min(threads, 2 * whole.source.size // max(1, tuned.min_dropin_scipy_fft_items)))
    require_idle_threads()
    thread_bytes = max(working_bytes(max(whole.source.shape[axis], whole.target.shape[axis])) for axis in whole.axes)
    threads = threads_that_fit(threads, thread_bytes, whole.source.nbytes + whole.target.nbytes)
    require(threads > 1, Declined.PEAK)
    steps = [whole]
    if not _cuts(whole, threads)[1]:
        require(len(whole.axes) > 1, Declined.NO_FASTER)
        require(whole.source.flags.c_contiguous and whole.target.flags.c_contiguous, Declined.LAYOUT)
        require(min(whole.source.shape + whole.target.shape) > 1, Declined.NO_FASTER)
        steps = passes()
    for step in steps:
        _run(step, threads)
    record_taken(f"fft.{name}", "scipy_on_team", "SciPy's own routine, shared out", whole.source.dtype, started)
    return whole.target


def _checked_axes(a: Any, codes: str, axes: Any, norm: Any, workers: Any) -> list[int]:
    require(array(a, codes).ndim > 1, Declined.NO_FASTER)
    require(type(axes) in (list, tuple, range) and len(axes) and integer(workers) == 1)
    listed = [integer(axis, -a.ndim, a.ndim - 1) % a.ndim for axis in axes]
    require(len(set(listed)) == len(listed) and integer(norm, 0, 2) == norm)
    return listed


def _result(a: ndarray, out: Any, shape: Sequence[int], dtype: Any) -> ndarray:
    if out is None:
        return empty(shape, np.dtype(dtype))
    require(array(out, np.dtype(dtype).char, is_written=True).shape == tuple(shape), Declined.OUT)
    if out is not a:
        require_apart(out, a)
    return out


def _scale(norm: int, real: ndarray, axes: Sequence[int]) -> Any:
    """The first pass of a transform multiplies its results by this, or the last if those are real."""
    count = np.longdouble(prod(real.shape[axis] for axis in axes))
    return real.real.dtype.type((1, 1 / np.sqrt(count), 1 / count)[norm])


def _complex_passes(module: Any, axes: Sequence[int], forward: bool, source: ndarray, target: ndarray) -> list[Pass]:
    order = list(axes)
    if scipy_is_from(1, 18) and source is not target and source.ndim - 1 in order:
        place = order.index(source.ndim - 1)
        order[0], order[place] = order[place], order[0]
    return [
        Pass(lambda x, y, axis=axis: module.c2c(x, [axis], forward, 0, y), [axis], target if index else source, target)  # type: ignore[misc]
        for index, axis in enumerate(order)
    ]


def _module() -> Any:
    return modules[SCIPY_MODULES[scipy_is_from(1, 18)]]


@attempt
def c2c(a: Any, axes: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> ndarray:
    axes, module = _checked_axes(a, "fdFD", axes, norm, workers), _module()
    require(type(forward) is bool)
    result = _result(a, out, a.shape, a.dtype.char.upper())

    def passes() -> list[Pass]:
        require(a.dtype.kind == "c", Declined.NO_FASTER)
        first, *rest = _complex_passes(module, axes, forward, a, result)
        return [first._replace(scale=_scale(norm, a, axes)), *rest]

    return _share("c2c", Pass(lambda x, y: module.c2c(x, axes, forward, norm, y), axes, a, result), passes)


@attempt
def r2c(a: Any, axes: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> ndarray:
    axes, module = _checked_axes(a, "fd", axes, norm, workers), _module()
    require(type(forward) is bool and out is None)
    shape = [length // 2 + 1 if axis == axes[-1] else length for axis, length in enumerate(a.shape)]
    result = _result(a, None, shape, a.dtype.char.upper())

    def passes() -> list[Pass]:
        first = Pass(lambda x, y: module.r2c(x, axes[-1:], forward, 0, y), axes[-1:], a, result, _scale(norm, a, axes))
        return [first, *_complex_passes(module, axes[:-1], forward, result, result)]

    return _share("r2c", Pass(lambda x, y: module.r2c(x, axes, forward, norm, y), axes, a, result), passes)


@attempt
def c2r(a: Any, axes: Any, length: Any, forward: bool, norm: Any, out: Any, workers: Any, /) -> ndarray:
    axes, module = _checked_axes(a, "FD", axes, norm, workers), _module()
    require(type(forward) is bool and out is None and integer(length, 1) // 2 + 1 == a.shape[axes[-1]])
    shape = [length if axis == axes[-1] else each for axis, each in enumerate(a.shape)]
    result = _result(a, None, shape, a.dtype.char.lower())

    def passes() -> list[Pass]:
        between = empty(a.shape, a.dtype)
        last = Pass(lambda x, y: module.c2r(x, axes[-1:], length, forward, 0, y), axes[-1:], between, result)
        return [
            *_complex_passes(module, axes[:-1], forward, a, between),
            last._replace(scale=_scale(norm, result, axes)),
        ]

    return _share("c2r", Pass(lambda x, y: module.c2r(x, axes, length, forward, norm, y), axes, a, result), passes)


def _trigonometric(name: str) -> Callable[..., Any]:
    def transform(a: Any, kind: Any, axes: Any, norm: Any, out: Any, workers: Any, orthogonal: Any, /) -> ndarray:
        axes, original = _checked_axes(a, "fd", axes, norm, workers), getattr(_module(), name)
        require(integer(kind, 1, 4) and min(a.shape[axis] for axis in axes) > 1 and isinstance(orthogonal, bool | None))
        result = _result(a, out, a.shape, a.dtype)

        def along(axes: list[int], source: ndarray) -> Pass:
            return Pass(lambda x, y: original(x, kind, axes, norm, y, ortho=orthogonal), axes, source, result)

        def passes() -> list[Pass]:
            require(norm == 0, Declined.NO_FASTER)  # its scale falls between other factors
            return [along([axis], result if index else a) for index, axis in enumerate(axes)]

        return _share(name, along(axes, a), passes)

    return attempt(transform)


dct, dst = _trigonometric("dct"), _trigonometric("dst")
