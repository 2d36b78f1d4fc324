import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import (
    BACKENDS,
    FLOATS,
    LAYOUTS,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    assert_product,
    can_multiply,
    held,
    threads,
    values,
    without_thresholds,
)

# Otherwise small and thin products do not reach the streaming kernels.
AT_ANY_SIZE = {"one_row_bytes": 0, "unswept_depth": 0, "unswept_bytes": 0, "thin_vectors": 0}


def flagged(x, flag):
    return x if flag == "N" else x.mT if flag == "T" else x.mT.conj()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_gemm_layouts_and_transposes(backend, dtype, layout):
    if not can_multiply(backend, dtype):
        with pytest.raises(NotImplementedError, match="no float64 or complex"):
            pb.gemm(np.ones((2, 2), dtype), np.ones((2, 2), dtype), backend=backend)
        return
    a, b, c = values((19, 23), dtype), values((23, 37), dtype, 1), values((19, 37), dtype, 2)
    for trans_a, trans_b in itertools.product("NTC", repeat=2):
        out = held(c, layout if layout in WRITEABLE_LAYOUTS else "C")
        result = pb.gemm(
            held(flagged(a, trans_a), layout), held(flagged(b, trans_b), layout), alpha=1.5, beta=-2,
            trans_a=trans_a, trans_b=trans_b, out=out, backend=backend,
        )  # fmt: skip
        assert result is out
        assert_product(out, a, b, 1.5, -2, c)
        assert_guards_intact(out)


@given(
    st.tuples(*[st.integers(0, 24)] * 3),
    st.lists(st.sampled_from([-2, -1, 1, 1, 3]), min_size=6, max_size=6),
    st.sampled_from(FLOATS),
    st.sampled_from(["auto", "native", "blas"]),
)
def test_any_shape_and_strides(sides, steps, dtype, backend):
    m, k, n = sides
    a, b, out = (
        values((80, 80), dtype, i)[:: steps[2 * i], :: steps[2 * i + 1]][:rows, :cols]
        for i, (rows, cols) in enumerate([(m, k), (k, n), (m, n)])
    )
    assert_product(pb.gemm(a, b, out=out, backend=backend), a, b)
    x = b[:, :1].sum(1)
    assert_product(pb.gemv(a, x, backend=backend), a, x)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("layout", ["C", "F", "padded"])
def test_addressable_operands_are_not_copied(backend, layout):
    a, b = held(values((150, 140), "f4"), layout), held(values((140, 130), "f4"), layout)
    with pb.trace() as calls:
        pb.gemm(a, b, out=held(np.zeros((150, 130), "f4"), layout), backend=backend)
        pb.gemv(a, b[:, 0], backend=backend)
        pb.gemv(a, a[:, 0], trans=True, backend=backend)
    assert [call.copied_bytes for call in calls] == [0, 0, 0]
    assert backend == "auto" or {call.backend for call in calls} == {backend}


def test_a_forced_backend_gets_a_copy_of_what_it_cannot_address():
    a = held(values((20, 20), "f8"), "reversed")
    with pb.trace() as calls:
        assert_product(pb.gemm(a, np.eye(20), backend="blas"), a, np.eye(20))
    assert (calls[0].backend, calls[0].copied_bytes) == ("blas", a.nbytes)


@pytest.mark.parametrize(
    ("kernel", "m", "k", "n", "b_layout", "dtype"),
    [
        ("tiny", 1000, 4, 4, "C", "f4"),
        ("direct", 30, 30, 30, "C", "f4"),
        ("packed", 130, 300, 70, "F", "f8"),
        ("packed", 20, 600, 1024, "C", "f4"),
        ("tall", 64, 400, 1000, "F", "f4"),
        ("tall", 5000, 32, 20, "C", "f8"),
        ("swept", 8, 300, 1001, "C", "f4"),
        ("swept", 2, 3001, 1200, "C", "f8"),
        ("dots", 5, 300, 1001, "F", "f4"),
        ("dots", 1, 100_003, 1, "C", "f8"),
        ("swept", 1, 300, 9001, "C", "f8"),
        ("packed", 17, 101, 103, "C", "c16"),
        ("swept", 3, 301, 303, "C", "c16"),
        ("one_row", 1, 300, 4, "C", "f4"),
        ("dots", 3, 101, 103, "F", "c8"),
        ("direct", 2, 2, 2, "C", "c16"),
        ("loops", 1, 100, 1, "stepped", "f4"),
    ],
)
def test_the_chooser_reaches_each_kernel(team, own_kernels, kernel, m, k, n, b_layout, dtype):
    a, b = values((m, k), dtype), held(values((k, n), dtype, 1), b_layout)
    with pb.trace() as calls:
        result = pb.gemm(a, b)
    assert calls[0].kernel == kernel
    assert_product(result, a, b)
    assert all(pb.gemm(a, b).tobytes() == result.tobytes() for _ in range(5))


