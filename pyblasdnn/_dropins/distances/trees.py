"""An attempt at the nearest neighbours in a k-d tree, by SciPy's own code on the team."""

import sys
from math import inf
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    MODEST,
    array,
    integer,
    number,
    require,
    require_finite,
    require_gain,
    require_idle_threads,
)
from pyblasdnn._dropins.common import empty
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.distances import tuned
from pyblasdnn._dropins.interceptor import bypassing, taken
from pyblasdnn._dropins.python_tasks import on_team, threads_worth
from pyblasdnn._dropins.type_codes import INDICES
from pyblasdnn._ops.float_errors import with_float_errors

CELL_BITS = 15
CELL_AXES = 3
SAMPLED_QUERIES = 128
TASK_RESULTS = 1 << 14


def _cells_of(queries: ndarray, sample: ndarray) -> ndarray:
    """Return each query's cell, in a coarse grid over the sample's first few coordinates."""
    axes = min(queries.shape[1], CELL_AXES)
    side = 1 << CELL_BITS // axes
    cells = np.zeros(len(queries), np.uint16)
    for axis in range(axes):
        low, high = float(sample[:, axis].min()), float(sample[:, axis].max())
        places = np.clip(queries[:, axis], low, high, dtype=float)
        places -= low
        places *= (side - 1) / max(high - low, 1 / MODEST)
        cells *= side
        cells += places.astype(np.uint16)
    return cells


def _order_by_place(queries: ndarray) -> ndarray | None:
    """Return an order in which each query lies near the last, or None if they already do.

    Such queries find the same nodes in cache, and take the same branches.
    """
    step = max(2, len(queries) // SAMPLED_QUERIES)
    sample, successors = (queries[start::step][: len(queries) // step] for start in (0, 1))
    to_next = abs(np.subtract(successors, sample, dtype=float)).sum()
    to_any = abs(np.subtract(sample[::-1], sample, dtype=float)).sum()
    if to_next <= to_any / 4:
        return None
    return _cells_of(queries, sample).argsort(kind="stable")


def query(
    tree: Any,
    /,
    x: Any,
    k: Any = 1,
    eps: Any = 0.0,
    p: Any = 2.0,
    distance_upper_bound: Any = inf,
    workers: Any = None,
) -> Any:
    """Find the k points of the tree that are nearest to each row of x."""
    tree_class = sys.modules["scipy.spatial._ckdtree"].cKDTree
    require(isinstance(tree, tree_class), Declined.ARGUMENTS)
    require(workers is None or (type(workers) is int and workers == 1), Declined.OPTION)
    count = integer(k, 1, TASK_RESULTS)
    options = count, number(eps), number(p), number(distance_upper_bound)
    require(options[2] >= 1, Declined.ARGUMENTS)
    require(array(x, "fd" + INDICES).ndim > 1 and x.shape[-1] == tree.m, Declined.SHAPES)
    queries = np.ascontiguousarray(x).reshape(-1, tree.m)  # as SciPy does
    require(len(queries) > 1, Declined.TOO_SMALL)
    require_finite(queries, below=MODEST)
    require_idle_threads()

    threads = threads_worth(queries.size, tuned.min_dropin_queries.value)
    order = None
    if min(tree.n, len(queries)) >= tuned.min_dropin_ordered_tree_points.value:
        order = bypassing(with_float_errors, "ignore", _order_by_place, queries)
    require_gain(threads > 1 or order is not None, Declined.ONE_THREAD)
    neighbours = (count,) if count > 1 else ()
    distances = empty((len(queries), *neighbours), np.dtype(float))
    indices = empty(distances.shape, np.dtype(np.intp))
    tasks = -(-len(queries) // (threads * (TASK_RESULTS // count))) * threads
    tasks = min(tasks, len(queries))

    def task(index: int) -> None:
        piece = slice(len(queries) * index // tasks, len(queries) * (index + 1) // tasks)
        rows = piece if order is None else order[piece]
        chosen = queries[piece] if order is None else queries.take(rows, 0)
        distances[rows], indices[rows] = tree_class.query(tree, chosen, *options)

    on_team(task, tasks, threads)
    shape = *x.shape[:-1], *neighbours
    result = distances.reshape(shape), indices.reshape(shape)
    return taken(result, "scipy_on_team", "SciPy's own search, shared out", x.dtype)
