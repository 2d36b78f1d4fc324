"""pyblasdnn.blas beside scipy.linalg.blas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import blas as original

import pyblasdnn as pb
from pyblasdnn import blas
from pyblasdnn._engine import tuning
from support import WRITEABLE_LAYOUTS, assert_product, held, values

DTYPES = {"s": "f4", "d": "f8", "c": "c8", "z": "c16"}
PREFIXES, SIDES = st.sampled_from(list(DTYPES)), st.integers(1, 6)
SCALARS, FLAGS = (
    st.sampled_from([0, 1, -1.5, np.float32(2), 1 - 2j]),
    st.sampled_from([0, 1, 2, 0, 1, 2, 3]),
)
OFFSETS, STEPS = st.sampled_from([0, 0, 0, 1, 2, -1]), st.sampled_from([1, 1, 1, 2, -1, -2, 0])
LAYOUTS = st.sampled_from(["C", "C", "F", "stepped", "reversed", "swapped"])
thorough = settings(max_examples=500)


@pytest.fixture(autouse=True, params=["as shipped", "ours at any size"], scope="module")
def sizes(request):
    names = (
        ("scipy_gemm_work", "scipy_gemv_bytes", "scipy_copied_items")
        if request.param != "as shipped"
        else ()
    )
    with tuning.overridden(**dict.fromkeys(names, 0)):
        yield


def compare(name, make_arguments, target, **keywords):
    outcomes = []
    for module in (blas, original):
        arguments = make_arguments()
        try:
            outcomes.append((getattr(module, name)(*arguments, **keywords), arguments[target]))
        except Exception as error:
            outcomes.append((error, None))
    (result, our_target), (expected, their_target) = outcomes
    assert type(result) is type(expected)
    if not isinstance(expected, Exception):
        assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
        assert result.flags.f_contiguous
        np.testing.assert_allclose(result, expected, 1e-4, 1e-4)
        assert (result is our_target) == (expected is their_target)
        if our_target is not None:
            np.testing.assert_allclose(our_target, their_target, 1e-4, 1e-4)


@thorough
@given(
    PREFIXES,
    st.tuples(SIDES, SIDES, SIDES),
    SCALARS,
    SCALARS,
    FLAGS,
    FLAGS,
    LAYOUTS,
    st.integers(0, 4),
)
def test_gemm(prefix, sides, alpha, beta, trans_a, trans_b, layout, c_kind):
    (m, k, n), dtype = sides, DTYPES[prefix]
    a = held(values((k, m) if trans_a else (m, k), dtype), layout)
    b = values((n, k) if trans_b else (k, n), dtype, 1)
    c = [None, None, values((m, n), dtype), values((m, n), "i2") % 3, values((m, 3), dtype)][c_kind]
    compare(f"{prefix}gemm", lambda: (alpha, a, b, beta, c), 4, trans_a=trans_a, trans_b=trans_b)


@thorough
@given(
    PREFIXES,
    SIDES,
    SIDES,
    SCALARS,
    FLAGS,
    st.tuples(OFFSETS, STEPS, OFFSETS, STEPS),
    st.integers(0, 14),
    LAYOUTS,
)
def test_gemv(prefix, m, n, beta, trans, steps, y_size, layout):
    dtype = DTYPES[prefix]
    a, x = held(values((m, n), dtype), layout), values(11, dtype, 1)
    y = values(y_size, dtype, 2) if y_size > 3 else None
    compare(f"{prefix}gemv", lambda: (2, a, x, beta, y, *steps), 4, trans=trans)


@thorough
@given(
    PREFIXES, SIDES, st.none() | SIDES, SCALARS, st.tuples(OFFSETS, STEPS, OFFSETS, STEPS), LAYOUTS
)
def test_axpy(prefix, size, n, alpha, steps, layout):
    x, y = values(size, DTYPES[prefix]), values(9, DTYPES[prefix], 1)
    steps = (steps[0], steps[1] or 1, *steps[2:])  # SciPy divides by incx, and dies on 0
    compare(f"{prefix}axpy", lambda: (x, held(y, layout), n, alpha, *steps), 1)


@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
@pytest.mark.parametrize("wrap", [np.asarray, np.ndarray.tolist])
def test_overwrite_writes_in_place_in_any_layout_even_aliased(layout, wrap):
    before = values((5, 5), "f8")
    c = held(before, layout)
    assert blas.dgemm(1.0, wrap(c), c, 2.0, c, overwrite_c=1) is c
    assert_product(c, before, before, 1, 2, before)
    y = held(before[0], layout)
    assert blas.dgemv(1.0, wrap(before), y, 2.0, y, overwrite_y=True) is y
    assert_product(y, before, before[0], 1, 2, before[0])


@pytest.mark.parametrize("wrap", [np.asarray, np.ndarray.tolist])
def test_a_read_only_target_gets_a_copy(wrap):
    c = np.ones((3, 3), order="F")
    c.flags.writeable = False
    assert (blas.dgemm(1.0, wrap(c), c, 1.0, c, overwrite_c=1) == 4).all()
    assert (blas.dgemv(1.0, wrap(c), c[0], 1.0, c[:, 0], overwrite_y=1) == 4).all()
    assert (blas.daxpy(wrap(c[0]), c[:, 0]) == 2).all()
    assert (c == 1).all()


@pytest.mark.parametrize(
    "a", [[1, 2], [[1.5], [2]], [[1j], [2]], [[1], [2, 3]], ["1", "2"], [], [[[1]], [[2]]]]
)
def test_gemm_reads_lists_as_scipy_does(a):
    for prefix in DTYPES:
        compare(f"{prefix}gemm", lambda: (2, a, [[3, 4]], 0, None), 4)


def test_c_ordered_inputs_are_not_copied():
    a = np.ones((300, 300), "f4")
    with pb.trace() as calls:
        blas.sgemm(1.0, a, a.copy())
    assert (calls[0].op, calls[0].copied_bytes) == ("sgemm", 0)
    assert calls[0].backend != "scipy"


def test_other_names_are_scipys_own():
    gemm, nrm2 = blas.get_blas_funcs(["gemm", "nrm2"], [np.ones(1, "c8")])
    assert (gemm, nrm2) == (blas.cgemm, original.scnrm2)
    assert gemm is blas.cgemm
    assert (gemm.typecode, gemm.dtype) == ("c", np.complex64)
    assert blas.dsyrk is original.dsyrk
