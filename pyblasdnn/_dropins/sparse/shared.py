"""SciPy's own CSR products on the team, each on some of the rows. sharing.py says when."""

from collections.abc import Callable
from typing import Any

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.sharing import is_too_small, original, share_out, shared, size_of
from pyblasdnn._dropins.sparse.attempts import Compressed, check_product

SPARSETOOLS = "scipy.sparse._sparsetools"


def _share_rows(
    multiply: Callable[[int, Any, Any], object], matrix: Compressed, cols: Any, x: Any, y: Any
) -> Any:
    """Call `multiply` with a count of rows, their starts and their part of y."""
    check_product(matrix, cols, x, y)
    terms = int(matrix.starts[-1])

    def row_at(term: int) -> int:
        if term == terms:
            return matrix.rows  # with any empty rows at the end
        return int(matrix.starts.searchsorted(matrix.starts.dtype.type(term)))

    def compute(piece: slice) -> None:
        first = row_at(piece.start)
        stop = row_at(piece.stop)
        multiply(stop - first, matrix.starts[first : stop + 1], y[first * cols : stop * cols])

    share_out(compute, terms, terms * (int(cols) + 1))
    return shared(None, y.dtype)


def csr_matvec(
    rows: Any, depth: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /
) -> Any:
    """As `attempts.csr_matvec`."""
    if is_too_small(2 * size_of(values)):
        return Declined.TOO_SMALL
    run = original(f"{SPARSETOOLS}:csr_matvec")

    def multiply(count: int, some_starts: Any, part: Any) -> None:
        run(count, depth, some_starts, indices, values, x, part)

    return _share_rows(multiply, Compressed(False, rows, depth, starts, indices, values), 1, x, y)


def csr_matvecs(
    rows: Any, depth: Any, cols: Any, starts: Any, indices: Any, values: Any, x: Any, y: Any, /
) -> Any:
    """As `attempts.csr_matvecs`."""
    if type(cols) is int and is_too_small(size_of(values) * (cols + 1)):
        return Declined.TOO_SMALL
    run = original(f"{SPARSETOOLS}:csr_matvecs")

    def multiply(count: int, some_starts: Any, part: Any) -> None:
        run(count, depth, cols, some_starts, indices, values, x, part)

    matrix = Compressed(False, rows, depth, starts, indices, values)
    return _share_rows(multiply, matrix, cols, x, y)
