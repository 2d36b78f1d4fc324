"""The parts of `patch()`: what each reaches, and that it leaves no trace."""

import ctypes
import gc
import operator
import re
import threading
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pytest
from scipy import special

import pyblasdnn as pb
from pyblasdnn._dropins import patching, registry
from pyblasdnn._dropins.attempts.ufunc_names import SCIPY_SPECIAL
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.parts import PARTS
from pyblasdnn._engine import tuning
from support import PATCH_THRESHOLDS, ROOT, assert_product, held, script, threads, values, without_thresholds

X, STACK = values((500, 400), "f8"), values((2000, 3, 3), "f8") + 9 * np.eye(3)
early_sum, early_dot, early_concatenate = X.sum, np.dot, np.concatenate
REACHED = {
    "products": [
        "X @ X.T", "early_dot(X, X.T)", "X.dot(X[0])", "np.inner(X, X)", "np.tensordot(X, X)", "np.vecdot(X, X)",
        "np.linalg.multi_dot([X, X.T, X])", "np.vdot(X, X)", "np.einsum('ij,ij->i', X, X)", "np.linalg.norm(X)",
        "np.einsum('ijn,jkn->ikn', STACK.T, STACK.T)", "np.einsum('ni,nj->nij', X[:, :9], X[:, :9])",
        "np.einsum('ni,ij,nj->n', X, X[:400], X)", "X.astype(int) @ X.T.astype(int)", "(X > 0) @ (X.T > 0).copy()",
        "X @ (X.T * 1j)", "X.view(np.matrix) @ X.T",
        *["np.matvec(X, X[0])", "np.vecmat(X[:, 0], X)"] * hasattr(np, "matvec"),
    ],
    "sums": ["early_sum(0)", "np.mean(X)", "np.add.reduce(X, 1)", "X.var(0)", "X.std()", "np.linalg.norm(X, axis=1)"],
    "moves": [
        "early_concatenate([X, X], 1)", "np.stack([X, X], -1)", "np.vstack([X, X])", "X.T.copy()", "X.T.reshape(-1)",
        "X[:, ::2].ravel()", "X.flatten('F')", "np.array(X, order='F')", "np.ascontiguousarray(X.T)",
        "np.copy(X[::-1])",
        "np.asfortranarray(X)", "np.array([X, X])", "np.reshape(X, -1, order='F')",
    ],
    "elementwise": [
        "X + X", "2 * X", "X.copy().__isub__(X[0])", "np.exp(X, out=X.copy())", "X.T > X.T[0]", "X.astype('f4') * X",
        "special.erf(X)", "X.astype('f4')", "X.max(0)", "np.min(X)", "np.where(X > 0, X, 0)", "X.clip(0, 1)",
    ],
    "linalg": [
        *(f"np.linalg.{name}(STACK)" for name in ("inv", "det", "slogdet", "cholesky", "eigvalsh")),
        "np.linalg.solve(STACK, STACK)", "np.linalg.eigh(STACK)[0]",
    ],
}  # fmt: skip


def taken(expression, **options):
    with threads(2), pb.patch(**options), pb.trace() as calls:
        result = eval(expression)
    return result, [call for call in calls if call.backend != "numpy"]


@pytest.mark.parametrize(("part", "expression"), [(part, each) for part, listed in REACHED.items() for each in listed])
def test_each_part_takes_its_calls(part, expression):
    result, calls = taken(expression, only=[part])
    assert calls
    np.testing.assert_allclose(result, eval(expression), 1e-9, 1e-9)
    assert not taken(expression, only=["memory", "pools"])[1]


def test_any_order_accepts_a_strided_array():
    strided = X[:, ::2]
    with pb.patch():
        assert np.asarray(strided, order="A") is np.array(strided, order="A", copy=None) is strided


def test_a_large_input_may_broadcast_to_an_empty_out():
    with threads(2), pb.patch():
        assert np.exp(X, out=np.empty((0, *X.shape))).size == 0
        np.copyto(np.empty((0, *X.shape)), X)


