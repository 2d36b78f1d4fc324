"""Every NumPy call that we stand in for. `patch()`, `pyblasdnn.numpy` and the manual's table follow from this."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pyblasdnn._dropins.attempts import contractions, copies, elementwise, joins, linalg, products, sums
from pyblasdnn._dropins.attempts.ufunc_names import COSTLY, MIDDLING, SCIPY_SPECIAL, TRANSCENDENTAL
from pyblasdnn._dropins.hooks import allocator, blas_pools
from pyblasdnn._dropins.hooks.catching import (
    Catcher,
    as_function,
    as_loops,
    as_matmul,
    as_numpy_ufuncs,
    as_scipy_ufuncs,
    as_setting,
    as_ufunc,
)
from pyblasdnn._dropins.interceptor import Interceptor

# As `trace()` and the report call them.
_USUAL_NAMES = {"add.reduce": "sum", "maximum.reduce": "max", "minimum.reduce": "min"}


class Row(NamedTuple):
    part: str
    name: str
    # How `patch()` catches it, or the name of the row through which NumPy's own code for it passes.
    caught: Catcher | str
    attempt: Callable[..., Any] | None = None
    size_test: str = "any"
    in_namespace: bool = False  # whether `pyblasdnn.numpy` has it

    def interceptor(self) -> Interceptor | None:
        op = _USUAL_NAMES.get(self.name, self.name.removeprefix("ndarray."))
        return None if self.attempt is None else Interceptor(op, self.attempt, self.size_test)


ROWS = (
    Row("products", "matmul", as_matmul(products.MATMUL_LOOP), products.matmul, "matmul", True),
    Row("products", "vecdot", as_ufunc, products.vecdot, "dot", True),
    Row("products", "matvec", as_ufunc, products.matvec, "dot", True),
    Row("products", "vecmat", as_ufunc, products.vecmat, "dot", True),
    Row("products", "dot", as_function, contractions.dot, "dot", True),
    Row("products", "ndarray.dot", as_function, contractions.dot, "dot"),
    Row("products", "vdot", as_function, products.vdot, "dot", True),
    Row("products", "inner", as_function, contractions.inner, "dot", True),
    Row("products", "einsum", as_function, contractions.einsum, "einsum", True),
    Row("products", "tensordot", "dot", contractions.tensordot, "any", True),
    Row("products", "linalg.multi_dot", "dot"),
    Row("sums", "add.reduce", as_function, sums.add_reduce, "sum"),
    Row("sums", "sum", "add.reduce", sums.sum, "sum", True),
    Row("sums", "mean", "add.reduce", sums.mean, "sum", True),
    Row("sums", "var", "add.reduce", sums.var, "sum", True),
    Row("sums", "std", "add.reduce", sums.std, "sum", True),
    Row("sums", "average", "add.reduce", sums.average, "sum", True),
    Row("sums", "linalg.norm", "add.reduce"),
    Row("moves", "concatenate", as_function, joins.concatenate, "join", True),
    Row("moves", "stack", "concatenate", joins.stack, "join", True),
    Row("moves", "hstack", "concatenate", joins.hstack, "join", True),
    Row("moves", "vstack", "concatenate", joins.vstack, "join", True),
    Row("moves", "dstack", "concatenate", joins.dstack, "join", True),
    Row("moves", "column_stack", "concatenate", joins.column_stack, "join", True),
    Row("moves", "array", as_function, copies.array, "copy", True),
    Row("moves", "asarray", as_function, copies.asarray, "conversion"),
    Row("moves", "asanyarray", as_function, copies.asarray, "conversion"),
    Row("moves", "ascontiguousarray", as_function, copies.ascontiguousarray, "c_view", True),
    Row("moves", "asfortranarray", as_function, copies.asfortranarray, "f_view", True),
    Row("moves", "ndarray.copy", as_function, copies.copy_method, "copy"),
    Row("moves", "ndarray.flatten", as_function, copies.flatten, "copy"),
    Row("moves", "ndarray.ravel", as_function, copies.ravel, "c_view"),
    Row("moves", "ndarray.reshape", as_function, copies.reshape_method, "reshape"),
    Row("moves", "copy", "array", copies.copy, "copy", True),
    Row("moves", "ravel", "ndarray.ravel", copies.ravel, "c_view", True),
    Row("moves", "reshape", "ndarray.reshape", copies.reshape, "reshape", True),
    Row("moves", "copyto", as_function, copies.copyto, "copy"),
    Row(
        "elementwise",
        "cheap ufuncs",
        as_numpy_ufuncs(lambda name: name not in MIDDLING | TRANSCENDENTAL | COSTLY),
        elementwise.cheap_ufunc,
        "cheap",
    ),
    Row(
        "elementwise", "middling ufuncs", as_numpy_ufuncs(MIDDLING.__contains__), elementwise.middling_ufunc, "middling"
    ),
    Row(
        "elementwise",
        "transcendental ufuncs",
        as_numpy_ufuncs(TRANSCENDENTAL.__contains__),
        elementwise.transcendental_ufunc,
        "transcendental",
    ),
    Row("elementwise", "costly ufuncs", as_numpy_ufuncs(COSTLY.__contains__), elementwise.costly_ufunc, "costly"),
    Row("elementwise", "scipy.special ufuncs", as_scipy_ufuncs(SCIPY_SPECIAL), elementwise.special_ufunc, "costly"),
    Row("elementwise", "ndarray.astype", as_function, copies.astype, "copy"),
    Row("elementwise", "where", as_function, elementwise.where, "where"),
    Row("elementwise", "maximum.reduce", as_function, sums.maximum_reduce, "pick"),
    Row("elementwise", "minimum.reduce", as_function, sums.minimum_reduce, "pick"),
    Row("elementwise", "max", "maximum.reduce"),
    Row("elementwise", "min", "minimum.reduce"),
    Row("linalg", "linalg.inv", as_loops(linalg.LOOPS, "inv")),
    Row("linalg", "linalg.solve", as_loops(linalg.LOOPS, "solve", "solve1")),
    Row("linalg", "linalg.det", as_loops(linalg.LOOPS, "det")),
    Row("linalg", "linalg.slogdet", as_loops(linalg.LOOPS, "slogdet")),
    Row("linalg", "linalg.cholesky", as_loops(linalg.LOOPS, "cholesky_lo", "cholesky_up")),
    Row("linalg", "linalg.eigh", as_loops(linalg.LOOPS, "eigh_lo", "eigh_up")),
    Row("linalg", "linalg.eigvalsh", as_loops(linalg.LOOPS, "eigvalsh_lo", "eigvalsh_up")),
    Row("memory", "freed buffers", as_setting(allocator)),
    Row("pools", "OpenBLAS's idle workers", as_setting(blas_pools)),
)
