"""Every BLAS routine, in every form and layout, against a reference in higher precision.

A result is held to (terms + 4) roundings of the sum of its terms' magnitudes, twice that for
complex numbers. A solve is held to as much in its residual.
"""

import ctypes
from functools import partial

import numpy as np
import pytest

from exports import (
    C_TYPES,
    CONJ_TRANS,
    DTYPES,
    LEFT,
    NO_TRANS,
    NON_UNIT,
    OK,
    RIGHT,
    TRANS,
    UNIT,
    Caller,
    Real,
    exported,
    in_triangle,
    op,
    slice_of,
    with_nans_outside,
)
from support import assert_guards_intact, assert_within, widened

CASES = 150


def assert_close(result, expected, magnitudes, terms):
    result = np.asarray(result)
    assert_within(
        result, expected, magnitudes, (terms + 4) * (2 if result.dtype.kind == "c" else 1)
    )


def kept_part(beta, before):
    """With a beta of 0, what the result held does not count, even NaN."""
    return beta * widened(before) if beta else np.zeros_like(widened(before))


def result_for(draw, beta, *shape):
    return draw.hold(draw.values(*shape) * (1 if beta else np.nan))


def check_update(status, result, before, alpha, left, right, beta, uplo=None):
    """result = alpha * left @ right + beta * before, in one triangle or in all."""
    assert status == OK
    assert_guards_intact(result)
    expected = alpha * (left @ right) + kept_part(beta, before)
    magnitudes = abs(alpha) * (abs(left) @ abs(right)) + abs(kept_part(beta, before))
    is_written = np.ones(result.shape, bool) if uplo is None else in_triangle(uplo, len(result))
    assert_close(result[is_written], expected[is_written], magnitudes[is_written], left.shape[-1])
    assert result[~is_written].tobytes() == before[~is_written].tobytes()


def gemm(draw, name="gemm", stack=()):
    m, n, k = draw.size(), draw.size(), draw.size()
    trans_a, trans_b, alpha, beta = draw.trans(), draw.trans(), draw.scalar(), draw.scalar()
    a, b = draw.operated_on(trans_a, *stack, m, k), draw.operated_on(trans_b, *stack, k, n)
    if stack and draw.form != "cblas" and draw.random() < 0.3:
        b = b[:1] if len(b) else b
    c = result_for(draw, beta, *stack, m, n)
    before = c.copy()
    status = draw.call(name, trans_a, trans_b, alpha, a, b, beta, c, sizes=(m, n, k))
    check_update(status, c, before, alpha, op(trans_a, a), op(trans_b, b), beta)


def batched_gemm(draw):
    gemm(draw, "batched_gemm", (draw.choice([0, 1, 3, 20] if draw.longest < 100 else [2]),))


def gemv(draw):
    trans, alpha, beta, a = (
        draw.trans(),
        draw.scalar(),
        draw.scalar(),
        draw.array(draw.size(), draw.size()),
    )
    x, y = draw.array(op(trans, a).shape[1]), result_for(draw, beta, len(op(trans, a)))
    before = y.copy()
    status = draw.call("gemv", trans, alpha, a, x, beta, y, sizes=a.shape)
    check_update(status, y, before, alpha, op(trans, a), widened(x), beta)


def two_vectors(draw):
    n = draw.size() ** 2 if draw.longest > 100 else draw.choice([draw.size(), 70])
    return n, draw.array(n), draw.array(n)


def axpy(draw):
    (n, x, y), alpha = two_vectors(draw), draw.scalar()
    before = y.copy()
    status = draw.call("axpy", alpha, x, y, sizes=[n])
    check_update(status, y, before, alpha, widened(x)[:, None], np.ones(1), 1)


def dot(name, draw):
    n, x, y = two_vectors(draw)
    found = draw.call(name, x, y, sizes=[n], result=C_TYPES[draw.dtype.name])
    terms = (widened(x).conj() if name == "dotc" else widened(x)) * y
    assert_close(draw.dtype.type(found), terms.sum(), abs(terms).sum(), n)


