import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyblasdnn as pb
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
)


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
            held(flagged(a, trans_a), layout),
            held(flagged(b, trans_b), layout),
            alpha=1.5,
            beta=-2,
            trans_a=trans_a,
            trans_b=trans_b,
            out=out,
            backend=backend,
        )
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


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("order", "CF")
def test_a_shallow_gram_matrix_is_exactly_symmetric(level, team, dtype, order):
    for n, k in itertools.product([67, 131], [1, 3, 8, 9, 31]):
        a = values((n, k), dtype).copy(order)
        result = pb.gemm(a, a.T, backend="native")
        assert_product(result, a, a.T)
        assert np.array_equal(result, result.T), (n, k)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("m", "b_layout"), [(4, "C"), (20, "C"), (7, "F")])
def test_the_bits_do_not_depend_on_where_the_weights_start(level, dtype, m, b_layout):
    a, b = values((m, 300), dtype), values((300, 1024), dtype, 1)
    results = set()
    for start in range(16):
        moved = np.empty(b.size + 16, dtype)[start : start + b.size].reshape(
            b.shape, order=b_layout
        )
        moved[...] = b
        with threads(1):
            result = pb.gemm(a, moved, alpha=0.3, backend="native")
        results.add(result.tobytes())
    assert len(results) == 1
    assert_product(result, a, b, 0.3)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("a_batch", "b_batch"),
    [((7,), (7,)), ((7,), ()), ((), (7,)), ((3, 1), (1, 5)), ((2, 0), (2, 1))],
)
@pytest.mark.parametrize("sides", [(4, 4, 1), (1, 9, 20), (13, 17, 19)])
def test_batches_broadcast(team, backend, a_batch, b_batch, sides):
    a, b = values((*a_batch, *sides[:2]), "f4"), values((*b_batch, *sides[1:]), "f4", 1)
    assert_product(pb.batched_gemm(a, b, alpha=2, backend=backend), a, b, 2)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("backend", ["native", "blas"])
@pytest.mark.parametrize("b_count", [1, 700])
def test_small_strided_matrices_are_staged_in_groups(level, dtype, backend, b_count):
    rng, is_complex = np.random.default_rng(0), np.dtype(dtype).kind == "c"

    def strided(*shape):
        x = rng.integers(-9, 9, (*shape, 2)) + (
            1j * rng.integers(-9, 9, (*shape, 2)) if is_complex else 0
        )
        return x.astype(dtype)[..., 0]

    for (m, k, n), beta in itertools.product(
        [(3, 3, 3), (2, 2, 32), (9, 12, 10), (1, 40, 5)], [0, 1]
    ):
        a, b, out = strided(700, m, k), strided(b_count, n, k), strided(700, m, n)
        expected = np.einsum("...ik,...jk->...ij", a, b.conj()) + beta * out
        pb.batched_gemm(a, b, trans_b="C", beta=beta, out=out, backend=backend)
        assert np.array_equal(out, expected), (m, k, n, beta)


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
@pytest.mark.parametrize(
    "shape", [(5, 3), (17, 40), (33, 300), (150, 70), (3, 100, 20), (20, 9000)]
)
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
        ("f4", "f8", 1, "f8"),
        ("f4", "c8", 1, "c8"),
        ("f8", "c8", 1, "c16"),
        ("f4", "f4", 1j, "c8"),
        ("f4", "f4", np.float64(2), "f4"),
        ("i4", "i8", 1, "f8"),
        ("?", "?", 1, "f8"),
        ("i1", "u1", 2.0, "i4"),
        ("i1", "i2", 0.5, "f8"),
        ("f2", "f2", 1, "f2"),
        ("f2", "f4", 1, "f4"),
        ("bfloat16", "bfloat16", 1, "bfloat16"),
        ("bfloat16", "f2", 1, "f4"),
        ("i2", "i2", 1j, "c16"),
    ],
)
def test_result_dtypes(a, b, alpha, expected):
    result = pb.gemm(np.ones((2, 3), a), np.ones((3, 2), b), alpha=alpha)
    assert result.dtype == expected
    assert (result == 3 * alpha).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    ("m", "k", "n"), [(1, 3_000_000, 1), (1, 100_000, 70), (3, 100_000, 70), (64, 4000, 300)]
)
def test_a_long_inner_dimension_is_no_running_sum(level, backend, dtype, order, m, k, n):
    if can_multiply(backend, dtype):
        b = np.ones((k, n), dtype, order)
        for value in np.float32([0.1, 0.3, 0.673, 0.9]):
            a, exact = np.full((m, k), value, dtype), k * float(value)
            with threads(1):
                # The drift of a running sum of about a thousand terms.
                assert (
                    abs(pb.gemm(a, b, backend=backend).astype("c16") / exact - 1).max()
                    <= 100 * np.finfo("f4").eps
                )


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("trans", ["N", "C"])
def test_a_long_strided_vector_is_read_as_a_contiguous_one(dtype, trans):
    a, x = values((600, 600), dtype), values(1200, dtype)[::-2]
    assert (pb.gemv(a, x, trans=trans) == pb.gemv(a, x.copy(), trans=trans)).all()
    row = x[None]
    assert (pb.gemm(row.T, a, trans_a="C") == pb.gemm(row.T.copy(), a, trans_a="C")).all()
