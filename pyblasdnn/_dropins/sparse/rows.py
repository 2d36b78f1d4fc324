from typing import Any

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import SizeTest, items_of_argument
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.sparse.tuned import tuned


def _has_wide_rows(_rows: Any, _depth: Any, cols: Any, *arrays: Any) -> bool:
    return type(cols) is int and cols * getattr(arrays[-1], "itemsize", 0) >= tuned.min_dropin_by_columns_bytes


def _row(name: str, size_test: SizeTest, shape: tuple[int, ...]) -> Row:
    example = Example(f"scipy.sparse.{name[:3]}_array(np.triu(a)) @ b", (9, 12), shape, dtypes="dfDF")
    return Row(f"sparse.{name}", f"scipy.sparse._sparsetools:{name}", [example],
               f"pyblasdnn._dropins.sparse.attempts:{name}", size_test, proves_bits=True)  # fmt: skip


ROWS = [
    _row("csr_matvec", items_of_argument(4, "min_dropin_sparse_vector_items"), (12,)),
    _row("csr_matvecs", items_of_argument(5, "min_dropin_sparse_matrix_items"), (12, 39)),
    _row("csc_matvecs", items_of_argument(5, "min_dropin_sparse_matrix_items", _has_wide_rows), (12, 39)),
]
