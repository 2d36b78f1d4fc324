import itertools

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._backends.onednn import routines
from support import (
    BACKENDS,
    HALVES,
    MOVERS,
    ONEDNN,
    assert_product,
    held,
    needs_onednn,
    script,
    threads,
    values,
    without_thresholds,
)

SHAPES = [(1, 700, 33), (5, 9, 3), (3, 2500, 40), (70, 600, 90), (500, 30, 490)]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("layout", ["C", "F", "padded"])
@pytest.mark.parametrize(("m", "k", "n"), SHAPES)
def test_halves_accumulate_in_float32(backend, dtype, layout, m, k, n):
    a, b = values((m, k), dtype), held(values((k, n), dtype, 1), layout)
    with without_thresholds("min_primitive"):
        result = pb.gemm(a, b, backend=backend)
        wide = pb.gemm(a, b, out=np.empty((m, n), "f4"), backend=backend)
    assert result.dtype == dtype
    assert_product(result, a, b)
    assert_product(wide, a, b)


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_are_widened_exactly_at_every_edge(level, dtype):
    a, b = np.random.default_rng(0).integers(-8, 8, (2, 130, 130)).astype(dtype)
    for m, k, n in itertools.product(
        [*range(1, 14), 101], [1, 6, 19], [1, 3, 8, 13, 16, 17, 31, 64, 83]
    ):
        result = pb.gemm(a[:m, :k], b[:k, :n], out=np.empty((m, n), "f4"), backend="native")
        assert np.array_equal(result, a[:m, :k].astype("f8") @ b[:k, :n].astype("f8")), (m, k, n)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtypes", [("i1", "i1"), ("u1", "i1"), ("i1", "u1"), ("u1", "u1")])
@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize(("m", "k", "n"), SHAPES)
def test_bytes_multiply_exactly(team, backend, dtypes, layout, m, k, n):
    a, b = held(values((m, k), dtypes[0]), layout), held(values((k, n), dtypes[1], 1), layout)
    before = values((m, n), "i4")
    with without_thresholds("min_primitive"):
        assert_product(pb.gemm(a, b, backend=backend), a, b)
        result = pb.gemm(a, b, alpha=-3, beta=100_003, out=before.copy(), backend=backend)
    assert_product(result, a, b, -3, 100_003, before)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", ["i1", "u1"])
@pytest.mark.parametrize(
    ("m", "k", "n"), [(40, 2051, 70), (1, 4099, 64), (64, 4099, 1), (2, 140_001, 2)]
)
def test_sums_beyond_float32_are_exact_and_wrap(backend, dtype, m, k, n):
    a = np.full((m, k), np.iinfo(dtype).max, dtype)
    for b in (
        np.full((k, n), 127, "i1"),
        np.full((k, n), -127, "i1", "F"),
        np.full((k, n), 255, "u1"),
    ):
        assert_product(pb.gemm(a, b, backend=backend), a, b)


@needs_onednn
@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize("batch", [(), (2,), (20,)])
def test_onednn_primitive_on_values_that_no_cpu_saturates(team, small_int8, layout, batch):
    a, b = values((*batch, 40, 50), "i1") // 2, values((*batch, 30, 50), "i1", 1).mT // 2
    b = b.copy() if layout == "C" else b
    with pb.trace() as calls:
        result = pb.batched_gemm(a, b, backend="onednn")
    assert calls[0].kernel == "matmul"
    assert_product(result, a, b)


