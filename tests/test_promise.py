"""What the patch keeps of NumPy's results: its bits, and for products its accuracy, symmetry and ties."""

import itertools
import warnings
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._engine import tuning
from support import FLOATS, held, threads, values


@contextmanager
def taking(count=2):
    """The patch, which must take a call and leave none."""
    with threads(count), pb.patch(skip=["pools"]), pb.trace() as calls:
        yield
    assert {call.backend for call in calls} == {"native"}, calls


def outcome(function):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = np.asarray(function())
            found = result.dtype, result.strides, result.tobytes()
        except Exception as error:
            found = repr(error)
    return found, [str(each.message) for each in caught]


def assert_unchanged(function):
    expected = outcome(function)
    with threads(2), pb.patch(skip=["pools"]):
        assert outcome(function) == expected


def test_a_permutation_test_counts_the_observed_sum():
    signs = np.array(list(itertools.product([1.0, -1.0], repeat=10)))
    with pb.patch():
        for seed in range(60):
            d = abs(values(10, "f8", seed))
            assert ((signs * d).sum(1) >= d.sum()).mean() == 1 / 1024


SUMS = [
    ((1_000_003,), None), ((5, 200_001), 1), ((3000, 131), 1), ((20_000, 8), 1), ((20_000, 3), 1), ((9000, 3), 0),
    ((700, 2500), 0), ((300, 9, 5), 1), ((40, 16, 33, 31), (0, 2, 3)), ((30, 17, 50, 40), (1, 3)),
    ((70_000, 2, 4), (0, 2)), ((90, 100, 110), None), ((3, 50, 9000), (1, 2)),
]  # fmt: skip


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("shape", "axis"), SUMS)
def test_sums_have_numpys_bits(level, dtype, shape, axis):
    x = values(shape, dtype)
    expected = x.sum(axis).tobytes()
    for count in (1, 3):
        with taking(count):
            assert x.sum(axis).tobytes() == expected


@pytest.mark.parametrize("layout", ["F", "padded", "stepped", "reversed", "permuted"])
@pytest.mark.parametrize(("dtype", "total"), [("f4", None), ("c16", None), ("f4", "f8"), ("i8", "f8"), ("f2", "f4")])
@pytest.mark.parametrize(("shape", "axis"), SUMS)
def test_sums_follow_numpys_buffer(layout, dtype, total, shape, axis):
    x = held(values(shape, dtype), layout)
    assert_unchanged(lambda: x.sum(axis, total and np.dtype(total)))


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "average"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "u1"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_namespace_has_numpys_bits(name, dtype, axis):
    x = values((1001, 333), dtype)
    options = {"weights": abs(values(x.shape[axis] if axis else x.shape, dtype, 1))} if name == "average" else {}
    ours, theirs = (outcome(lambda m=module: getattr(m, name)(x, axis, **options)) for module in (fast, np))
    assert ours == theirs


@pytest.mark.parametrize("name", ["sum", "max", "min"])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("others", [np.nan, -np.nan, np.inf, 1e308])
def test_nans_keep_their_bits_and_need_no_second_run(level, name, axis, others):
    x = values((400, 400), "f8")
    x[::50, ::30], x[100::75, 7::11] = np.nan, others
    assert_unchanged(lambda: getattr(x, name)(axis))
    if not np.signbit(others):
        with taking(), np.errstate(over="ignore"):
            getattr(x[:, :350] * 0.01, name)(axis)


