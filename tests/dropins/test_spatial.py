"""Cosines, k-d trees, densities, COO to CSR, and stacked SVD and QR, on seeded random calls."""

import numpy as np
import pytest
from scipy import sparse, spatial, stats
from scipy.spatial import distance

import pyblasdnn as pb
from support import (
    LAYOUTS,
    PATCH_THRESHOLDS,
    assert_unchanged,
    bits_and_warnings,
    failed_proofs,
    held,
    threads,
    values,
    without_thresholds,
)
from system import shares_lapack


def points(rng, *shape, dtypes="ddf"):
    """Some may be repeated, zero, on a grid or far apart."""
    x = values(shape, rng.choice(list(dtypes)), rng.integers(99))
    kind = rng.integers(6)
    if kind == 1:
        x = x[rng.integers(len(x), size=len(x))]
    elif kind == 2:
        x[rng.integers(len(x))] = 0
    elif kind == 3:
        x = np.round(3 * x)
    elif kind == 4:
        x *= 40
    return held(x, rng.choice(["C", "C", *LAYOUTS]))


def cosines(rng):
    depth, metric = rng.choice([1, 3, 20]), rng.choice(["cosine", "correlation"])
    x, y = (points(rng, rng.integers(2, 90), depth) for _ in range(2))
    return lambda: (distance.cdist(x, y, metric), distance.pdist(x, metric))


def neighbours(rng):
    depth = rng.choice([1, 2, 3, 7])
    tree = [spatial.KDTree, spatial.cKDTree][rng.integers(2)](points(rng, 200, depth))
    queries = points(rng, *[(301,), (20, 9)][rng.integers(2)], depth)
    options = {
        "k": int(rng.choice([1, 1, 4, 250])),
        "p": rng.choice([1, 2, 3, np.inf]),
        "eps": rng.choice([0, 0.5]),
        "distance_upper_bound": rng.choice([0.3, np.inf]),
    }
    return lambda: tree.query(queries, **options)


def densities(rng):
    depth = rng.choice([1, 2, 5])
    data, places = points(rng, 60, depth), points(rng, rng.choice([7, 530, 1100]), depth)
    weights = rng.random(60) if rng.random() < 0.5 else None
    estimate = stats.gaussian_kde(data.T, rng.choice([0.01, 0.5]), weights)
    return lambda: estimate(places.T)


def compressed(rng):
    shape, terms = rng.choice([3, 50, 400], 2), rng.choice([1, 300, 4000])
    index_type = rng.choice(["int32", "int64"])
    coordinates = [rng.integers(length, size=terms, dtype=index_type) for length in shape]
    if rng.random() < 0.3:
        coordinates[0].sort()
    data = values(terms, rng.choice(list("dfDFl?")))
    form = rng.choice(["csr", "csc"])

    def call():
        matrix = sparse.coo_array((data, tuple(coordinates)), shape=tuple(shape)).asformat(form)
        return matrix.indptr, matrix.indices, matrix.data

    return call


def decompositions(rng):
    x = points(rng, rng.integers(4, 20), *rng.choice([1, 3, 8, 30], 2), dtypes="dfD")
    calls = [
        lambda: np.linalg.svd(x),
        lambda: np.linalg.svd(x, full_matrices=False),
        lambda: np.linalg.svd(x, compute_uv=False),
        lambda: np.linalg.qr(x),
        lambda: np.linalg.qr(x, "complete"),
        lambda: np.linalg.qr(x, "raw"),
    ]
    return calls[rng.integers(len(calls))]


@pytest.mark.parametrize(
    ("maker", "part"),
    [
        (cosines, "distances"),
        (neighbours, "distances"),
        (densities, "distances"),
        (compressed, "sparse"),
        pytest.param(decompositions, "linalg", marks=shares_lapack),
    ],
)
def test_random_calls_mean_what_they_did(maker, part, level):
    taken = 0
    with threads(3), without_thresholds(*PATCH_THRESHOLDS):
        for seed in range(60):
            call = maker(np.random.default_rng([len(level), seed]))
            expected = bits_and_warnings(call)
            with pb.patch(only=[part]), pb.trace() as calls:
                assert bits_and_warnings(call) == expected, seed
            taken += any(each.backend == "native" for each in calls)
    assert taken > 12 or (part == "distances" and failed_proofs())


X = values((3000, 3), "f8")
WITH_NAN = np.where(X > 3, np.nan, X)
TREE = spatial.KDTree(X)


@pytest.mark.parametrize(
    "call",
    [
        lambda: TREE.query(WITH_NAN),
        lambda: TREE.query(X[:, :2]),
        lambda: TREE.query(X, 0),
        lambda: TREE.query(X, [1, 3]),
        lambda: TREE.query(X, p=0.5),
        lambda: TREE.query(X, workers=0),
        lambda: stats.gaussian_kde(X[:99].T)(WITH_NAN.T),
        lambda: stats.gaussian_kde(X[:99].T)(1e200 * X.T),
        lambda: distance.cdist(WITH_NAN, X[:99], "cosine"),
        lambda: distance.cdist(1e200 * X, X[:99], "cosine"),
        lambda: distance.cdist(1e-170 * X, X[:99], "cosine"),
        lambda: np.linalg.svd(WITH_NAN.reshape(-1, 3, 3)).S,
        lambda: np.linalg.qr(WITH_NAN.reshape(-1, 3, 3)).R,
        lambda: np.linalg.svd(np.empty((900, 0, 3))).Vh,
    ],
)
def test_odd_and_bad_calls_are_the_originals(call):
    assert_unchanged(call)
