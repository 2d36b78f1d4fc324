"""Every edge of the products' kernels, on values whose sums are exact."""

import itertools

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import (
    FLOATS,
    assert_guards_intact,
    assert_product,
    held,
    threads,
    values,
    without_thresholds,
)

# Otherwise small and thin products do not reach the streaming kernels.
AT_ANY_SIZE = {"one_row_bytes": 0, "unswept_depth": 0, "unswept_bytes": 0, "thin_vectors": 0}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("kernel", "rows", "cols", "limits"),
    [
        (
            "swept",
            [1, 2, 7, 16],
            [64, 65, 79, 129, 200],
            {"swept_bytes_per_row": 0, "swept_result_bytes": 4096},
        ),
        (
            "packed",
            range(2, 20),
            [65, 71, 128],
            {"swept_rows": 0, "few_rows": 99, "few_rows_depth": 10},
        ),
        (
            "packed",
            [13, 16, 17, 23, 30],
            [65, 72, 128],
            {"swept_rows": 0, "few_rows": 0, "panel_rows": 12},
        ),
        ("tall", [145, 146, 148, 151, 170], [33, 36], {"band_bytes": 1}),
    ],
)
def test_every_edge_of_the_streaming_kernels_is_exact(level, dtype, kernel, rows, cols, limits):
    pool = np.random.default_rng(0).integers(-8, 8, (2, 200, 200)).astype(dtype)
    for m, k, n in itertools.product(rows, [9, 10, 11, 12, 13, 14, 50], cols):
        a, b = pool[0, :m, :k].copy(), pool[1, :k, :n].copy()
        out = np.full((m + 1, n + 1), 7, dtype)
        expected = out.copy()
        alpha, beta = [(1, 0), (1, 1), (-2, 3)][(m + k + n) % 3]
        expected[:m, :n] = alpha * a @ b + beta * 7
        with (
            tuning.overridden(unpacked_bytes=0, unpacked_row_bytes=0, **AT_ANY_SIZE, **limits),
            pb.trace() as calls,
        ):
            pb.gemm(a, b, alpha=alpha, beta=beta, out=out[:m, :n], backend="native")
        assert calls[0].kernel == kernel
        assert np.array_equal(out, expected), (m, k, n)


EVERY_DEPTH = {"by_rows_single_depth": 8, "by_rows_double_depth": 8}
THIN_KERNELS = {"row_cut_depth": 8, "narrow_row_depth": 9, "short_dots_rows": 1}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("layout", ["C", "padded"])
@pytest.mark.parametrize(
    ("kernel", "rows", "depths", "cols"),
    [
        ("shallow", [2, 7], range(1, 9), [65, 79, 128, 1100]),
        ("one_row", [1], [32, 39, 5000], [2, 3, 4]),
        (None, [1], [33, 70], range(5, 34)),
        (None, [1, 16, 17, 70], range(2, 17), [1]),
        (None, [2, 9, 13], [9, 50], range(1, 18)),
        ("tiny", [7, 8, 41], range(1, 9), [3]),
    ],
)
def test_every_edge_of_the_thin_kernels_is_exact_and_quiet(
    level, team, dtype, layout, kernel, rows, depths, cols
):
    rng = np.random.default_rng(0)
    for m, k, n in itertools.product(rows, depths, cols):
        a, b = (held(rng.integers(1, 8, shape).astype(dtype), layout) for shape in ((m, k), (k, n)))
        a[0, -1] = np.inf  # which an idle lane of zeros would turn into a flag
        expected = (a[:, :, None] * b).sum(1)
        out = held(np.zeros((m, n), dtype), layout if n > 1 else "C")
        with (
            tuning.overridden(**THIN_KERNELS, **EVERY_DEPTH, min_dropin_work=0),
            np.errstate(all="raise"),
        ):
            with pb.trace() as calls:
                pb.gemm(a, b, out=out, backend="native")
            assert np.array_equal(pb.numpy.matmul(a, b), expected), (m, k, n)
        assert kernel in (None, calls[0].kernel)
        assert np.array_equal(out, expected), (m, k, n)
        assert_guards_intact(out)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("out_layout", ["C", "stepped"])
def test_one_row_is_exact_at_every_width(level, dtype, out_layout):
    rng = np.random.default_rng(0)
    for k, n in itertools.product([9, 14, 1100], [*range(2, 72), 129, 137, 150, 263]):
        a, b = (rng.integers(-4, 4, (*shape, 2)) @ [1, 1j] for shape in ((1, k), (k, n)))
        a, b = (x.astype(dtype) if "complex" in dtype else x.real.astype(dtype) for x in (a, b))
        alpha, beta = [(1, 0), (1, 1), (-2, 3)][n % 3]
        out = held(np.full((1, n), 7, dtype), out_layout)
        with tuning.overridden(narrow_row_depth=9, one_row_bytes=1 << 30), pb.trace() as calls:
            pb.gemm(a, b, alpha=alpha, beta=beta, out=out, backend="native")
        assert calls[0].kernel == "one_row"
        assert np.array_equal(out, alpha * (a.T * b).sum(0, keepdims=True) + beta * 7), (k, n)
        assert_guards_intact(out)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("b_layout", ["C", "F"])