def test_one_small_product_is_left_to_numpy():
    image = values((60, 60), "f8")
    assert_unchanged(lambda: ndimage.rotate(image, 17, order=1))
    for dtype, side in itertools.product(FLOATS, (2, 3, 7, 15)):
        a, b = values((2, side, side), dtype)
        assert_unchanged(lambda a=a, b=b: [a @ b, np.dot(a, b), pb.matmul(a, b), a.copy().__imatmul__(b)])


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
        ("ijkl,mkl->ijm", [None, (6, 5, 5)]), ("nchw,ndhw->cd", [(9, 7, 11, 13), (9, 8, 11, 13)]),
        ("ij,ij,j->i", [(333, 200), (333, 200), (200,)]), ("ij,ij,ij->", [(333, 200)] * 3),
        ("ijk,jl->il", [(99, 50, 4), (50, 9)]),
    ],
)  # fmt: skip
def test_einsum_in_pieces_gives_the_whole(subscripts, shapes):
    windows = sliding_window_view(values((60, 70), "i8"), (5, 5))
    operands = [values(shape, "i8", seed) if shape else windows for seed, shape in enumerate(shapes)]
    expected = np.einsum(subscripts, *operands)
    with tuning.overridden(piece_bytes=4096), threads(2), pb.patch(only=["products"]), pb.trace() as calls:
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
@pytest.mark.parametrize(("rows", "cols"), [(1003, 100), (1003, 5), (77, 5000), (7, 3000), (1490, 700)])
def test_equal_rows_give_equal_results(level, dtype, order, rows, cols):
    row, vector, *matrix = values((5, cols), dtype)
    x = np.array(np.tile(row, (rows, 1)), order=order)
    with threads(3), pb.patch(), tuning.overridden(min_blas_gemv_items=1 << 60, min_blas_work=1 << 60):
        for result in (np.vecdot(x, vector), x @ vector, np.einsum("ij,j", x, vector), x @ np.transpose(matrix)):
            assert (result == result[0]).all()


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("subscripts", "left", "right"),
    [
        ("i,i", 200_000, 200_000), ("ij,j", (30, 100_000), 100_000), ("ij,i", (100_000, 30), 100_000),
        ("ij,kj", (20, 50_000), (20, 50_000)), ("ij,jk", (500, 900), (900, 70)), ("ij,ij->j", (9000, 600), (9000, 600)),
    ],
)  # fmt: skip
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


@pytest.mark.parametrize("scale", [1e2, 1e3, 1e4, 1e5])
@pytest.mark.parametrize("function", [np.linalg.cholesky, np.linalg.inv, np.linalg.det])
def test_lapack_judges_a_singular_matrix_with_an_early_small_pivot(level, scale, function):
    x = np.array([[scale, scale], [scale, scale + 1], [scale, 0]])
    assert_unchanged(lambda: function(np.stack([x @ x.T] * 4)))


def test_an_exact_solve_is_exact(level):
    divisors = np.arange(1.0, 201).reshape(-1, 1, 1)
    with taking():
        assert (np.linalg.solve(divisors, divisors * 3) == 3).all()
        assert (np.linalg.solve(divisors * np.eye(3), divisors * np.ones((3, 2))) == 1).all()
        assert (np.linalg.cholesky(divisors**2 * np.array([[1, 1], [1, 2]])) == divisors * np.tri(2)).all()


def test_singular_matrices_among_others_are_left_to_lapack_in_runs(level):
    a = values((1003, 4, 4), "f8")
    is_singular = np.arange(1003) % 50 < 37
    a[is_singular, 3] = a[is_singular, 0] + a[is_singular, 1]
    expected = np.linalg.det(a)
    with taking():
        result = np.linalg.det(a)
    assert np.array_equal(result[is_singular], expected[is_singular])
    np.testing.assert_allclose(result, expected, 1e-10)


def test_numpys_buffer_size_is_followed():
    base, exponents, x = np.full((3000, 40), -np.inf), np.full((3000, 1), 0.5), values((300, 300), "f4")
    found = np.setbufsize(16)
    try:
        assert_unchanged(lambda: np.power(base, exponents))
        assert_unchanged(lambda: x.sum(dtype="f8") + x[:, 1:].sum(dtype=np.float64))
        with threads(2), pb.patch(), pb.trace() as calls:
            np.exp(x)
    finally:
        np.setbufsize(found)
    assert calls[0].reason == Declined.SETTINGS.value


SIGNALLING = np.array([0x7FA00000], "u4").view("f4")
X = values((300, 1, 400), "f8")


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.add(X, X, X.copy(), out=None),
        lambda: np.add(X, X, None, out=X.copy()),
        lambda: np.where(X > 0, X, SIGNALLING),
        lambda: np.where(X > 0, X, SIGNALLING[0]),
        lambda: np.where(X > 0, X, SIGNALLING.repeat(400)),
        lambda: np.where(np.asfortranarray(X > 0), np.asfortranarray(X), 0),
        lambda: np.asfortranarray(X).sum(2, keepdims=True),
    ],
)
def test_odd_calls_are_judged_as_numpy_judges_them(call):
    assert_unchanged(call)


@pytest.mark.parametrize(
    "convert",
    [
        lambda: np.array(X, copy=np._CopyMode.IF_NEEDED, dtype="f4"),
        lambda: np.array(X, copy=np._CopyMode.ALWAYS, ndmin=0, subok=False),
        lambda: np.asarray(X, "f4", device="cpu", copy=True),
    ],
)
def test_copies_in_the_style_of_the_array_api_are_taken(convert):
    assert_unchanged(convert)
    with taking():
        convert()
