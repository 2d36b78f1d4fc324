"""Attempts at the two costly steps from COO to CSR or CSC: grouping by rows, and sorting each."""

import sys
from itertools import pairwise
from typing import Any

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    dense,
    integer,
    require,
    require_apart,
    require_gain,
    require_idle_threads,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.python_tasks import on_team, threads_that_fit, threads_worth
from pyblasdnn._dropins.sparse import conversions, tuned
from pyblasdnn._dropins.type_codes import INDICES, INTEGERS_32, INTEGERS_64

VALUES = INTEGERS_32 + INTEGERS_64 + "fdFD"
TASKS_A_THREAD = 2


def _threads_for(terms: int) -> int:
    """Return how many threads so many terms repay, which is at least two."""
    threads = threads_worth(terms, tuned.min_dropin_converted_terms.value)
    require_gain(threads > 1, Declined.ONE_THREAD)
    return threads


def coo_tocsr(
    row_count: Any,
    column_count: Any,
    terms: Any,
    rows: Any,
    columns: Any,
    values: Any,
    starts: Any,
    new_columns: Any,
    new_values: Any,
    /,
) -> Any:
    """Group the terms of a COO matrix by their rows, into the last three arrays."""
    threads = _threads_for(values.size)
    index_code = dense(starts, INDICES, is_written=True).dtype.char
    most = np.iinfo(starts.dtype).max - 1
    integer(column_count, 0, most)
    require(starts.shape == (integer(row_count, 1, most) + 1,), Declined.SHAPES)
    sources = dense(rows, index_code), dense(columns, index_code), dense(values, VALUES)
    targets = dense(new_columns, index_code, True), dense(new_values, values.dtype.char, True)
    shape = (integer(terms, 1, most),)
    require(all(x.shape == shape for x in (*sources, *targets)), Declined.SHAPES)
    require_apart(starts, *sources, *targets)
    require_apart(new_columns, *sources, new_values)
    require_apart(new_values, *sources)

    # Each thread has a count for every row.
    threads = min(threads, terms // row_count)
    threads = threads_that_fit(threads, starts.nbytes, 2 * sum(x.nbytes for x in sources))
    require(threads > 0, Declined.NO_FASTER)
    require_gain(threads > 1, Declined.NO_FASTER)
    require(conversions.compress(*sources, starts, *targets, threads), Declined.ARGUMENTS)
    return taken(None, "compress", "each thread has a place in every row", values.dtype)


def csr_sort_indices(row_count: Any, starts: Any, columns: Any, values: Any, /) -> Any:
    """Sort each row by its columns, with SciPy's own routine, which decides the order of ties."""
    threads = _threads_for(values.size)
    dense(columns, dense(starts, INDICES).dtype.char, is_written=True)
    dense(values, "?bBhH" + VALUES, is_written=True)
    require(starts.shape == (integer(row_count, 1) + 1,), Declined.SHAPES)
    require(columns.ndim == 1 and columns.shape == values.shape, Declined.SHAPES)
    require(starts[0] == 0 and starts[-1] <= len(columns), Declined.ARGUMENTS)
    require((starts[:-1] <= starts[1:]).all(), Declined.ARGUMENTS)
    require_idle_threads()

    shares = np.linspace(0, starts[-1], TASKS_A_THREAD * threads, endpoint=False)
    firsts = starts.searchsorted(shares.astype(starts.dtype)).tolist()
    ranges = list(pairwise([*firsts, row_count]))
    sort_rows = sys.modules["scipy.sparse._sparsetools"].csr_sort_indices

    def task(index: int) -> None:
        first, stop = ranges[index]
        sort_rows(stop - first, starts[first : stop + 1], columns, values)

    on_team(task, len(ranges), threads)
    return taken(None, "scipy_on_team", "SciPy's own routine, shared out", values.dtype)