def test_every_ragged_edge_is_exact(level, dtype, b_layout):
    pool = np.random.default_rng(0).integers(-8, 8, (2, 3, 140, 140)).astype(dtype)
    shapes = [
        *itertools.product(range(1, 10), range(1, 10), [*range(1, 19), 31, 32]),
        *itertools.product(range(1, 20), [9, 50], [*range(1, 36), 47, 48, 49, 63, 64, 65, 81, 129]),
        *itertools.product(range(1, 6), [16, 17, 31, 64, 129, 140], range(1, 10)),
        *((m, k, k) for m in (32, 33, 47) for k in range(1, 9)),
    ]
    for m, k, n in shapes:
        count = 1 if m >= 32 else 3
        a, b = pool[0, :count, :m, :k].copy(), pool[1, :count, :k, :n].copy()
        b = b if b_layout == "C" else b.mT.copy().mT
        out = np.full((count, m + 1, n + 1), 7, dtype)
        expected = out.copy()
        beta = (m + n) % 2
        expected[:, :m, :n] = a @ b + beta * 7
        pb.batched_gemm(a, b, beta=beta, out=out[:, :m, :n], backend="native")
        assert np.array_equal(out, expected), (m, k, n)


@pytest.mark.parametrize("dtype", ["i2", "u2", "i4", "u4", "i8", "u8"])
def test_integer_tiles_wrap_at_every_edge(level, dtype):
    rng = np.random.default_rng(0)
    for m, k, n in itertools.product([1, 2, 5, 6, 13], [3, 300], [3, 4, 9, 16, 37]):
        a, b = (rng.integers(0, 2**64, shape, "u8").astype(dtype) for shape in ((m, k), (k, n)))
        with without_thresholds("min_dropin"), pb.trace() as calls:
            assert np.array_equal(pb.numpy.matmul(a, b), a @ b), (m, k, n)
        assert calls[0].backend == "native"


@pytest.mark.parametrize("order", ["C", "F"])
def test_bool_products_are_right_at_every_width(level, order):
    rng = np.random.default_rng(0)
    for k, n in itertools.product([20, 300], range(16, 200)):
        a, b = rng.random((80, k)) < k**-0.5, np.asarray(rng.random((k, n)) < k**-0.5, order=order)
        with without_thresholds("min_dropin"), pb.trace() as calls:
            assert np.array_equal(pb.numpy.matmul(a, b), a @ b), (k, n)
        assert calls[0].backend == "native"


def test_a_wide_outer_product_fits_the_packing_buffer(level):
    a, b = values((100, 1), "f4"), values((1, 300_000), "f4", 1)
    with threads(1):
        assert np.array_equal(pb.gemm(a, b), a * b)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("layouts", ["CC", "CF", "FC", "FF"])
def test_thin_products_are_exact_along_each_axis(level, dtype, layouts):
    pool, kernels = np.random.default_rng(0).integers(-8, 8, (2, 300, 300)).astype(dtype), set()
    for m, k, n in itertools.product([1, 2, 3, 7, 70], [9, 40, 300], [1, 2, 3, 6, 7, 70]):
        a, b = pool[0, :m, :k].copy(layouts[0]), pool[1, :k, :n].copy(layouts[1])
        with tuning.overridden(thin_vectors=4, unswept_bytes=4096), pb.trace() as calls:
            result = pb.gemm(a, b, alpha=2, beta=-1, out=np.ones((m, n), dtype), backend="native")
        kernels.add(calls[0].kernel)
        assert np.array_equal(result, 2 * a @ b - 1), (m, k, n)
    assert {"dots", "packed" if layouts == "CF" else "direct"} <= kernels


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize("conjugates", [False, True])
def test_every_edge_of_the_complex_sweep(level, team, dtype, conjugates):
    for m, k, n in itertools.product([1, 3], [2, 3, 7, 8, 19], [33, 40, 47]):
        a, b, c = values((k, m), dtype), values((k, n), dtype, 1), values((m, n), dtype, 2)
        with tuning.overridden(complex_cached_swept_rows=3, **AT_ANY_SIZE), pb.trace() as calls:
            result = pb.gemm(
                a, b, alpha=2j, beta=-1, trans_a=1 + conjugates, out=c.copy(), backend="native"
            )
        assert calls[0].kernel == "swept"
        assert_product(result, a.T.conj() if conjugates else a.T, b, 2j, -1, c)


@pytest.mark.parametrize("dtype", ["?", "i2", "u2", "i4", "u4", "i8", "u8", "c8", "c16"])
@pytest.mark.parametrize("b_layout", ["C", "F", "stepped"])
def test_every_edge_of_the_complex_and_integer_kernels_is_exact(level, dtype, b_layout):
    pool = values((2, 2, 300, 300), dtype)
    pool = (
        pool & (values(pool.shape, "u1") < 50)
        if dtype == "?"
        else np.rint(pool * 3)
        if "c" in dtype
        else pool
    )
    shapes = [
        (m, k, n)
        for m in (1, 2, 5, 7, 20)
        for k in (1, 3, 9, 70, 300)
        for n in (1, 2, 7, 16, 33, 150)
    ]
    operands = [(pool[0, :, :m, :k], held(pool[1, :, :k, :n], b_layout)) for m, k, n in shapes]
    with (
        tuning.overridden(unpacked_bytes=2048),
        without_thresholds("min_dropin"),
        pb.trace() as calls,
    ):
        for a, b in operands:
            assert np.array_equal(pb.matmul(a, b), a @ b), (a.shape, b.shape)
    assert level == "baseline" or {"direct", "packed"} & {call.kernel for call in calls}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [1, 2, 3, 5, 6, 7, 50])
def test_one_row_counts_each_term_once_where_its_sums_restart(level, dtype, n):
    numbers = np.random.default_rng(n)
    for k in [
        size + extra for size in (512, 1024, 2048, 4096, 8192, 32768) for extra in (0, 1, 37)
    ]:
        a, x = numbers.integers(-9, 10, (n, k)), numbers.integers(-9, 10, k)
        assert (pb.gemv(a.astype(dtype), x.astype(dtype), backend="native") == a @ x).all()
