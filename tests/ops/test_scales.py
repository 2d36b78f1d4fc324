"""`alpha` and `beta`, where libraries have been wrong."""

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn import blas
from support import BACKENDS, threads

every_backend = pytest.mark.parametrize("backend", BACKENDS)
both_sizes = pytest.mark.parametrize("n", [2, 300])


def ones(*shape):
    return np.ones(shape, "f4")


@every_backend
@pytest.mark.parametrize(
    ("m", "k", "n"), [(1, 1, 3), (1, 300, 300), (300, 300, 1), (200, 200, 200)]
)
def test_zero_times_infinity(backend, m, k, n):
    assert np.isnan(pb.gemm(0 * ones(m, k), np.inf * ones(k, n), backend=backend)).all()
    assert np.isnan(pb.gemm(np.inf * ones(m, k), 0 * ones(k, n), backend=backend)).all()


@every_backend
@both_sizes
def test_beta_zero_never_reads_out(backend, n):
    for trans in (False, True):
        assert (
            pb.gemv(ones(n, n), ones(n), trans=trans, out=np.nan * ones(n), backend=backend) == n
        ).all()
    assert (pb.gemm(ones(n, n), ones(n, n), out=np.nan * ones(n, n), backend=backend) == n).all()


@every_backend
@pytest.mark.parametrize("n", [2, 128])
def test_alpha_zero_never_reads_the_operands(backend, n):
    result = pb.gemm(
        np.nan * ones(n, n), ones(n, n), alpha=0, beta=1, out=ones(n, n), backend=backend
    )
    assert (result == 1).all()


@pytest.mark.parametrize("backend", ["auto", "native", "blas"])
@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize(("n", "step"), [(1, 1), (40_000, 1), (100, 2)])
def test_a_real_scale_keeps_an_infinite_part_apart(level, backend, dtype, n, step):
    x = np.full(n * step, complex(np.inf, 1), dtype)[::step]
    assert (pb.axpy(2, x, np.zeros(n, dtype), backend=backend) == complex(np.inf, 2)).all()
    assert (pb.sum([x, np.ones(n, dtype)], scales=[2, 1j]) == complex(np.inf, 3)).all()
    for k in (0, 3):
        a, b, c = np.ones((5, k), dtype), np.ones((k, min(n, 50)), dtype), np.tile(x[:50], (5, 1))
        assert (pb.gemm(a, b, beta=2, out=c, backend=backend) == complex(np.inf, 2)).all()
    assert (blas.get_blas_funcs("axpy", [x])(x, np.zeros(n, dtype)) == complex(np.inf, 1)).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("shape", [(512, 512), (1, 512)])
@pytest.mark.parametrize("trans_b", [False, True])
def test_alpha_scales_the_product_and_not_an_operand(backend, shape, trans_b):
    small, large = np.full(shape, 1e-30, "f4"), np.full((512, 512), 1e20, "f4")
    with threads(1):
        for a, b in ((small, large), (large, small.T if not trans_b else small)):
            np.testing.assert_allclose(
                pb.gemm(a, b, trans_b=trans_b, alpha=1e20, backend=backend), 5.12e12, 1e-4
            )
            assert np.isnan(pb.gemm(a, b, trans_b=trans_b, alpha=np.nan, backend=backend)).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("side", [3, 40, 300])
def test_a_scale_that_rounds_to_zero_is_zero(backend, side):
    ones, nans = np.ones((side, side), "f4"), np.full((side, side), np.nan, "f4")
    assert (pb.gemm(ones, ones, beta=1e-50, out=nans.copy(), backend=backend) == side).all()
    assert (pb.gemm(nans, nans, alpha=1e-50, beta=1, out=ones.copy(), backend=backend) == 1).all()
    assert (pb.axpy(1e-50, nans, ones.copy(), backend=backend) == 1).all()
