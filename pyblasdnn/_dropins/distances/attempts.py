"""Attempts at the compiled metrics behind `cdist` and `pdist`, which are given the callee first."""

from math import inf
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import MODEST, array, dense, require, require_apart, require_finite
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.distances import native
from pyblasdnn._dropins.distances.rows import METRICS
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.type_codes import INTEGERS_64


def _measure(callee: Any, x: ndarray, y: ndarray, shape: tuple[int, ...], w: Any, out: Any) -> Any:
    """Compute the distances between the rows of x and of y, in the metric that the callee names."""
    metric = callee.__name__.split("_")[1]
    require(w is None, Declined.OPTION)
    require(x.shape[1] == y.shape[1] and min(shape), Declined.SHAPES)
    require(x.shape[1] <= native.MOST_FEATURES, Declined.LIMITS)
    # SciPy converts to a common dtype first, which for two kinds of integer may round differently.
    has_long_integers = x.dtype.char in INTEGERS_64 or y.dtype.char in INTEGERS_64
    require(x.dtype == y.dtype or not has_long_integers, Declined.MIXED_DTYPES)
    require_finite(x, y, below=MODEST if metric == "cosine" else inf)
    if out is None:
        out = empty(shape, np.dtype(float))
    require(dense(out, "d", is_written=True).shape == shape, Declined.OUT)
    require_apart(out, x, y)
    native.measure(x, y, out, METRICS.index(metric))
    result = 0.0 if metric == "cosine" else out  # as SciPy's routine for cosines returns
    return taken(result, "distances", "each lane takes a pair of points", x.dtype)


def cdist(callee: Any, /, x: Any, y: Any, w: Any = None, out: Any = None) -> Any:
    """Compute the distance from each row of x to each row of y."""
    require(array(x).ndim == array(y).ndim == 2, Declined.SHAPES)
    return _measure(callee, x, y, (len(x), len(y)), w, out)


def pdist(callee: Any, /, x: Any, w: Any = None, out: Any = None) -> Any:
    """Compute the distance between each two rows of x, in condensed form."""
    require(array(x).ndim == 2, Declined.SHAPES)
    return _measure(callee, x, x, (len(x) * (len(x) - 1) // 2,), w, out)


def cosine_cdist(callee: Any, x: Any, y: Any, out: Any, /) -> Any:
    """As `cdist`, for the cosine. SciPy centres the points first for a correlation."""
    return cdist(callee, dense(x, "d"), dense(y, "d"), out=array(out))


def cosine_pdist(callee: Any, x: Any, out: Any, /) -> Any:
    """As `pdist`, for the cosine."""
    return pdist(callee, dense(x, "d"), out=array(out))
