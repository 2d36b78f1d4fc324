"""What the report advises is true: the option is there, and following it keeps the result."""

import io

import numpy as np
import pytest
from scipy import optimize, sparse, spatial
from scipy.sparse import linalg

import pyblasdnn as pb
from pyblasdnn._cli.report.hints import HINTS, hint_for
from pyblasdnn._dropins.declined import ADVICE, Declined
from support import held, threads, values

A, B = values((2, 12, 12), "f8")
GRID = [(-1, 1)]


def ball(**options):
    return spatial.KDTree(A).query_ball_point(B, 4, return_length=True, **options)


def neighbours(**options):
    model = pytest.importorskip("sklearn.neighbors").NearestNeighbors(
        algorithm="kd_tree", **options
    )
    return model.fit(A).kneighbors(B)[0]


def saved_and_loaded(save, load):
    file = io.BytesIO()
    save(file, A)
    file.seek(0)
    return load(file)


def appended():
    total = np.empty(0)
    for row in A:
        total = np.append(total, row)
    return total


# By the name that the report sees: the call, and the call as the hint would have it.
FOLLOWED = {
    "scipy.spatial.KDTree.query_ball_point": (ball, lambda: ball(workers=-1)),
    "scipy.optimize.brute": (
        lambda: optimize.brute(np.cos, GRID, finish=None),
        lambda: optimize.brute(np.cos, GRID, finish=None, workers=-1),
    ),
    "pfft.r2c": (lambda: [np.fft.rfft(row) for row in A], lambda: np.fft.rfft(A)),
    "sklearn.neighbors.KNeighborsMixin.kneighbors": (neighbours, lambda: neighbours(n_jobs=-1)),
    "numpy.lib.vectorize.__call__": (lambda: np.vectorize(abs)(A), lambda: abs(A)),
    "scipy.sparse.linalg.spsolve": (
        lambda: [linalg.spsolve(sparse.csc_array(A), b) for b in B],
        lambda: list(map(linalg.splu(sparse.csc_array(A)).solve, B)),
    ),
    "numpy.linalg.inv": (lambda: np.linalg.inv(A) @ B, lambda: np.linalg.solve(A, B)),
    "numpy.linalg.eig": (
        lambda: np.sort(np.linalg.eig(A + A.T)[0].real),
        lambda: np.linalg.eigh(A + A.T)[0],
    ),
    "numpy.linalg.svd": (
        lambda: np.linalg.svd(A[:, :3]).U[:, :3],
        lambda: np.linalg.svd(A[:, :3], full_matrices=False).U,
    ),
    "numpy.lib.loadtxt": (
        lambda: saved_and_loaded(np.savetxt, np.loadtxt),
        lambda: saved_and_loaded(np.save, np.load),
    ),
    "numpy.lib.append": (appended, lambda: np.concatenate(list(A))),
}


def test_each_hint_is_tried():
    assert sorted(map(hint_for, FOLLOWED)) == sorted(HINTS.values())


@pytest.mark.parametrize("name", FOLLOWED)
def test_following_a_hint_keeps_the_result(name):
    before, after = FOLLOWED[name]
    np.testing.assert_allclose(after(), before(), atol=1e-9)


@pytest.mark.parametrize(
    "name",
    [
        "sklearn.tree.DecisionTreeClassifier.fit",
        "scipy.spatial.KDTree.query",
        "scipy.stats.gaussian_kde.evaluate",
        "np.random.randn",
    ],
)
def test_no_hint_where_there_is_no_such_option_or_we_take_the_call(name):
    assert hint_for(name) == ""


X = values((400, 400), "f8")
WITH_NAN = np.where(X > 3, np.nan, X)


def on_threads(count):
    with threads(count):
        np.hypot(X, X)


# By reason: a call that is declined for it, and the call as the advice would have it.
ADVISED = {
    Declined.TOO_SMALL: (lambda: np.dot(A[0], B), lambda: np.dot(np.tile(A[0], (900, 1)), B)),
    Declined.NOT_NDARRAY: (lambda: np.add(X, list(X[0])), lambda: X + np.asarray(list(X[0]))),
    Declined.DTYPE: (lambda: X.astype(np.longdouble).sum(0), lambda: X.sum(0)),
    Declined.MIXED_DTYPES: (
        lambda: np.concatenate([X, X.astype("f4")], 1),
        lambda: np.concatenate([X, X], 1),
    ),
    Declined.UNALIGNED: (
        lambda: held(X, "swapped").sum(0),
        lambda: held(X, "swapped").astype("f8").sum(0),
    ),
    Declined.LAYOUT: (
        lambda: np.random.default_rng().shuffle(np.ones((900, 8))[:, ::2]),
        lambda: np.random.default_rng().shuffle(np.ones((900, 4))),
    ),
    Declined.OUT: (lambda: np.add(Y := X.copy(), 1, out=Y[::-1]), lambda: np.add(X, 1)),
    Declined.ONE_THREAD: (lambda: on_threads(1), lambda: on_threads(2)),
    Declined.SPECIAL_VALUES: (
        lambda: np.unique(WITH_NAN, axis=0),
        lambda: np.unique(np.nan_to_num(WITH_NAN)[:, :30], axis=0),
    ),
    Declined.NOT_THREAD_SAFE: (
        lambda: np.power(X.astype(int), abs(X).astype(int)),
        lambda: np.power(X, abs(X).astype(int)),
    ),
    Declined.CONVERSIONS: (
        lambda: pb.blas.dgemv(1.0, X, X[0].astype("f4")),
        lambda: pb.blas.dgemv(1.0, X, X[0]),
    ),
    Declined.PEAK: (
        lambda: np.argsort(np.zeros((2, 4_000_000), "u1")),
        lambda: np.argsort(np.zeros((2000, 4000), "u1")),
    ),
    Declined.BIT_GENERATOR: (
        lambda: np.random.Generator(np.random.Philox()).random(9000),
        lambda: np.random.default_rng().random(9000),
    ),
}


def test_each_advice_is_tried():
    assert ADVISED.keys() == ADVICE.keys()


@pytest.mark.parametrize("reason", ADVISED, ids=lambda reason: reason.name)
def test_following_the_advice_gets_the_call_taken(reason):
    before, after = ADVISED[reason]
    with threads(2), pb.patch(skip=["pools"]):
        with pb.trace() as declined:
            before()
        with pb.trace() as calls:
            after()
    op = [call.op for call in declined if call.reason == reason.value][-1]
    assert any(x.op == op and x.backend not in ("numpy", "scipy") for x in calls), calls
