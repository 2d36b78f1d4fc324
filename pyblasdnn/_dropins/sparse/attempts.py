"""Attempts at the compiled products behind scipy.sparse. They add to a target that their callers fill with zeros."""

from typing import Any

from pyblasdnn._dropins.checks import are_nans_alike, attempt, dense, integer, require, require_apart, require_gain
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.sparse import native
from pyblasdnn._runtime.team import get_num_threads

LEAST_SHARE_WRITTEN = 0.85  # of the result's pages, all of which we touch


def _multiply(
    op: str, rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any
) -> None:
    is_by_columns, code = "csc" in op, dense(y, "fdFD", is_written=True).dtype.char
    rows, depth, cols = (integer(each, 1, 2**62) for each in (rows, depth, cols))
    require(dense(starts, "il").shape == ((depth if is_by_columns else rows) + 1,), Declined.SHAPES)
    require(dense(values, "?bBhHiIlLfdFD").dtype == dense(x, "?bBhHiIlLfdFD").dtype == y.dtype, Declined.MIXED_DTYPES)
    require(dense(indices, starts.dtype.char).ndim == values.ndim == 1 and starts[-1] <= min(len(indices), len(values)))
    require(x.shape == (depth * cols,) and y.shape == (rows * cols,), Declined.SHAPES)
    require_apart(y, x, values, starts, indices)
    require_gain(cols > 1 or get_num_threads() > 1, Declined.ONE_THREAD)
    if op != "sparse.csr_matvec":  # which in SciPy too writes every row
        written = native.share_of_pages_written(is_by_columns, rows, cols * y.itemsize, starts, indices)
        require_gain(written >= LEAST_SHARE_WRITTEN, Declined.EMPTY_ROWS)
    terms = values[: starts[-1]]

    def are_nans_right() -> bool:
        return code in "fd" and are_nans_alike(terms, x)

    if not native.multiply(op, is_by_columns, cols, starts, indices, terms, x, y, are_nans_right):
        y.fill(0)
        require(False, Declined.SPECIAL_VALUES)


@attempt
def csr_matvec(rows: Any, depth: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /) -> None:
    _multiply("sparse.csr_matvec", rows, depth, 1, starts, indices, values, x, y)


@attempt
def csr_matvecs(rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /) -> None:
    _multiply("sparse.csr_matvecs", rows, depth, cols, starts, indices, values, x, y)


@attempt
def csc_matvecs(rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /) -> None:
    _multiply("sparse.csc_matvecs", rows, depth, cols, starts, indices, values, x, y)