@needs_onednn
@pytest.mark.parametrize("dtypes", [("i1", "i1"), ("u1", "i1"), ("i1", "u1"), ("u1", "u1")])
@pytest.mark.parametrize("layout", ["C", "F", "stepped"])
@pytest.mark.parametrize(
    ("m", "k", "n"), [(1, 70, 33), (590, 30, 600), (9, 4500, 1), (40, 3585, 50)]
)
def test_every_pair_of_bytes_runs_on_onednn_and_stays_exact(
    team, small_int8, dtypes, layout, m, k, n
):
    # oneDNN sees b as int8, less 128 if it was uint8. Values within 4 of zero keep every sum below
    # 2^24.
    a, b = (
        values((m, k), dtypes[0]),
        (values((k, n), "i1", 1) // 32).astype(dtypes[1])
        + np.array(dtypes[1] == "u1", dtypes[1]) * 127,
    )
    a, b, before = held(a, layout), held(b, layout), values((m, n), "i4")
    with without_thresholds("min_primitive"), pb.trace() as calls:
        assert_product(pb.gemm(a, b), a, b)
        assert_product(pb.gemm(a, b, alpha=-3, beta=7, out=before.copy()), a, b, -3, 7, before)
    assert [call.kernel for call in calls] == ["matmul"] * 2


@pytest.mark.parametrize("dtypes", [("i1", "i1"), ("u1", "i1"), ("i1", "u1"), ("u1", "u1")])
@pytest.mark.parametrize("layout", ["C", "F", "padded", "stepped", "unaligned"])
@pytest.mark.parametrize("laid_out", ["a", "b", "out"])
@pytest.mark.parametrize("beta", [0, 1])
def test_sums_of_bytes_beyond_float32_are_exact_in_any_layout(dtypes, layout, laid_out, beta):
    a, b = values((20, 3584), dtypes[0]), values((3584, 70), dtypes[1], 1)
    a[0], a[1], b[:, 0], b[:, 1] = (
        getattr(np.iinfo(d), end) for d in dtypes for end in ("min", "max")
    )
    arrays = {"a": a, "b": b, "out": np.ones((20, 70), "i4")}
    arrays[laid_out] = held(arrays[laid_out], layout)
    with without_thresholds("min_primitive"):
        result = pb.gemm(arrays["a"], arrays["b"], beta=beta, out=arrays["out"])
    np.testing.assert_array_equal(result, a.astype("f8") @ b.astype("f8") + beta)


@pytest.mark.parametrize(("dtype", "depth"), [("i1", 3584), ("u1", 3584), ("bfloat16", 1792)])
def test_the_largest_block_of_the_primitive_fits_its_buffers(dtype, depth):
    a, b = (
        held(values((576, depth), dtype), "padded"),
        held(values((depth, 576), dtype, 1), "padded"),
    )
    edges = [0, 1, -2, -1]
    with threads(1):
        result = pb.gemm(a, b)
    assert_product(result[edges], a[edges], b)
    assert_product(result[:, edges], a, b[:, edges])


@needs_onednn
def test_bfloat16_on_onednns_primitive(team):
    a, b = values((500, 2100), "bfloat16"), held(values((2100, 20), "bfloat16", 1), "padded")
    routines.assume_bfloat16_instructions(True)
    try:
        with pb.trace() as calls:
            assert_product(pb.gemm(a, b, alpha=2), a, b, 2)
            layer = pb.nn.Linear(a, dtype="bfloat16")
            assert_product(layer(b.T), b.T, a.T)
    finally:
        routines.assume_bfloat16_instructions(False)
    assert np.array_equal(layer.__getstate__()["weight"], a.view("u2"))
    if calls[0].backend == "native":
        pytest.skip("oneDNN has no bfloat16 below AVX-512")
    assert [call.kernel for call in calls] == ["matmul", "packed_matmul"]


@pytest.mark.parametrize("dtype", HALVES)
def test_every_half_converts_as_numpy_does(level, dtype):
    every = np.arange(1 << 16, dtype="u2").view(dtype)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(pb.sum([every], dtype="f4"), every.astype("f4"))
        bits = every.astype("f4").view("u4")[:, None] + np.uint32(
            [0, 1, 0xFFF, 0x1000, 0x1001, 0x7FFF, 0x8000, 0x8001]
        )
        wide = bits.view("f4")
        np.testing.assert_array_equal(
            pb.sum([wide], dtype=dtype).astype("f4"), wide.astype(dtype).astype("f4")
        )


@pytest.mark.parametrize("alpha", [0.5, 1j, np.nan, np.inf])
def test_bytes_take_only_whole_scalars(alpha):
    with pytest.raises(ValueError, match="alpha must be a whole number"):
        pb.gemm(np.ones((2, 2), "i1"), np.ones((2, 2), "i1"), alpha=alpha)


every_mover = pytest.mark.parametrize("backend", MOVERS)


def ones(*shape):
    return np.ones(shape, "f4")


@every_mover
def test_half_precision_sums(backend):
    assert (pb.colwise_sum(np.ones((4096, 2), "f2")) == 4096).all()
    assert pb.rowwise_sum(np.ones((1, 1024), "bfloat16")) == 1024
    assert (pb.sum([np.ones(5, "bfloat16")] * 1024, backend=backend) == 1024).all()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["auto", ONEDNN])
@pytest.mark.parametrize("isa", ["AVX2", "AVX512_CORE"])
def test_low_precision_on_older_cpus(backend, isa):
    code = f"""
        import ml_dtypes
        for dtype, m in ("i1", 32), ("i1", 2048), ("bfloat16", 2048), ("f2", 2048):
            out = np.empty((m, 64), "i4" if dtype == "i1" else "f4")
            pb.gemm(
                np.full((m, 64), 127, dtype),
                np.full((64, 64), 127, dtype),
                out=out,
                backend={backend!r},
            )
            print(int(out.min()), int(out.max()))
    """
    assert script(code, ONEDNN_MAX_CPU_ISA=isa).split() == ["1032256"] * 8
