from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row
from pyblasdnn._dropins.sparse import tuned  # noqa: F401  (for the size tests)


def _row(name: str, sized: int, least: str, shape: tuple[int, ...]) -> Row:
    example = Example(f"scipy.sparse.{name[:3]}_array(np.triu(a)) @ b", (9, 12), shape, dtypes="dfDF")
    return Row(f"sparse.{name}", f"scipy.sparse._sparsetools:{name}", [example],
               f"pyblasdnn._dropins.sparse.attempts:{name}", items_of_argument(sized, least), proves_bits=True)  # fmt: skip


ROWS = [
    _row("csr_matvec", 4, "min_dropin_sparse_vector_items", (12,)),
    _row("csr_matvecs", 5, "min_dropin_sparse_matrix_items", (12, 39)),
    _row("csc_matvecs", 5, "min_dropin_sparse_matrix_items", (12, 39)),
]
