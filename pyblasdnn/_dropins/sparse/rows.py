"""The rows for products of a sparse matrix and a dense one."""

from typing import Any

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.sparse import tuned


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
]
