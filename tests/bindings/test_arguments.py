"""Bad arguments, overlaps, copies and sizes beyond 32 bits, through every routine that they could
reach.
"""

import ctypes

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from exports import (
    BAD_ARGUMENT,
    COL_MAJOR,
    CONJ_TRANS,
    DTYPES,
    LEFT,
    LOWER,
    NO_TRANS,
    NON_UNIT,
    OK,
    ROW_MAJOR,
    TRANS,
    UNSUPPORTED,
    Caller,
    Flag,
    Real,
    exported,
)
from pyblasdnn._runtime import scratch
from support import values
from system import far_apart_rows

SIDE, UPLO, PLAIN, DIAG = map(Flag, (LEFT, LOWER, NO_TRANS, NON_UNIT))
# The arguments of each routine: "v" stands for a vector, "m" for a matrix and "p" for pivots.
# Capitals are written.
BLAS = {
    "gemm": (PLAIN, PLAIN, 2, "m", "m", 3, "M"),
    "gemv": (PLAIN, 2, "m", "v", 3, "V"),
    "axpy": (2, "v", "V"),
    "copy": ("v", "V"),
    "swap": ("V", "V"),
    "rot": ("V", "V", Real(0.6), 0.8),
    **dict.fromkeys(["ger", "gerc"], (2, "v", "v", "M")),
    "syr": (UPLO, 2, "v", "M"),
    "her": (UPLO, Real(2), "v", "M"),
    **dict.fromkeys(["syr2", "her2"], (UPLO, 2, "v", "v", "M")),
    **dict.fromkeys(["symv", "hemv"], (UPLO, 2, "m", "v", 3, "V")),
    **dict.fromkeys(["trmv", "trsv"], (UPLO, PLAIN, DIAG, "m", "V")),
    **dict.fromkeys(["symm", "hemm"], (SIDE, UPLO, 2, "m", "m", 3, "M")),
    "syrk": (UPLO, PLAIN, 2, "m", 3, "M"),
    "herk": (UPLO, PLAIN, Real(2), "m", Real(3), "M"),
    "syr2k": (UPLO, PLAIN, 2, "m", "m", 3, "M"),
    "her2k": (UPLO, PLAIN, 2, "m", "m", Real(3), "M"),
    **dict.fromkeys(["trmm", "trsm"], (SIDE, UPLO, PLAIN, DIAG, 2, "m", "M")),
}
LAPACK = {
    **dict.fromkeys(["potrf", "potri"], (UPLO, "M")),
    "potrs": (UPLO, "m", "M"),
    "posv": (UPLO, "M", "M"),
    "getrf": ("M", "P"),
    "getrs": (PLAIN, "m", "p", "M"),
    "gesv": ("M", "P", "M"),
    "getri": ("M", "p"),
    "trtrs": (UPLO, PLAIN, DIAG, "m", "M"),
}
ROUTINES = BLAS | LAPACK
each_routine = pytest.mark.parametrize("name", ROUTINES)


def caller_for(name, dtype="float64", form="typed"):
    return Caller(0, dtype, "cython_lapack" if name in LAPACK else "cython_blas", form)


def refusal(name, status):
    return -status if name in LAPACK else status


def arguments_for(name, dtype="float64", n=4, order="C"):
    def made(each):
        if each in ("p", "P"):
            return np.arange(1, n + 1, dtype=np.intc)
        if each in ("m", "M"):
            return (values((n, n), dtype) + 3 * n * np.eye(n)).astype(dtype, order)
        return values(n, dtype) if each in ("v", "V") else each

    return [made(each) for each in ROUTINES[name]]


def bytes_of(arguments):
    return [each.tobytes() for each in arguments if isinstance(each, np.ndarray)]


def spoilt(name, arguments):
    """Each list has one bad argument."""
    for place, (kind, each) in enumerate(zip(ROUTINES[name], arguments, strict=True)):
        bad = []
        if isinstance(each, Flag):
            bad = [Flag(0), Flag(each + 10)]
        elif isinstance(each, np.ndarray) and (name, kind) != ("getrf", "M"):
            bad = [each[:-1]]
        if kind in ("V", "M"):
            bad.append(as_strided(each, strides=[0] * each.ndim))
        if kind == "p":
            bad += [each - 1, each + 1]
        for replacement in bad:
            yield [*arguments[:place], replacement, *arguments[place + 1 :]]


@each_routine
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", "CF")
def test_a_bad_argument_writes_and_prints_nothing(name, dtype, order, capfd):
    arguments = arguments_for(name, dtype, order=order)
    before = bytes_of(arguments)
    for bad in spoilt(name, arguments):
        assert caller_for(name, dtype).call(name, *bad) == refusal(name, BAD_ARGUMENT), bad
    assert bytes_of(arguments) == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "trans"),
    [("syrk", CONJ_TRANS), ("syr2k", CONJ_TRANS), ("herk", TRANS), ("her2k", TRANS)],
)
def test_a_complex_update_refuses_the_other_transpose(name, trans):
    uplo, _, *rest = arguments_for(name, "complex128")
    assert caller_for(name, "complex128").call(name, uplo, Flag(trans), *rest) == BAD_ARGUMENT


def test_routines_that_return_a_value_give_nan_or_minus_one():
    x, draw = np.ones(5), caller_for("dot", form="cblas")
    assert np.isnan(caller_for("dot").call("dot", x, x[1:], result=ctypes.c_double))
    assert np.isnan(draw.call("dotc", x, x, sizes=[-1], result=ctypes.c_double))
    assert np.isnan(draw.call("nrm2", x, sizes=[-1], result=ctypes.c_double))
    assert np.isnan(draw.call("asum", x, sizes=[2**40], result=ctypes.c_double))
    assert draw.call("iamax", x, sizes=[-1], result=ctypes.c_ssize_t) == -1


