"""SciPy's own distances on the team, each from some of the points. sharing.py says when."""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, dense, require, require_apart, require_no_nans
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.tuned import min_dropin_shared_work
from pyblasdnn._dropins.python_tasks import on_team
from pyblasdnn._dropins.sharing import original, share_out, shared, threads_to_share

PAIR_WORK = 4  # beside that of its features
ROWS_IN_SHARED_WORK = 16  # a shorter row of `pdist` does not repay a call from Python


def _result(out: Any, shape: tuple[int, ...], *points: ndarray) -> ndarray:
    """Return the array that the distances go to."""
    if out is None:
        return empty(shape, np.dtype(float))
    require(dense(out, "d", is_written=True).shape == shape, Declined.OUT)
    require_apart(out, *points)
    return out


def _doubles(x: Any) -> ndarray:
    """Return points as SciPy converts them, which would otherwise be done for each piece."""
    require(array(x, "fd").ndim == 2, Declined.SHAPES)
    return x.astype(float, copy=False)


def cdist(callee: Any, /, x: Any, y: Any, w: Any = None, out: Any = None) -> Any:
    """As `attempts.cdist`."""
    require(w is None, Declined.OPTION)
    require(array(x).ndim == array(y).ndim == 2 and x.shape[1] == y.shape[1], Declined.SHAPES)
    work = len(x) * len(y) * (x.shape[1] + PAIR_WORK)
    threads_to_share(work)  # before anything is converted
    result = _result(out, (len(x), len(y)), x, y)
    points = _doubles(x)
    others = _doubles(y)
    share_out(lambda piece: callee(points[piece], others, None, result[piece]), len(x), work)
    return shared(result, x.dtype)


def cosine_cdist(callee: Any, x: Any, y: Any, out: Any, /) -> Any:
    """As `attempts.cosine_cdist`."""
    require(dense(x, "d").ndim == dense(y, "d").ndim == 2, Declined.SHAPES)
    require(x.shape[1] == y.shape[1], Declined.SHAPES)
    _result(array(out), (len(x), len(y)), x, y)
    work = out.size * (x.shape[1] + PAIR_WORK)
    share_out(lambda piece: callee(x[piece], y, out[piece]), len(x), work)
    return shared(0.0, x.dtype)  # as SciPy's routine returns


def pdist(callee: Any, /, x: Any, w: Any = None, out: Any = None) -> Any:
    """As `attempts.pdist`.

    A long row is the `cdist` of one point and the later ones, which SciPy computes by the same
    call. The short rows are the `pdist` of the last points.
    """
    require(w is None, Declined.OPTION)
    require(array(x).ndim == 2, Declined.SHAPES)
    count = len(x)
    pairs = count * (count - 1) // 2
    pair_work = x.shape[1] + PAIR_WORK
    last_points = max(2, min_dropin_shared_work.value // (ROWS_IN_SHARED_WORK * pair_work))
    require(count > 2 * last_points, Declined.TOO_SMALL)
    threads = threads_to_share(pairs * pair_work)
    require_no_nans(x)  # `cdist` subtracts the other way round, and may pass on another NaN
    result = _result(out, (pairs,), x)
    points = _doubles(x)
    one_row = original(f"scipy.spatial._distance_pybind:c{callee.__name__.removeprefix('p')}")

    def start_of(row: int) -> int:
        return pairs - (count - row) * (count - row - 1) // 2

    def task(index: int) -> None:
        if index == 0:  # first, since it is the longest
            callee(points[-last_points:], None, result[start_of(count - last_points) :])
        else:
            row = result[np.newaxis, start_of(index - 1) : start_of(index)]
            one_row(points[index - 1 : index], points[index:], None, row)

    on_team(task, 1 + count - last_points, threads)
    return shared(result, x.dtype)