@pytest.mark.parametrize(("kernel", "m", "n"), [("packed", 9, 30), ("dots", 9, 40), ("dots", 4, 4)])
def test_long_complex_rows_times_few_columns_go_to_tiles(level, team, own_kernels, kernel, m, n):
    a, b = values((m, 3001), "c16"), values((n, 3001), "c16", 1).T
    with tuning.overridden(masked_dots_rows=16, complex_dots_bytes=4096), pb.trace() as calls:
        result = pb.gemm(a, b, backend="native")
    assert calls[0].kernel == kernel
    assert_product(result, a, b)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_libraries_take_large_products_where_our_kernels_are_untimed(level, dtype):
    a, b = values((260, 500), dtype), values((500, 270), dtype, 1)
    with pb.trace() as calls:
        assert_product(pb.gemm(a, b), a, b)
    assert calls[0].kernel == ("gemm" if level == "baseline" else "packed")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("kernel", "rows", "cols", "limits"),
    [
        ("swept", [1, 2, 7, 16], [64, 65, 79, 129, 200], {"swept_bytes_per_row": 0, "swept_result_bytes": 4096}),
        ("packed", range(2, 20), [65, 71, 128], {"swept_rows": 0, "few_rows": 99, "few_rows_depth": 10}),
        ("packed", [13, 16, 17, 23, 30], [65, 72, 128], {"swept_rows": 0, "few_rows": 0, "panel_rows": 12}),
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
        with tuning.overridden(unpacked_bytes=0, unpacked_row_bytes=0, **AT_ANY_SIZE, **limits), pb.trace() as calls:
            pb.gemm(a, b, alpha=alpha, beta=beta, out=out[:m, :n], backend="native")
        assert calls[0].kernel == kernel
        assert np.array_equal(out, expected), (m, k, n)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("order", "CF")
def test_a_shallow_gram_matrix_is_exactly_symmetric(level, team, dtype, order):
    for n, k in itertools.product([67, 131], [1, 3, 8, 9, 31]):
        a = values((n, k), dtype).copy(order)
        result = pb.gemm(a, a.T, backend="native")
        assert_product(result, a, a.T)
        assert np.array_equal(result, result.T), (n, k)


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
def test_every_edge_of_the_thin_kernels_is_exact_and_quiet(level, team, dtype, layout, kernel, rows, depths, cols):
    rng = np.random.default_rng(0)
    for m, k, n in itertools.product(rows, depths, cols):
        a, b = (held(rng.integers(1, 8, shape).astype(dtype), layout) for shape in ((m, k), (k, n)))
        a[0, -1] = np.inf  # which an idle lane of zeros would turn into a flag
        expected = (a[:, :, None] * b).sum(1)
        out = held(np.zeros((m, n), dtype), layout if n > 1 else "C")
        with tuning.overridden(**THIN_KERNELS, min_dropin_work=0), np.errstate(all="raise"):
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


@pytest.mark.parametrize("dtype", FLOATS)
def test_shallow_products_take_transposed_weights(level, team, dtype):
    for m, k, n in itertools.product([20, 500], [2, 8], [70, 481, 1000]):
        a, b = values((m, k), dtype), values((n, k), dtype, 1)
        assert_product(pb.gemm(a, b, trans_b="C", backend="native"), a, b.T.conj())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("m", "k", "n"), [(259, 40, 3), (1001, 300, 5), (130, 700, 2)])
def test_transposed_weights_on_the_left_are_swept(level, team, dtype, m, k, n):
    a, b, c = values((k, m), dtype).T, values((k, n), dtype, 1), values((m, n), dtype, 2)
    with tuning.overridden(**AT_ANY_SIZE), pb.trace() as calls:
        assert_product(pb.gemm(a, b, alpha=2, beta=-1, out=c.copy()), a, b, 2, -1, c)
    assert calls[0].kernel == "swept"


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("m", "b_layout"), [(4, "C"), (20, "C"), (7, "F")])
def test_the_bits_do_not_depend_on_where_the_weights_start(level, dtype, m, b_layout):
    a, b = values((m, 300), dtype), values((300, 1024), dtype, 1)
    results = set()
    for start in range(16):
        moved = np.empty(b.size + 16, dtype)[start : start + b.size].reshape(b.shape, order=b_layout)
        moved[...] = b
        with threads(1):
            result = pb.gemm(a, moved, alpha=0.3, backend="native")
        results.add(result.tobytes())
    assert len(results) == 1
    assert_product(result, a, b, 0.3)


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


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("a_batch", "b_batch"), [((7,), (7,)), ((7,), ()), ((), (7,)), ((3, 1), (1, 5)), ((2, 0), (2, 1))]
)
@pytest.mark.parametrize("sides", [(4, 4, 1), (1, 9, 20), (13, 17, 19)])
def test_batches_broadcast(team, backend, a_batch, b_batch, sides):
    a, b = values((*a_batch, *sides[:2]), "f4"), values((*b_batch, *sides[1:]), "f4", 1)
    assert_product(pb.batched_gemm(a, b, alpha=2, backend=backend), a, b, 2)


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


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("backend", ["native", "blas"])
@pytest.mark.parametrize("b_count", [1, 700])
def test_small_strided_matrices_are_staged_in_groups(level, dtype, backend, b_count):
    rng, is_complex = np.random.default_rng(0), np.dtype(dtype).kind == "c"

    def strided(*shape):
        x = rng.integers(-9, 9, (*shape, 2)) + (1j * rng.integers(-9, 9, (*shape, 2)) if is_complex else 0)
        return x.astype(dtype)[..., 0]

    for (m, k, n), beta in itertools.product([(3, 3, 3), (2, 2, 32), (9, 12, 10), (1, 40, 5)], [0, 1]):
        a, b, out = strided(700, m, k), strided(b_count, n, k), strided(700, m, n)
        expected = np.einsum("...ik,...jk->...ij", a, b.conj()) + beta * out
        pb.batched_gemm(a, b, trans_b="C", beta=beta, out=out, backend=backend)
        assert np.array_equal(out, expected), (m, k, n, beta)