def norms(draw):
    n, x, _ = two_vectors(draw)
    sizes = abs(widened(x).real) + abs(widened(x).imag)
    for name, expected in (("nrm2", np.sqrt((abs(widened(x)) ** 2).sum())), ("asum", sizes.sum())):
        found = draw.call(name, x, sizes=[n], result=draw.real_type(name))
        assert_close(np.finfo(draw.dtype).dtype.type(found), expected, expected, n)


def iamax(draw):
    n, x, _ = two_vectors(draw)
    places = draw.choices(range(n), k=2) if n else []
    x[places] = -100  # of which the first counts
    assert draw.call("iamax", x, sizes=[n], result=ctypes.c_ssize_t) == min(places, default=-1)


def scal(draw):
    (n, x, _), alpha = two_vectors(draw), draw.scalar()
    before = x.copy()
    check_update(
        draw.call("scal", alpha, x, sizes=[n]),
        x,
        before,
        alpha,
        widened(before)[:, None],
        np.ones(1),
        0,
    )


def moves(draw):
    n, x, y = two_vectors(draw)
    first, second = x.tobytes(), y.tobytes()
    assert (draw.call("swap", x, y, sizes=[n]), x.tobytes(), y.tobytes()) == (OK, second, first)
    assert (draw.call("copy", x, y, sizes=[n]), x.tobytes(), y.tobytes()) == (OK, second, second)
    assert_guards_intact(x)
    assert_guards_intact(y)


def rot(draw):
    (n, x, y), c, s = two_vectors(draw), draw.real(), draw.scalar()
    pairs = widened(np.stack([x, y], 1))
    status = draw.call("rot", x, y, Real(c), s, sizes=[n])
    check_update(status, x, x, 1, pairs, np.array([c, s]), 0)
    check_update(status, y, y, 1, pairs, np.array([-np.conj(s), c]), 0)


def rotg(draw):
    given = draw.values(2) * np.float32(draw.choices([0, 1, 1, 1, 1e6], k=2))
    a, b, s = given[:1].copy(), given[1:].copy(), draw.values(1)
    c = np.ones(1, np.finfo(draw.dtype).dtype) if draw.form == "typed" else draw.values(1)
    assert (
        exported(draw.module, draw.name_of("rotg"))(
            *(ctypes.c_void_p(x.ctypes.data) for x in (a, b, c, s))
        )
        == OK
    )
    rotation = widened(np.array([[c[0], s[0]], [-np.conj(s[0]), c[0]]], draw.dtype))
    assert c.imag == 0
    assert_close(np.append(a, draw.dtype.type(0)), rotation @ given, abs(widened(given)).sum(), 4)
    assert_close(np.eye(2, dtype=draw.dtype), rotation @ rotation.conj().T, 1, 4)


def ger(name, draw):
    m, n, alpha = draw.size(), draw.size(), draw.scalar()
    x, y, a = draw.array(m), draw.array(n), draw.array(m, n)
    before = a.copy()
    status = draw.call(name, alpha, x, y, a, sizes=(m, n))
    check_update(
        status,
        a,
        before,
        alpha,
        widened(x)[:, None],
        op(CONJ_TRANS if name == "gerc" else TRANS, y[:, None]),
        1,
    )


def own_transpose(name):
    return CONJ_TRANS if name.startswith("he") else TRANS


def self_adjoint(name, draw, n):
    """Symmetric or Hermitian, by the routine."""
    a = draw.values(n, n)
    return (a + op(own_transpose(name), a)).astype(draw.dtype)


def syr(name, draw):
    n, uplo, alpha = draw.size(), draw.uplo(), draw.real() if name == "her" else draw.scalar()
    x, a = draw.array(n), draw.hold(self_adjoint(name, draw, n))
    before = a.copy()
    status = draw.call(name, uplo, Real(alpha) if name == "her" else alpha, x, a, sizes=[n])
    check_update(
        status, a, before, alpha, widened(x)[:, None], op(own_transpose(name), x[:, None]), 1, uplo
    )


