"""Attempts at the compiled products behind scipy.sparse.

Each adds matrix @ x to a flat y, which its caller has filled with zeros.
"""

from typing import Any, NamedTuple

from pyblasdnn._dropins.checks import (
    are_nans_alike,
    dense,
    integer,
    require,
    require_apart,
    require_gain,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.sparse import native
from pyblasdnn._dropins.type_codes import INDICES, NUMBERS_BUT_FLOAT16
from pyblasdnn._runtime.team import get_num_threads

LEAST_SHARE_WRITTEN = 0.85  # of the result's pages, all of which we touch


class Compressed(NamedTuple):
    """A CSR or CSC matrix, as SciPy passes it."""

    is_by_columns: bool
    rows: Any
    depth: Any
    starts: Any
    indices: Any
    values: Any


def check_product(matrix: Compressed, cols: Any, x: Any, y: Any) -> None:
    """Decline unless the arrays fit each other, and the product would gain."""
    dense(y, "fdFD", is_written=True)
    rows, depth, cols = (integer(each, 1, 2**62) for each in (matrix.rows, matrix.depth, cols))
    starts = dense(matrix.starts, INDICES)
    majors = depth if matrix.is_by_columns else rows
    require(starts.shape == (majors + 1,), Declined.SHAPES)
    values = dense(matrix.values, NUMBERS_BUT_FLOAT16)
    require(values.dtype == dense(x, NUMBERS_BUT_FLOAT16).dtype == y.dtype, Declined.MIXED_DTYPES)
    indices = dense(matrix.indices, starts.dtype.char)
    require(indices.ndim == values.ndim == 1, Declined.SHAPES)
    require(starts[-1] <= min(len(indices), len(values)), Declined.SHAPES)
    require(x.shape == (depth * cols,) and y.shape == (rows * cols,), Declined.SHAPES)
    require_apart(y, x, values, starts, indices)
    require_gain(cols > 1 or get_num_threads() > 1, Declined.ONE_THREAD)


def _require_most_pages_written(matrix: Compressed, row_bytes: int) -> None:
    """Decline if SciPy would leave many pages of the result untouched, and so take less memory."""
    written = native.share_of_pages_written(
        matrix.is_by_columns, matrix.rows, row_bytes, matrix.starts, matrix.indices
    )
    require_gain(written >= LEAST_SHARE_WRITTEN, Declined.EMPTY_ROWS)


def _multiply(matrix: Compressed, cols: int, x: Any, y: Any) -> Any:
    """Compute the product, unless it gives NaNs that may differ from SciPy's."""
    terms = matrix.values[: matrix.starts[-1]]
    has_new_nans = native.multiply(
        matrix.is_by_columns, cols, matrix.starts, matrix.indices, terms, x, y
    )
    if has_new_nans and not (y.dtype.kind == "f" and are_nans_alike(terms, x)):
        y.fill(0)
        return Declined.SPECIAL_VALUES
    return taken(None, "sparse_rows", "each row's terms in order, in vectors", y.dtype)


def csr_matvec(
    rows: Any, depth: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /
) -> Any:
    """Multiply a CSR matrix by a vector. SciPy too writes every row of this result."""
    require_gain(get_num_threads() > 1, Declined.ONE_THREAD)
    matrix = Compressed(False, rows, depth, starts, indices, values)
    check_product(matrix, 1, x, y)
    return _multiply(matrix, 1, x, y)


def csr_matvecs(
    rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /
) -> Any:
    """Multiply a CSR matrix by a dense one."""
    matrix = Compressed(False, rows, depth, starts, indices, values)
    check_product(matrix, cols, x, y)
    _require_most_pages_written(matrix, int(cols) * y.itemsize)
    return _multiply(matrix, cols, x, y)


def csc_matvecs(
    rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /
) -> Any:
    """Multiply a CSC matrix by a dense one."""
    matrix = Compressed(True, rows, depth, starts, indices, values)
    check_product(matrix, cols, x, y)
    _require_most_pages_written(matrix, int(cols) * y.itemsize)
    return _multiply(matrix, cols, x, y)
