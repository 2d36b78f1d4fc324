"""Attempts at the compiled metrics behind `cdist` and `pdist`, which are given the callee first."""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import array, attempt, dense, require, require_apart, require_finite
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.distances import native
from pyblasdnn._dropins.distances.rows import METRICS


def _measure(callee: Any, x: ndarray, y: ndarray, shape: tuple[int, ...], w: Any, out: Any) -> ndarray:
    op, metric = callee.__name__.split("_")
    require(w is None)
    require(x.shape[1] == y.shape[1] and min(shape), Declined.SHAPES)
    require(x.shape[1] <= native.MOST_FEATURES, Declined.LIMITS)
    # SciPy converts to a common dtype first, which for two kinds of integer may round differently.
    require(x.dtype == y.dtype or "l" not in (x.dtype.char + y.dtype.char).lower(), Declined.MIXED_DTYPES)
    require_finite(x, y)
    if out is None:
        out = empty(shape, np.dtype(float))
    require(dense(out, "d", is_written=True).shape == shape, Declined.OUT)
    require_apart(out, x, y)
    native.measure(op, x, y, out, METRICS.index(metric))
    return out


@attempt
def cdist(callee: Any, /, x: Any, y: Any, w: Any = None, out: Any = None) -> ndarray:
    require(array(x).ndim == array(y).ndim == 2, Declined.SHAPES)
    return _measure(callee, x, y, (len(x), len(y)), w, out)


@attempt
def pdist(callee: Any, /, x: Any, w: Any = None, out: Any = None) -> ndarray:
    require(array(x).ndim == 2, Declined.SHAPES)
    return _measure(callee, x, x, (len(x) * (len(x) - 1) // 2,), w, out)
