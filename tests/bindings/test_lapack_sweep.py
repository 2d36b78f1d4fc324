"""Every LAPACK routine, in every form and layout, by its residual in higher precision.

The matrices are well conditioned. A residual is held to 8 (n + 4) roundings of the product of its
factors' norms.
"""

import numpy as np
import pytest

from exports import DTYPES, NON_UNIT, UNIT, UPPER, Caller, in_triangle, op, with_nans_outside
from support import assert_guards_intact, eps_of, widened


def assert_factors(left, right, product, dtype):
    bound = (
        8
        * (left.shape[1] + 4)
        * eps_of(dtype)
        * abs(left).sum(1).max(initial=0)
        * abs(right).max(initial=0)
    )
    assert (abs(left @ right - product) <= bound).all()


def sides_for(draw, n):
    return draw.array(n, draw.choice([1, 1, draw.size()]))


def positive_definite(draw, n):
    x = widened(draw.values(n, n))
    whole = (x @ x.conj().T + 2 * n * np.eye(n)).astype(draw.dtype)
    return (whole + whole.conj().T) / 2


def check_cholesky_factor(uplo, a, whole):
    is_inside = in_triangle(uplo, len(a))
    assert np.isnan(a[~is_inside]).all()
    assert_guards_intact(a)
    factor = widened(np.where(is_inside, a, 0))
    lower = factor.conj().T if uplo == UPPER else factor
    assert_factors(lower, lower.conj().T, whole, a.dtype)


def check_solution(whole, b, before):
    assert_guards_intact(b)
    assert_factors(widened(whole), widened(b), before, b.dtype)


def cholesky(draw):
    n, uplo = draw.size(), draw.uplo()
    whole = positive_definite(draw, n)
    a, b = draw.hold(with_nans_outside(uplo, whole)), sides_for(draw, n)
    assert draw.call("potrf", uplo, a) == 0
    check_cholesky_factor(uplo, a, whole)
    before = b.copy()
    assert draw.call("potrs", uplo, draw.hold(a), b) == 0
    check_solution(whole, b, before)
    assert draw.call("potri", uplo, a) == 0
    assert np.isnan(a[~in_triangle(uplo, n)]).all()
    assert_factors(
        widened(whole), widened(np.where(in_triangle(uplo, n), a, a.conj().T)), np.eye(n), a.dtype
    )


def posv(draw):
    n, uplo = draw.size(), draw.uplo()
    whole = positive_definite(draw, n)
    a, b = draw.hold(with_nans_outside(uplo, whole)), sides_for(draw, n)
    before = b.copy()
    assert draw.call("posv", uplo, a, b) == 0
    check_cholesky_factor(uplo, a, whole)
    check_solution(whole, b, before)


def needing_exchanges(draw, m, n):
    whole = draw.values(m, n) + (2 * max(m, n) * np.eye(m, n)).astype(draw.dtype)
    return whole[draw.sample(range(m), m)]


def check_lu_factors(a, pivots, whole):
    assert_guards_intact(a)
    (m, n), exchanged = a.shape, whole.copy()
    for row, pivot in enumerate(pivots):
        exchanged[[row, pivot - 1]] = exchanged[[pivot - 1, row]]
    lower = np.tril(widened(a), -1)[:, : min(m, n)] + np.eye(m, min(m, n))
    assert_factors(lower, np.triu(widened(a))[: min(m, n)], exchanged, a.dtype)


def getrf(draw):
    whole = needing_exchanges(draw, draw.size(), draw.size())
    a, pivots = draw.hold(whole), np.zeros(min(whole.shape), np.intc)
    assert draw.call("getrf", a, pivots) == 0
    check_lu_factors(a, pivots, whole)


def lu(draw):
    n, trans = draw.size(), draw.trans()
    whole = needing_exchanges(draw, n, n)
    a, pivots, b, second = (
        draw.hold(whole),
        np.zeros(n, np.intc),
        sides_for(draw, n),
        sides_for(draw, n),
    )
    before, second_before = b.copy(), second.copy()
    assert draw.call("gesv", a, pivots, b) == 0
    check_lu_factors(a, pivots, whole)
    check_solution(whole, b, before)
    assert draw.call("getrs", trans, draw.hold(a), pivots, second) == 0
    check_solution(op(trans, whole), second, second_before)
    assert draw.call("getri", a, pivots) == 0
    check_solution(whole, a, np.eye(n))


def trtrs(draw):
    n, uplo, trans, diag = draw.size(), draw.uplo(), draw.trans(), draw.flag(UNIT, NON_UNIT)
    whole = np.where(in_triangle(uplo, n), draw.values(n, n) / max(n, 1), 0).astype(draw.dtype)
    np.fill_diagonal(whole, 1 if diag == UNIT else 2 + whole.diagonal())
    b = sides_for(draw, n)
    before = b.copy()
    assert (
        draw.call("trtrs", uplo, trans, diag, draw.hold(with_nans_outside(uplo, whole, diag)), b)
        == 0
    )
    check_solution(op(trans, whole), b, before)


def singular(draw):
    """`info` is the position, from 1, of the first pivot that fails.

    The right-hand sides stay as they were.
    """
    n, uplo = draw.size() + 1, draw.uplo()
    place, pivots, b = draw.randrange(n), np.arange(1, n + 1, dtype=np.intc), sides_for(draw, n)
    whole, before = np.diag(np.arange(n) != place).astype(draw.dtype), b.copy()
    infos = [
        draw.call("potrf", uplo, draw.hold(2 * whole - np.eye(n, dtype=draw.dtype))),
        draw.call("posv", uplo, draw.hold(whole), b),
        draw.call("potri", uplo, draw.hold(whole)),
        draw.call("getrf", draw.hold(whole), pivots),
        draw.call("gesv", draw.hold(whole), pivots, b),
        draw.call("getri", draw.hold(whole), pivots),
        draw.call("trtrs", uplo, draw.trans(), draw.flag(NON_UNIT), draw.hold(whole), b),
    ]
    assert infos == [place + 1] * len(infos)
    assert b.tobytes() == before.tobytes()


CHECKS = [cholesky, posv, getrf, lu, trtrs, singular]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("check", CHECKS)
def test_small_calls(check, dtype, capfd):
    for seed in range(150):
        check(Caller(seed, dtype, "cython_lapack", longest=(9, 9, 40)[seed % 3]))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("check", CHECKS)
def test_calls_that_are_large_enough_for_the_guards(check, dtype, team):
    for seed in range(4):
        check(Caller(seed, dtype, "cython_lapack", longest=140))