def both_products(name, alpha, left, right):
    """Two factors whose product is that of a rank-2k update."""
    other_alpha = np.conj(alpha) if name.startswith("he") else alpha
    return np.hstack([alpha * left, other_alpha * right]), op(
        own_transpose(name), np.hstack([right, left])
    )


def syr2(name, draw):
    n, uplo, alpha = draw.size(), draw.uplo(), draw.scalar()
    x, y, a = draw.array(n), draw.array(n), draw.hold(self_adjoint(name, draw, n))
    before = a.copy()
    status = draw.call(name, uplo, alpha, x, y, a, sizes=[n])
    factors = both_products(name, alpha, widened(x)[:, None], widened(y)[:, None])
    check_update(status, a, before, 1, *factors, 1, uplo)


def symv(name, draw):
    n, uplo, alpha, beta = draw.size(), draw.uplo(), draw.scalar(), draw.scalar()
    whole, x, y = self_adjoint(name, draw, n), draw.array(n), result_for(draw, beta, n)
    before = y.copy()
    status = draw.call(
        name, uplo, alpha, draw.hold(with_nans_outside(uplo, whole)), x, beta, y, sizes=[n]
    )
    check_update(status, y, before, alpha, widened(whole), widened(x), beta)


def symm(name, draw):
    m, n, side, uplo = draw.size(), draw.size(), draw.flag(LEFT, RIGHT), draw.uplo()
    alpha, beta, whole = (
        draw.scalar(),
        draw.scalar(),
        self_adjoint(name, draw, m if side == LEFT else n),
    )
    b, c = draw.array(m, n), result_for(draw, beta, m, n)
    before = c.copy()
    status = draw.call(
        name, side, uplo, alpha, draw.hold(with_nans_outside(uplo, whole)), b, beta, c, sizes=(m, n)
    )
    factors = (whole, b) if side == LEFT else (b, whole)
    check_update(status, c, before, alpha, *map(widened, factors), beta)


def update_flags(name, draw):
    transposes = [own_transpose(name)] if draw.is_complex else [TRANS, CONJ_TRANS]
    return draw.uplo(), draw.flag(NO_TRANS, draw.choice(transposes))


def syrk(name, draw):
    n, k, (uplo, trans) = draw.size(), draw.size(), update_flags(name, draw)
    alpha, beta = (draw.real() if name == "herk" else draw.scalar() for _ in "ab")
    a, c = (
        draw.operated_on(trans, n, k),
        draw.hold(self_adjoint(name, draw, n) * (1 if beta else np.nan)),
    )
    before, passed = c.copy(), Real if name == "herk" else lambda x: x
    status = draw.call(name, uplo, trans, passed(alpha), a, passed(beta), c, sizes=(n, k))
    check_update(
        status, c, before, alpha, op(trans, a), op(own_transpose(name), op(trans, a)), beta, uplo
    )


def syr2k(name, draw):
    n, k, (uplo, trans) = draw.size(), draw.size(), update_flags(name, draw)
    alpha, beta = draw.scalar(), draw.real() if name == "her2k" else draw.scalar()
    a, b = draw.operated_on(trans, n, k), draw.operated_on(trans, n, k)
    c = draw.hold(self_adjoint(name, draw, n) * (1 if beta else np.nan))
    before = c.copy()
    status = draw.call(
        name, uplo, trans, alpha, a, b, Real(beta) if name == "her2k" else beta, c, sizes=(n, k)
    )
    check_update(
        status, c, before, 1, *both_products(name, alpha, op(trans, a), op(trans, b)), beta, uplo
    )


