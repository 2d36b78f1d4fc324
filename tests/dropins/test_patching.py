"""The parts of `patch()`: what each reaches, and that it leaves no trace."""

import ctypes
import operator

import numpy as np
import pytest
from scipy import special

import pyblasdnn as pb
from pyblasdnn._dropins import patching
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.parts import PARTS
from support import (
    compiled_callable,
    failed_proofs,
    script,
    threads,
    values,
)
from system import shares_lapack

X, STACK = values((500, 400), "f8"), values((2000, 3, 3), "f8") + 9 * np.eye(3)
early_sum, early_dot, early_concatenate = X.sum, np.dot, np.concatenate
REACHED = {
    "products": [
        "X @ X[1:].T",
        "early_dot(X, X[1:].T)",
        "X.dot(X[0])",
        "np.inner(X, X[1:])",
        "np.tensordot(X, X)",
        "X[:, :90] @ X[:, :90].T",
        "np.vecdot(X, X)",
        "np.linalg.multi_dot([X, X.T, X])",
        "np.vdot(X, X)",
        "np.einsum('ij,ij->i', X, X)",
        "np.linalg.norm(X)",
        "np.einsum('ijn,jkn->ikn', STACK.T, STACK.T)",
        "np.einsum('ni,nj->nij', X[:, :9], X[:, :9])",
        "np.einsum('ni,ij,nj->n', X, X[:400], X)",
        "X.astype(int) @ X.T.astype(int)",
        "(X > 0) @ (X.T > 0).copy()",
        "X @ (X.T * 1j)",
        "X.view(np.matrix) @ X[1:].T",
        *["np.matvec(X, X[0])", "np.vecmat(X[:, 0], X)"] * hasattr(np, "matvec"),
    ],
    "sums": [
        "early_sum(0)",
        "np.mean(X)",
        "np.add.reduce(X, 1)",
        "X.var(0)",
        "X.std()",
        "np.linalg.norm(X, axis=1)",
    ],
    "moves": [
        "early_concatenate([X, X], 1)",
        "np.stack([X, X], -1)",
        "np.vstack([X, X])",
        "X.T.copy()",
        "X.T.reshape(-1)",
        "X[:, ::2].ravel()",
        "X.flatten('F')",
        "np.array(X, order='F')",
        "np.ascontiguousarray(X.T)",
        "np.copy(X[::-1])",
        "np.asfortranarray(X)",
        "np.array([X, X])",
        "np.reshape(X, -1, order='F')",
    ],
    "elementwise": [
        "X + X",
        "2 * X",
        "X.copy().__isub__(X[0])",
        "np.exp(X, out=X.copy())",
        "X.T > X.T[0]",
        "X.astype('f4') * X",
        "special.erf(X)",
        "X.astype('f4')",
        "X.max(0)",
        "np.min(X)",
        "np.where(X > 0, X, 0)",
        "X.clip(0, 1)",
    ],
    "linalg": [
        *(f"np.linalg.{name}(STACK)" for name in ("inv", "det", "slogdet", "cholesky", "eigvalsh")),
        "np.linalg.solve(STACK, STACK)",
        "np.linalg.eigh(STACK)[0]",
    ],
}


def taken(expression, **options):
    with threads(2), pb.patch(**options), pb.trace() as calls:
        result = eval(expression)
    return result, [call for call in calls if call.backend != "numpy"]


@pytest.mark.parametrize(
    ("part", "expression"),
    [
        pytest.param(part, each, marks=[shares_lapack] * ("eig" in each))
        for part, listed in REACHED.items()
        for each in listed
    ],
)
def test_each_part_takes_its_calls(part, expression):
    result, calls = taken(expression, only=[part])
    assert calls
    np.testing.assert_allclose(result, eval(expression), 1e-9, 1e-9)
    assert not taken(expression, only=["memory", "pools"])[1]


def test_a_part_is_on_while_any_handle_asks_for_it():
    with pb.patch(only=["sums", "moves"]):
        with pb.patch(skip=["moves", "pools"]):
            assert patching.parts_on() == list(PARTS[:-1])
        assert patching.parts_on() == ["sums", "moves"]
    assert patching.parts_on() == []
    with pytest.raises(ValueError, match=f"'product'.*{', '.join(PARTS)}"):
        pb.patch(skip=["product"])
    assert patching.parts_on() == []
    failed_proofs()  # asserts that there are none, but where multiply-adds are fused


def function_pointers():
    """What each hooked function, method and ufunc holds."""
    targets = [
        compiled_callable(f"numpy:{name}")
        for name in ("asarray", "dot", "ndarray.copy", "ufunc.reduce")
    ]
    targets += [np.matmul, special.erf, np.add, np.exp]
    skipped = object.__basicsize__
    return [
        ctypes.string_at(id(each) + skipped, type(each).__basicsize__ - skipped) for each in targets
    ]


def test_undo_puts_every_pointer_back():
    before = function_pointers()
    with pb.patch():
        assert all(map(operator.ne, function_pointers(), before))
    assert function_pointers() == before


def test_small_calls_leave_no_record_but_for_products():
    x = np.ones((3, 3))
    with pb.patch(), pb.trace() as calls:
        (
            x + x,
            x.sum(0),
            x.T.copy(),
            np.concatenate([x, x]),
            np.linalg.inv(np.eye(3)),
            x @ x,
            x.dot(x),
        )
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