def test_a_part_is_on_while_any_handle_asks_for_it():
    with pb.patch(only=["sums", "moves"]):
        with pb.patch(skip=["moves", "pools"]):
            assert patching.parts_on() == list(PARTS[:-1])
        assert patching.parts_on() == ["sums", "moves"]
    assert patching.parts_on() == []
    with pytest.raises(ValueError, match=f"'product'.*{', '.join(PARTS)}"):
        pb.patch(skip=["product"])
    assert patching.parts_on() == []
    assert not patching.limitations()


def function_pointers():
    """What each hooked function, method and ufunc holds."""
    targets = [versions.implementation(name) for name in ("asarray", "dot", "einsum", "ndarray.copy", "ufunc.reduce")]
    targets += [np.matmul, special.erf, np.add, np.exp]
    skipped = object.__basicsize__
    return [ctypes.string_at(id(each) + skipped, type(each).__basicsize__ - skipped) for each in targets]


def test_undo_puts_every_pointer_back():
    before = function_pointers()
    with pb.patch():
        assert all(map(operator.ne, function_pointers(), before))
    assert function_pointers() == before


def test_small_calls_leave_no_record_but_for_products():
    x = np.ones((3, 3))
    with pb.patch(), pb.trace() as calls:
        x + x, x.sum(0), x.T.copy(), np.concatenate([x, x]), np.linalg.inv(np.eye(3)), x @ x, x.dot(x)
    assert [(call.op, call.backend) for call in calls] == [("matmul", "numpy"), ("dot", "numpy")]


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("X.astype('g').sum()", Declined.DTYPE),
        ("np.add(X, X, where=X > 0, out=X.copy())", Declined.ARGUMENTS),
        ("np.full(X.shape, -np.nan).max()", Declined.SPECIAL_VALUES),
        ("X.astype(int) ** np.ones(400, int)", Declined.NOT_THREAD_SAFE),
        ("np.exp(X.astype('>f8'))", Declined.UNALIGNED),
    ],
)
def test_a_large_call_that_we_decline_says_why(expression, reason):
    with threads(2), pb.patch(), pb.trace() as calls:
        eval(expression)
    assert (calls[-1].backend, calls[-1].reason) == ("numpy", reason.value)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.99.0", "3.0.0", "2.5.0.dev0"])
def test_an_unknown_numpy_keeps_only_matmul_and_says_so(version):
    code = """
        x = np.ones((500, 500))
        with pb.patch(), pb.trace() as calls:
            x @ x, x.dot(x), x.sum(0), np.exp(x), x.T.copy(), np.linalg.det(x.reshape(-1, 2, 2))
            pb.show_config()
        print([(call.op, call.backend) for call in calls], pb._runtime.buffers.cached_bytes())
    """
    printed = script(code, first=f"import numpy; numpy.__version__ = {version!r}")
    assert f"NumPy {version} is untested, so the patch keeps only `@`" in printed
    assert printed.endswith("[('matmul', 'native')] 0\n")


@pytest.mark.slow
def test_scipy_special_is_hooked_when_it_arrives_and_not_imported():
    code = """
        import sys
        pb.set_num_threads(2)
        with pb.patch(), pb.trace() as calls:
            assert "scipy" not in sys.modules
            from scipy.special import erf
            erf(np.zeros(100_000))
        print(calls[-1].op, calls[-1].backend)
    """
    assert script(code) == "erf native\n"


def test_the_manuals_table_follows_from_the_registry():
    expected = []
    for part in PARTS:
        rows = [row for row in registry.ROWS if row.part == part]
        groups = (
            [row for row in rows if not isinstance(row.caught, str)],
            [row for row in rows if isinstance(row.caught, str)],
            [row for row in rows if row.in_namespace],
        )
        cells = [", ".join(row.name if " " in row.name else f"`{row.name}`" for row in group) for group in groups]
        expected.append(f"| `{part}` | {' | '.join(cells)} |")
    page = (ROOT / "docs" / "drop-ins.md").read_text()
    assert re.findall(rf"^\| `(?:{'|'.join(PARTS)})` \|.*\|.*\|.*\|$", page, re.MULTILINE) == expected, "\n".join(
        expected
    )


