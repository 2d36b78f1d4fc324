import numpy as np

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import calls, inner_loops
from pyblasdnn._dropins.products import attempts
from pyblasdnn._dropins.products.attempts import EINSUM_SIZE, PRODUCT_SIZE
from pyblasdnn._dropins.row import Row, Through

A, B, X, STACK = (40, 30), (30, 20), (30,), (50, 3, 3)
# The loops are public API. They serve and record whatever the whole call's attempt declines.
MATMUL = [inner_loops("numpy:matmul", "?bBhHiIlLefdFD", attempts.MATMUL_LOOP, is_public=True), *calls("numpy:matmul")]


def _example(call: str, *shapes: tuple[int, ...]) -> Example:
    return Example(call, *shapes, dtypes="fdDl")


def _product(name: str, call: str, *shapes: tuple[int, ...]) -> Row:
    attempt = getattr(attempts, name.removeprefix("ndarray."))
    examples = [_example(call, *shapes)]
    return Row(name, f"numpy:{name}", examples, attempt, PRODUCT_SIZE, hasattr(np, name), traces_declined="all")


_ROWS = [
    Row("matmul", MATMUL, [_example("a @ b", A, B), _example("a @ a", STACK)], attempts.matmul, PRODUCT_SIZE, True,
        traces_declined="none"),
    _product("vecdot", "np.vecdot(a, b)", A, X),
    *([_product("matvec", "np.matvec(a, b)", A, X), _product("vecmat", "np.vecmat(a, b)", X, B)]
      if hasattr(np, "matvec") else []),
    _product("dot", "np.dot(a, b)", A, B),
    _product("ndarray.dot", "a.dot(b)", A, X),
    _product("vdot", "np.vdot(a, b)", A, A),
    _product("inner", "np.inner(a, b)", A, A),
    Row("einsum", "numpy._core._multiarray_umath:c_einsum", [_example("np.einsum('ij,jk', a, b)", A, B)],
        attempts.einsum, EINSUM_SIZE, True, traces_declined="all"),
    Row("tensordot", Through("dot"), [_example("np.tensordot(a, b, 1)", A, B)], attempts.tensordot, in_namespace=True),
    Row("linalg.multi_dot", Through("dot"), [_example("np.linalg.multi_dot([a, b, b.T])", A, B)]),
]  # fmt: skip
ROWS = [row._replace(rounds_differently=True) for row in _ROWS]