@pytest.mark.parametrize("name", BLAS)
def test_cblas_refuses_bad_sizes_and_pointers(name, capfd):
    arguments, draw = arguments_for(name), caller_for(name, form="cblas")
    draw.order, before = ROW_MAJOR, bytes_of(arguments)
    has_matrix = any(kind in ("m", "M") for kind in BLAS[name])
    count = 3 if name == "gemm" else 1 + (name.endswith(("mm", "sm", "k")) or name.startswith("ge"))
    assert draw.call(name, *arguments, sizes=[-4] * count) == BAD_ARGUMENT
    assert draw.call(name, *arguments, sizes=[2**62] * count) == BAD_ARGUMENT
    if has_matrix:
        # The leading dimension is 4.
        assert draw.call(name, *arguments, sizes=[5] * count) == BAD_ARGUMENT
        draw.order = 0
        assert draw.call(name, *arguments, sizes=[4] * count) == BAD_ARGUMENT
    assert bytes_of(arguments) == before
    assert capfd.readouterr() == ("", "")
    scal = exported("cython_blas", "__pyx_fuse_1cblas_scal")
    assert scal(ctypes.c_ssize_t(3), ctypes.c_double(2), None, ctypes.c_ssize_t(1)) == BAD_ARGUMENT


@pytest.mark.parametrize(
    "name", [name for name, kinds in ROUTINES.items() if {"v", "m"} & set(map(str, kinds))]
)
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize("order", "CF")
def test_a_result_may_overlap_the_inputs(name, dtype, order):
    def result_of(is_apart):
        whole = arguments_for("potrf", dtype, order=order)[1]
        views = {"m": whole, "M": whole, "v": whole[1], "V": whole[:, 2]}
        arguments = arguments_for(name, dtype)
        for place, kind in enumerate(map(str, ROUTINES[name])):
            if kind in views:
                arguments[place] = (
                    views[kind].copy() if is_apart and kind.islower() else views[kind]
                )
        assert caller_for(name, dtype).call(name, *arguments) == OK
        return whole

    np.testing.assert_allclose(result_of(False), result_of(True), rtol=1e-5, atol=1e-5)


def test_swapping_a_row_with_itself_changes_nothing():
    x = np.arange(5.0)
    assert (caller_for("swap").call("swap", x, x), x.tolist()) == (OK, [0, 1, 2, 3, 4])


@each_routine
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("order", "CF")
def test_blocks_of_one_matrix_cost_no_copy(name, dtype, order):
    """But for LU by rows. A copy of a matrix of this size would be on the heap."""
    arguments, n = arguments_for(name, dtype, 40), 40
    whole = np.zeros((4 * n, 4 * n), dtype, order)
    arrays = [
        (place, x)
        for place, x in enumerate(arguments)
        if isinstance(x, np.ndarray) and x.dtype == dtype
    ]
    for index, (place, x) in enumerate(arrays):
        block = (
            whole[:n, index * n : index * n + n]
            if order == "C"
            else whole[index * n : index * n + n, :n]
        )
        arguments[place] = block if x.ndim == 2 else block[:, 0]
        arguments[place][...] = x
    scratch.take_peak_bytes()
    assert caller_for(name, dtype).call(name, *arguments) == OK
    assert (scratch.take_peak_bytes() > 0) == (order == "C" and name in ("getrf", "gesv", "getri"))


@pytest.mark.parametrize("dtype", DTYPES)
def test_broadcast_inputs(dtype):
    draw, x, c = caller_for("syrk", dtype), np.arange(3).astype(dtype), np.zeros((3, 3), dtype)
    assert draw.call("syrk", UPLO, Flag(TRANS), 1, np.broadcast_to(x, (5, 3)), 0, c) == OK
    assert np.array_equal(c, np.tril(5 * np.outer(x, x)))
    assert draw.call("axpy", 2, np.broadcast_to(x[1], 3), x) == OK
    assert x.tolist() == [2, 3, 4]


@each_routine
def test_sizes_beyond_32_bits_are_refused_before_any_item_is_read(name):
    if name in ("gemm", "gemv", "axpy", "getrs", "getri"):
        pytest.skip("it has no limit, or first reads its pivots")
    arguments = arguments_for(name)
    n = 2**16 + 4 if any(kind in ("m", "M") for kind in ROUTINES[name]) else 2**32 + 4
    before = bytes_of(arguments)
    claimed = [
        as_strided(each, [n] * each.ndim, [n * 8, 8] if each.ndim == 2 else each.strides)
        if isinstance(each, np.ndarray)
        else each
        for each in arguments
    ]
    assert caller_for(name).call(name, *claimed) == refusal(name, UNSUPPORTED)
    assert bytes_of(arguments) == before


@each_routine
@pytest.mark.measures_memory
@pytest.mark.parametrize("order", [ROW_MAJOR, COL_MAJOR])
def test_strides_beyond_32_bits_work(name, order):
    """Only the pages that hold the items take any memory."""
    stride = 4 * (2**32 + 8)
    memory = far_apart_rows(3, stride)
    expected, far = arguments_for(name, "float32", 3), arguments_for(name, "float32", 3)
    for place, x in enumerate(far):
        if isinstance(x, np.ndarray) and x.dtype == "float32":
            strides = [stride, 4][: x.ndim] if order == ROW_MAJOR else [4, stride][-x.ndim :]
            far[place] = np.ndarray(x.shape, x.dtype, memory, 64 * place, strides)
            far[place][...] = x
    draw = caller_for(name, "float32")
    assert draw.call(name, *far) == draw.call(name, *expected) == OK
    for found, wanted in zip(far, expected, strict=True):
        if isinstance(found, np.ndarray):
            np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-5)