def test_a_wide_outer_product_fits_the_packing_buffer(level):
    a, b = values((100, 1), "f4"), values((1, 300_000), "f4", 1)
    with threads(1):
        assert np.array_equal(pb.gemm(a, b), a * b)


def test_a_stack_times_one_matrix_is_one_gemm(own_kernels):
    with pb.trace() as calls:
        pb.batched_gemm(np.ones((100, 4, 80), "f4"), np.ones((80, 20), "f4"))
    assert calls[0].kernel == "tall"  # which 4 rows alone would not reach


@pytest.mark.parametrize("backend", BACKENDS)
def test_lists_of_any_shapes(team, backend):
    shapes = [(3, 4, 5), (1, 1, 1), (0, 2, 3), (2, 0, 2), (150, 120, 130), *[(9, 9, 9)] * 20]
    a, b = [values(s[:2], "f4") for s in shapes], tuple(values(s[1:], "f4", 1) for s in shapes)
    results = pb.batched_gemm(a, b, backend=backend)
    assert type(results) is list
    for result, *operands in zip(results, a, b, strict=True):
        assert_product(result, *operands)
    assert pb.batched_gemm([], []) == []


def test_a_list_may_write_over_another_products_operands():
    x, y = values((2, 5, 5), "f8")
    before = x.copy(), y.copy()
    pb.batched_gemm([x, y], [x, x], beta=1, out=[y, x])
    assert_product(y, before[0], before[0], 1, 1, before[1])
    assert_product(x, before[1], before[0], 1, 1, before[0])


@pytest.mark.parametrize("dtype", [*FLOATS, "float16"])
@pytest.mark.parametrize("shape", [(5, 3), (17, 40), (33, 300), (150, 70), (3, 100, 20), (20, 9000)])
@pytest.mark.parametrize("layout", ["C", "F", "stepped"])
def test_a_times_its_transpose_is_exactly_symmetric(level, team, dtype, shape, layout):
    a = held(values(shape, dtype), layout)
    result = pb.batched_gemm(a, a, trans_b=True)
    assert np.array_equal(result, result.mT)
    if shape[-1] < 1000:
        assert_product(result, a, a.mT)


@pytest.mark.parametrize("backend", ["auto", "blas"])
def test_a_large_symmetric_product_does_half_the_work(level, backend):
    a = values((200, 50), "f8")
    with pb.trace() as calls:
        assert_product(pb.gemm(a, a.T, backend=backend), a, a.T)
    assert calls[0].kernel == ("syrk" if backend == "blas" or level == "baseline" else "symmetric")


@pytest.mark.parametrize(
    ("a", "b", "alpha", "expected"),
    [
        ("f4", "f8", 1, "f8"), ("f4", "c8", 1, "c8"), ("f8", "c8", 1, "c16"), ("f4", "f4", 1j, "c8"),
        ("f4", "f4", np.float64(2), "f4"), ("i4", "i8", 1, "f8"), ("?", "?", 1, "f8"),
        ("i1", "u1", 2.0, "i4"), ("i1", "i2", 0.5, "f8"), ("f2", "f2", 1, "f2"), ("f2", "f4", 1, "f4"),
        ("bfloat16", "bfloat16", 1, "bfloat16"), ("bfloat16", "f2", 1, "f4"), ("i2", "i2", 1j, "c16"),
    ],
)  # fmt: skip
def test_result_dtypes(a, b, alpha, expected):
    result = pb.gemm(np.ones((2, 3), a), np.ones((3, 2), b), alpha=alpha)
    assert result.dtype == expected
    assert (result == 3 * alpha).all()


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
        with tuning.overridden(masked_cached_swept_rows=3, **AT_ANY_SIZE), pb.trace() as calls:
            result = pb.gemm(a, b, alpha=2j, beta=-1, trans_a=1 + conjugates, out=c.copy(), backend="native")
        assert calls[0].kernel == "swept"
        assert_product(result, a.T.conj() if conjugates else a.T, b, 2j, -1, c)
