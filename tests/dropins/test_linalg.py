"""The `linalg` part of the patch."""

from functools import partial

import numpy as np
import pytest

import pyblasdnn as pb
from support import assert_unchanged, bits_and_warnings, taking, values


@pytest.mark.parametrize("side", [1, 2, 3, 8, 32])
def test_our_solvers_are_as_accurate_as_lapack(level, side):
    a = values((37, side, side), "f8") * np.geomspace(1e-3, 1e3, side)
    with pb.patch(), pb.trace() as calls:
        ours = np.linalg.inv(a)
    assert calls[0].kernel == "factor"
    residual = partial(np.linalg.norm, axis=(1, 2))
    scale = residual(a) * residual(ours) * np.finfo(float).eps
    assert (residual(a.astype("g") @ ours - np.eye(side)) <= 4 * scale).all()


def test_lapack_judges_a_matrix_that_is_nearly_singular(level):
    a = np.tile(np.eye(3), (100, 1, 1))
    for odd in (
        [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]],
        np.eye(3) * 1e-200,
    ):
        a[77] = odd
        for function in (np.linalg.inv, np.linalg.det, np.linalg.cholesky):
            expected = bits_and_warnings(lambda f=function: f(a)[77:78])
            with pb.patch():
                assert bits_and_warnings(lambda f=function: f(a)[77:78]) == expected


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
        assert (
            np.linalg.cholesky(divisors**2 * np.array([[1, 1], [1, 2]])) == divisors * np.tri(2)
        ).all()


def test_singular_matrices_among_others_are_left_to_lapack_in_runs(level):
    a = values((1003, 4, 4), "f8")
    is_singular = np.arange(1003) % 50 < 37
    a[is_singular, 3] = a[is_singular, 0] + a[is_singular, 1]
    expected = np.linalg.det(a)
    with taking():
        result = np.linalg.det(a)
    assert np.array_equal(result[is_singular], expected[is_singular])
    np.testing.assert_allclose(result, expected, 1e-10)


@pytest.mark.parametrize("dtype", ["f8", "c16"])
@pytest.mark.parametrize("side", [8, 16, 17, 30, 60])
def test_eigenvalues_keep_their_bits_whatever_threads_lapack_starts(side, dtype):
    """MKL starts some on small matrices. `make test-blas-builds` runs this there."""
    stack = values((20, side, side), dtype)
    assert_unchanged(lambda: np.linalg.eigh(stack)[1])
    assert_unchanged(lambda: np.linalg.eigvalsh(stack))
