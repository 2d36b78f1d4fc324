"""The rows for products: `@`, `dot`, `einsum`, `convolve` and their relatives."""

from typing import Any

import numpy as np

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import calls, inner_loops
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.products import attempts, tuned
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.type_codes import NUMBERS

MOST_TAPS_IN_SHORT_LOOP = 11  # NumPy's `correlate` has a quick loop for so few


def _repays_correlate(a: Any, v: Any = None, *_: object) -> bool:
    """Whether the kernel is long enough, or the signal, to gain on NumPy."""
    if type(v) is not type(a):
        return False
    is_long_signal = a.size >= tuned.min_dropin_short_correlate_items.value
    return v.size > MOST_TAPS_IN_SHORT_LOOP or is_long_signal


ROWS = [
    Row(
        name="matmul",
        catches=[
            # The loops are public API. They serve and record whatever the attempt declines.
            inner_loops("numpy:matmul", NUMBERS, attempts.MATMUL_LOOP, is_public=True),
            *calls("numpy:matmul"),
        ],
        matches="numpy/_core/src/umath/matmul.c.src:@TYPE@_matmul",
        attempt=attempts.matmul,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[
            Example("a @ b", (40, 30), (30, 20), dtypes="fdDl"),
            Example("a @ a", (50, 3, 3), dtypes="fdDl"),
        ],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="none",
    ),
    Row(
        name="vecdot",
        catches="numpy:vecdot",
        matches="numpy/_core/src/umath/matmul.c.src:@TYPE@_vecdot",
        attempt=attempts.vecdot,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.vecdot(a, b)", (40, 30), (30,), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="matvec",
        catches="numpy:matvec",
        matches="numpy/_core/src/umath/matmul.c.src:@TYPE@_matvec",
        attempt=attempts.matvec,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.matvec(a, b)", (40, 30), (30,), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
        exists=hasattr(np, "matvec"),
    ),
    Row(
        name="vecmat",
        catches="numpy:vecmat",
        matches="numpy/_core/src/umath/matmul.c.src:@TYPE@_vecmat",
        attempt=attempts.vecmat,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.vecmat(a, b)", (30,), (30, 20), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
        exists=hasattr(np, "vecmat"),
    ),
    Row(
        name="dot",
        catches="numpy:dot",
        matches="numpy/_core/src/multiarray/multiarraymodule.c:PyArray_MatrixProduct2",
        attempt=attempts.dot,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.dot(a, b)", (40, 30), (30, 20), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="ndarray.dot",
        catches="numpy:ndarray.dot",
        matches="numpy/_core/src/multiarray/multiarraymodule.c:PyArray_MatrixProduct2",
        attempt=attempts.dot,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("a.dot(b)", (40, 30), (30,), dtypes="fdDl")],
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="vdot",
        catches="numpy:vdot",
        matches="numpy/_core/src/multiarray/multiarraymodule.c:array_vdot",
        attempt=attempts.vdot,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.vdot(a, b)", (40, 30), (40, 30), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="inner",
        catches="numpy:inner",
        matches="numpy/_core/src/multiarray/multiarraymodule.c:PyArray_InnerProduct",
        attempt=attempts.inner,
        starts_at=attempts.PRODUCT_SIZE,
        examples=[Example("np.inner(a, b)", (40, 30), (40, 30), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="einsum",
        catches="numpy._core._multiarray_umath:c_einsum",
        matches="numpy/_core/src/multiarray/einsum.cpp:PyArray_EinsteinSum",
        attempt=attempts.einsum,
        starts_at=attempts.EINSUM_SIZE,
        examples=[Example("np.einsum('ij,jk', a, b)", (40, 30), (30, 20), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
        traces_declined="all",
    ),
    Row(
        name="tensordot",
        catches=Through("dot"),
        matches="numpy/_core/numeric.py:tensordot",
        attempt=attempts.tensordot,
        examples=[Example("np.tensordot(a, b, 1)", (40, 30), (30, 20), dtypes="fdDl")],
        in_namespace=True,
        rounds_differently=True,
    ),
    Row(
        name="linalg.multi_dot",
        catches=Through("dot"),
        examples=[Example("np.linalg.multi_dot([a, b, b.T])", (40, 30), (30, 20), dtypes="fdDl")],
        rounds_differently=True,
    ),
    Row(
        name="correlate",
        catches=calls(
            "numpy._core._multiarray_umath:correlate", "numpy._core._multiarray_umath:correlate2"
        ),
        matches="numpy/_core/src/multiarray/multiarraymodule.c:_pyarray_correlate",
        attempt="filters.signals:correlate",
        starts_at=Items(
            argument=0, at_least=tuned.min_dropin_correlate_items, where=_repays_correlate
        ),
        also_needs=[tuned.min_dropin_short_correlate_items],
        examples=[
            Example("np.correlate(a, b, 'same')", (900,), (14,)),
            Example("np.convolve(a, b)", (900,), (14,)),
        ],
        rounds_differently=True,
    ),
    Row(
        name="convolve",
        catches=Through("correlate"),
        examples=[Example("np.convolve(a, b, 'valid')", (900,), (5,))],
        rounds_differently=True,
    ),
]