def awkward(dtype, seed, count=12_600):
    x = values(count, dtype, seed)
    if x.dtype.kind in "iu":
        x[::2] %= 7
    elif x.dtype.kind in "fc":
        limits = np.finfo(x.dtype)
        specials = np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, limits.max, limits.smallest_subnormal], x.dtype)
        x[:: 3 + seed] = np.random.default_rng(seed).choice(specials, len(x[:: 3 + seed]))
    return x


LAYOUTS = [
    lambda x, _: x,
    lambda x, _: x[::-1],
    lambda x, _: x[:9001:2],
    lambda x, _: held(x.reshape(120, 105), "padded"),
    lambda x, place: x.reshape(4200, 3)[: 1 if place == 1 else None],
    lambda x, place: x.reshape(105, 120).T if place else x.reshape(120, 105),
    lambda x, place: x[7] if place == 1 else x,
]


def bits_and_warnings(function, *operands):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        try:
            results = function(*operands)
        except ValueError as error:
            return str(error)
    results = results if isinstance(results, tuple) else [results]
    return [(x.dtype, x.strides, x.tobytes()) for x in results], {str(each.message) for each in caught}


def assert_threaded_with_the_same_bits(ufunc, make, codes, layouts):
    cases = [
        [layout(make(code, place), place) for place, code in enumerate(signature[: ufunc.nin])]
        for signature in ufunc.types
        if set(signature) <= set(f"{codes}->")
        for layout in layouts
    ]
    expected = [bits_and_warnings(ufunc, *operands) for operands in cases]
    with without_thresholds(*PATCH_THRESHOLDS), tuning.overridden(elementwise_task_nanoseconds=500):
        for count in (2, 5):
            with threads(count), pb.patch(only=["elementwise"]), pb.trace() as calls:
                for operands, outcome in zip(cases, expected, strict=True):
                    assert bits_and_warnings(ufunc, *operands) == outcome, [(x.dtype, x.strides) for x in operands]
            assert not cases or any(call.kernel == "numpy_loop_on_team" for call in calls)


@pytest.mark.parametrize("ufunc", sorted(versions.elementwise_ufuncs(), key=repr), ids=lambda ufunc: ufunc.__name__)
def test_every_ufunc_and_dtype_has_numpys_bits(ufunc):
    assert_threaded_with_the_same_bits(ufunc, awkward, "?bBhHiIlLefdFD", LAYOUTS)


@pytest.mark.parametrize("ufunc", [np.multiply, np.divide, np.less, np.ldexp], ids=lambda ufunc: ufunc.__name__)
@pytest.mark.parametrize("own", ["i4", "f4", "f8", "c8"])
@pytest.mark.parametrize("asked", ["?", "i4", "f4", "f8", "c8"])
def test_a_dtype_keyword_is_taken_only_where_it_changes_nothing(ufunc, own, asked):
    a, b = values((50, 300), own), values(300, own, 1)

    def outcome():
        try:
            return bits_and_warnings(lambda: ufunc(a, b, dtype=np.dtype(asked)))
        except TypeError as error:
            return str(error)

    expected = outcome()
    with without_thresholds(*PATCH_THRESHOLDS), threads(2), pb.patch(only=["elementwise"]), pb.trace() as calls:
        assert outcome() == expected
    changes_nothing = own == asked and (ufunc is np.multiply or (ufunc is np.divide and own != "i4"))
    assert any(call.kernel == "numpy_loop_on_team" for call in calls) == changes_nothing


@pytest.mark.parametrize("name", sorted(name for name in SCIPY_SPECIAL if hasattr(special._ufuncs, name)))
def test_scipys_special_functions_have_the_same_bits(name):
    def make(code, place):
        x = values(12_600, code, place)
        if x.dtype.kind in "iu":
            return x % 7
        x[::97], x[1::97] = np.nan, 0
        return x if place % 2 else abs(x).astype(code)

    ufunc = getattr(special._ufuncs, name)
    if isinstance(ufunc, np.ufunc):
        assert_threaded_with_the_same_bits(ufunc, make, "lfdD", LAYOUTS[::3])


