"""The `products` part: accuracy, symmetry and ties."""

import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import FLOATS, assert_product, assert_unchanged, held, taking, threads, values


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2"])
@pytest.mark.parametrize("side", [30, 500])
def test_a_nan_that_is_only_passed_on_raises_no_warning(dtype, side):
    a, b = np.ones((2, side, side), dtype)
    a[0, 0], a[-1, -1] = np.nan, np.inf
    with pb.patch(), np.errstate(all="raise"):
        result = a @ b
    assert np.isnan(result[0]).all()
    assert np.isinf(result[-1]).all()


@pytest.mark.parametrize("largest", [1000, 2**22, 2**23 + 1, 2**62])
def test_integer_products_are_exact_on_both_sides_of_float64(largest):
    a = np.full((64, 64), largest)
    a[::2] = 1 - largest
    assert np.array_equal(pb.matmul(a, a.T - 2), a @ (a.T - 2))


@pytest.mark.parametrize("layouts", ["CC", "FC", "CF", "FF"])
def test_real_times_complex_converts_nothing(layouts):
    real, other = (
        held(values((90, 80), "f8"), layouts[0]),
        held(values((80, 70), "c16"), layouts[1]),
    )
    with pb.trace() as calls:
        assert_product(pb.gemm(real, other), real, other)
        assert_product(pb.gemm(other.T, real.T, alpha=2), other.T, real.T, 2)
    assert [call.copied_bytes for call in calls] == [0, 0]


def test_one_small_product_is_left_to_numpy():
    image = values((60, 60), "f8")
    assert_unchanged(lambda: ndimage.rotate(image, 17, order=1))
    for dtype, side in itertools.product(FLOATS, (2, 3, 7, 15)):
        a, b = values((2, side, side), dtype)
        assert_unchanged(
            lambda a=a, b=b: [a @ b, np.dot(a, b), pb.matmul(a, b), a.copy().__imatmul__(b)]
        )


@pytest.mark.parametrize(
    "contract",
    [
        lambda w, r: np.einsum("i,i,i", w, r, r),
        lambda w, r: np.einsum("i,i,i", r, w, r),
        lambda w, r: np.einsum("ij,j,j", w.reshape(10, -1), r[:5000], r[:5000]).sum(),
        lambda w, r: np.einsum("i,i,i", 1 / w, 1 / r, 1 / r),
    ],
)
def test_regrouped_factors_neither_underflow_nor_overflow(contract):
    w, r = np.full(50_000, 1e30, "f4"), np.full(50_000, 1e-24, "f4")
    expected = contract(w, r)
    with pb.patch():
        assert contract(w, r) == pytest.approx(expected, rel=1e-3, abs=0)
    assert 0 < expected < np.inf


def test_a_nan_does_not_make_einsum_work_twice():
    x = values((300, 300), "f8")
    x[7, 7] = np.nan
    with threads(2), pb.patch(only=["products"]), pb.trace() as calls:
        result = np.einsum("ij,ij,j->i", x, x, x[0]), np.einsum("ij,jk,ik->i", x[:, 8:], x[8:], x)
    assert [call.backend for call in calls] == ["native"] * 2
    assert all(np.flatnonzero(np.isnan(each)).tolist() == [7] for each in result)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ijkl,mkl->ijm", [None, (6, 5, 5)]),
        ("nchw,ndhw->cd", [(9, 7, 11, 13), (9, 8, 11, 13)]),
        ("ij,ij,j->i", [(333, 200), (333, 200), (200,)]),
        ("ij,ij,ij->", [(333, 200)] * 3),
        ("ijk,jl->il", [(99, 50, 4), (50, 9)]),
    ],
)
def test_einsum_in_pieces_gives_the_whole(subscripts, shapes):
    windows = sliding_window_view(values((60, 70), "i8"), (5, 5))
    operands = [
        values(shape, "i8", seed) if shape else windows for seed, shape in enumerate(shapes)
    ]
    expected = np.einsum(subscripts, *operands)
    with (
        tuning.overridden(piece_bytes=4096),
        threads(2),
        pb.patch(only=["products"]),
        pb.trace() as calls,
    ):
        assert np.array_equal(np.einsum(subscripts, *operands), expected)
    assert [call.backend for call in calls] == ["native"]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("shape", "square", "in_single", "in_double"),
    [
        # Slices are added in double: here 5,000 of them.
        ((300_000, 16), lambda x: np.vecdot(x, x, axis=0), 4, 1000),
        ((300_000, 16), lambda x: np.einsum("ij,ij->j", x, x), 4, 1000),
        ((1, 4_000_000), lambda x: np.einsum("ij,ij->i", x, x), 256, 256),
        ((5, 1_000_000), lambda x: np.einsum("ij,j->i", x, x[0]), 256, 256),
        ((1, 4_000_000), lambda x: 2 * np.einsum("ij,ij->i", x[:, ::2], x[:, ::2]), 256, 256),
    ],
)
def test_a_long_product_is_no_running_sum(level, dtype, shape, square, in_single, in_double):
    x = np.full(shape, 0.1, dtype)
    exact = max(shape) * np.longdouble(x.real.flat[0]) ** 2
    roundings = in_double if np.finfo(dtype).bits == 64 else in_single
    with taking():
        result = square(x)
    assert abs(result / exact - 1).max() <= roundings * np.finfo(dtype).eps


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("rows", "cols"), [(1003, 100), (1003, 5), (77, 5000), (7, 3000), (51, 33_003), (1490, 700)]
)
def test_equal_rows_give_equal_results(level, dtype, order, rows, cols):
    row, vector, *matrix = values((5, cols), dtype)
    x = np.array(np.tile(row, (rows, 1)), order=order)
    with (
        threads(3),
        pb.patch(),
        tuning.overridden(min_blas_gemv_items=1 << 60, min_blas_work=1 << 60),
    ):
        for result in (
            np.vecdot(x, vector),
            x @ vector,
            np.einsum("ij,j", x, vector),
            x @ np.transpose(matrix),
        ):
            assert (result == result[0]).all()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("subscripts", "left", "right"),
    [
        ("i,i", 200_000, 200_000),
        ("ij,j", (30, 100_000), 100_000),
        ("ij,i", (100_000, 30), 100_000),
        ("ij,kj", (20, 50_000), (20, 50_000)),
        ("ij,jk", (500, 900), (900, 70)),
        ("ij,ij->j", (9000, 600), (9000, 600)),
    ],
)
def test_the_thread_count_changes_no_bits(level, dtype, subscripts, left, right):
    a, b, results = values(left, dtype), values(right, dtype, 1), set()
    for count in (1, 2, 5):
        with taking(count):
            results.add(np.einsum(subscripts, a, b).tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", [(5, 40), (5, 400), (7, 3000), (30, 5, 40), (33, 33), (130, 70)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_matrix_times_its_transpose_is_symmetric(level, dtype, shape, order):
    a = np.array(values(shape, dtype), order=order)
    with pb.patch():
        for product in (a @ a.mT, pb.gemm(a, a.T) if a.ndim == 2 else a @ a.mT):
            assert np.array_equal(product, product.mT)