def triangular(draw, n):
    """The flags, the argument, and op() of the well-conditioned matrix that it stands for."""
    uplo, trans, diag = draw.uplo(), draw.trans(), draw.flag(UNIT, NON_UNIT)
    whole = np.where(in_triangle(uplo, n), draw.values(n, n) / max(n, 1), 0).astype(draw.dtype)
    np.fill_diagonal(whole, 1 if diag == UNIT else 2 + whole.diagonal())
    return (uplo, trans, diag), draw.hold(with_nans_outside(uplo, whole, diag)), op(trans, whole)


def check_solution(status, solution, wanted, left, right):
    """left @ right = wanted, where one of the two is the solution."""
    assert status == OK
    assert_guards_intact(solution)
    residual = (left @ right - wanted).astype(solution.dtype)
    assert_close(
        residual, np.zeros(residual.shape), abs(left) @ abs(right) + abs(wanted), left.shape[-1]
    )


def trmv(name, draw):
    n = draw.size()
    (flags, a, whole), x = triangular(draw, n), draw.array(n)
    before = widened(x)
    status = draw.call(name, *flags, a, x, sizes=[n])
    if name == "trmv":
        check_update(status, x, x, 1, whole, before, 0)
    else:
        check_solution(status, x, before, whole, widened(x))


def trmm(name, draw):
    m, n, side, alpha = draw.size(), draw.size(), draw.flag(LEFT, RIGHT), draw.scalar()
    (flags, a, whole), b = triangular(draw, m if side == LEFT else n), draw.array(m, n)
    before = widened(b)
    status = draw.call(name, side, *flags, alpha, a, b, sizes=(m, n))
    order = 1 if side == LEFT else -1
    if name == "trmm":
        check_update(status, b, b, alpha, *(whole, before)[::order], 0)
    else:
        check_solution(status, b, alpha * before, *(whole, widened(b))[::order])


PRODUCTS = {check.__name__: check for check in (gemm, batched_gemm, gemv, axpy)}
CHECKS = PRODUCTS | {check.__name__: check for check in (norms, iamax, scal, moves, rot, rotg)}
for shared, names in {
    dot: "dot dotc",
    ger: "ger gerc",
    syr: "syr her",
    syr2: "syr2 her2",
    symv: "symv hemv",
    symm: "symm hemm",
    syrk: "syrk herk",
    syr2k: "syr2k her2k",
    trmv: "trmv trsv",
    trmm: "trmm trsm",
}.items():
    CHECKS |= {name: partial(shared, name) for name in names.split()}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", CHECKS)
def test_small_calls(name, dtype, capfd):
    for seed in range(CASES):
        CHECKS[name](Caller(seed, dtype, longest=(9, 9, 40)[seed % 3]))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("name", CHECKS)
def test_calls_that_are_large_enough_for_the_guards(name, dtype, team):
    is_level_3 = name.endswith(("mm", "sm", "k"))
    for seed in range(3):
        CHECKS[name](Caller(seed, dtype, longest=140 if is_level_3 else 480))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", PRODUCTS)
def test_cython_api(name, dtype, level):
    for seed in range(CASES):
        CHECKS[name](Caller(seed, dtype, "cython_api", longest=(9, 20, 70)[seed % 3]))


@pytest.mark.parametrize("dtype", DTYPES[2:])
def test_complex_vectors_with_real_scales(dtype):
    draw = Caller(0, dtype, form="typed")
    x, y = np.array([[1 + 2j, np.inf], [3j, 1]], dtype)
    prefix, real = ("cs", ctypes.c_float) if dtype == "complex64" else ("zd", ctypes.c_double)
    assert exported("cython_blas", f"{prefix}scal")(real(2), slice_of(x)) == OK
    assert x.tolist() == [2 + 4j, np.inf]
    assert draw.call("axpy", 2, x, y) == OK
    assert y.tolist() == [4 + 11j, np.inf]
    assert (
        exported("cython_blas", f"{prefix}rot")(slice_of(x[:1]), slice_of(y[:1]), real(0), real(1))
        == OK
    )
    assert (x[0], y[0]) == (4 + 11j, -2 - 4j)
