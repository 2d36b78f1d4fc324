"""The rows for products of a sparse matrix and a dense one, and for COO to CSR."""

from typing import Any

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.sparse import tuned

# With repeated coordinates, out of order.
SCATTERED = "scipy.sparse.coo_array((a, (abs(b * 9).astype(int) % 7, abs(c * 9).astype(int))))"


def _has_wide_rows(_rows: Any, _depth: Any, cols: Any, *arrays: Any) -> bool:
    """Whether a row of the dense matrix repays reading every index on every thread."""
    if type(cols) is not int:
        return False
    row_bytes = cols * getattr(arrays[-1], "itemsize", 0)
    return row_bytes >= tuned.min_dropin_by_columns_bytes.value


ROWS = [
    Row(
        name="sparse.csr_matvec",
        catches="scipy.sparse._sparsetools:csr_matvec",
        matches="scipy/sparse/sparsetools/csr.h:csr_matvec",
        attempt="sparse.attempts:csr_matvec",
        starts_at=Items(argument=4, at_least=tuned.min_dropin_sparse_vector_items),
        examples=[Example("scipy.sparse.csr_array(np.triu(a)) @ b", (9, 12), (12,), dtypes="dfDF")],
        proves_bits=True,
        if_bits_differ="sparse.shared:csr_matvec",
    ),
    Row(
        name="sparse.csr_matvecs",
        catches="scipy.sparse._sparsetools:csr_matvecs",
        matches="scipy/sparse/sparsetools/csr.h:csr_matvecs",
        attempt="sparse.attempts:csr_matvecs",
        starts_at=Items(argument=5, at_least=tuned.min_dropin_sparse_matrix_items),
        examples=[
            Example("scipy.sparse.csr_array(np.triu(a)) @ b", (9, 12), (12, 39), dtypes="dfDF")
        ],
        proves_bits=True,
        if_bits_differ="sparse.shared:csr_matvecs",
    ),
    Row(
        name="sparse.csc_matvecs",
        catches="scipy.sparse._sparsetools:csc_matvecs",
        matches="scipy/sparse/sparsetools/csc.h:csc_matvecs",
        attempt="sparse.attempts:csc_matvecs",
        starts_at=Items(
            argument=5, at_least=tuned.min_dropin_sparse_matrix_items, where=_has_wide_rows
        ),
        also_needs=[tuned.min_dropin_by_columns_bytes],
        examples=[
            Example("scipy.sparse.csc_array(np.triu(a)) @ b", (9, 12), (12, 39), dtypes="dfDF")
        ],
        proves_bits=True,
    ),
    Row(
        name="sparse.coo_tocsr",
        catches="scipy.sparse._sparsetools:coo_tocsr",
        matches="scipy/sparse/sparsetools/coo.h:coo_tocsr",
        attempt="sparse.formats:coo_tocsr",
        starts_at=Items(argument=5, at_least=tuned.min_dropin_converted_terms),
        examples=[Example(f"{SCATTERED}.tocsr().data", (900,), (900,), (900,), dtypes="dflD")],
    ),
    Row(
        name="sparse.csr_sort_indices",
        catches="scipy.sparse._sparsetools:csr_sort_indices",
        matches="scipy/sparse/sparsetools/csr.h:csr_sort_indices",
        attempt="sparse.formats:csr_sort_indices",
        starts_at=Items(argument=3, at_least=tuned.min_dropin_converted_terms),
        examples=[Example(f"{SCATTERED}.tocsc().data", (900,), (900,), (900,), dtypes="dflD")],
    ),
]