def test_scipys_error_state_is_kept():
    x = np.ones(200_000)
    x[-1] = 0
    with threads(2), pb.patch():
        with special.errstate(singular="raise"), pytest.raises(special.SpecialFunctionError):
            special.gammaln(x)
        with special.errstate(singular="warn"), pytest.warns(special.SpecialFunctionWarning):
            special.gammaln(x)


def test_another_packages_ufunc_stays_on_the_calling_thread():
    seen = set()
    noting = np.frompyfunc(lambda x: seen.add(threading.get_ident()), 1, 1)
    with threads(2), pb.patch():
        noting(X)
    assert seen == {threading.get_ident()}


@pytest.mark.parametrize("state", ["raise", "call"])
def test_a_flag_from_any_thread_follows_errstate(state):
    x, seen = np.ones(1_000_000), []
    x[-1] = 0
    with threads(3), pb.patch(), np.errstate(divide=state, call=lambda *event: seen.append(event)):
        try:
            1 / x
        except FloatingPointError as error:
            seen.append(str(error))
    assert seen == ["divide by zero encountered in divide" if state == "raise" else ("divide by zero", 1)]


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1], np.s_[:, ::-1]])
def test_an_in_place_call_that_raises_leaves_what_numpy_leaves(view):
    def left_behind():
        x = np.full((1, 1_000_000), -1.5)
        with np.errstate(invalid="raise"), pytest.raises(FloatingPointError):
            x **= x[view]
        return x

    expected = left_behind()
    with threads(2), pb.patch():
        assert np.array_equal(left_behind(), expected, equal_nan=True)


@pytest.mark.parametrize("expression", ["(x + 1) * 2 + x", "x.astype('f4') + x", "x.reshape(-1, 4) * x[:4]"])
def test_an_elementwise_call_needs_no_more_memory(expression):
    def peak():
        gc.collect()
        tracemalloc.start()
        try:
            eval(expression, {"x": x})
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    x = np.ones(2_000_000)
    plain = peak()
    with threads(2), pb.patch():
        assert peak() < plain + 1e6


@pytest.mark.parametrize("dtype", ["?", "i2", "u2", "i4", "u4", "i8", "u8", "c8", "c16"])
@pytest.mark.parametrize("b_layout", ["C", "F", "stepped"])
def test_every_edge_of_the_masked_kernels_is_exact(level, dtype, b_layout):
    pool = values((2, 2, 300, 300), dtype)
    pool = pool & (values(pool.shape, "u1") < 50) if dtype == "?" else np.rint(pool * 3) if "c" in dtype else pool
    shapes = [(m, k, n) for m in (1, 2, 5, 7, 20) for k in (1, 3, 9, 70, 300) for n in (1, 2, 7, 16, 33, 150)]
    operands = [(pool[0, :, :m, :k], held(pool[1, :, :k, :n], b_layout)) for m, k, n in shapes]
    with tuning.overridden(unpacked_bytes=2048), without_thresholds("min_dropin"), pb.trace() as calls:
        for a, b in operands:
            assert np.array_equal(pb.matmul(a, b), a @ b), (a.shape, b.shape)
    assert level == "baseline" or {"direct", "packed"} & {call.kernel for call in calls}


@pytest.mark.parametrize("largest", [1000, 2**22, 2**23 + 1, 2**62])
def test_integer_products_are_exact_on_both_sides_of_float64(largest):
    a = np.full((64, 64), largest)
    a[::2] = 1 - largest
    assert np.array_equal(pb.matmul(a, a.T - 2), a @ (a.T - 2))


@pytest.mark.parametrize("layouts", ["CC", "FC", "CF", "FF"])
def test_real_times_complex_converts_nothing(layouts):
    real, other = held(values((90, 80), "f8"), layouts[0]), held(values((80, 70), "c16"), layouts[1])
    with pb.trace() as calls:
        assert_product(pb.gemm(real, other), real, other)
        assert_product(pb.gemm(other.T, real.T, alpha=2), other.T, real.T, 2)
    assert [call.copied_bytes for call in calls] == [0, 0]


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
